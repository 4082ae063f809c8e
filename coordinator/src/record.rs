//! A campaign's log, and what it says about the campaign.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use drover_common::campaign::{Submission, Venue};
use drover_common::exhibits::Exhibits;
use drover_common::fault::Fault;
use drover_common::finding::{Finding, FindingId, Retest};
use drover_common::outcome::Tally;
use drover_common::refuse;
use drover_common::store::{Log, Logged, PARALLEL_REQUESTS, Store, Unreadable};
use drover_common::target::Description;
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::catalogue::{Batch, Catalogue, Edit};
use crate::owner::Owner;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    /// No coordinator has taken it up yet.
    #[default]
    Queued,
    Running,
    /// Its `coord run` was stopped or killed.
    Interrupted,
    Failed,
    Cancelled,
    Finished,
}

impl State {
    /// Whether nothing more happens unless a user resumes it.
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }

    pub fn is_final(self) -> bool {
        matches!(self, Self::Cancelled | Self::Finished)
    }
}

/// How far a campaign has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub state: State,
    /// Why it failed, or what part of its input it had to leave out.
    pub fault: Option<Fault>,
    /// Who wrote this, and when.
    pub owner: Option<Owner>,
    pub updated: Timestamp,
    pub tally: Tally,
    pub total_tests: Option<u64>,
    /// Time in which it ran, without pauses and waits for a worker.
    pub elapsed: Duration,
    /// What `elapsed` was when the fuzzing ended.
    pub fuzzed_for: Option<Duration>,
    pub units_done: u64,
    /// Units on slots, by stage.
    pub running: BTreeMap<String, u64>,
    /// What keeps it, or some of its units, from running.
    pub waiting: Option<String>,
    /// On a cluster, the build that each target's name meant when it was first used. Only workers with
    /// the same one take its units, or triage would look for a bug where it never was.
    pub pins: BTreeMap<String, Description>,
}

/// A unit that was given up because it kept failing or killing workers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub unit: u64,
    pub lane: Lane,
    pub stage: String,
    pub why: String,
}

/// What an earlier finding's programs did on one of the campaign's targets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rerun {
    pub finding: FindingId,
    pub target: String,
    pub result: Retest,
}

/// All that was decided since the entry before. Restoring it runs no engine code.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    pub progress: Progress,
    pub planned: Vec<(u64, Work)>,
    /// Units that were folded or abandoned.
    pub closed: Vec<u64>,
    /// The planner's, if it has changed.
    pub checkpoint: Option<Payload>,
    /// The planner's, with each checkpoint.
    pub exhibits: Option<Exhibits>,
    /// For the catalogue, which gets them before the next entry is written.
    pub edits: Vec<Edit>,
    pub set_aside: Vec<SetAside>,
    pub reruns: Vec<Rerun>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub progress: Progress,
    pub next_unit: u64,
    pub open: BTreeMap<u64, Work>,
    pub checkpoint: Option<Payload>,
    pub exhibits: Exhibits,
    pub set_aside: Vec<SetAside>,
    pub reruns: Vec<Rerun>,
    /// How many entries had edits.
    pub batches: u64,
    /// A crash may have kept these from the catalogue.
    latest_edits: Vec<Edit>,
}

impl Logged for Record {
    type Entry = Entry;

    fn apply(&mut self, entry: Entry) {
        self.progress = entry.progress;
        self.next_unit += entry.planned.len() as u64;
        self.open.extend(entry.planned);
        for unit in &entry.closed {
            self.open.remove(unit);
        }
        self.checkpoint = entry.checkpoint.or(self.checkpoint.take());
        if let Some(exhibits) = entry.exhibits {
            self.exhibits = exhibits;
        }
        self.set_aside.extend(entry.set_aside);
        self.reruns.extend(entry.reruns);
        if !entry.edits.is_empty() {
            self.batches += 1;
            self.latest_edits = entry.edits;
        }
        if self.progress.state.is_final() {
            (self.open, self.checkpoint) = Default::default();
        }
    }
}

impl Record {
    pub async fn open(store: &Store, campaign: &str) -> Result<Log<Self>> {
        Log::open(store, &format!("campaigns/{campaign}")).await
    }

    /// Makes this process the log's writer, fencing out any other, and sets the campaign's state.
    /// Does nothing if the campaign has reached a final state.
    pub async fn claim(log: &mut Log<Self>, state: State) -> Result<()> {
        while !log.state().progress.state.is_final() {
            let progress = Progress {
                state,
                fault: None,
                owner: Some(Owner::this_process()),
                updated: Timestamp::now(),
                running: BTreeMap::new(),
                waiting: None,
                ..log.state().progress.clone()
            };
            if log.append(Entry { progress, ..Entry::default() }).await? {
                break;
            }
            log.catch_up().await?;
        }
        Ok(())
    }

    pub fn latest_batch(&self, campaign: &str) -> Option<Batch> {
        let source = Some((campaign.to_owned(), self.batches));
        (self.batches > 0).then(|| Batch { source, edits: self.latest_edits.clone() })
    }
}

/// A campaign as a reader of the store sees it.
pub struct CampaignView {
    pub submission: Submission,
    pub log: Log<Record>,
}

impl CampaignView {
    pub async fn open(store: &Store, id: &str) -> Result<Self> {
        let Some(submission) = store.submission(id).await? else {
            refuse!("{store} has no campaign {id}; `coord status` lists them");
        };
        Ok(Self { submission, log: Record::open(store, id).await? })
    }

    /// The oldest first.
    pub async fn all(store: &Store) -> Result<Vec<Self>> {
        let ids = futures::stream::iter(store.campaign_ids().await?);
        let views =
            ids.map(|id| async move { Self::open(store, &id).await }).buffer_unordered(PARALLEL_REQUESTS);
        let readable = views.filter(|view| {
            let unreadable = view.as_ref().err().filter(|error| error.is::<Unreadable>());
            std::future::ready(
                unreadable.inspect(|error| tracing::warn!("left out a campaign: {error}")).is_none(),
            )
        });
        let mut views: Vec<_> = readable.try_collect().await?;
        views.sort_by_key(|view| view.submission.created);
        Ok(views)
    }

    pub fn id(&self) -> &str {
        &self.submission.campaign.id
    }

    pub fn record(&self) -> &Record {
        self.log.state()
    }

    pub fn progress(&self) -> &Progress {
        &self.record().progress
    }

    /// Those that it hit, and then the earlier ones that it ran again and saw fail.
    pub fn findings<'a>(&self, catalogue: &'a Catalogue) -> Vec<&'a Finding> {
        let failed = self.record().reruns.iter().filter(|rerun| matches!(rerun.result, Retest::Fails(_)));
        let failed = failed.filter_map(|rerun| catalogue.get(&rerun.finding));
        catalogue.list(Some(self.id())).into_iter().chain(failed).unique_by(|finding| &finding.id).collect()
    }

    /// Unlike the log, this knows that a `coord run` was killed.
    pub fn state(&self) -> State {
        let Progress { state, owner, updated, .. } = self.progress();
        let is_alive = owner.as_ref().is_some_and(|owner| owner.is_alive(*updated));
        let is_orphan = self.submission.venue != Venue::Cluster && !state.has_ended() && !is_alive;
        if is_orphan { State::Interrupted } else { *state }
    }

    /// Tests a second, over the time spent fuzzing.
    pub fn rate(&self) -> f64 {
        let progress = self.progress();
        let time = progress.fuzzed_for.unwrap_or(progress.elapsed);
        if time.is_zero() { 0.0 } else { progress.tally.tests as f64 / time.as_secs_f64() }
    }

    /// How much of the fuzzing is done, from 0 to 1, if it is bounded.
    pub fn share_done(&self) -> Option<f64> {
        let Progress { tally, total_tests, elapsed, fuzzed_for, .. } = self.progress();
        let ran = tally.tests + tally.discarded.values().sum::<u64>();
        let by_tests = total_tests.map(|total| ran as f64 / total as f64);
        let by_time = self.submission.campaign.limits.fuzz_for.map(|limit| elapsed.div_duration_f64(limit));
        let shares = [by_tests, by_time, fuzzed_for.map(|_| 1.0)];
        shares.into_iter().flatten().map(|share| share.min(1.0)).reduce(f64::max)
    }

    /// Of the fuzzing or, after it, of the triage, where that can be known.
    pub fn time_left(&self) -> Option<Duration> {
        let progress =
            Some(self.progress()).filter(|so_far| !self.state().has_ended() && !so_far.elapsed.is_zero())?;
        if let Some(fuzzed_for) = progress.fuzzed_for {
            return Some(
                (fuzzed_for + self.submission.campaign.limits.triage_for?).saturating_sub(progress.elapsed),
            );
        }
        let done = self.share_done()?;
        Duration::try_from_secs_f64(progress.elapsed.as_secs_f64() * (1.0 - done) / done).ok()
    }
}
