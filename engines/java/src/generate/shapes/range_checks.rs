//! Indices that a compiler can prove safe, or nearly can: range check elimination and loop predication.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Op, Primitive, Stmt, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let (ty, mut block) = (b.numeric_type(), Block::new());
    // A compiler knows the length of an array that it sees made.
    let is_new = b.frame.trips == 1 && b.dice.chance(25);
    let array =
        if is_new { Expr::new(Type::array(ty), Op::NewArray(vec![b.array_length]), []) } else { b.row(ty) };
    let array = if is_new || b.dice.chance(75) { b.copy_to_local(array, &mut block) } else { array };
    let in_loop = |b: &mut Builder| {
        let index = linear(b, &array);
        [accesses(b, &array, &index), b.noise()].concat()
    };
    let is_local = !block.is_empty();
    let checks = |b: &mut Builder| match b.dice.below(10) {
        0..=2 if is_local && let Some(header) = b.over_length(&array) => vec![b.loop_with(header, in_loop)],
        0..=5 if b.has_room_for_loop() => vec![b.any_loop(in_loop)],
        _ => {
            let (mut block, index) = (Block::new(), near_an_end(b, &array));
            let index = b.copy_to_local(index, &mut block);
            [block, accesses(b, &array, &index)].concat()
        }
    };
    // Some compilers do less for a method that has a `try`.
    block.extend(if b.frame.is_kernel && b.dice.chance(50) { checks(b) } else { vec![b.attempt(checks)] });
    Some(block)
}

fn near_an_end(b: &mut Builder, array: &Expr) -> Expr {
    let (value, length) = (b.readable(Primitive::Int), array.clone().length());
    match b.dice.below(10) {
        5..=7 => {
            let op = b.dice.pick(&[BinaryOp::Remainder, BinaryOp::Remainder, BinaryOp::And]);
            value.with(op, i64::from(b.array_length) + b.dice.between(-1, 1))
        }
        0 => value.binary(BinaryOp::Remainder, length.plus(b.dice.between(0, 1))),
        1 => value.binary(BinaryOp::And, length.plus(b.dice.between(-1, 0))),
        2 => length.binary(BinaryOp::Subtract, value.with(BinaryOp::And, 3)),
        3 => super::ranges::confined(b, value),
        4 => Expr::int(i64::from(b.array_length) + b.dice.between(-2, 1)),
        _ => value.with(BinaryOp::Remainder, 8).plus(b.dice.pick(&[0, 4, b.array_length.into()])),
    }
}

/// `scale * counter + offset`, of the counter's own width.
fn linear(b: &mut Builder, array: &Expr) -> Expr {
    let wide = if b.counter().primitive() == Primitive::Long { Primitive::Long } else { Primitive::Int };
    let (counter, open) = (b.counter().cast(wide), b.innermost());
    if (-1..=1).contains(&open.least) && b.dice.chance(50) {
        return counter;
    }
    let scale = if b.dice.chance(65) { 1 } else { b.dice.pick(&[2, 3, 4, -1, -2, 0x4000_0001]) };
    let scaled = if scale == 1 { counter } else { counter.with(BinaryOp::Multiply, scale) };
    // Brings a counter from anywhere in its range to the array, perhaps by overflowing.
    let lowest = if scale > 0 { open.least } else { open.most }.wrapping_mul(scale);
    let offset = Expr::number(wide, lowest.wrapping_neg().wrapping_add(b.dice.pick(&[0, 0, 0, 1, -1])));
    match b.dice.below(8) {
        0 => array.clone().length().plus(b.dice.between(-2, 0)).binary(BinaryOp::Subtract, scaled),
        1 => scaled.binary(BinaryOp::Add, Expr::input().with(BinaryOp::Remainder, 4)),
        2 | 3 if (-4..4).contains(&lowest) => scaled,
        _ => scaled.binary(BinaryOp::Add, b.perhaps_hidden(offset)),
    }
}

fn accesses(b: &mut Builder, array: &Expr, index: &Expr) -> Block {
    let (ty, length) = (index.primitive(), array.clone().length());
    let can_check = b.program.release >= if ty == Primitive::Long { 16 } else { 9 };
    let body = b.repeat(1..=3, |b| {
        let mut index = index.clone().plus(b.dice.pick(&[0, 0, 0, 1, -1, 2]));
        if can_check && b.dice.chance(if ty == Primitive::Long { 70 } else { 20 }) {
            index =
                Expr::library(ty, "java.util.Objects.checkIndex($0, $1)", [index, length.clone().cast(ty)]);
        }
        let element = array.clone().at(index.cast(Primitive::Int));
        let access = if b.dice.chance(50) { b.observe(element) } else { b.assignment_to(element, 0).into() };
        if b.dice.chance(12) { Stmt::when(b.condition(0), [access]) } else { access }
    });
    // Guards that are right, and guards that are off by one.
    let floor = Expr::int(b.dice.between(-1, 0));
    let mut bound =
        |low: Expr, high: Expr| match (b.dice.pick(&[BinaryOp::Less, BinaryOp::AtMost]), b.dice.below(3)) {
            (BinaryOp::Less, 0) => high.binary(BinaryOp::Greater, low),
            (_, 0) => high.binary(BinaryOp::AtLeast, low),
            (op, _) => low.binary(op, high),
        };
    let (lower, upper) = (bound(floor, index.clone()), bound(index.clone(), length.clone()));
    match b.dice.below(if b.frame.loops.is_empty() { 7 } else { 12 }) {
        0..=2 => vec![Stmt::when(lower.binary(BinaryOp::AndThen, upper), body)],
        3 => vec![Stmt::when(upper, body)],
        4 => vec![Stmt::when(index.clone().compare_unsigned(BinaryOp::Less, length.cast(ty)), body)],
        _ => body,
    }
}
