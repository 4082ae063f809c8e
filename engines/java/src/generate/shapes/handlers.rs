//! Locals that change between operations that may throw. A handler must see each as it was at the throw.

use super::unwinding::risky;
use crate::generate::Builder;
use crate::program::{Block, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let locals: Vec<_> = (0..b.dice.count(1..=3))
        .map(|_| {
            let ty = b.primitive_where(|_| true);
            let id = b.shared_local(ty.into());
            b.read(id)
        })
        .collect();
    Some(vec![if b.has_room_for_loop() && b.dice.chance(50) {
        b.any_loop(|b| vec![guarded(b, &locals, &b.counter().cast(Primitive::Int), 1)])
    } else {
        guarded(b, &locals, &Expr::input(), 1)
    }])
}

fn guarded(b: &mut Builder, locals: &[Expr], trigger: &Expr, depth: u32) -> Stmt {
    let (mut body, mut thrown) = (Block::new(), Vec::new());
    for _ in 0..b.dice.count(1..=3) {
        let (operation, exception) = risky(b, trigger.clone());
        thrown.push(exception);
        let local = b.dice.pick(locals);
        body.extend([b.assignment_to(local, 1).into(), b.use_result(operation)]);
        if depth > 0 && b.dice.chance(15) {
            body.push(guarded(b, locals, trigger, 0));
        }
    }
    let local = b.dice.pick(locals);
    body.push(b.assignment_to(local, 0).into());
    b.catching(body, &thrown)
}
