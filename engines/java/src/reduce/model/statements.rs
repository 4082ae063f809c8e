//! Removes statements, or leaves only their insides.

use anyhow::Result;
use drover_common::reduce::{Stride, sweep};

use super::walk::blocks_at;
use crate::program::{Block, Program, Stmt};

pub(super) fn remove(
    program: &mut Program,
    keeps: &mut impl FnMut(&Program) -> Result<bool>,
) -> Result<bool> {
    replace(program, Stride::All, |_| Some(Block::new()), keeps)
}

pub(super) fn unwrap(
    program: &mut Program,
    keeps: &mut impl FnMut(&Program) -> Result<bool>,
) -> Result<bool> {
    let insides = |statement: &Stmt| {
        let blocks = statement.blocks();
        // The body may need its counter to be an index.
        let start = if let Stmt::Loop(repeat) = statement { Some(repeat.start.clone().into()) } else { None };
        (!blocks.is_empty()).then(|| start.into_iter().chain(blocks.into_iter().flatten().cloned()).collect())
    };
    replace(program, Stride::One, insides, keeps)
}

/// Level by level from the outside, so that no try is spent inside a statement that can go whole.
fn replace(
    program: &mut Program,
    stride: Stride,
    replacement: impl Fn(&Stmt) -> Option<Block>,
    keeps: &mut impl FnMut(&Program) -> Result<bool>,
) -> Result<bool> {
    let (mut has_shrunk, mut depth) = (false, 0);
    while !blocks_at(program, depth).is_empty() {
        let places = |program: &Program| {
            let mut program = program.clone();
            let statements = blocks_at(&mut program, depth).into_iter().flatten().enumerate();
            statements
                .filter(|(_, statement)| replacement(statement).is_some())
                .map(|(place, _)| place)
                .collect()
        };
        let apply = |program: &Program, chosen: &[usize]| {
            let (mut program, mut places) = (program.clone(), 0..);
            for block in blocks_at(&mut program, depth) {
                let statements = std::mem::take(block).into_iter().zip(&mut places);
                let edit = |(statement, place)| {
                    replacement(&statement).filter(|_| chosen.contains(&place)).unwrap_or(vec![statement])
                };
                *block = statements.flat_map(edit).collect();
            }
            Some(program)
        };
        has_shrunk |= sweep(program, stride, places, apply, keeps)?;
        depth += 1;
    }
    Ok(has_shrunk)
}
