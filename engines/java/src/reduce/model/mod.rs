//! Shrinks a program on its model, where every cut compiles and ends.

mod expressions;
mod statements;
mod walk;

use anyhow::Result;
use drover_common::reduce::{Stride, sweep, thin};

use super::oracle::Oracle;
use crate::case::{self, Test};
use crate::print;
use crate::program::{Program, VariableId};
use crate::trial::MAIN_CLASS;
use crate::vm::Schedule;

/// `None` if the oracle does not see the program fail to begin with.
pub(super) fn shrink(
    oracle: &mut Oracle,
    mut program: Program,
    mut schedule: Schedule,
) -> Result<Option<(Program, Schedule)>> {
    let mut keeps = |program: &Program, schedule: &Schedule| {
        let sources = vec![
            ("Test.java".to_owned(), print::for_harness(program, MAIN_CLASS)),
            print::bits_without_bodies(),
        ];
        oracle.keeps_without_bits(&Test {
            sources,
            language: case::language(program.release),
            schedule: Some(schedule.clone()),
        })
    };
    if !keeps(&program, &schedule)? {
        return Ok(None);
    }
    while shrink_once(&mut program, &mut |program| keeps(program, &schedule))? {}
    // Last, because a bug that needs just its one profile survives fewer cuts.
    thin(&mut schedule.0, |steps| Ok(!steps.is_empty() && keeps(&program, &Schedule(steps.to_vec()))?))?;
    Ok(Some((program, schedule)))
}

fn shrink_once(program: &mut Program, keeps: &mut impl FnMut(&Program) -> Result<bool>) -> Result<bool> {
    let mut calls = program.calls.clone();
    let mut has_shrunk =
        thin(&mut calls, |calls| keeps(&Program { calls: calls.to_vec(), ..program.clone() }))?;
    program.calls = calls;
    has_shrunk |= statements::remove(program, keeps)?;
    has_shrunk |= sweep(program, Stride::All, observed, unobserve, keeps)?;
    has_shrunk |= statements::unwrap(program, keeps)?;
    // Cheap cuts first: expressions are many, and most go with their statements.
    if has_shrunk {
        return Ok(true);
    }
    let plain = Program { plain_sum: true, ..program.clone() };
    if !program.plain_sum && keeps(&plain)? {
        *program = plain;
    }
    expressions::simplify(program, keeps)
}

fn observed(program: &Program) -> Vec<VariableId> {
    print::Usage::of(program).variables.into_iter().filter(|&id| program.variable(id).observed).collect()
}

fn unobserve(program: &Program, variables: &[VariableId]) -> Option<Program> {
    let mut program = program.clone();
    variables.iter().for_each(|id| program.variables[id.0].observed = false);
    Some(program)
}
