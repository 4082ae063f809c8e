//! Loops with a test that is invariant or decided by the counter: unswitching, peeling and splitting.

use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::{Block, Exit, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.has_room_for_loop().then_some(())?;
    let (mut block, condition) = (Block::new(), b.condition(0));
    let flag = b.copy_to_local(condition, &mut block);
    let repeat = b.any_loop(|b| {
        let open = b.innermost();
        let tests = b.repeat(1..=2, |b| {
            let turning_point = b.dice.pick(&[open.least, open.most, open.least.midpoint(open.most)]);
            let condition = match b.dice.below(3) {
                0 => b.counter().with(b.dice.pick(&COMPARISONS), turning_point),
                _ => flag.clone(),
            };
            match b.dice.below(5) {
                0 => Stmt::Exit { condition, exit: Exit::Break(open.counter) },
                1 => Stmt::when(condition, [flag.clone().assign(Expr::number(Primitive::Boolean, 0)).into()]),
                2 => Stmt::If { condition, then: b.statement(), otherwise: b.statement() },
                _ => Stmt::when(condition, b.statement()),
            }
        });
        [b.noise(), tests, b.statement()].concat()
    });
    Some([block, vec![repeat]].concat())
}
