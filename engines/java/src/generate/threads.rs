//! The threads that `run` starts before its own calls, and waits for after them.

use super::Builder;
use crate::print::uses_heap;
use crate::program::{Expr, MethodKind, Op, Primitive, Type};

impl Builder {
    pub(super) fn add_threads(&mut self) {
        let memory = self.weights.memory.clone();
        let chances = if memory.max_threads == 0 { 0 } else { *self.weights.statements.start() };
        let wanted = (0..chances).filter(|_| self.dice.chance(memory.percent_thread)).count();
        let mut threads: Vec<_> =
            (0..wanted.min(memory.max_threads as usize)).map(|_| self.thread()).collect();
        self.program.style.races &= !threads.is_empty();
        threads.append(&mut self.program.calls);
        self.program.calls = threads;
        if uses_heap(&self.program) {
            self.program.calls.push(Expr::library(Primitive::Long, "Heap.finish()", []));
        }
    }

    fn thread(&mut self) -> Expr {
        let calls = self.program.calls.iter().filter(|call| matches!(call.op, Op::Call(_)));
        match self.dice.pick_any(calls) {
            Some(call) if self.weights.style.races && self.dice.chance(70) => {
                let call = call.clone();
                // Threads that took two locks in different orders could deadlock, so only the class's stays.
                for method in &mut self.program.methods {
                    method.synchronized &= method.kind == MethodKind::Static;
                }
                Expr::library(Type::Void, "new Heap() { void work() { $0; } }.fork()", [call])
            }
            _ => Expr::library(Type::Void, "Heap.churn($0)", [Expr::input().plus(self.dice.between(0, 999))]),
        }
    }
}
