//! A campaign's state on the coordinator.

mod builds;
mod follow_ups;
mod fuzzing;

use anyhow::Result;
use drover_common::campaign::Campaign;
use drover_common::engine::Planner;
use drover_common::finding::{Change, Findings, OccurrenceId, Retest};
use drover_common::outcome::Report;
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::builds::Comparisons;
use self::follow_ups::FollowUps;
use self::fuzzing::Fuzzing;
use crate::settings::Settings;
use crate::task::{Analysed, Known, Task};

/// More would bury the first, which is usually the cause of the rest.
const COMPLAINTS_SHOWN: usize = 10;

pub(crate) struct JavaPlanner {
    brief: Brief,
    state: State,
    /// Worked out from the findings, again after each change to them.
    known: Option<Known>,
}

/// What was asked for.
struct Brief {
    campaign: Campaign,
    settings: Settings,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    fuzzing: Fuzzing,
    follow_ups: FollowUps,
    comparisons: Comparisons,
    /// Why some of the user's programs could not be run.
    complaints: Vec<String>,
}

impl Brief {
    fn work(&self, target: &str, task: &Task) -> Work {
        let (lane, stage) = match task {
            Task::Fuzz { .. } => (Lane::Fuzz, "fuzz"),
            Task::Own { .. } => (Lane::Fuzz, "program"),
            Task::Rerun { .. } => (Lane::Fuzz, "rerun"),
            Task::Analyse { .. } => (Lane::Triage, "analyse"),
            Task::Compare { .. } => (Lane::Triage, "compare"),
        };
        let targets = [target]
            .into_iter()
            .chain(self.settings.reference.as_deref())
            .unique()
            .map(str::to_owned)
            .collect();
        let optional = matches!(task, Task::Compare { .. });
        Work { lane, stage: stage.to_owned(), targets, optional, task: Payload::of(task) }
    }
}

impl JavaPlanner {
    pub(crate) fn new(campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Self> {
        let brief = Brief { campaign: campaign.clone(), settings: campaign.settings.read()? };
        Ok(Self { brief, state: checkpoint.map(Payload::read).transpose()?.unwrap_or_default(), known: None })
    }
}

impl Planner for JavaPlanner {
    fn plan(&mut self, lane: Lane, findings: &dyn Findings) -> Option<Work> {
        let (brief, state) = (&self.brief, &mut self.state);
        match lane {
            Lane::Fuzz => {
                let known = self.known.get_or_insert_with(|| state.follow_ups.known(brief, findings));
                state.fuzzing.next(brief, findings, known)
            }
            Lane::Triage => state.comparisons.next(brief).or_else(|| state.follow_ups.next(brief, findings)),
        }
    }

    fn fold(
        &mut self,
        work: &Work,
        report: &Report,
        occurrences: &[OccurrenceId],
        findings: &dyn Findings,
    ) -> Result<Vec<Change>> {
        let (brief, state, target) = (&self.brief, &mut self.state, &work.targets[0]);
        if work.lane == Lane::Triage || !occurrences.is_empty() {
            self.known = None;
        }
        state.follow_ups.admit(brief, occurrences, &report.failures);
        Ok(match work.task.read()? {
            Task::Fuzz { .. } => Vec::new(),
            Task::Own { .. } => {
                state.complaints.extend(report.detail.read::<Option<String>>()?);
                state.complaints.truncate(COMPLAINTS_SHOWN);
                Vec::new()
            }
            Task::Analyse { occurrence, failure, .. } => match report.detail.read()? {
                Analysed::Known(signature) => vec![Change::Regroup { occurrence, failure, signature }],
                Analysed::New { analysis, misses } => {
                    let settled = follow_ups::settle(occurrence, failure, analysis, findings)?;
                    state.follow_ups.waive(misses, &settled);
                    state.comparisons.start(brief, settled.comparison);
                    settled.changes
                }
            },
            Task::Compare { occurrence, .. } => {
                state.comparisons.fold(brief, &occurrence, target, report.detail.read()?)
            }
            Task::Rerun { finding, failure, .. } => {
                let result: Retest = report.detail.read()?;
                let is_build = brief.campaign.builds.iter().any(|build| build.name == *target);
                let row = is_build.then(|| Change::Tried {
                    signature: failure.signature,
                    build: target.clone(),
                    result: result.clone(),
                });
                [Change::Reran { finding, target: target.clone(), result }].into_iter().chain(row).collect()
            }
        })
    }

    fn abandon(&mut self, work: &Work, why: &str) -> Result<Vec<Change>> {
        let (target, result) = (&work.targets[0], Retest::NotTested { why: why.to_owned() });
        Ok(match work.task.read()? {
            Task::Compare { occurrence, .. } => {
                self.state.comparisons.fold(&self.brief, &occurrence, target, result)
            }
            Task::Rerun { finding, .. } => vec![Change::Reran { finding, target: target.clone(), result }],
            Task::Fuzz { .. } | Task::Own { .. } | Task::Analyse { .. } => Vec::new(),
        })
    }

    fn total_tests(&self) -> Option<u64> {
        self.state.fuzzing.total_tests(&self.brief)
    }

    fn complaint(&self) -> Option<String> {
        let complaints = &self.state.complaints;
        (!complaints.is_empty()).then(|| complaints.iter().map(|why| format!("cannot run {why}")).join("\n"))
    }

    fn checkpoint(&self) -> Payload {
        Payload::of(&self.state)
    }
}
