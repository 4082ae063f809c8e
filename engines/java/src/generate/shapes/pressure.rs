//! More live values than registers, which trade places: spilling, parallel moves and calling conventions.

use crate::generate::Builder;
use crate::program::{Block, Expr, Primitive};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.has_room_for_loop().then_some(())?;
    let types = [b.numeric_type(), b.dice.pick(&[Primitive::Long, Primitive::Float, Primitive::Double])];
    let values: Vec<Expr> = (0..b.dice.count(6..=18))
        .map(|_| {
            let ty = b.dice.pick(&[types[0], types[0], types[1]]);
            let id = b.shared_local(ty.into());
            b.read(id)
        })
        .collect();
    b.count_statements(values.len() as u32 / 3);
    Some(vec![b.short_loop(|b| {
        let mut body = Block::new();
        for ty in types {
            let ring: Vec<_> =
                values.iter().filter(|value| value.primitive() == ty && b.dice.chance(80)).collect();
            let Some(&first) = ring.first() else { continue };
            let saved = b.copy_to_local(first.clone(), &mut body);
            for (&place, &next) in ring.iter().zip(ring[1..].iter().chain([&&saved])) {
                let (op, other) = (b.operator(ty), b.dice.pick(&values).cast(ty));
                let value = if b.dice.chance(25) { b.combine(next.clone(), op, other) } else { next.clone() };
                body.push(place.clone().assign(value).into());
            }
            if let Some(call) = b.call(|_| true, 0).filter(|_| b.dice.chance(40)) {
                body.push(b.use_result(call));
            }
        }
        body
    })])
}
