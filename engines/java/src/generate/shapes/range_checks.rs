//! Indices that a compiler can prove safe, or nearly can: range check elimination and loop predication.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.numeric_type();
    let array = b.row(ty);
    Some(vec![b.attempt(|b| {
        if b.has_room_for_loop() && b.dice.chance(65) {
            vec![b.any_loop(|b| {
                let index = linear(b);
                [accesses(b, &array, &index), b.noise()].concat()
            })]
        } else {
            let copy = b.temporary(Expr::int(0));
            let (index, length) = (b.read(copy), i64::from(b.array_length));
            let near_an_end =
                b.readable(Primitive::Int).with(BinaryOp::Remainder, 8).plus(b.dice.pick(&[0, 4, length]));
            [vec![index.clone().assign(near_an_end).into()], accesses(b, &array, &index)].concat()
        }
    })])
}

/// `scale * counter + offset`
fn linear(b: &mut Builder) -> Expr {
    let wide = if b.counter().primitive() == Primitive::Long { Primitive::Long } else { Primitive::Int };
    let counter = b.counter().cast(wide);
    let scaled = match b.dice.below(6) {
        0 => counter.with(BinaryOp::Multiply, b.dice.pick(&[2, 3, 4, -2, 0x4000_0001])),
        1 => Expr::int(i64::from(b.array_length) - 1).binary(BinaryOp::Subtract, counter),
        _ => counter,
    };
    let invariant = Expr::input().with(BinaryOp::Remainder, 4);
    if b.dice.chance(40) { scaled.binary(BinaryOp::Add, invariant) } else { scaled }.cast(Primitive::Int)
}

fn accesses(b: &mut Builder, array: &Expr, index: &Expr) -> Block {
    let body = b.repeat(1..=3, |b| {
        let element = array.clone().at(index.clone().plus(b.dice.pick(&[0, 0, 0, 1, -1, 2])));
        if b.dice.chance(50) { b.use_result(element) } else { b.assignment_to(element, 0).into() }
    });
    // Guards that are right, and guards that are off by one.
    let lower =
        index.clone().with(b.dice.pick(&[BinaryOp::AtLeast, BinaryOp::Greater]), b.dice.between(-1, 0));
    let upper =
        index.clone().binary(b.dice.pick(&[BinaryOp::Less, BinaryOp::AtMost]), array.clone().length());
    match b.dice.below(5) {
        0 | 1 => vec![Stmt::when(lower.binary(BinaryOp::AndThen, upper), body)],
        2 => vec![Stmt::when(upper, body)],
        _ => body,
    }
}
