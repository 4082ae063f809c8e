//! Calls through an interface to one of a few lambdas: method handles, hidden classes and captured values.

use super::vocabulary::Vocabulary;
use crate::generate::Builder;
use crate::program::{Block, Expr, Primitive, Stmt, Type};

const FUNCTION: Type = Type::Named("java.util.function.LongBinaryOperator");

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = Primitive::Long;
    let words =
        Vocabulary::of(b, ty, [Expr::library(ty, "p", []), Expr::library(ty, "q", []), Expr::input()]);
    let function = |b: &mut Builder| match b.dice.below(4) {
        0 => Expr::library(FUNCTION, b.dice.pick(&["Long::sum", "Math::max", "Long::compare"]), []),
        _ => Expr::library(FUNCTION, "(p, q) -> $0", [words.tree(b, 2)]),
    };
    let (mut block, first) = (Block::new(), function(b));
    let chosen = b.copy_to_local(first, &mut block);
    block
        .extend(b.repeat(0..=1, |b| Stmt::when(b.condition(0), [chosen.clone().assign(function(b)).into()])));
    let call = |b: &mut Builder| {
        b.spend(4);
        let operands = [chosen, b.readable(ty), b.value(ty, 0)];
        vec![b.observe(Expr::library(ty, "$0.applyAsLong($1, $2)", operands))]
    };
    block.extend(if b.has_room_for_loop() && b.dice.chance(50) { vec![b.any_loop(call)] } else { call(b) });
    Some(block)
}
