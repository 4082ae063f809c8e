//! Loops that map arrays to arrays, and can be vectorised or nearly can. Some are unrolled by hand.

use super::lanes::Lanes;
use crate::generate::Builder;
use crate::program::{Block, Expr, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let mut block = Block::new();
    let lanes = Lanes::new(b, &mut block)?;
    let stride = b.dice.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, 2, 2, -2, 3, 4]);
    block.push(lanes.each(b, stride, |b| {
        let stores: Vec<_> = (0..b.dice.pick(&[1, 1, 1, 1, 2, 2, 3]))
            .map(|_| lanes.target(b).assign(lanes.value(b)))
            .collect();
        let (counter, mut body) = (b.counter(), Block::new());
        for lane in 0..stride.abs() {
            for store in &stores {
                if lane == 0 || b.dice.chance(85) {
                    body.push(Stmt::from(in_lane(store.clone(), &counter, lane)));
                }
            }
        }
        b.spend(body.len() as u64);
        // Out of order, packing the stores has to move some past the others.
        let (one, other) = (b.dice.below(body.len()), b.dice.below(body.len()));
        body.swap(one, other);
        body
    }));
    Some(block)
}

fn in_lane(expr: Expr, counter: &Expr, lane: i64) -> Expr {
    if expr == *counter {
        return expr.plus(lane);
    }
    Expr {
        operands: expr.operands.into_iter().map(|operand| in_lane(operand, counter, lane)).collect(),
        ..expr
    }
}
