//! Reaches the parts of a program that may be changed, always in the same order.

use std::collections::BTreeSet;

use crate::print::Usage;
use crate::program::{Block, Exit, Expr, Home, Op, Program, Stmt, VariableId};

pub(super) fn inner_blocks(statement: &mut Stmt) -> Vec<&mut Block> {
    match statement {
        Stmt::Eval(_) | Stmt::Exit { .. } => Vec::new(),
        Stmt::If { then, otherwise, .. } => vec![then, otherwise],
        Stmt::Loop(repeat) => vec![&mut repeat.body],
        Stmt::ForEach { body, .. } | Stmt::Synchronized { body, .. } => vec![body],
        Stmt::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Stmt::Try { body, catches, finally } => [body]
            .into_iter()
            .chain(catches.iter_mut().map(|(_, handler)| handler))
            .chain([finally])
            .collect(),
    }
}

/// The blocks of the methods in use that lie `depth` statements deep.
pub(super) fn blocks_at(program: &mut Program, depth: usize) -> Vec<&mut Block> {
    let used = Usage::of(program).methods;
    let methods = program.method_ids().zip(&mut program.methods).filter(|(id, _)| used.contains(id));
    let bodies = methods.map(|(_, method)| &mut method.body).collect();
    (0..depth).fold(bodies, |blocks: Vec<&mut Block>, _| {
        blocks.into_iter().flatten().flat_map(inner_blocks).collect()
    })
}

/// The outermost expressions that any other of their type may replace. Loop headers stay, so loops stay bounded.
pub(super) fn values(program: &mut Program) -> Vec<&mut Expr> {
    let (usage, mut found) = (Usage::of(program), Vec::new());
    let in_headers = in_headers(program, &usage);
    let (variables, methods) = (program.variable_ids(), program.method_ids());
    for (id, variable) in variables.zip(&mut program.variables) {
        if usage.variables.contains(&id) && variable.home != Home::Parameter && !in_headers.contains(&id) {
            found.push(&mut variable.initial);
        }
    }
    found.extend(program.calls.iter_mut().flat_map(operands));
    for (_, method) in methods.zip(&mut program.methods).filter(|(id, _)| usage.methods.contains(id)) {
        add_values(&mut method.body, &mut found);
        found.extend(&mut method.result);
    }
    found
}

fn in_headers(program: &Program, usage: &Usage) -> BTreeSet<VariableId> {
    let mut found = BTreeSet::new();
    for statement in usage.methods.iter().flat_map(|&id| &program.method(id).body) {
        statement.each(&mut |inner| {
            let Stmt::Loop(repeat) = inner else { return };
            for part in [&repeat.start, &repeat.test] {
                part.each(&mut |expr| {
                    found.extend(if let Op::Variable(id) = expr.op { Some(id) } else { None });
                });
            }
        });
    }
    found
}

fn add_values<'a>(block: &'a mut Block, found: &mut Vec<&'a mut Expr>) {
    for statement in block {
        match statement {
            Stmt::Eval(action) => found.extend(operands(action)),
            Stmt::Exit { condition, exit: Exit::Return(Some(result)) } => found.extend([condition, result]),
            Stmt::Exit { condition, .. } => found.push(condition),
            Stmt::If { condition, then, otherwise } => {
                found.push(condition);
                [then, otherwise].into_iter().for_each(|block| add_values(block, found));
            }
            Stmt::Switch { on, cases } => {
                found.push(on);
                cases.iter_mut().for_each(|case| add_values(&mut case.body, found));
            }
            other => inner_blocks(other).into_iter().for_each(|block| add_values(block, found)),
        }
    }
}

/// Those that are values: of a place that is assigned, only its own parts are.
pub(super) fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    match (&expr.op, &mut expr.operands[..]) {
        (Op::Assign(_) | Op::Step { .. }, [place, rest @ ..]) => {
            place.operands.iter_mut().chain(rest).collect()
        }
        (_, all) => all.iter_mut().collect(),
    }
}

/// The values that lie `depth` operands deep.
pub(super) fn values_at(program: &mut Program, depth: usize) -> Vec<&mut Expr> {
    (0..depth).fold(values(program), |values, _| values.into_iter().flat_map(operands).collect())
}
