//! A campaign that the scheduler drives: what becomes of its units, and how it ends.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use drover_common::campaign::{Campaign, Submission, Venue};
use drover_common::engine::Planner;
use drover_common::fault::Fault;
use drover_common::finding::{Change, OccurrenceId};
use drover_common::message::Order;
use drover_common::outcome::Report;
use drover_common::store::Log;
use drover_common::unit::{UnitId, Work};
use tokio::sync::Mutex;

use super::Errand;
use super::lanes::Lanes;
use super::retry::Troubles;
use super::units::{Need, Place, Units};
use crate::catalogue::{Catalogue, Edit};
use crate::metrics::{CampaignGauges, METRICS};
use crate::record::{Entry, Progress, Record, Rerun, State};

pub(super) struct Active {
    pub(super) submission: Submission,
    pub(super) planner: Box<dyn Planner>,
    pub(super) log: Arc<Mutex<Log<Record>>>,
    pub(super) units: Units,
    pub(super) next_unit: u64,
    pub(super) lanes: Lanes,
    pub(super) progress: Progress,
    /// What the next entry will hold.
    pub(super) pending: Entry,
    /// How many of its entries had edits.
    pub(super) batches: u64,
    /// The progress in the latest entry, and when that was written.
    pub(super) written: (Progress, Instant),
    /// The state that it is about to end in.
    pub(super) ending: Option<(State, Option<Fault>)>,
    /// The round of folder-keeping that has its latest findings.
    pub(super) folder_round: u64,
    /// Since when no worker has been able to meet each need.
    pub(super) blocked: HashMap<Need, Instant>,
    pub(super) errands: Vec<Errand>,
    pub(super) troubles: Troubles,
    /// What the CPUs have on which it saw failures. Another CPU may not show them.
    pub(super) failing_features: BTreeSet<String>,
    /// Triage that makes do with another CPU, since no worker has such a one.
    pub(super) makes_do: HashSet<Need>,
}

impl Active {
    pub(super) fn new(submission: Submission, planner: Box<dyn Planner>, log: Log<Record>) -> Self {
        let record = log.state();
        let (mut units, mut errands) = (Units::default(), Vec::new());
        for (&number, work) in &record.open {
            units.insert(number, work.clone(), Place::Missing);
            errands.push(Errand::LookFor(UnitId { campaign: submission.campaign.id.clone(), number }));
        }
        Self {
            submission,
            units,
            errands,
            next_unit: record.next_unit,
            lanes: Lanes::default(),
            progress: Progress { total_tests: planner.total_tests(), ..record.progress.clone() },
            pending: Entry::default(),
            written: (record.progress.clone(), Instant::now()),
            batches: record.batches,
            ending: None,
            folder_round: 0,
            blocked: HashMap::new(),
            troubles: Troubles::default(),
            failing_features: BTreeSet::new(),
            makes_do: HashSet::new(),
            planner,
            log: Arc::new(Mutex::new(log)),
        }
    }

    pub(super) fn campaign(&self) -> &Campaign {
        &self.submission.campaign
    }

    pub(super) fn is_local(&self) -> bool {
        self.submission.venue != Venue::Cluster
    }

    pub(super) fn unit_id(&self, number: u64) -> UnitId {
        UnitId { campaign: self.campaign().id.clone(), number }
    }

    /// Whether no decision waits for the next entry.
    pub(super) fn is_committed(&self) -> bool {
        self.pending.planned.is_empty() && self.pending.closed.is_empty()
    }

    /// Stops the work. Open units stay in the log, for `coord resume`.
    pub(super) fn end(&mut self, state: State, fault: Option<Fault>) {
        if self.ending.is_none() {
            self.ending = Some((state, fault));
            let running = self.units.iter().filter(|(_, unit)| unit.place() == Place::Running);
            for number in running.map(|(number, _)| number).collect::<Vec<_>>() {
                self.tell_holder(number, Order::Cancel);
            }
        }
    }

    /// A planner that panics fails its own campaign, and no other.
    pub(super) fn ask<T>(&mut self, question: impl FnOnce(&mut dyn Planner) -> T) -> Option<T> {
        let answer = catch_unwind(AssertUnwindSafe(|| question(&mut *self.planner)));
        let fault = || Fault::Machinery("the engine's planner panicked".to_owned());
        answer.inspect_err(|_| self.end(State::Failed, Some(fault()))).ok()
    }

    pub(super) fn tell_holder(&mut self, number: u64, order: fn(UnitId) -> Order) {
        if let Some(worker) = self.units.get(number).and_then(|unit| unit.worker.clone()) {
            self.errands.push(Errand::Send(worker, order(self.unit_id(number))));
        }
    }

    /// Takes in a unit's report, unless it has been taken in before.
    pub(super) fn fold(&mut self, number: u64, report: Report, findings: &mut Catalogue) {
        let Some(work) = self.close(number) else { return };
        let Campaign { id, kind, .. } = &self.submission.campaign;
        let (campaign, engine) = (id.clone(), kind.clone());
        METRICS.count_report(&engine, &work, &report);
        self.progress.tally.add(&report.tally);
        self.progress.units_done += 1;
        self.troubles.finished(number);

        let mut occurrences = Vec::new();
        for (index, failure) in (0..).zip(&report.failures) {
            let occurrence = OccurrenceId { campaign: campaign.clone(), unit: number, index };
            occurrences.push(occurrence.clone());
            self.edit(
                Edit::Occurred { engine: engine.clone(), occurrence, failure: failure.clone() },
                findings,
            );
        }
        if let Some(changes) = self.ask(|planner| planner.fold(&work, &report, &occurrences, findings)) {
            let counts = self.ask(|planner| planner.distinct_counts()).unwrap_or_default();
            self.progress
                .tally
                .counters
                .extend(counts.into_iter().map(|(name, count)| (name.to_owned(), count)));
            self.apply(number, &work, changes, findings);
        }
    }

    pub(super) fn abandon(&mut self, number: u64, why: &str, findings: &mut Catalogue) {
        if let Some(work) = self.close(number)
            && let Some(changes) = self.ask(|planner| planner.abandon(&work, why))
        {
            self.apply(number, &work, changes, findings);
        }
    }

    fn close(&mut self, number: u64) -> Option<Work> {
        let is_open = self.units.get(number)?.place() != Place::Staged && !self.progress.state.has_ended();
        is_open.then(|| {
            self.pending.closed.push(number);
            self.lanes.planner_has_news();
            self.units.remove(number).expect("just seen").work
        })
    }

    fn apply(&mut self, number: u64, work: &Work, changes: Result<Vec<Change>>, findings: &mut Catalogue) {
        self.progress.total_tests = self.planner.total_tests();
        match changes.map_err(Fault::from) {
            Ok(changes) => changes.into_iter().for_each(|change| match change {
                Change::Reran { finding, target, result } => {
                    self.pending.reruns.push(Rerun { finding, target, result });
                }
                change => self.edit(Edit::Triaged(change), findings),
            }),
            Err(fault @ Fault::BadInput(_)) => self.end(State::Failed, Some(fault)),
            Err(fault) => self.note_set_aside(number, work, fault.to_string()),
        }
    }

    fn edit(&mut self, edit: Edit, findings: &mut Catalogue) {
        findings.edit(&edit);
        self.pending.edits.push(edit);
    }

    pub(super) fn gauges(&self, findings: &Catalogue) -> CampaignGauges<'_> {
        let ready = self.units.iter().filter(|(_, unit)| unit.place() == Place::Ready);
        CampaignGauges {
            submission: &self.submission,
            progress: &self.progress,
            findings: findings.list(Some(&self.campaign().id)).len(),
            ready: self.units.in_place(Place::Ready),
            running: self.units.in_place(Place::Running),
            longest_wait: ready.map(|(_, unit)| unit.since.elapsed()).max().unwrap_or_default(),
        }
    }
}
