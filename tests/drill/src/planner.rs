//! Plans each test once, and one analysis for each failure.

use std::collections::VecDeque;

use anyhow::Result;
use drover_common::campaign::Campaign;
use drover_common::engine::Planner;
use drover_common::finding::{Change, Findings, OccurrenceId};
use drover_common::outcome::Report;
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use serde::{Deserialize, Serialize};

use crate::{Sleep, Task};

pub(crate) struct SleepPlanner {
    settings: Sleep,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    planned: u64,
    reruns: Option<VecDeque<Work>>,
    analyses: VecDeque<Work>,
}

fn work(target: &str, task: &Task) -> Work {
    let (lane, stage) = match task {
        Task::Test(_) => (Lane::Fuzz, "test"),
        Task::Rerun { .. } => (Lane::Fuzz, "rerun"),
        Task::Analyse { .. } => (Lane::Triage, "analyse"),
    };
    let (stage, targets) = (stage.to_owned(), vec![target.to_owned()]);
    Work { lane, stage, targets, optional: false, task: Payload::of(task) }
}

impl SleepPlanner {
    pub(crate) fn new(campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Self> {
        let state = checkpoint.map(Payload::read).transpose()?.unwrap_or_default();
        Ok(Self { settings: campaign.settings.read()?, state })
    }
}

impl Planner for SleepPlanner {
    fn plan(&mut self, lane: Lane, findings: &dyn Findings) -> Option<Work> {
        let Self { settings: Sleep { vm, tests, rerun, .. }, state } = self;
        if lane == Lane::Triage {
            return state.analyses.pop_front();
        }
        let reruns = state.reruns.get_or_insert_with(|| {
            let earlier = findings.all().filter(|_| *rerun);
            let tasks =
                earlier.map(|found| Task::Rerun { finding: found.id.clone(), bug: found.title().to_owned() });
            tasks.map(|task| work(&vm[0], &task)).collect()
        });
        reruns.pop_front().or_else(|| {
            let (test, target) = (state.planned / vm.len() as u64, &vm[state.planned as usize % vm.len()]);
            state.planned += u64::from(test < *tests);
            (test < *tests).then(|| work(target, &Task::Test(test)))
        })
    }

    fn fold(
        &mut self,
        done: &Work,
        report: &Report,
        occurrences: &[OccurrenceId],
        _: &dyn Findings,
    ) -> Result<Vec<Change>> {
        let target = done.targets[0].clone();
        for (occurrence, failure) in occurrences.iter().cloned().zip(report.failures.clone()) {
            self.state.analyses.push_back(work(&target, &Task::Analyse { occurrence, failure }));
        }
        Ok(match done.task.read()? {
            Task::Test(_) => Vec::new(),
            Task::Rerun { finding, .. } => {
                vec![Change::Reran { finding, target, result: report.detail.read()? }]
            }
            Task::Analyse { occurrence, failure } => {
                vec![Change::Analyse { occurrence, failure, analysis: report.detail.read()? }]
            }
        })
    }

    fn abandon(&mut self, _: &Work, _: &str) -> Result<Vec<Change>> {
        Ok(Vec::new())
    }

    fn total_tests(&self) -> Option<u64> {
        Some(self.settings.tests * self.settings.vm.len() as u64)
    }

    fn checkpoint(&self) -> Payload {
        Payload::of(&self.state)
    }
}
