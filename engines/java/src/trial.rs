//! One test, compiled and run on the reference, which can then be tried under any setup.

use std::time::Duration;

use anyhow::{Context, Result};
use drover_common::finding::FailureKind;

use crate::case::{Case, Test};
use crate::lab::{REFERENCE_LIMIT, Rig};
use crate::verdict::{self, Symptom, Verdict};
use crate::vm::{Observation, Schedule, Setup, Subject, Warmth};
use drover_android::java::javac::Classes;

pub(crate) const MAIN_CLASS: &str = "Test";

/// A test as a VM takes it.
pub(crate) struct Built {
    pub classes: Classes,
    pub schedule: Option<Schedule>,
}

impl Built {
    /// Or why it cannot be run.
    pub(crate) fn of(rig: &mut Rig, test: &Test) -> Result<Result<Self, String>> {
        Ok(match rig.compile(test.language, &test.sources)? {
            Ok(classes) if classes.contains_key(MAIN_CLASS) => {
                Ok(Self { classes, schedule: test.schedule.clone() })
            }
            Ok(_) => Err(format!("it has no class {MAIN_CLASS} outside a package")),
            Err(errors) => Err(format!("it does not compile:\n{errors}")),
        })
    }

    pub(crate) fn subject(&self, limit: Duration) -> Subject<'_> {
        Subject { classes: &self.classes, main_class: MAIN_CLASS, schedule: self.schedule.as_ref(), limit }
    }

    /// A `main` gets a VM of its own, since it may exit or leave threads behind.
    pub(crate) fn run_reference(&self, rig: &mut Rig, tested: &Setup, shaken: bool) -> Result<Observation> {
        let warmth = if self.schedule.is_some() { Warmth::Warm } else { Warmth::Fresh };
        last(rig.run_reference(tested, shaken, warmth, &[self.subject(REFERENCE_LIMIT)])?)
    }
}

pub(crate) fn last(mut observations: Vec<Observation>) -> Result<Observation> {
    observations.pop().context("a driver gave no observation")
}

pub(crate) struct Trial {
    pub built: Built,
    history: Vec<Built>,
    pub reference: Observation,
    /// What the VM under test may cost.
    pub limit: Duration,
}

impl Trial {
    /// Or why it cannot be run.
    pub(crate) fn new(
        rig: &mut Rig,
        test: &Test,
        history: &[Test],
        tested: &Setup,
    ) -> Result<Result<Self, String>> {
        let all = history.iter().chain([test]).map(|test| Built::of(rig, test));
        let mut history = match all.collect::<Result<Result<Vec<_>, _>>>()? {
            Ok(all) => all,
            Err(why) => return Ok(Err(why)),
        };
        let built = history.pop().expect("the test is last");
        let reference = built.run_reference(rig, tested, false)?;
        Ok(Ok(Self { built, history, limit: verdict::hang_limit(reference.cost), reference }))
    }

    /// For a case that has compiled on this rig before.
    pub(crate) fn of(rig: &mut Rig, case: &Case) -> Result<Self> {
        Self::new(rig, &case.test, &case.history, &case.setup)?.map_err(anyhow::Error::msg)
    }

    /// For a hang that has been confirmed, and has to be tried many more times.
    pub(crate) fn impatient(self, symptom: &Symptom) -> Self {
        if symptom.kind == FailureKind::Hang {
            Self { limit: verdict::short_hang_limit(self.reference.cost, &self.built.classes), ..self }
        } else {
            self
        }
    }

    /// In a fresh VM.
    pub(crate) fn run(&self, rig: &mut Rig, setup: &Setup) -> Result<(Verdict, Observation)> {
        let batch: Vec<_> =
            self.history.iter().chain([&self.built]).map(|built| built.subject(self.limit)).collect();
        let seen = last(rig.run(setup, Warmth::Fresh, &batch)?)?;
        let verdict = match verdict::judge(&self.reference.output, &seen) {
            // A crash needs no expected result. All else does.
            verdict if verdict.is_crash() => verdict,
            verdict => verdict::of_reference(&self.reference).unwrap_or(verdict),
        };
        Ok((verdict, seen))
    }

    pub(crate) fn shows(&self, rig: &mut Rig, setup: &Setup, symptom: &Symptom) -> Result<bool> {
        Ok(self.run(rig, setup)?.0.shows(symptom))
    }

    /// Whether the reference gives the same output again when what a VM may vary is varied.
    pub(crate) fn is_deterministic(&self, rig: &mut Rig, tested: &Setup) -> Result<bool> {
        for shaken in [true, false] {
            if self.built.run_reference(rig, tested, shaken)?.output != self.reference.output {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
