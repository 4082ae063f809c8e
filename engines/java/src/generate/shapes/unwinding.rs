//! Stores around an operation that may throw out of the method. Whoever catches it must see just those before it.

use super::memory::place;
use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Exception, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.primitive_where(|_| true);
    let places = [place(b, ty), place(b, ty)];
    let store = |b: &mut Builder| {
        let place = places[usize::from(b.dice.chance(25))].clone();
        Stmt::from(place.assign(if b.dice.chance(50) { b.literal(ty) } else { b.value(ty, 0) }))
    };
    let mut block = b.repeat(1..=2, store);
    let (risky, _) = risky(b, Expr::input());
    block.push(if b.dice.chance(50) { places[0].clone().assign(risky).into() } else { b.use_result(risky) });
    block.extend(b.repeat(1..=2, store));
    Some(block)
}

/// Throws for one value of `trigger` in four, so that the others still reach what follows.
pub(super) fn risky(b: &mut Builder, trigger: Expr) -> (Expr, Exception) {
    let zero_at_times = trigger.plus(b.dice.between(0, 3)).with(BinaryOp::And, 3);
    match b.dice.below(5) {
        0 => (b.row(Primitive::Int).at(zero_at_times.plus(-1)), Exception::IndexOutOfBounds),
        1 => {
            let length = Expr::library(Primitive::Int, "(new int[$0]).length", [zero_at_times.plus(-1)]);
            (length, Exception::NegativeArraySize)
        }
        2 => {
            let array = b.row(Primitive::Int);
            let nullable = zero_at_times.with(BinaryOp::Equal, 0).choose(Expr::null(array.ty), array);
            (nullable.length(), Exception::NullPointer)
        }
        _ => {
            let (ty, op) = (b.int_or_long(), b.dice.pick(&[BinaryOp::Divide, BinaryOp::Remainder]));
            (b.value(ty, 0).binary(op, zero_at_times), Exception::Arithmetic)
        }
    }
}
