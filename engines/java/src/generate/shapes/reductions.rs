//! Loops that fold arrays into one value, whose steps a vectoriser reorders if the operation allows it.

use super::lanes::Lanes;
use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let mut block = Block::new();
    let lanes = Lanes::new(b, &mut block)?;
    let ty = match b.dice.below(6) {
        0 => lanes.ty,
        1 => b.numeric_type(),
        _ => lanes.ty.promoted(),
    };
    let total = b.shared_local(ty.into());
    let total = b.read(total);
    let stride = b.dice.pick(&[1, 1, 1, 1, 2, -1]);
    block.push(lanes.each(b, stride, |b| {
        let mut body = b.repeat(1..=2, |b| {
            let (value, wide) = (lanes.value(b).cast(ty.promoted()), ty.promoted());
            Stmt::from(match b.dice.below(8) {
                0 | 1 => {
                    let extreme = b.dice.pick(&["Math.min($0, $1)", "Math.max($0, $1)"]);
                    total.clone().assign(Expr::library(wide, extreme, [total.clone(), value]))
                }
                2 if ty.is_integral() => {
                    total.clone().update(b.dice.pick(&[BinaryOp::Xor, BinaryOp::Or, BinaryOp::And]), value)
                }
                3 => total.clone().update(b.dice.pick(&[BinaryOp::Multiply, BinaryOp::Subtract]), value),
                _ => total.clone().update(BinaryOp::Add, value),
            })
        });
        // A partial result that is used in the loop must stop the reordering.
        match b.dice.below(6) {
            0 => body.push(lanes.target(b).assign(total.clone()).into()),
            1 => body.push(lanes.target(b).assign(lanes.value(b)).into()),
            _ => {}
        }
        body
    }));
    Some(block)
}
