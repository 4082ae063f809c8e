//! Reads a configuration file of Intel's Java Fuzzer into weights. Its `mode` picks a profile, and each other key
//! that it has replaces a part of that.

mod expressions;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;
use drover_common::refuse;
use itertools::Itertools;
use serde::Deserialize;

use super::Profile;
use super::weights::{Table, Weights};
use crate::program::Margins;

/// Weights are multiplied by each other, and must still fit in 32 bits.
const MAX_WEIGHT: u32 = 10_000;

/// Relative weights by name.
type Named = BTreeMap<String, u32>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    mode: Option<String>,
    max_size: Option<u32>,
    max_stmts: Option<u32>,
    max_arr_dim: Option<u32>,
    width: Option<u32>,
    max_shift: Option<u32>,
    p_big_array: Option<u32>,
    min_big_array: Option<u32>,
    max_big_array: Option<u32>,
    outer_control: Option<bool>,
    outer_control_prob: Option<u32>,
    max_meths: Option<u32>,
    max_args: Option<u32>,
    max_classes: Option<u32>,
    max_threads: Option<u32>,
    p_constructor: Option<u32>,
    max_callers_chain: Option<u32>,
    p_non_static_method: Option<u32>,
    max_num: Option<u32>,
    max_exp_depth: Option<u32>,
    p_null_literal: Option<u32>,
    max_if_stmts: Option<u32>,
    max_el_stmts: Option<u32>,
    max_try_stmts: Option<u32>,
    max_loop_stmts: Option<u32>,
    max_loop_depth: Option<u32>,
    start_frac: Option<u32>,
    min_small_meth_calls: Option<u32>,
    max_small_meth_calls: Option<u32>,
    p_invoc_expr: Option<u32>,
    p_inl_invoc_expr: Option<u32>,
    p_volatile: Option<u32>,
    p_empty_seq: Option<u32>,
    p_else: Option<u32>,
    p_triang: Option<u32>,
    p_meth_reuse: Option<u32>,
    p_class_reuse: Option<u32>,
    p_return: Option<u32>,
    p_var_reuse: Option<u32>,
    p_big_switch: Option<u32>,
    p_packed_switch: Option<u32>,
    var_types: Option<Named>,
    types: Option<Named>,
    exp_kind: Option<Named>,
    op_cats: Option<Named>,
    ind_kinds: Option<Named>,
    p_ind_var_type: Option<Named>,
    for_step: Option<BTreeMap<i8, u32>>,
    operators: BTreeMap<String, Named>,
    /// The weight outside loops, the weight inside one, and what divides that for each level of loops.
    statements: BTreeMap<String, (u32, u32, f64)>,
}

pub(crate) fn load(path: &Path) -> Result<Weights> {
    match parse(&drover_common::input::text(path, 1)?) {
        Ok(weights) => Ok(weights),
        Err(error) => refuse!("{}: {error}", path.display()),
    }
}

fn parse(text: &str) -> Result<Weights> {
    let config: Config = serde_saphyr::from_str(text)?;
    let mode = config.mode.as_deref().unwrap_or("default");
    let profile = Profile::from_str(mode, true)
        .map_err(|_| anyhow!("mode `{mode}` is not default, jit, MM or MM_extreme"))?;
    let mut weights = Weights { swarm: false, percent_hidden: 0, percent_newer_java: 0, ..profile.weights() };
    // Its keys describe random statements, so those make up most of a program.
    (weights.large_methods, weights.statements, weights.kernels) = (2..=4, 34..=48, 1..=2);
    config.set_plain_numbers(&mut weights)?;
    config.set_sizes(&mut weights)?;
    config.set_text(&mut weights)?;
    expressions::apply(&config, &mut weights)?;
    statements::apply(&config, &mut weights)?;
    Ok(weights)
}

/// The value of a key, if the file has it. It must lie in the range.
macro_rules! checked {
    ($config:ident.$key:ident, $range:expr) => {
        $config
            .$key
            .map(|value| $crate::generate::intel::within(stringify!($key), value, $range))
            .transpose()?
    };
}
use checked;

fn within(key: &str, value: u32, range: RangeInclusive<u32>) -> Result<u32> {
    ensure!(
        range.contains(&value),
        "{key} is {value}, and must be from {} to {}",
        range.start(),
        range.end()
    );
    Ok(value)
}

impl Config {
    fn set_plain_numbers(&self, w: &mut Weights) -> Result<()> {
        let numbers = [
            (checked!(self.max_args, 0..=50), &mut w.max_parameters),
            (checked!(self.max_callers_chain, 1..=20), &mut w.max_call_depth),
            (checked!(self.max_exp_depth, 1..=6), &mut w.max_expression_depth),
            (checked!(self.max_if_stmts, 1..=100), &mut w.max_branch_statements),
            (checked!(self.max_el_stmts, 1..=100), &mut w.max_else_statements),
            (checked!(self.max_try_stmts, 1..=100), &mut w.max_try_statements),
            (checked!(self.max_loop_stmts, 1..=100), &mut w.max_loop_statements),
            (checked!(self.max_loop_depth, 0..=10), &mut w.max_loop_depth),
            (checked!(self.max_threads, 0..=64), &mut w.memory.max_threads),
            (checked!(self.outer_control_prob, 1..=1000), &mut w.guard_modulus),
            (checked!(self.p_big_array, 0..=100), &mut w.memory.percent_big_array),
            (checked!(self.p_constructor, 0..=100), &mut w.percent_constructor_body),
            (checked!(self.p_non_static_method, 0..=100), &mut w.percent_instance_method),
            (checked!(self.p_null_literal, 0..=100), &mut w.percent_null),
            (checked!(self.p_volatile, 0..=100), &mut w.percent_volatile),
            (checked!(self.p_empty_seq, 0..=100), &mut w.percent_empty_branch),
            (checked!(self.p_else, 0..=100), &mut w.percent_else),
            (checked!(self.p_triang, 0..=100), &mut w.percent_varying_bound),
            (checked!(self.p_var_reuse, 0..=100), &mut w.percent_reuse),
            (checked!(self.p_big_switch, 0..=100), &mut w.percent_big_switch),
            (checked!(self.p_packed_switch, 0..=100), &mut w.percent_packed_switch),
        ];
        for (value, weight) in numbers {
            *weight = value.unwrap_or(*weight);
        }
        w.max_literal = checked!(self.max_num, 1..=1 << 31).map(i64::from);
        Ok(())
    }

    fn set_sizes(&self, w: &mut Weights) -> Result<()> {
        let size = checked!(self.max_size, 10..=10_000);
        if let Some(size) = size {
            w.array_lengths = vec![(size, 1)];
            w.max_trips = 6 * u64::from(size);
        }
        if let Some(fraction) = checked!(self.start_frac, 1..=10_000) {
            let shortest = w.array_lengths.iter().map(|(length, _)| *length).min().unwrap_or_default();
            w.max_loop_start = (shortest / fraction).into();
        }
        w.max_dimensions = checked!(self.max_arr_dim, 1..=255).map_or(w.max_dimensions, |most| most as u8);

        // Each call that does not reuse a method makes one, up to the limit. Classes come in families of up to three.
        let share = |most: u32, reuse: Option<u32>| most * (100 - reuse.unwrap_or(50)) / 100..=most;
        let (reuse, methods) = (checked!(self.p_meth_reuse, 0..=100), checked!(self.max_meths, 0..=50));
        if reuse.or(methods).is_some() {
            let besides_main = share(methods.unwrap_or(w.large_methods.end() - 1), reuse);
            w.large_methods = besides_main.start() + 1..=besides_main.end() + 1;
        }
        let (reuse, classes) = (checked!(self.p_class_reuse, 0..=100), checked!(self.max_classes, 0..=50));
        if reuse.or(classes).is_some() {
            w.root_classes = share(classes.map_or(*w.root_classes.end(), |most| most.div_ceil(3)), reuse);
        }
        if let Some(most) = checked!(self.max_stmts, 1..=200) {
            // Intel's main method has this many, and each other one half as many.
            let total = |methods: &u32| most * (methods + 1) / 2;
            w.statements = total(w.large_methods.start())..=total(w.large_methods.end());
        }

        let big = &mut w.memory.big_lengths;
        let least = checked!(self.min_big_array, 1..=1 << 24).unwrap_or(*big.start());
        *big = least..=least + checked!(self.max_big_array, 0..=1 << 24).unwrap_or(big.end() - big.start());
        let most = checked!(self.max_small_meth_calls, 1..=1 << 20);
        let least = checked!(self.min_small_meth_calls, 1..=most.unwrap_or(1 << 20));
        let most = most.unwrap_or(least.unwrap_or(0).max(*w.hot_calls.end()));
        w.hot_calls = least.unwrap_or(most.min(*w.hot_calls.start()))..=most;
        Ok(())
    }

    fn set_text(&self, w: &mut Weights) -> Result<()> {
        let [width, max_indent] = [checked!(self.width, 20..=u32::MAX), self.max_shift];
        let or_any = |columns: Option<u32>| columns.map_or(usize::MAX, |columns| columns as usize);
        w.style.margins =
            width.or(max_indent).map(|_| Margins { width: or_any(width), max_indent: or_any(max_indent) });
        w.style.takes_arguments = self.outer_control.unwrap_or(false);
        Ok(())
    }
}

/// What a name in the table `key` stands for.
fn meaning<'a, T>(key: &str, name: &str, known: &'a [(&str, T)]) -> Result<&'a T> {
    match known.iter().find(|(other, _)| *other == name) {
        Some((_, meaning)) => Ok(meaning),
        None => bail!(
            "{key} has the unknown key `{name}`; it takes {}",
            known.iter().map(|(name, _)| name).join(", ")
        ),
    }
}

fn table<T: Copy>(key: &str, given: &Named, known: &[(&str, T)]) -> Result<Table<T>> {
    let entry = |(name, &weight): (&String, _)| {
        Ok((*meaning(key, name, known)?, within(&format!("{key}.{name}"), weight, 0..=MAX_WEIGHT)?))
    };
    given.iter().map(entry).collect()
}

fn total<T>(table: &Table<T>) -> u32 {
    table.iter().map(|(_, weight)| weight).sum()
}
