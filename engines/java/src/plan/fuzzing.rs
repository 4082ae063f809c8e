//! The units of the fuzzing lane: earlier findings, the user's programs, then seeds. Three cursors are its whole state.

use drover_common::blob::Files;
use drover_common::finding::{Finding, FindingId, Findings};
use drover_common::outcome::Failure;
use drover_common::unit::Work;
use drover_common::wire::Payload;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Brief;
use crate::engine::KIND;
use crate::task::{Known, Task};
use crate::triage::Suspect;
use crate::vm::Mode;

/// A unit starts a VM and warms its compilers, which costs as much as five programs. This many make that 5%.
const BATCH: u64 = 96;
/// Early units are small, so that results come at once and a short campaign reaches every slot.
const FIRST_BATCH: u64 = 8;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Fuzzing {
    /// The finding being rerun, and on how many targets it has been.
    rerunning: Option<(FindingId, usize)>,
    reruns: u64,
    has_rerun_all: bool,
    programs: usize,
    /// The seeds that every target and mode has had, and how many of those have had the next batch.
    seeds: u64,
    column: usize,
}

impl Brief {
    fn columns(&self) -> usize {
        self.settings.targets.len() * self.settings.modes.len()
    }

    fn column(&self, index: usize) -> (&str, Mode) {
        let (targets, modes) = (&self.settings.targets, &self.settings.modes);
        (&targets[index % targets.len()], modes[index / targets.len() % modes.len()])
    }

    /// Only of a registered build is it known beforehand that it is another kind of VM.
    fn may_run(&self, target: &str, suspect: &Suspect) -> bool {
        self.campaign
            .builds
            .iter()
            .all(|build| build.name != target || build.description.family == suspect.family)
    }

    fn tests_per_column(&self) -> Option<u64> {
        let only_reruns = self.settings.rerun && self.campaign.limits.fuzz_for.is_none();
        self.settings.tests.or(only_reruns.then_some(0))
    }
}

impl Fuzzing {
    pub(super) fn next(&mut self, brief: &Brief, findings: &dyn Findings, known: &Known) -> Option<Work> {
        self.rerun(brief, findings).or_else(|| self.program(brief)).or_else(|| self.batch(brief, known))
    }

    pub(super) fn total_tests(&self, brief: &Brief) -> Option<u64> {
        let each = brief.tests_per_column()?.saturating_add(brief.settings.programs.len() as u64);
        Some(each.saturating_mul(brief.columns() as u64).saturating_add(self.reruns))
    }

    fn rerun(&mut self, brief: &Brief, findings: &dyn Findings) -> Option<Work> {
        if !brief.settings.rerun || self.has_rerun_all {
            return None;
        }
        let targets = &brief.settings.targets;
        let done_on = |finding: &Finding| match &self.rerunning {
            Some((id, _)) if finding.id < *id => targets.len(),
            Some((id, done)) if finding.id == *id => *done,
            _ => 0,
        };
        let is_earlier = |finding: &&Finding| {
            finding.engine == KIND && finding.counts.keys().any(|id| *id != brief.campaign.id)
        };
        let mut open = findings.all().filter(is_earlier).sorted_by_key(|finding| &finding.id);
        let next_target = |finding: &Finding| {
            (done_on(finding)..targets.len())
                .find(|&index| brief.may_run(&targets[index], &Suspect::of(finding)))
        };
        let Some((finding, index)) = open.find_map(|finding| Some((finding, next_target(finding)?))) else {
            self.has_rerun_all = true;
            return None;
        };
        let target = &targets[index];
        self.rerunning = Some((finding.id.clone(), index + 1));
        self.reruns += 1;
        let failure = Failure {
            test: format!("rerun of {}", finding.id),
            signature: finding.signatures.first()?.clone(),
            target: target.clone(),
            files: Files::new(),
            replay: Payload::default(),
            ..finding.best().failure.clone()
        };
        Some(brief.work(
            target,
            &Task::Rerun { finding: finding.id.clone(), suspect: Suspect::of(finding), failure },
        ))
    }

    fn program(&mut self, brief: &Brief) -> Option<Work> {
        let program = *brief.settings.programs.get(self.programs / brief.columns())?;
        let (target, mode) = brief.column(self.programs);
        self.programs += 1;
        Some(brief.work(target, &Task::Own { program, mode }))
    }

    fn batch(&mut self, brief: &Brief, known: &Known) -> Option<Work> {
        let left = brief.tests_per_column().unwrap_or(u64::MAX) - self.seeds;
        let count = (self.seeds / 2).clamp(FIRST_BATCH, BATCH).min(left);
        if count == 0 {
            return None;
        }
        let (target, mode) = brief.column(self.column);
        let first_seed = brief.settings.first_seed.wrapping_add(self.seeds);
        self.column = (self.column + 1) % brief.columns();
        if self.column == 0 {
            self.seeds += count;
        }
        Some(brief.work(target, &Task::Fuzz { first_seed, count, mode, known: known.clone() }))
    }
}
