//! Calls that shape a profile: those that only some inputs reach, and those that are made thousands of times.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Loop, LoopForm, MethodKind, Stmt};

/// What a method that is called thousands of times may cost.
const SMALL_WORK: u64 = 8;

pub(super) fn guarded(b: &mut Builder) -> Option<Block> {
    let call = b.call(|_| true, 1)?;
    let call = b.use_result(call);
    Some(vec![for_some_inputs(b, call)])
}

pub(super) fn hot(b: &mut Builder) -> Option<Block> {
    (b.frame.trips == 1).then_some(())?;
    let callee = b.callee(|b, id| {
        let method = b.program.method(id);
        let takes_primitives =
            method.parameters.iter().all(|&id| b.program.variable(id).ty.primitive().is_some());
        method.kind == MethodKind::Static && takes_primitives && b.costs[id.0].work <= SMALL_WORK
    })?;
    let calls = b.dice.count(b.weights.hot_calls.clone()).max(1);
    let id = b.temporary(Expr::int(0));
    let counter = b.read(id);
    b.frame.trips = calls.into();
    // An empty method costs nothing, and this loop must not seem free to those who call its method.
    b.spend(2);
    let call = b.call_on(None, callee, 0);
    let body = vec![b.use_result(call)];
    b.frame.trips = 1;
    let repeat = Stmt::Loop(Box::new(Loop {
        form: LoopForm::For,
        counter: id,
        start: counter.clone().assign(Expr::int(0)),
        test: counter.clone().with(BinaryOp::Less, calls.into()),
        advance: counter.step(true, false),
        body,
    }));
    Some(vec![if b.weights.style.takes_arguments { for_some_inputs(b, repeat) } else { repeat }])
}

fn for_some_inputs(b: &mut Builder, statement: Stmt) -> Stmt {
    let modulus = i64::from(b.weights.guard_modulus);
    let residue = Expr::input().with(BinaryOp::And, i32::MAX.into()).with(BinaryOp::Remainder, modulus);
    Stmt::when(residue.with(BinaryOp::Equal, b.dice.between(0, modulus - 1)), [statement])
}
