//! What a scheduler tells Prometheus.

use std::collections::VecDeque;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use drover_common::campaign::Submission;
use drover_common::finding::{FailureKind, Findings};
use drover_common::outcome::Report;
use drover_common::unit::Work;
use prometheus::{
    GaugeVec, Histogram, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, register_gauge_vec,
    register_histogram, register_int_counter, register_int_counter_vec, register_int_gauge,
    register_int_gauge_vec,
};

use crate::catalogue::Catalogue;
use crate::cluster::WorkerStatus;
use crate::record::Progress;

/// Campaigns keep their series for a while after their end, which bounds the `campaign` label.
const ENDED_CAMPAIGNS_SHOWN: usize = 8;
const FAILURE_KINDS: [FailureKind; 3] = [FailureKind::Crash, FailureKind::Hang, FailureKind::Mismatch];

pub(crate) struct CampaignGauges<'a> {
    pub(crate) submission: &'a Submission,
    pub(crate) progress: &'a Progress,
    pub(crate) findings: usize,
    pub(crate) ready: usize,
    pub(crate) running: usize,
    pub(crate) longest_wait: Duration,
}

type Reading = fn(&CampaignGauges) -> f64;

const PER_CAMPAIGN: [(&str, &str, Reading); 9] = [
    ("drover_campaign_active", "1 until the campaign has ended", |c| {
        f64::from(!c.progress.state.has_ended())
    }),
    ("drover_campaign_tests", "Valid tests so far", |c| c.progress.tally.tests as f64),
    ("drover_campaign_discards", "Discarded tests so far", |c| {
        c.progress.tally.discarded.values().sum::<u64>() as f64
    }),
    ("drover_campaign_findings", "Findings that the campaign has hit", |c| c.findings as f64),
    ("drover_campaign_units_done", "Units folded so far", |c| c.progress.units_done as f64),
    ("drover_campaign_units_running", "Units on slots", |c| c.while_active(c.running as f64)),
    ("drover_campaign_elapsed_seconds", "Time in which the campaign has run", |c| {
        c.progress.elapsed.as_secs_f64()
    }),
    ("drover_queue_depth", "Planned units that wait for a slot", |c| c.while_active(c.ready as f64)),
    ("drover_queue_age_seconds", "The longest wait of a unit", |c| {
        c.while_active(c.longest_wait.as_secs_f64())
    }),
];

impl CampaignGauges<'_> {
    fn while_active(&self, value: f64) -> f64 {
        if self.progress.state.has_ended() { 0.0 } else { value }
    }
}

pub(crate) struct Metrics {
    tests: IntCounterVec,
    discards: IntCounterVec,
    engine_counts: IntCounterVec,
    units: IntCounterVec,
    pub(crate) retries: IntCounterVec,
    pub(crate) set_aside: IntCounter,
    pub(crate) commit_seconds: Histogram,
    pub(crate) leader: IntGauge,
    findings: IntGaugeVec,
    workers: IntGauge,
    slots: IntGaugeVec,
    quarantined: IntGauge,
    per_campaign: Vec<GaugeVec>,
    ended: Mutex<VecDeque<String>>,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics::register().expect("valid metrics"));

impl Metrics {
    fn register() -> prometheus::Result<Self> {
        let per_campaign =
            PER_CAMPAIGN.iter().map(|(name, help, _)| register_gauge_vec!(*name, *help, &["campaign"]));
        let metrics = Self {
            tests: register_int_counter_vec!(
                "drover_tests_total",
                "Tests, by outcome",
                &["kind", "outcome"]
            )?,
            discards: register_int_counter_vec!(
                "drover_discards_total",
                "Discarded tests, by cause",
                &["kind", "cause"]
            )?,
            engine_counts: register_int_counter_vec!(
                "drover_engine_work_total",
                "An engine's own counts, such as compiled_bytes",
                &["kind", "what"]
            )?,
            units: register_int_counter_vec!(
                "drover_units_total",
                "Units that were folded",
                &["kind", "stage"]
            )?,
            retries: register_int_counter_vec!(
                "drover_unit_retries_total",
                "Units that were taken back",
                &["reason"]
            )?,
            set_aside: register_int_counter!("drover_units_set_aside_total", "Units that were given up")?,
            commit_seconds: register_histogram!(
                "drover_commit_duration_seconds",
                "How long commits to the store took"
            )?,
            leader: register_int_gauge!("drover_leader", "1 if this process schedules, 0 if it stands by")?,
            findings: register_int_gauge_vec!(
                "drover_findings",
                "Findings in the store",
                &["failure", "known"]
            )?,
            workers: register_int_gauge!("drover_workers", "Workers that are alive")?,
            slots: register_int_gauge_vec!("drover_slots", "The slots of all workers, by state", &["state"])?,
            quarantined: register_int_gauge!(
                "drover_targets_quarantined",
                "VMs and devices that are out of use"
            )?,
            per_campaign: per_campaign.collect::<Result<_, _>>()?,
            ended: Mutex::default(),
        };
        for reason in ["fault", "worker_lost", "message_lost"] {
            metrics.retries.with_label_values(&[reason]);
        }
        Ok(metrics)
    }

    pub(crate) fn count_report(&self, kind: &str, work: &Work, report: &Report) {
        let Report { tally, failures, .. } = report;
        self.units.with_label_values(&[kind, &work.stage]).inc();
        self.tests
            .with_label_values(&[kind, "pass"])
            .inc_by(tally.tests.saturating_sub(failures.len() as u64));
        self.tests.with_label_values(&[kind, "discard"]).inc_by(tally.discarded.values().sum());
        for outcome in FAILURE_KINDS {
            let count = failures.iter().filter(|failure| failure.kind == outcome).count();
            self.tests.with_label_values(&[kind, &outcome.to_string()]).inc_by(count as u64);
        }
        for (cause, count) in &tally.discarded {
            self.discards.with_label_values(&[kind, cause]).inc_by(*count);
        }
        for (what, count) in &tally.counters {
            self.engine_counts.with_label_values(&[kind, what]).inc_by(*count);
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
        for (kind, known) in itertools::iproduct!(FAILURE_KINDS, [false, true]) {
            let alike = catalogue
                .all()
                .filter(|found| found.best().failure.kind == kind && found.known.is_some() == known);
            self.findings.with_label_values(&[kind.to_string(), known.to_string()]).set(alike.count() as i64);
        }
    }

    pub(crate) fn show_campaign(&self, campaign: &CampaignGauges) {
        for (gauge, (_, _, read)) in self.per_campaign.iter().zip(PER_CAMPAIGN) {
            gauge.with_label_values(&[&campaign.submission.campaign.id]).set(read(campaign));
        }
    }

    pub(crate) fn campaign_ended(&self, id: &str) {
        let mut ended = self.ended.lock().expect("no panic under this lock");
        ended.push_front(id.to_owned());
        if ended.len() > ENDED_CAMPAIGNS_SHOWN
            && let Some(oldest) = ended.pop_back()
        {
            self.per_campaign.iter().for_each(|gauge| _ = gauge.remove_label_values(&[&oldest]));
        }
    }

    /// A coordinator that stands by knows nothing about campaigns or workers.
    pub(crate) fn stand_by(&self) {
        self.leader.set(0);
        self.per_campaign.iter().for_each(GaugeVec::reset);
        self.findings.reset();
        self.show_workers(&[]);
    }
}
