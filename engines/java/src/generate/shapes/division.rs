//! Division by constants, which becomes multiplication, and by values that only a test keeps from zero.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Stmt};

const DIVISIONS: [BinaryOp; 2] = [BinaryOp::Divide, BinaryOp::Remainder];

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.int_or_long();
    let quotient = |b: &mut Builder, divisor: Expr| {
        let value = b.value(ty, 1).binary(b.dice.pick(&DIVISIONS), divisor);
        if b.frame.loops.is_empty() { b.observe(value) } else { b.use_result(value) }
    };
    Some(match b.dice.below(4) {
        0 if b.has_room_for_loop() => vec![b.attempt(|b| {
            vec![b.any_loop(|b| {
                let divisor = b.counter().cast(ty).plus(b.dice.pick(&[0, 0, 0, 1, -1]));
                [vec![quotient(b, divisor)], b.noise()].concat()
            })]
        })],
        1 => {
            let (mut block, value) = (Block::new(), b.value(ty, 1));
            let divisor = b.copy_to_local(value, &mut block);
            let guard = divisor
                .clone()
                .with(b.dice.pick(&[BinaryOp::NotEqual, BinaryOp::Greater, BinaryOp::Less]), 0);
            [block, vec![Stmt::when(guard, [quotient(b, divisor)])]].concat()
        }
        _ => {
            let constant = |b: &mut Builder| match b.dice.below(3) {
                0 => b.dice.between(-5, 5),
                1 => b.dice.between(-40, 40),
                _ => b.integer(ty),
            };
            b.repeat(2..=4, |b| {
                let constant = constant(b);
                quotient(b, Expr::number(ty, if constant == 0 { 3 } else { constant }))
            })
        }
    })
}
