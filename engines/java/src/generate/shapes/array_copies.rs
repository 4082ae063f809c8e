//! The intrinsics that copy, fill and compare arrays, with ranges that overlap, are empty or stray.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Primitive, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let work = u64::from(b.array_length) / 2;
    b.affords(work).then(|| b.spend(work))?;
    let ty = b.primitive_where(|_| true);
    let (source, target) = (b.row(ty), b.row(ty));
    let call = match b.dice.below(7) {
        0 => Expr::library(Type::Void, "java.util.Arrays.fill($0, $1)", [target, b.value(ty, 1)]),
        1 => Expr::library(Type::BOOLEAN, "java.util.Arrays.equals($0, $1)", [source, target]),
        2 => Expr::library(Type::INT, "java.util.Arrays.hashCode($0)", [source]),
        3 => {
            let length = part(b).plus(1);
            Expr::library(source.ty, "java.util.Arrays.copyOf($0, $1)", [source, length]).at(Expr::int(0))
        }
        _ => Expr::library(
            Type::Void,
            "System.arraycopy($0, $1, $2, $3, $4)",
            [source, part(b), target.clone(), part(b), part(b)],
        ),
    };
    let read_back = b.element(ty);
    Some(vec![b.use_result(call), b.use_result(read_back)])
}

/// An offset or a length. Two of them add up to no more than any array's length.
fn part(b: &mut Builder) -> Expr {
    let half = 1_i64 << (b.array_length.ilog2() - 1);
    match b.dice.below(3) {
        0 => b.readable(Primitive::Int).with(BinaryOp::And, half - 1),
        1 if b.takes_a_risk() => Expr::int(2 * half),
        _ => Expr::int(b.dice.between(0, half.min(9))),
    }
}
