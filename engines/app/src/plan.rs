//! Deals out each instance's exploration in stretches, and has each new finding minimised.

use std::collections::BTreeSet;

use anyhow::Result;
use drover_common::backlog::Backlog;
use drover_common::blob::Digest;
use drover_common::campaign::Campaign;
use drover_common::engine::Planner;
use drover_common::exhibits::Exhibits;
use drover_common::finding::{Change, Findings, OccurrenceId};
use drover_common::outcome::Report;
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::explore::{BlockList, Reach};
use crate::progress::{self, Progress};
use crate::reproduce::Goal;
use crate::task::{Explored, Settings, Stretch, Task};

const DEFAULT_EVENTS: u64 = 5000;
/// About two CPU-minutes.
const DEFAULT_SEARCH_EVENTS: u64 = 20_000;
/// Some ten seconds of work. It also bounds the length of a script before it is minimised.
const STRETCH_EVENTS: u64 = 1000;
/// Instances hear of each other between stretches, so theirs start this short and then double.
const FIRST_SHARED_EVENTS: u64 = 250;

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
    subjects: Vec<Progress>,
    /// The lines of the block list that have met nothing so far.
    idle_rules: BTreeSet<String>,
    backlog: Backlog,
    complaints: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Instance {
    sent: u64,
    /// The parts of its `test_suite.txt`.
    suite: Vec<Digest>,
    trial: Vec<Digest>,
    has_crashed: bool,
    is_out: bool,
    is_over: bool,
}

impl AppPlanner {
    pub(crate) fn new(campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Self> {
        let settings: Settings = campaign.settings.read()?;
        let mut state: State = checkpoint.map(Payload::read).transpose()?.unwrap_or_default();
        state.instances.resize_with(settings.subjects.len() * settings.instances as usize, Instance::default);
        state.subjects.resize_with(settings.subjects.len(), Progress::default);
        if checkpoint.is_none() {
            state.idle_rules = BlockList::parse(&settings.block)?.rules().cloned().collect();
        }
        let usual = if settings.goals.is_empty() { DEFAULT_EVENTS } else { DEFAULT_SEARCH_EVENTS };
        let events = settings.events.or(campaign.limits.fuzz_for.is_none().then_some(usual));
        Ok(Self { settings, events, has_triage: !campaign.limits.no_triage, state })
    }

    fn next_stretch(&mut self) -> Option<Task> {
        let limit = self.events.unwrap_or(u64::MAX);
        let per_subject = self.settings.instances as usize;
        let is_done = |subject: usize| {
            self.state.subjects[subject].reproduced.is_some()
                || self.settings.goals.get(subject).is_some_and(Goal::is_empty)
        };
        let instances =
            self.state.instances.iter_mut().enumerate().filter(|(index, _)| !is_done(index / per_subject));
        let open =
            instances.filter(|(_, instance)| !instance.is_out && !instance.is_over && instance.sent < limit);
        // With an end, one app is finished before the next, which keeps its JVM warm. Without, they take turns.
        let (index, instance) =
            open.min_by_key(|(_, instance)| self.events.is_none().then_some(instance.sent))?;
        instance.is_out = true;
        let length = if per_subject > 1 {
            instance.sent.clamp(FIRST_SHARED_EVENTS, STRETCH_EVENTS)
        } else {
            STRETCH_EVENTS
        };
        Some(Task::Explore(Stretch {
            subject: index / per_subject,
            instance: (index % per_subject) as u32,
            start: instance.sent,
            events: length.min(limit - instance.sent),
            memories: self.state.subjects[index / per_subject].memories.clone(),
        }))
    }

    fn next_triage(&mut self, findings: &dyn Findings) -> Option<Task> {
        let (occurrence, failure) = self.state.backlog.take(findings)?;
        Some(Task::Triage { occurrence, failure })
    }

    fn instance(&mut self, stretch: &Stretch) -> &mut Instance {
        &mut self.state.instances
            [stretch.subject * self.settings.instances as usize + stretch.instance as usize]
    }

    /// Where a subject's files go: nothing, or a path that ends in a slash.
    fn folder(&self, subject: usize) -> String {
        // A folder may hold several versions of one app.
        let name = self
            .settings
            .name_of(subject)
            .replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
        if self.settings.subjects.len() > 1 { format!("{}-{name}/", subject + 1) } else { String::new() }
    }

    fn fold_stretch(&mut self, stretch: &Stretch, explored: Explored, findings: Option<&dyn Findings>) {
        let instance = self.instance(stretch);
        instance.sent += explored.events;
        instance.suite.extend(explored.suite);
        if let Some((line, has_crashed)) = explored.trial.filter(|_| !instance.has_crashed) {
            instance.trial.push(line);
            instance.has_crashed = has_crashed;
        }
        instance.is_out = false;
        instance.is_over = explored.is_over || explored.complaint.is_some();
        self.state.idle_rules.retain(|rule| !explored.matched_rules.contains(rule));
        let complaints = &mut self.state.complaints;
        complaints.extend(explored.complaint.clone().filter(|complaint| !complaints.contains(complaint)));
        self.state.subjects[stretch.subject].fold(stretch, explored, findings);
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
        findings: &dyn Findings,
    ) -> Result<Vec<Change>> {
        match work.task.read()? {
            Task::Explore(stretch) => {
                self.fold_stretch(&stretch, report.detail.read()?, Some(findings));
                if self.has_triage {
                    self.state.backlog.add(occurrences, &report.failures);
                }
                Ok(Vec::new())
            }
            Task::Triage { occurrence, failure } => {
                self.state.backlog.finish(&failure);
                Ok(vec![Change::Analyse { occurrence, failure, analysis: report.detail.read()? }])
            }
        }
    }

    fn abandon(&mut self, work: &Work, why: &str) -> Result<Vec<Change>> {
        match work.task.read()? {
            Task::Explore(stretch) => {
                let package = &self.settings.subjects[stretch.subject].app.package;
                let complaint = Some(format!("exploring {package} was given up: {why}"));
                self.fold_stretch(&stretch, Explored { complaint, ..Explored::default() }, None);
            }
            Task::Triage { failure, .. } => self.state.backlog.finish(&failure),
        }
        Ok(Vec::new())
    }

    fn total_tests(&self) -> Option<u64> {
        self.events.map(|events| events.saturating_mul(self.state.instances.len() as u64))
    }

    fn distinct_counts(&self) -> Vec<(&'static str, u64)> {
        let sum = |count: fn(&Reach) -> usize| {
            self.state.subjects.iter().map(|subject| count(&subject.reach)).sum::<usize>() as u64
        };
        vec![
            ("activities", sum(|reach| reach.activities.len())),
            ("covered_methods", sum(|reach| reach.methods.len())),
        ]
    }

    fn exhibits(&self) -> Exhibits {
        let State { subjects, instances, idle_rules, .. } = &self.state;
        let per_subject = self.settings.instances as usize;
        let suites = instances.iter().enumerate().filter(|(_, instance)| !instance.suite.is_empty());
        let suites = suites.flat_map(|(index, instance)| {
            let own = if per_subject > 1 {
                format!("instance-{}/", index % per_subject + 1)
            } else {
                String::new()
            };
            let files = [("test_suite.txt", &instance.suite), ("trial.jsonl", &instance.trial)];
            files.map(|(name, parts)| (self.folder(index / per_subject) + &own + name, parts.clone()))
        });
        let others = subjects.iter().enumerate().flat_map(|(index, progress)| {
            progress.files().map(move |(name, parts)| (self.folder(index) + name, parts))
        });
        let mut facts = progress::verdicts(subjects, &self.settings.goals);
        facts.insert(
            "unmatched_block_rules".to_owned(),
            (!idle_rules.is_empty()).then(|| idle_rules.iter().join("; ")),
        );
        Exhibits {
            charts: progress::charts(subjects, &self.settings),
            files: suites.chain(others).collect(),
            facts,
        }
    }

    fn complaint(&self) -> Option<String> {
        (!self.state.complaints.is_empty()).then(|| self.state.complaints.join("\n"))
    }

    fn checkpoint(&self) -> Payload {
        Payload::of(&self.state)
    }
}
