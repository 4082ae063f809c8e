//! Virtual calls whose receiver is one of a few classes, for type profiles, exact types and inlining.

use crate::generate::Builder;
use crate::program::{Block, Expr, MethodKind, Stmt, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let callee = b.callee(|b, id| matches!(b.program.method(id).kind, MethodKind::Virtual { .. }))?;
    let MethodKind::Virtual { class, .. } = b.program.method(callee).kind else { return None };
    let work = b.work_to_construct(class);
    b.affords(work).then(|| b.spend(work))?;
    let receiver = b.temporary(Expr::null(Type::Object(class)));
    let receiver = b.read(receiver);
    let candidate = |b: &mut Builder| {
        let object =
            if b.dice.chance(70) { b.new_object(class, Expr::input()) } else { b.variable(receiver.ty) };
        Stmt::from(receiver.clone().assign(object))
    };
    let mut block = vec![candidate(b)];
    block.extend(b.repeat(1..=2, |b| Stmt::when(b.condition(0), [candidate(b)])));
    block.extend(b.noise());
    let call = b.call_on(Some(receiver), callee, 0);
    block.push(b.use_result(call));
    Some(block)
}
