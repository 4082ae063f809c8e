//! Virtual and interface calls whose receiver is one of a few classes: type profiles, exact types and inlining.

use crate::generate::Builder;
use crate::program::{Block, Expr, MethodKind, Op, Stmt, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let callee = b.callee(|b, id| matches!(b.program.method(id).kind, MethodKind::Virtual { .. }))?;
    let MethodKind::Virtual { class, .. } = b.program.method(callee).kind else { return None };
    let work = b.work_to_construct(class);
    b.affords(work).then_some(())?;
    let ty = if b.dice.chance(35) { Type::Interface(class) } else { Type::Object(class) };
    let id = b.temporary(Expr::null(ty));
    let receiver = b.read(id);
    let candidate = |b: &mut Builder| {
        let object = if b.dice.chance(70) && b.affords(work) {
            b.spend(work);
            b.new_object(class, Expr::input())
        } else {
            b.variable(Type::Object(class))
        };
        Stmt::from(receiver.clone().assign(object))
    };
    let call = |b: &mut Builder| {
        let call = b.call_on(Some(receiver.clone()), callee, 0);
        let statement = if call.ty.primitive().is_some() { b.observe(call) } else { b.use_result(call) };
        let test = Expr::new(Type::BOOLEAN, Op::InstanceOf(b.class_below(class)), [receiver.clone()]);
        if b.dice.chance(25) { Stmt::when(test, [statement]) } else { statement }
    };
    let mut block = vec![candidate(b)];
    block.extend(b.repeat(0..=2, |b| Stmt::when(b.condition(0), [candidate(b)])));
    block.extend(b.noise());
    let is_cheap = b.affords(8 * b.costs[callee.0].work);
    block.push(if is_cheap && b.has_room_for_loop() && b.dice.chance(30) {
        b.short_loop(|b| vec![call(b), candidate(b)])
    } else {
        call(b)
    });
    Some(block)
}
