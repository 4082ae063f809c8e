//! Loads and stores on a few places that may alias, around whatever else can see or change them.

use crate::generate::Builder;
use crate::program::{Block, Expr, Home, Primitive, Stmt, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.primitive_where(|_| true);
    let places = [place(b, ty), place(b, ty)];
    let run = |b: &mut Builder| b.repeat(3..=5, |b| step(b, &places, 1));
    let mut block = if b.dice.chance(30) { vec![b.attempt(run)] } else { run(b) };
    let last = b.dice.pick(&places);
    block.push(b.use_result(last));
    Some(block)
}

pub(super) fn place(b: &mut Builder, ty: Primitive) -> Expr {
    let fields = b.root_class().map(|class| (class, b.fields_of(class, true)));
    match (b.dice.below(4), fields) {
        (0 | 1, Some((class, fields)))
            if let Some(&field) =
                fields.iter().find(|&&id| b.program.variable(id).ty.primitive().is_some()) =>
        {
            let object = b.variable(Type::Object(class));
            b.read_field(object, field)
        }
        (0 | 2, _) => b.element(ty),
        _ => {
            let id = b.declare(ty.into(), Home::Static(None));
            b.read(id)
        }
    }
}

fn step(b: &mut Builder, places: &[Expr], depth: u32) -> Stmt {
    let place = b.dice.pick(places);
    let inner = |b: &mut Builder| b.repeat(1..=2, |b| step(b, places, 0));
    match b.dice.below(12) {
        0..=2 => b.use_result(place),
        3 => place.assign(b.dice.pick(places)).into(),
        4 | 5 if depth > 0 => {
            let otherwise =
                if b.dice.chance(50) { vec![Stmt::when(b.condition(0), inner(b))] } else { Block::new() };
            Stmt::If { condition: b.condition(0), then: inner(b), otherwise }
        }
        6 if depth > 0 && b.has_room_for_loop() => b.any_loop(inner),
        7 if let Some(call) = b.call(|_| true, 0) => b.use_result(call),
        8 => b.assignment_to(place, 1).into(),
        _ => {
            // Wider than the place, so that the store has to narrow it.
            let wide = place.primitive().promoted();
            place.assign(b.value(wide, 1)).into()
        }
    }
}
