//! The keys that weigh statements and loops.

use anyhow::{Result, ensure};

use super::expressions::PRIMITIVES;
use super::{Config, MAX_WEIGHT, checked, meaning, table, total, within};
use crate::generate::shapes::Shape;
use crate::generate::weights::{Counting, Statement, Weights, set, weight_of};
use crate::program::LoopForm;

const FOR: &str = "ForLoopStmt";
const WHILE: &str = "WhileDoStmt";
const THREAD: &str = "NewThreadStmt";

/// Only `run` starts threads, so those are no statement.
const KINDS: [(&str, &[Statement]); 17] = [
    (FOR, &[Statement::Loop]),
    (WHILE, &[Statement::Loop]),
    ("EnhancedForStmt", &[Statement::ForEach]),
    ("ContinueStmt", &[Statement::Continue]),
    ("BreakStmt", &[Statement::Break]),
    ("IfStmt", &[Statement::If]),
    ("SwitchStmt", &[Statement::Switch]),
    ("AssignmentStmt", &[Statement::Assign]),
    ("IntDivStmt", &[Statement::Of(Shape::Division)]),
    ("ReturnStmt", &[Statement::Return]),
    ("TryStmt", &[Statement::Try]),
    ("ExcStmt", &[Statement::Throw, Statement::Of(Shape::RangeChecks)]),
    ("VectStmt", &[Statement::Of(Shape::Vectors)]),
    ("InvocationStmt", &[Statement::Call]),
    ("CondInvocStmt", &[Statement::Of(Shape::GuardedCall)]),
    ("SmallMethStmt", &[Statement::Of(Shape::HotCalls)]),
    (THREAD, &[]),
];

pub(super) fn apply(config: &Config, w: &mut Weights) -> Result<()> {
    if let Some(steps) = &config.for_step {
        let entry = |(&step, &weight): (&i8, _)| {
            Ok((step.into(), within("a weight of for_step", weight, 0..=MAX_WEIGHT)?))
        };
        w.strides = steps.iter().map(entry).collect::<Result<_>>()?;
        w.counting = vec![(Counting::Indices, 1)];
    }
    if let Some(given) = &config.p_ind_var_type {
        w.counter_types = table("p_ind_var_type", given, &PRIMITIVES[1..])?;
    }
    set_kinds(config, w)?;
    let returns = checked!(config.p_return, 0..=100);
    for table in [&mut w.outside_loops, &mut w.inside_loops] {
        let allocation = Statement::Of(Shape::Allocation);
        if w.memory.percent_big_array > 0 && weight_of(table, allocation) == 0 {
            table.push((allocation, total(table).div_ceil(20)));
        }
        table.iter_mut().for_each(|(_, weight)| *weight *= 100);
        // Intel's returns are conditional half of the time, and the others are kept with this chance.
        let weight = weight_of(table, Statement::Return);
        set(table, Statement::Return, returns.map_or(weight, |percent| weight / 100 * (100 + percent) / 2));
    }
    if w.memory.max_threads > 0 && w.memory.percent_thread == 0 && !config.statements.contains_key(THREAD) {
        w.memory.percent_thread = 5;
    }
    Ok(())
}

fn set_kinds(config: &Config, w: &mut Weights) -> Result<()> {
    let mut named = Vec::new();
    for (name, &(outside, inside, divisor)) in &config.statements {
        within(&format!("a weight of {name}"), outside.max(inside), 0..=MAX_WEIGHT)?;
        ensure!((1.0..=100.0).contains(&divisor), "the divisor of {name} must be from 1 to 100");
        named.extend(
            meaning("statements", name, &KINDS)?.iter().map(|&kind| (kind, outside, inside, divisor)),
        );
    }
    if config.statements.len() == KINDS.len() {
        (w.kernels, w.arithmetic_kernels) = (0..=0, 0..=0);
    }
    // A file that weighs every statement wants no others, apart from those of its mode.
    let unnamed = [Statement::Shape, Statement::Synchronized]
        .into_iter()
        .filter(|_| config.statements.len() == KINDS.len());
    for kind in named.iter().map(|(kind, ..)| *kind).chain(unnamed) {
        set(&mut w.outside_loops, kind, 0);
        set(&mut w.inside_loops, kind, 0);
    }
    for (kind, outside, inside, divisor) in named {
        w.outside_loops.push((kind, outside));
        w.inside_loops.push((kind, inside));
        w.loop_divisors.push((kind, (100.0 * divisor) as u32));
    }

    let overall = |name| {
        config
            .statements
            .get(name)
            .map(|&(outside, inside, divisor)| outside + (f64::from(inside) / divisor).ceil() as u32)
    };
    if let Some(weight) = overall(FOR) {
        set(&mut w.loop_forms, LoopForm::For, 2 * weight);
    }
    if let Some(weight) = overall(WHILE) {
        set(&mut w.loop_forms, LoopForm::While, weight);
        set(&mut w.loop_forms, LoopForm::DoWhile, weight);
    }
    if let Some(weight) = overall(THREAD) {
        w.memory.percent_thread = (100 * weight).div_ceil((weight + total(&w.outside_loops)).max(1));
    }
    Ok(())
}
