//! What a scheduler tells Prometheus.

mod campaigns;

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use drover_common::finding::{FailureKind, Finding, Findings};
use drover_common::outcome::Report;
use drover_common::unit::Work;
use itertools::{Itertools, iproduct};
use prometheus::{
    Histogram, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, register_histogram, register_int_counter,
    register_int_counter_vec, register_int_gauge, register_int_gauge_vec,
};

pub(crate) use self::campaigns::CampaignGauges;
use self::campaigns::Campaigns;
use crate::catalogue::Catalogue;
use crate::cluster::WorkerStatus;

const FAILURE_KINDS: [FailureKind; 3] = [FailureKind::Crash, FailureKind::Hang, FailureKind::Mismatch];

pub(crate) struct Metrics {
    tests: IntCounterVec,
    discards: IntCounterVec,
    /// By the engine's name for it, which `None` marks as unfit for a metric.
    engine_counts: Mutex<HashMap<String, Option<IntCounterVec>>>,
    units: IntCounterVec,
    pub(crate) retries: IntCounterVec,
    pub(crate) set_aside: IntCounter,
    pub(crate) commit_seconds: Histogram,
    pub(crate) notifications: IntCounterVec,
    pub(crate) leader: IntGauge,
    findings: IntGaugeVec,
    /// Without labels, but a vector so that it can be absent: a zero would make all findings look new.
    settled: IntGaugeVec,
    workers: IntGauge,
    slots: IntGaugeVec,
    quarantined: IntGauge,
    campaigns: Campaigns,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics::register().expect("valid metrics"));

impl Metrics {
    fn register() -> prometheus::Result<Self> {
        let counter = |name, help, labels: &[&str]| register_int_counter_vec!(name, help, labels);
        let gauge = |name, help, labels: &[&str]| register_int_gauge_vec!(name, help, labels);
        let metrics = Self {
            tests: counter(
                "drover_tests_total",
                "Tests, or an app's events, by outcome",
                &["kind", "outcome"],
            )?,
            discards: counter("drover_discards_total", "Discarded tests, by cause", &["kind", "cause"])?,
            engine_counts: Mutex::default(),
            units: counter("drover_units_total", "Units that were folded", &["kind", "stage"])?,
            retries: counter("drover_unit_retries_total", "Units that were taken back", &["reason"])?,
            set_aside: register_int_counter!("drover_units_set_aside_total", "Units that were given up")?,
            commit_seconds: register_histogram!("drover_commit_duration_seconds", "Commits to the store")?,
            notifications: counter(
                "drover_notifications_total",
                "Attempts to notify",
                &["channel", "outcome"],
            )?,
            leader: register_int_gauge!("drover_leader", "1 if this coordinator leads, 0 if it stands by")?,
            findings: gauge("drover_findings", "Findings in the store", &["failure", "state"])?,
            settled: gauge("drover_findings_settled", "Findings that triage regroups no more", &[])?,
            workers: register_int_gauge!("drover_workers", "Workers that are alive")?,
            slots: gauge("drover_slots", "The slots of all workers, by state", &["state"])?,
            quarantined: register_int_gauge!("drover_targets_quarantined", "VMs and devices out of use")?,
            campaigns: Campaigns::default(),
        };
        prometheus::register(Box::new(metrics.campaigns.clone()))?;
        // A series that first appears at 1 hides its first event from `increase`.
        for reason in ["fault", "worker_lost", "message_lost"] {
            metrics.retries.with_label_values(&[reason]);
        }
        for labels in iproduct!(["mail", "webhook"], ["sent", "failed"]) {
            metrics.notifications.with_label_values(&<[_; 2]>::from(labels));
        }
        Ok(metrics)
    }

    pub(crate) fn count_report(&self, kind: &str, work: &Work, report: &Report) {
        let Report { tally, failures, .. } = report;
        let count_tests = |outcome: &str, count| self.tests.with_label_values(&[kind, outcome]).inc_by(count);
        self.units.with_label_values(&[kind, &work.stage]).inc();
        count_tests("pass", tally.tests.saturating_sub(failures.len() as u64));
        count_tests("discard", tally.discarded.values().sum());
        for outcome in FAILURE_KINDS {
            count_tests(
                &outcome.to_string(),
                failures.iter().filter(|failure| failure.kind == outcome).count() as u64,
            );
        }
        for (cause, count) in &tally.discarded {
            self.discards.with_label_values(&[kind, cause]).inc_by(*count);
        }
        let mut engine_counts = self.engine_counts.lock().expect("no panic under this lock");
        for (name, count) in &tally.counters {
            let register = || {
                register_int_counter_vec!(format!("drover_{name}_total"), engine_help(name), &["kind"]).ok()
            };
            if let Some(counter) = engine_counts.entry(name.clone()).or_insert_with(register) {
                counter.with_label_values(&[kind]).inc_by(*count);
            }
        }
    }

    pub(crate) fn show_workers(&self, workers: &[WorkerStatus]) {
        let sum = |count: fn(&WorkerStatus) -> usize| workers.iter().map(count).sum::<usize>() as i64;
        self.workers.set(workers.len() as i64);
        self.slots.with_label_values(&["busy"]).set(sum(|worker| worker.busy));
        self.slots.with_label_values(&["idle"]).set(sum(|worker| worker.slots.saturating_sub(worker.busy)));
        self.quarantined.set(sum(|worker| worker.quarantined.len()));
    }

    pub(crate) fn show_findings(&self, catalogue: &Catalogue) {
        let state = |finding: &Finding| match finding.known {
            Some(_) => "known",
            None if finding.is_settled() => "settled",
            None => "unsettled",
        };
        let counts = catalogue.all().counts_by(|finding| (finding.best().failure.kind, state(finding)));
        for (kind, state) in iproduct!(FAILURE_KINDS, ["unsettled", "settled", "known"]) {
            let count = counts.get(&(kind, state)).copied().unwrap_or(0);
            self.findings.with_label_values(&[&kind.to_string(), state]).set(count as i64);
        }
        let settled = catalogue.all().filter(|finding| finding.is_settled()).count();
        self.settled.with_label_values::<&str>(&[]).set(settled as i64);
    }

    pub(crate) fn show_campaign(&self, campaign: &CampaignGauges) {
        self.campaigns.show(campaign);
    }

    pub(crate) fn campaign_ended(&self, id: &str) {
        self.campaigns.retire(id);
    }

    /// A coordinator that stands by knows nothing about campaigns or workers.
    pub(crate) fn stand_by(&self) {
        self.leader.set(0);
        self.campaigns.clear();
        self.findings.reset();
        self.settled.reset();
        self.show_workers(&[]);
    }
}

fn engine_help(counter: &str) -> String {
    format!("The engine's count of {}", counter.replace('_', " "))
}
