//! Nests of loops with a few trips, which are unrolled whole and leave their checks and stores behind.

use crate::generate::Builder;
use crate::program::{Block, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.has_room_for_loop()
        .then(|| vec![if b.dice.chance(60) { b.any_loop(inside) } else { b.short_loop(inside) }])
}

fn inside(b: &mut Builder) -> Block {
    b.repeat(1..=3, |b| match b.dice.below(6) {
        0..=2 if b.has_room_for_loop() => b.short_loop(inside),
        3 => Stmt::when(b.condition(0), [store(b)]),
        _ => store(b),
    })
}

fn store(b: &mut Builder) -> Stmt {
    let ty = b.numeric_type();
    let place = if b.dice.chance(60) { b.element(ty) } else { b.variable(ty.into()) };
    b.assignment_to(place, 1).into()
}
