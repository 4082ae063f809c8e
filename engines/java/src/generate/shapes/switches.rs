//! Switches that only pick a value, on a counter or on any number: jump tables, binary searches and threaded jumps.

use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::{Block, Expr, Primitive};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let table = |b: &mut Builder, on: Expr, first: i64| {
        let mut block = Block::new();
        let picked = b.copy_to_local(Expr::int(0), &mut block);
        let (count, spacing) = b.switch_size();
        let count = count * b.dice.between(1, 3);
        block.push(b.switch_on(on, (0..count).map(|step| first + step * spacing), |b| {
            vec![picked.clone().assign(Expr::int(b.dice.between(1, 40))).into()]
        }));
        let test = picked.clone().with(b.dice.pick(&COMPARISONS), b.dice.between(0, 20));
        let seen = if b.dice.chance(25) { test } else { picked };
        block.push(b.observe(seen));
        block
    };
    if b.has_room_for_loop() && b.dice.chance(35) {
        return Some(vec![b.any_loop(|b| {
            let first = Primitive::Int.wrap(b.innermost().least) + b.dice.between(-1, 3);
            table(b, b.counter().cast(Primitive::Int), first)
        })]);
    }
    let mut on = b.readable(Primitive::Int);
    if b.dice.chance(40) {
        on = super::ranges::confined(b, on);
    }
    let first = if b.dice.chance(60) { b.dice.between(-4, 4) } else { b.integer(Primitive::Int) - 2 };
    Some(table(b, on, first))
}
