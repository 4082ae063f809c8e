//! The intrinsics that copy, fill and compare arrays, with ranges that overlap, are empty or stray.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Op, Primitive, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let work = 2 * u64::from(b.array_length);
    b.affords(work).then(|| b.spend(work))?;
    let (ty, mut block) = (b.primitive_where(|_| true), Block::new());
    let source = b.row(ty);
    let array = source.ty;
    // A copy into a new array spares zeroing it, and loads from it may go to the source.
    let target = match b.dice.below(6) {
        0 => Expr::new(array, Op::NewArray(vec![b.array_length]), []),
        1 => Expr::library(array, "$0.clone()", [source.clone()]),
        2 => Expr::library(array, "java.util.Arrays.copyOf($0, $1)", [source.clone(), whole(b)]),
        3 => {
            let from = part(b);
            let to = from.clone().binary(BinaryOp::Add, whole(b));
            Expr::library(array, "java.util.Arrays.copyOfRange($0, $1, $2)", [source.clone(), from, to])
        }
        _ => b.row(ty),
    };
    let target = b.copy_to_local(target, &mut block);
    let both = [source.clone(), target.clone()];
    block.extend(b.repeat(1..=3, |b| {
        let (one, index) = (b.dice.pick(&both), b.index(b.array_length));
        let call = match b.dice.below(12) {
            0 => Expr::library(Type::Void, "java.util.Arrays.fill($0, $1)", [one, b.value(ty, 1)]),
            1 => Expr::library(Type::BOOLEAN, "java.util.Arrays.equals($0, $1)", both.clone()),
            2 => Expr::library(Type::INT, "java.util.Arrays.hashCode($0)", [one]),
            3 if b.program.release >= 9 => {
                Expr::library(Type::INT, "java.util.Arrays.mismatch($0, $1)", both.clone())
            }
            3..=5 => return b.assignment_to(one.at(index), 0).into(),
            6 => one.at(index),
            _ => {
                let operands = [one, part(b), target.clone(), part(b), part(b)];
                Expr::library(Type::Void, "System.arraycopy($0, $1, $2, $3, $4)", operands)
            }
        };
        b.use_result(call)
    }));
    let seen = if b.dice.chance(50) { target.at(b.index(b.array_length)) } else { target };
    block.push(b.observe(seen));
    Some(block)
}

/// A length that is no less than any array's.
fn whole(b: &mut Builder) -> Expr {
    let extra = if b.dice.chance(50) { Expr::int(0) } else { Expr::input().with(BinaryOp::And, 7) };
    extra.plus(b.array_length.into())
}

/// An offset or a length. Two of them add up to no more than any array's length.
fn part(b: &mut Builder) -> Expr {
    let half = 1_i64 << (b.array_length.ilog2() - 1);
    match b.dice.below(3) {
        0 => b.readable(Primitive::Int).with(BinaryOp::And, half - 1),
        1 if b.takes_a_risk() => Expr::int(b.dice.pick(&[2 * half, -1])),
        _ => Expr::int(b.dice.between(0, half.min(9))),
    }
}
