//! The series of each campaign. They are made afresh for each scrape from the campaign's own totals, so they go on
//! where they were when another coordinator takes over.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use drover_common::campaign::{CampaignId, Submission};
use drover_common::target::DEFAULT_VM;
use prometheus::core::{Collector, Desc};
use prometheus::proto::MetricFamily;
use prometheus::{Counter, Gauge, Opts};

use super::engine_help;
use crate::record::Progress;

/// Campaigns keep their series for a while after their end. With those that run, this bounds the `campaign` label.
const ENDED_SHOWN: usize = 8;
const VM_FAMILIES: [&str; 2] = ["hotspot", "art"];

pub(crate) struct CampaignGauges<'a> {
    pub(crate) submission: &'a Submission,
    pub(crate) progress: &'a Progress,
    pub(crate) findings: usize,
    pub(crate) ready: usize,
    pub(crate) running: usize,
    pub(crate) longest_wait: Duration,
}

/// A counter if its name ends in `_total`, and else a gauge.
struct Reading {
    name: String,
    help: String,
    value: f64,
}

struct Shown {
    readings: Vec<Reading>,
    slots_wanted: f64,
    /// Those of its targets that any new worker could have: registered builds, and the JDK on PATH.
    families: BTreeSet<String>,
}

#[derive(Default)]
struct Board {
    shown: BTreeMap<CampaignId, Shown>,
    /// The latest first.
    ended: VecDeque<CampaignId>,
}

#[derive(Clone, Default)]
pub(super) struct Campaigns(Arc<Mutex<Board>>);

impl Shown {
    fn of(gauges: &CampaignGauges) -> Self {
        let CampaignGauges { submission, progress, .. } = gauges;
        let (tally, active) = (&progress.tally, f64::from(!progress.state.has_ended()));
        let own = [
            ("campaign_active", "1 until the campaign has ended", active),
            ("campaign_tests_total", "Valid tests", tally.tests as f64),
            ("campaign_discards_total", "Discarded tests", tally.discarded.values().sum::<u64>() as f64),
            ("campaign_units_total", "Units that were folded", progress.units_done as f64),
            ("campaign_findings", "Findings that the campaign has hit", gauges.findings as f64),
            ("campaign_units_running", "Units on slots", active * gauges.running as f64),
            (
                "campaign_elapsed_seconds",
                "Time in which the campaign has run",
                progress.elapsed.as_secs_f64(),
            ),
            ("queue_depth", "Planned units that wait for a slot", active * gauges.ready as f64),
            ("queue_age_seconds", "The longest wait of a unit", active * gauges.longest_wait.as_secs_f64()),
        ];
        let own = own.map(|(name, help, value)| Reading { name: name.into(), help: help.into(), value });
        let engines = submission.counters.iter().map(|counter| Reading {
            name: format!("campaign_{counter}_total"),
            help: engine_help(counter),
            value: tally.counters.get(counter).copied().unwrap_or(0) as f64,
        });
        let family =
            |target: &String| match submission.campaign.builds.iter().find(|build| build.name == *target) {
                Some(build) => Some(build.description.family.clone()),
                None => (target == DEFAULT_VM).then(|| VM_FAMILIES[0].to_owned()),
            };
        Self {
            readings: own.into_iter().chain(engines).collect(),
            slots_wanted: active * (gauges.ready + gauges.running) as f64,
            families: submission.targets.iter().filter_map(family).collect(),
        }
    }
}

impl Campaigns {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.0.lock().expect("no panic under this lock")
    }

    pub(super) fn show(&self, gauges: &CampaignGauges) {
        self.board().shown.insert(gauges.submission.campaign.id.clone(), Shown::of(gauges));
    }

    pub(super) fn retire(&self, campaign: &str) {
        let mut board = self.board();
        board.ended.push_front(campaign.to_owned());
        if board.ended.len() > ENDED_SHOWN
            && let Some(oldest) = board.ended.pop_back()
        {
            board.shown.remove(&oldest);
        }
    }

    pub(super) fn clear(&self) {
        *self.board() = Board::default();
    }
}

impl Reading {
    fn collect(&self, label: &str, value: &str) -> Vec<MetricFamily> {
        let options = Opts::new(&self.name, &self.help).namespace("drover").const_label(label, value);
        let collected = match self.name.ends_with("_total") {
            true => Counter::with_opts(options)
                .inspect(|counter| counter.inc_by(self.value))
                .map(|it| it.collect()),
            false => Gauge::with_opts(options).inspect(|gauge| gauge.set(self.value)).map(|it| it.collect()),
        };
        collected.unwrap_or_default()
    }
}

impl Collector for Campaigns {
    /// Engines add names, so none can be declared ahead.
    fn desc(&self) -> Vec<&Desc> {
        Vec::new()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        let shown = &self.board().shown;
        let wanted = VM_FAMILIES.into_iter().flat_map(|family| {
            let wanting = shown.values().filter(|campaign| campaign.families.contains(family));
            let value = wanting.fold(0.0, |sum, campaign| sum + campaign.slots_wanted);
            let help = "Units that run or wait, of the campaigns on one family of VMs".into();
            Reading { name: "slots_wanted".into(), help, value }.collect("family", family)
        });
        let each = shown
            .iter()
            .flat_map(|(id, shown)| shown.readings.iter().flat_map(|it| it.collect("campaign", id)));
        wanted.chain(each).collect()
    }
}
