//! Small diamonds that share a condition or feed the next one: conditional moves, split ifs, folded tests.

use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::{BinaryOp, Block, Expr, Stmt, UnaryOp};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.numeric_type().promoted();
    let (x, y, constant) = (b.readable(ty), b.readable(ty), b.literal(ty));
    let terms = [
        x.clone(),
        y.clone(),
        constant,
        Expr::number(ty, 0),
        Expr::number(ty, 1),
        x.clone().unary(UnaryOp::Negate),
    ];
    let compare = |b: &mut Builder, left: &Expr| {
        left.clone().binary(b.dice.pick(&COMPARISONS), b.dice.pick(&terms[..5]))
    };
    let shared = compare(b, &x);
    let mut previous = y;
    Some(b.repeat(3..=5, |b| {
        let condition = match b.dice.below(6) {
            0 | 2 => compare(b, &previous),
            1 => shared.clone().binary(b.dice.pick(&[BinaryOp::AndThen, BinaryOp::OrElse]), compare(b, &x)),
            _ => shared.clone(),
        };
        let result = b.shared_local(ty.into());
        previous = b.read(result);
        let [then, otherwise] = [b.dice.pick(&terms), b.dice.pick(&terms)];
        match b.dice.below(4) {
            // With an effect in one arm it stays a branch, through which the next test can be threaded.
            1 => Stmt::If {
                condition,
                then: vec![previous.clone().assign(then).into(), b.new_static(ty).assign(x.clone()).into()],
                otherwise: vec![previous.clone().assign(otherwise).into()],
            },
            0 => Stmt::when(condition, [previous.clone().assign(then).into()]),
            _ => previous.clone().assign(condition.choose(then, otherwise)).into(),
        }
    }))
}
