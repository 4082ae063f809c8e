//! Runs units on one slot.

mod fuzz;
mod own;
mod proof;
mod record;

use std::path::Path;

use anyhow::Result;
use drover_common::engine::{Lease, Runner, Stop};
use drover_common::finding::Retest;
use drover_common::outcome::Report;
use drover_common::target::Target;
use drover_common::unit::Work;
use drover_common::wire::Payload;

use crate::lab::Lab;
use crate::settings::Settings;
use crate::task::Task;
use crate::triage;

pub(crate) struct JavaRunner {
    lab: Lab,
    proven: Vec<Target>,
}

impl JavaRunner {
    pub(crate) fn new(work_dir: &Path) -> Self {
        Self { lab: Lab::new(work_dir), proven: Vec::new() }
    }

    fn prove_until(&mut self, target: &Target, stop: &Stop) -> Result<()> {
        self.proven.retain(|other| other != target);
        proof::run(&mut self.lab.rig(std::slice::from_ref(target), stop)?)?;
        self.proven.push(target.clone());
        Ok(())
    }
}

impl Runner for JavaRunner {
    fn prove(&mut self, target: &Target) -> Result<()> {
        self.prove_until(target, &Stop::default())
    }

    fn run(&mut self, work: &Work, lease: &Lease) -> Result<Report> {
        for target in lease.targets {
            if !self.proven.contains(target) {
                self.prove_until(target, lease.stop)?;
            }
        }
        let (settings, blobs): (Settings, _) = (lease.campaign.settings.read()?, lease.blobs);
        let rig = &mut self.lab.rig(lease.targets, lease.stop)?;
        let answer = |detail| Report { detail, ..Report::default() };
        match work.task.read()? {
            Task::Fuzz { first_seed, count, mode, known } => {
                let seeds = (0..count).map(|index| first_seed.wrapping_add(index)).collect();
                fuzz::Batch { settings: &settings, seeds, mode, known: &known, blobs }.run(rig)
            }
            Task::Own { program, mode } => own::run(rig, &settings, &program, mode, blobs),
            Task::Analyse { failure, buckets, .. } => Ok(answer(Payload::of(&triage::analyse(
                rig,
                &settings.weights,
                &failure.replay.read()?,
                &buckets,
                blobs,
            )?))),
            Task::Compare { suspect, .. } => Ok(answer(Payload::of(&suspect.retest(rig, blobs)?))),
            Task::Rerun { suspect, failure, .. } => {
                let result = suspect.retest(rig, blobs)?;
                let mut report = answer(Payload::of(&result));
                match result {
                    Retest::NotTested { .. } => report.tally.discard("not tested"),
                    Retest::Passes { .. } | Retest::Fails(_) => report.tally.tests += 1,
                }
                report.failures.extend(matches!(result, Retest::Fails(_)).then_some(failure));
                Ok(report)
            }
        }
    }
}
