//! Says, as cheaply as it can, whether a smaller test still fails in the same way.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use drover_common::blob::Digest;
use drover_common::finding::FailureKind;
use drover_common::wire;

use crate::case::{Case, Test};
use crate::lab::{REFERENCE_LIMIT, Rig};
use crate::print::BITS_CLASS;
use crate::trial::{Built, last};
use crate::verdict::{self, Symptom};
use crate::vm::{Ending, Observation, Part, Setup, Warmth};

/// What the VMs may cost in one search, after which the best so far stands: this, and [`BUDGET_RUNS`] times the first
/// run, since a debug build or a long program needs more.
const BUDGET: Duration = Duration::from_secs(30);
const BUDGET_RUNS: u32 = 100;
const WARM_SLACK: Duration = Duration::from_millis(60);
/// A VM's first test also links and compiles what it uses of the library.
const COLD_SLACK: Duration = Duration::from_millis(250);

/// In bytes: a screenful.
const SHORT_OUTPUT: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rigour {
    /// Warm VMs, with the next lower tier as the reference of a `main`, which loops too long for an interpreter.
    Quick,
    Warm,
    Fresh,
}

pub(super) struct Oracle<'a, 'rig> {
    rig: &'a mut Rig<'rig>,
    setup: Setup,
    symptom: Symptom,
    history: Vec<Built>,
    warmth: Warmth,
    lower_tier: Option<Setup>,
    tries: usize,
    /// The last accepted test's runs, under test and on the reference, each with the least cost of any so far.
    accepted: Option<(Observation, Observation)>,
    rejected: HashSet<Digest>,
    spent: Duration,
    budget: Duration,
    /// Whether the next test may be a VM's first.
    is_cold: bool,
}

impl<'a, 'rig> Oracle<'a, 'rig> {
    pub(super) fn new(rig: &'a mut Rig<'rig>, case: &Case, rigour: Rigour, tries: usize) -> Result<Self> {
        let history = case
            .history
            .iter()
            .map(|test| Built::of(rig, test)?.map_err(anyhow::Error::msg))
            .collect::<Result<Vec<_>>>()?;
        let is_warm = rigour != Rigour::Fresh && history.is_empty();
        let tier = rig
            .driver()
            .switches(&case.setup)
            .into_iter()
            .find(|switch| matches!(switch.part, Part::Tier(_)));
        let tier = tier.filter(|_| rigour == Rigour::Quick && case.test.schedule.is_none());
        Ok(Self {
            rig,
            setup: case.setup.clone(),
            symptom: case.symptom.clone(),
            history,
            warmth: if is_warm { Warmth::Warm } else { Warmth::Fresh },
            lower_tier: tier.map(|switch| case.setup.with(&switch.flag)),
            tries,
            accepted: None,
            rejected: HashSet::new(),
            spent: Duration::ZERO,
            budget: BUDGET,
            is_cold: true,
        })
    }

    pub(super) fn keeps(&mut self, test: &Test) -> Result<bool> {
        self.ask(test, |_| {})
    }

    /// For a test that can use the harness's `Bits`, which is compiled already.
    pub(super) fn keeps_without_bits(&mut self, test: &Test) -> Result<bool> {
        self.ask(test, |built| drop(built.classes.remove(BITS_CLASS)))
    }

    fn ask(&mut self, test: &Test, prepare: impl FnOnce(&mut Built)) -> Result<bool> {
        let is_over = self.accepted.is_some() && (self.spent > self.budget || self.rig.stop.is_wrapping_up());
        let key = Digest::of(wire::encode(test));
        if is_over || self.rejected.contains(&key) {
            return Ok(false);
        }
        if let Ok(mut built) = Built::of(self.rig, test)? {
            prepare(&mut built);
            for _ in 0..self.tries {
                if self.fails(&built)? {
                    return Ok(true);
                }
            }
        }
        self.rejected.insert(key);
        Ok(false)
    }

    fn fails(&mut self, built: &Built) -> Result<bool> {
        // Many cuts make a loop endless, so a run gets only a few times what a good one took.
        let slack = if self.is_cold { COLD_SLACK } else { WARM_SLACK };
        let patience = |last: &Observation| slack + 3 * last.cost;
        let limit = match (&self.accepted, self.symptom.kind) {
            (accepted, FailureKind::Hang) => verdict::short_hang_limit(
                accepted.as_ref().map_or(Duration::ZERO, |(_, reference)| reference.cost),
                &built.classes,
            ),
            (Some((tested, _)), _) => patience(tested),
            (None, _) => REFERENCE_LIMIT,
        };
        let batch: Vec<_> = self
            .history
            .iter()
            .map(|earlier| earlier.subject(REFERENCE_LIMIT))
            .chain([built.subject(limit)])
            .collect();
        let mut tested = last(self.rig.run(&self.setup, self.warmth, &batch)?)?;
        self.spent += tested.cost;
        self.is_cold = tested.ending != Ending::Finished || self.warmth == Warmth::Fresh;
        let may_differ = self.symptom.kind == FailureKind::Mismatch && tested.ending == Ending::Finished;
        if !may_differ && !verdict::judge(&tested.output, &tested).shows(&self.symptom) {
            return Ok(false);
        }

        let limit = self.accepted.as_ref().map_or(REFERENCE_LIMIT, |(_, reference)| patience(reference));
        let mut reference = self.run_reference(built, limit)?;
        let ends_as_before = match &self.accepted {
            Some((_, before)) => is_as_plain(&reference, before),
            None => reference.ending == Ending::Finished || self.lower_tier.is_none(),
        };
        let fails = ends_as_before
            && verdict::judge(&reference.output, &tested).shows(&self.symptom)
            && (!may_differ || self.run_reference(built, limit)?.output == reference.output);
        if fails {
            // Or cuts that each make a loop a little longer would make every later run dear.
            if let Some((last_tested, last_reference)) = &self.accepted {
                tested.cost = tested.cost.min(last_tested.cost);
                reference.cost = reference.cost.min(last_reference.cost);
            } else {
                self.budget += BUDGET_RUNS * (tested.cost + reference.cost);
            }
            self.accepted = Some((tested, reference));
        }
        Ok(fails)
    }

    fn run_reference(&mut self, built: &Built, limit: Duration) -> Result<Observation> {
        let batch = [built.subject(limit)];
        let reference = last(match &self.lower_tier {
            Some(setup) => self.rig.run(setup, self.warmth, &batch)?,
            None => self.rig.run_reference(&self.setup, false, self.warmth, &batch)?,
        })?;
        self.spent += reference.cost;
        self.is_cold |= reference.ending != Ending::Finished;
        Ok(reference)
    }
}

/// A test that ends in an exception, prints inside its loop or prints raw characters would still show the bug, but
/// puzzle its reader.
fn is_as_plain(now: &Observation, before: &Observation) -> bool {
    let is_legible = |text: &str| text.bytes().all(|byte| byte.is_ascii_graphic() || b" \n".contains(&byte));
    now.ending == before.ending
        && (before.exited_badly() || !now.exited_badly())
        && (is_legible(&now.output) || !is_legible(&before.output))
        && now.output.len() <= before.output.len().max(SHORT_OUTPUT)
}
