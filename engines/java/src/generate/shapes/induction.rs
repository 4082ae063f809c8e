//! Loops that only advance variables, which compilers replace with closed forms or remove.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.has_room_for_loop().then(|| vec![nest(b)])
}

fn nest(b: &mut Builder) -> Stmt {
    b.any_loop(|b| {
        b.repeat(0..=3, |b| if b.has_room_for_loop() && b.dice.chance(20) { nest(b) } else { advance(b) })
    })
}

fn advance(b: &mut Builder) -> Stmt {
    let ty = if b.dice.chance(80) { b.int_or_long() } else { b.primitive_where(|ty| ty.is_integral()) };
    let variable = b.shared_local(ty.into());
    let (variable, counter, constant) = (b.read(variable), b.counter().cast(ty), b.literal(ty));
    Stmt::Eval(match b.dice.below(9) {
        0 | 1 => variable.update(BinaryOp::Add, counter),
        2 => variable
            .update(BinaryOp::Add, counter.binary(BinaryOp::Multiply, constant).plus(b.dice.between(0, 3))),
        3 => variable.update(BinaryOp::Add, Expr::input()),
        4 => {
            variable.update(b.dice.pick(&[BinaryOp::Multiply, BinaryOp::Xor, BinaryOp::ShiftLeft]), constant)
        }
        5 => variable.clone().assign(constant.binary(BinaryOp::Subtract, variable)),
        6 => variable.assign(counter),
        _ => variable.update(b.dice.pick(&[BinaryOp::Add, BinaryOp::Subtract]), constant),
    })
}
