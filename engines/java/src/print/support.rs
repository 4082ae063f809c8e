//! The fixed classes that are nested in the programs that use them, so that they are compiled with them.

use super::{Printer, Usage};
use crate::program::{Expr, Op, Program, Type};

const CLASSES: [(&str, &str); 3] = [
    ("Handles", include_str!("../../../../agents/program/Handles.java")),
    ("Heap", include_str!("../../../../agents/program/Heap.java")),
    ("Pair", include_str!("../../../../agents/program/Pair.java")),
];

pub(crate) fn uses_heap(program: &Program) -> bool {
    is_used("Heap", program, &Usage::of(program))
}

fn is_used(class: &'static str, program: &Program, usage: &Usage) -> bool {
    let mut found = false;
    let mut look = |expr: &Expr| {
        found |=
            expr.ty == Type::Named(class) || matches!(expr.op, Op::Library(text) if text.contains(class));
    };
    program.calls.iter().for_each(&mut look);
    usage.methods.iter().for_each(|&id| program.method(id).each_expr(&mut look));
    found
}

impl Printer<'_> {
    pub(super) fn support_classes(&mut self) {
        for (class, source) in CLASSES {
            if is_used(class, self.program, &self.usage) {
                self.text.push('\n');
                let nested = source.replacen("\nclass ", "\nstatic class ", 1);
                nested.lines().filter(|line| !line.is_empty()).for_each(|line| self.line(line));
            }
        }
    }
}
