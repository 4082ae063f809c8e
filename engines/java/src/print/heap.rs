//! The class `Heap`, which is nested in the programs that use it so that it is compiled with them.

use super::{Printer, Usage};
use crate::program::{Expr, Op, Program};

const HEAP: &str = include_str!("../../../../agents/program/Heap.java");

pub(crate) fn uses_heap(program: &Program) -> bool {
    is_used(program, &Usage::of(program))
}

fn is_used(program: &Program, usage: &Usage) -> bool {
    let mut found = false;
    let mut look = |expr: &Expr| found |= matches!(expr.op, Op::Library(text) if text.contains("Heap"));
    program.calls.iter().for_each(&mut look);
    usage.methods.iter().for_each(|&id| program.method(id).each_expr(&mut look));
    found
}

impl Printer<'_> {
    pub(super) fn heap_class(&mut self) {
        if is_used(self.program, &self.usage) {
            self.text.push('\n');
            let nested = HEAP.replacen("class Heap", "static class Heap", 1);
            nested.lines().filter(|line| !line.is_empty()).for_each(|line| self.line(line));
        }
    }
}
