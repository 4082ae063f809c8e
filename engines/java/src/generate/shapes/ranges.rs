//! Operations on values whose range or bits the compiler knows, and tests that fold if it gets the result's wrong.

use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.int_or_long();
    let (x, y) = (b.readable(ty), b.readable(ty));
    let operand = |b: &mut Builder| match b.dice.below(6) {
        0 => b.literal(ty),
        1 => y.clone(),
        choice => confined(b, if choice < 4 { x.clone() } else { y.clone() }),
    };
    let value = match b.dice.below(8) {
        0..=2 if let Some(call) = b.library_call_on(ty, operand) => call,
        3 => operand(b).unary(b.unary_operator(ty)),
        _ => {
            let (left, op, right) = (operand(b), b.operator(ty), operand(b));
            b.combine(left, op, right)
        }
    };
    let wide = if b.dice.chance(20) || !value.primitive().is_integral() {
        b.int_or_long()
    } else {
        value.primitive()
    };
    let mut block = Block::new();
    let result = b.copy_to_local(value.cast(wide.promoted()), &mut block);
    block.push(b.observe(result.clone()));
    block.extend(b.repeat(2..=3, |b| {
        let edge = if b.dice.chance(35) { b.dice.between(-1, 1) } else { b.integer(wide) };
        let op = if b.dice.chance(20) { BinaryOp::And } else { b.dice.pick(&COMPARISONS) };
        b.observe(result.clone().with(op, edge))
    }));
    // A test above the operation confines an operand too.
    if b.dice.chance(25) {
        block = vec![Stmt::when(x.binary(b.dice.pick(&COMPARISONS), b.literal(ty)), block)];
    }
    Some(block)
}

/// A value of the same type, about which a compiler knows something.
pub(super) fn confined(b: &mut Builder, value: Expr) -> Expr {
    let ty = value.primitive();
    let (one, other) = (b.integer(ty), b.integer(ty));
    let number = |value| Expr::number(ty, value);
    let narrowed = match b.dice.below(9) {
        0 | 1 => {
            let operands = [value, number(one.min(other)), number(one.max(other))];
            Expr::library(ty, "Math.min(Math.max($0, $1), $2)", operands)
        }
        2 => value.with(BinaryOp::Greater, 0).choose(number(one), number(other)),
        choice if choice == 3 || ty.is_floating() => value
            .cast(b.dice.pick(&[Primitive::Byte, Primitive::Short, Primitive::Char, Primitive::Int]))
            .cast(ty),
        4 => value.with(BinaryOp::Remainder, one | 1),
        5 => value
            .binary(b.dice.pick(&[BinaryOp::ShiftRight, BinaryOp::ShiftRightUnsigned]), b.shift_distance(ty)),
        6 => value.with(BinaryOp::Or, one),
        _ => value.with(BinaryOp::And, one),
    };
    if b.dice.chance(25) { narrowed.plus(other) } else { narrowed }
}
