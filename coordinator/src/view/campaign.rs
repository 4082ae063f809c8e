//! One campaign: how far it has come, and what it has found.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use drover_common::campaign::{CampaignId, Venue};
use drover_common::chart::Chart;
use drover_common::fault::Fault;
use drover_common::store::Store;
use indicatif::HumanCount;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::finding::{self, FindingSummary};
use super::text::{columns, command, counted, indented, one_line, time};
use crate::catalogue::Catalogue;
use crate::cluster::ClusterStatus;
use crate::folder;
use crate::record::{CampaignView, SetAside, State};

/// How many findings, and units set aside, a summary lists.
const SHOWN: usize = 20;

#[derive(Serialize)]
pub struct CampaignSummary {
    pub campaign: CampaignId,
    pub kind: String,
    pub state: State,
    #[serde(rename = "error", serialize_with = "as_text")]
    pub fault: Option<Fault>,
    pub on_cluster: bool,
    pub priority: u32,
    /// On a cluster, the version that each target has had since its first unit.
    pub versions: BTreeMap<String, String>,
    pub created: Timestamp,
    pub tests: u64,
    pub total_tests: Option<u64>,
    pub discarded: u64,
    pub discarded_by_cause: BTreeMap<String, u64>,
    /// The engine's own.
    #[serde(flatten)]
    pub counters: BTreeMap<String, u64>,
    pub tests_per_second: f64,
    pub elapsed_seconds: f64,
    pub seconds_left: Option<f64>,
    pub units_done: u64,
    /// Units on slots, by stage.
    pub running: BTreeMap<String, u64>,
    pub waiting_for: Option<String>,
    pub set_aside: Vec<SetAside>,
    pub findings: Vec<FindingSummary>,
    pub charts: Vec<Chart>,
    /// What the engine has written about the whole campaign.
    pub files: Vec<String>,
    /// The engine's own facts.
    #[serde(flatten)]
    pub answers: BTreeMap<String, Option<String>>,
    #[serde(skip)]
    pub has_fuzzed: bool,
    #[serde(skip)]
    pub store: Store,
}

fn as_text<S: Serializer>(fault: &Option<Fault>, serializer: S) -> Result<S::Ok, S::Error> {
    fault.as_ref().map(ToString::to_string).serialize(serializer)
}

impl CampaignSummary {
    pub async fn read(store: &Store, id: &str) -> Result<Self> {
        // The catalogue is written after the campaign's log, and so is read after it.
        let view = CampaignView::open(store, id).await?;
        let (catalogue, cluster) = tokio::try_join!(Catalogue::read(store), ClusterStatus::read(store))?;
        Ok(Self::of(store, &view, &catalogue).in_cluster(cluster.as_ref()))
    }

    pub fn of(store: &Store, view: &CampaignView, catalogue: &Catalogue) -> Self {
        let (submission, progress, state) = (&view.submission, view.progress(), view.state());
        let exhibits = &view.record().exhibits;
        let zeroes = submission.counters.iter().map(|name| (name.clone(), 0));
        let findings = view.findings(catalogue).into_iter();
        let waiting = progress.waiting.clone().filter(|_| !state.has_ended());
        Self {
            campaign: view.id().to_owned(),
            kind: submission.campaign.kind.clone(),
            state,
            fault: progress.fault.clone(),
            on_cluster: submission.venue == Venue::Cluster,
            priority: submission.priority,
            versions: progress.pins.iter().map(|(name, pin)| (name.clone(), pin.version.clone())).collect(),
            created: submission.created,
            tests: progress.tally.tests,
            total_tests: progress.total_tests,
            discarded: progress.tally.discarded.values().sum(),
            discarded_by_cause: progress.tally.discarded.clone(),
            counters: zeroes.chain(progress.tally.counters.clone()).collect(),
            tests_per_second: view.rate(),
            elapsed_seconds: progress.elapsed.as_secs_f64(),
            seconds_left: view.time_left().map(|left| left.as_secs_f64()),
            units_done: progress.units_done,
            running: if state.has_ended() { BTreeMap::new() } else { progress.running.clone() },
            waiting_for: if state == State::Queued { Some("a coordinator".to_owned()) } else { waiting },
            set_aside: view.record().set_aside.clone(),
            findings: findings.map(|finding| FindingSummary::of(store, finding, Some(view.id()))).collect(),
            charts: exhibits.charts.clone(),
            files: folder::exhibited(exhibits).map(|(path, _)| path.to_owned()).collect(),
            answers: exhibits.facts.clone(),
            has_fuzzed: progress.fuzzed_for.is_some(),
            store: store.clone(),
        }
    }

    /// Takes in what the log cannot say: that the cluster has no coordinator.
    pub fn in_cluster(mut self, cluster: Option<&ClusterStatus>) -> Self {
        if self.on_cluster && !self.state.has_ended() && cluster.is_none() {
            (self.waiting_for, self.seconds_left) = (Some("a coordinator".to_owned()), None);
        }
        self
    }

    pub fn rate(&self) -> String {
        format!("{:.1}/s", self.tests_per_second)
    }

    /// The progress, in one line.
    pub fn headline(&self) -> String {
        let mut parts =
            vec![counted(self.tests, "test"), self.rate(), counted(self.findings.len() as u64, "finding")];
        if self.has_fuzzed && !self.running.is_empty() {
            parts.push(format!("triage: {}", listed(&self.running)));
        }
        parts.extend(self.seconds_left.map(|left| format!("{} left", time(left))));
        parts.extend(self.waiting_for.as_ref().map(|what| format!("waiting for {what}")));
        one_line(&parts.join(", "))
    }

    pub fn given_answers(&self) -> Vec<[String; 2]> {
        self.answers
            .iter()
            .filter_map(|(name, value)| Some([name.replace('_', " "), value.clone()?]))
            .collect()
    }

    /// Labelled figures for people, in order.
    pub fn facts(&self) -> Vec<[String; 2]> {
        let of_total = self.total_tests.filter(|_| self.state != State::Finished);
        let of_total = of_total.map(|total| format!(" of {}", HumanCount(total))).unwrap_or_default();
        let causes = if self.discarded == 0 {
            String::new()
        } else {
            format!(" ({})", listed(&self.discarded_by_cause))
        };
        let mut facts = vec![
            ["tests".to_owned(), format!("{}{of_total} ({})", HumanCount(self.tests), self.rate())],
            ["discarded".to_owned(), format!("{}{causes}", HumanCount(self.discarded))],
        ];
        facts.extend(
            self.counters
                .iter()
                .map(|(name, count)| [name.replace('_', " "), HumanCount(*count).to_string()]),
        );
        facts.extend(self.given_answers());
        let has_folder = self.state.has_ended() && !self.files.is_empty();
        let folder = has_folder.then(|| self.store.address_of(&folder::exhibits_key(&self.campaign)));
        let versions = self.versions.iter().map(|(name, version)| format!("{name} ({version})")).join(", ");
        let occasional = [
            ("on", (!versions.is_empty()).then_some(versions)),
            ("files", folder),
            ("running", (!self.running.is_empty()).then(|| listed(&self.running))),
            ("time left", self.seconds_left.map(time)),
            ("waiting for", self.waiting_for.clone()),
            ("error", self.fault.as_ref().map(ToString::to_string)),
        ];
        facts.extend(occasional.into_iter().filter_map(|(label, value)| Some([label.to_owned(), value?])));
        facts
    }
}

fn listed(counts: &BTreeMap<String, u64>) -> String {
    counts.iter().map(|(name, count)| format!("{} {}", HumanCount(*count), name.replace('_', " "))).join(", ")
}

impl fmt::Display for CampaignSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { campaign, state, store, findings, set_aside, .. } = self;
        writeln!(f, "Campaign {campaign}: {state}, after {}", time(self.elapsed_seconds))?;
        writeln!(f, "{}", indented(&columns(self.facts())))?;
        if !set_aside.is_empty() {
            writeln!(f, "{} set aside, and not run:", counted(set_aside.len() as u64, "unit"))?;
            let row = |unit: &SetAside| [format!("unit {}", unit.unit), unit.stage.clone(), unit.why.clone()];
            writeln!(f, "{}", indented(&columns(set_aside.iter().take(SHOWN).map(row))))?;
        }
        match findings.first() {
            None => writeln!(f, "No findings.")?,
            Some(first) => {
                writeln!(f, "{}:", counted(findings.len() as u64, "finding"))?;
                writeln!(f, "{}", indented(&finding::table(&findings[..findings.len().min(SHOWN)])))?;
                if findings.len() > SHOWN {
                    writeln!(f, "`{}` lists them all.", command(store, &format!("findings {campaign}")))?;
                }
                writeln!(
                    f,
                    "Start with `{}`, or look in {}",
                    command(store, &format!("show {}", first.id)),
                    first.folder
                )?;
            }
        }
        if *state == State::Interrupted {
            writeln!(f, "`{}` goes on.", command(store, &format!("resume {campaign}")))?;
        }
        Ok(())
    }
}
