//! Deals out each instance's exploration in stretches, and has each new finding minimised.

use std::collections::VecDeque;

use anyhow::Result;
use drover_common::campaign::Campaign;
use drover_common::engine::Planner;
use drover_common::finding::{Change, Findings, OccurrenceId};
use drover_common::outcome::{Failure, Report};
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use serde::{Deserialize, Serialize};

use crate::task::{Explored, Reach, Settings, Stretch, Task};

const DEFAULT_EVENTS: u64 = 5000;
/// Some ten seconds of work. It also bounds the length of a script before it is minimised.
const STRETCH_EVENTS: u64 = 1000;
/// How many of a finding's occurrences are tried before it is left unconfirmed.
const MAX_TRIES: usize = 3;

pub(crate) struct AppPlanner {
    settings: Settings,
    /// For each instance.
    events: Option<u64>,
    has_triage: bool,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// All instances of the first subject, then those of the next.
    instances: Vec<Instance>,
    /// By subject.
    reach: Vec<Reach>,
    untriaged: VecDeque<(OccurrenceId, Failure)>,
    /// A signature for each triage that was planned, and those that are out now.
    tried: Vec<String>,
    in_triage: Vec<String>,
    complaints: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Instance {
    sent: u64,
    memory: Option<Payload>,
    is_out: bool,
    is_over: bool,
}

impl AppPlanner {
    pub(crate) fn new(campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Self> {
        let settings: Settings = campaign.settings.read()?;
        let mut state: State = checkpoint.map(Payload::read).transpose()?.unwrap_or_default();
        state.instances.resize_with(settings.subjects.len() * settings.instances as usize, Instance::default);
        state.reach.resize_with(settings.subjects.len(), Reach::default);
        let events = settings.events.or(campaign.limits.fuzz_for.is_none().then_some(DEFAULT_EVENTS));
        Ok(Self { settings, events, has_triage: !campaign.limits.no_triage, state })
    }

    fn next_stretch(&mut self) -> Option<Task> {
        let limit = self.events.unwrap_or(u64::MAX);
        let instances = self.state.instances.iter_mut().enumerate();
        let open =
            instances.filter(|(_, instance)| !instance.is_out && !instance.is_over && instance.sent < limit);
        // With an end, one app is finished before the next, which keeps its JVM warm. Without, they take turns.
        let (index, instance) =
            open.min_by_key(|(_, instance)| self.events.is_none().then_some(instance.sent))?;
        instance.is_out = true;
        let per_subject = self.settings.instances as usize;
        Some(Task::Explore(Stretch {
            subject: index / per_subject,
            instance: (index % per_subject) as u32,
            start: instance.sent,
            events: STRETCH_EVENTS.min(limit - instance.sent),
            memory: instance.memory.clone(),
        }))
    }

    fn next_triage(&mut self, findings: &dyn Findings) -> Option<Task> {
        let State { untriaged, tried, in_triage, .. } = &mut self.state;
        untriaged.retain(|(_, failure)| {
            let is_settled =
                findings.with_signature(&failure.signature).is_some_and(|finding| finding.is_settled());
            !is_settled
                && tried.iter().filter(|signature| **signature == failure.signature).count() < MAX_TRIES
        });
        let next = untriaged.iter().position(|(_, failure)| !in_triage.contains(&failure.signature))?;
        let (occurrence, failure) = untriaged.remove(next)?;
        tried.push(failure.signature.clone());
        in_triage.push(failure.signature.clone());
        Some(Task::Triage { occurrence, failure })
    }

    fn instance(&mut self, stretch: &Stretch) -> &mut Instance {
        &mut self.state.instances
            [stretch.subject * self.settings.instances as usize + stretch.instance as usize]
    }

    fn fold_stretch(&mut self, stretch: &Stretch, explored: Explored) {
        let instance = self.instance(stretch);
        instance.sent += explored.events;
        instance.memory = explored.memory;
        instance.is_out = false;
        instance.is_over = explored.is_dead_end || explored.complaint.is_some();
        let reach = &mut self.state.reach[stretch.subject];
        reach.activities.extend(explored.reach.activities);
        reach.methods.extend(explored.reach.methods);
        let complaints = &mut self.state.complaints;
        complaints.extend(explored.complaint.filter(|complaint| !complaints.contains(complaint)));
    }
}

impl Planner for AppPlanner {
    fn plan(&mut self, lane: Lane, findings: &dyn Findings) -> Option<Work> {
        let (stage, task) = match lane {
            Lane::Fuzz => ("explore", self.next_stretch()?),
            Lane::Triage => ("reduce", self.next_triage(findings)?),
        };
        let targets = vec![self.settings.device.clone()];
        Some(Work { lane, stage: stage.to_owned(), targets, optional: false, task: Payload::of(&task) })
    }

    fn fold(
        &mut self,
        work: &Work,
        report: &Report,
        occurrences: &[OccurrenceId],
        _: &dyn Findings,
    ) -> Result<Vec<Change>> {
        match work.task.read()? {
            Task::Explore(stretch) => {
                self.fold_stretch(&stretch, report.detail.read()?);
                let mut failures: Vec<_> =
                    occurrences.iter().cloned().zip(report.failures.iter().cloned()).collect();
                failures.retain(|(_, failure)| self.has_triage && !failure.files.is_empty());
                self.state.untriaged.extend(failures);
                Ok(Vec::new())
            }
            Task::Triage { occurrence, failure } => {
                self.state.in_triage.retain(|signature| *signature != failure.signature);
                Ok(vec![Change::Analyse { occurrence, failure, analysis: report.detail.read()? }])
            }
        }
    }

    fn abandon(&mut self, work: &Work, why: &str) -> Result<Vec<Change>> {
        match work.task.read()? {
            Task::Explore(stretch) => {
                let package = &self.settings.subjects[stretch.subject].app.package;
                let complaint = Some(format!("exploring {package} was given up: {why}"));
                self.fold_stretch(&stretch, Explored { complaint, ..Explored::default() });
            }
            Task::Triage { failure, .. } => {
                self.state.in_triage.retain(|signature| *signature != failure.signature);
            }
        }
        Ok(Vec::new())
    }

    fn total_tests(&self) -> Option<u64> {
        self.events.map(|events| events.saturating_mul(self.state.instances.len() as u64))
    }

    fn distinct_counts(&self) -> Vec<(&'static str, u64)> {
        let sum = |count: fn(&Reach) -> usize| self.state.reach.iter().map(count).sum::<usize>() as u64;
        vec![
            ("activities", sum(|reach| reach.activities.len())),
            ("covered_methods", sum(|reach| reach.methods.len())),
        ]
    }

    fn complaint(&self) -> Option<String> {
        (!self.state.complaints.is_empty()).then(|| self.state.complaints.join("\n"))
    }

    fn checkpoint(&self) -> Payload {
        Payload::of(&self.state)
    }
}
