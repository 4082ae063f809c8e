//! Writes what has been decided: first to each campaign's log, then to the catalogue, then to the
//! findings' folders. One commit is in flight at a time, and the next takes all that gathered meanwhile.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use drover_common::campaign::CampaignId;
use drover_common::finding::FindingId;
use drover_common::store::{Log, Logged, PARALLEL_REQUESTS, Store};
use drover_common::unit::Lane;
use itertools::Itertools;
use jiff::Timestamp;
use tokio::sync::{Mutex, Semaphore};

use super::active::Active;
use super::units::Place;
use super::{Done, Scheduler, Setup};
use crate::catalogue::{Batch, Catalogue, Edit};
use crate::folder;
use crate::metrics::METRICS;
use crate::owner::SIGN_OF_LIFE;
use crate::record::{Entry, Record};
use crate::request::Request;

/// How long results may gather while no slot is short of work. Nobody watches a long campaign by the
/// second, so this grows to [`SIGN_OF_LIFE`] over ten minutes, and its log to a fifth of the entries.
fn gather_for(elapsed: Duration) -> Duration {
    (elapsed / 120).clamp(Duration::from_secs(1), SIGN_OF_LIFE)
}

pub(super) struct Books {
    pub(super) log: Arc<Mutex<Log<Catalogue>>>,
    /// The catalogue as stored, and its number of entries.
    stored: (Arc<Catalogue>, u64),
    /// The same with the edits that are not stored yet. Planners see this.
    pub(super) view: Catalogue,
    /// The edits of the commit in flight.
    in_flight: Option<Vec<Batch>>,
    stale_folders: BTreeSet<FindingId>,
    folder_rounds_started: u64,
    folder_rounds_done: u64,
    /// Findings of which the hooks have been told.
    settled: HashSet<FindingId>,
    pub(super) lookups: Arc<Semaphore>,
}

pub(super) struct Committed {
    campaigns: Vec<CommittedEntry>,
    /// If it has changed.
    catalogue: Option<(Catalogue, u64)>,
}

struct CommittedEntry {
    campaign: CampaignId,
    planned: Vec<u64>,
    has_edits: bool,
}

impl Books {
    pub(super) async fn open(store: &Store) -> Result<Self> {
        let log = Catalogue::open(store).await?;
        Ok(Self {
            stored: (Arc::new(log.state().clone()), log.entries()),
            view: log.state().clone(),
            settled: HashSet::new(),
            log: Arc::new(Mutex::new(log)),
            in_flight: None,
            stale_folders: BTreeSet::new(),
            folder_rounds_started: 0,
            folder_rounds_done: 0,
            lookups: Arc::new(Semaphore::new(PARALLEL_REQUESTS)),
        })
    }

    pub(super) fn are_idle(&self) -> bool {
        self.in_flight.is_none()
    }

    /// Has the folders of a campaign's findings checked, which a crash may have left behind the catalogue.
    /// Returns the round that does it.
    pub(super) fn touch_folders_of(&mut self, campaign: &str) -> u64 {
        self.stale_folders.extend(self.stored.0.ids_in(campaign));
        self.round_with_all_folders()
    }

    fn round_with_all_folders(&self) -> u64 {
        self.folder_rounds_started + u64::from(!self.stale_folders.is_empty())
    }
}

impl Scheduler {
    pub(super) fn commit(&mut self) {
        self.keep_folders();
        if !self.books.are_idle() {
            return;
        }
        let (slots, folder_rounds, is_stopping) =
            (self.roster.slots(), self.books.folder_rounds_done, self.is_stopping);
        let due = self
            .campaigns
            .values_mut()
            .filter_map(|campaign| campaign.take_entry(slots, folder_rounds, is_stopping));
        let due = due.collect_vec();
        if !due.is_empty() {
            self.books.in_flight = Some(due.iter().filter_map(|due| due.batch.clone()).collect());
            self.tasks.spawn(write(
                self.setup.store.clone(),
                due,
                self.books.log.clone(),
                self.books.stored.1,
            ));
        }
    }

    pub(super) fn committed(&mut self, committed: Committed) {
        self.books.in_flight = None;
        if let Some((catalogue, entries)) = committed.catalogue {
            self.refresh_view(catalogue, entries);
        }
        for entry in committed.campaigns {
            let campaign = self.campaigns.get_mut(&entry.campaign).expect("it stays until it is seen off");
            entry.planned.into_iter().for_each(|number| campaign.units.move_to(number, Place::Ready));
            if entry.has_edits {
                campaign.folder_round = self.books.round_with_all_folders();
            }
            if campaign.progress.state.has_ended() {
                tracing::info!(campaign = entry.campaign, state = %campaign.progress.state, "a campaign has ended");
                METRICS.show_campaign(&campaign.gauges(&self.books.view));
                let setup = self.setup.clone();
                self.tasks.spawn(async move {
                    see_off(&setup, &entry.campaign).await.map(|()| Done::SawOff(entry.campaign))
                });
            }
        }
    }

    /// Takes in the stored catalogue, with what other processes have added to it.
    pub(super) fn refresh_view(&mut self, catalogue: Catalogue, entries: u64) {
        let books = &mut self.books;
        if entries < books.stored.1 {
            return;
        }
        books.stale_folders.extend(catalogue.changed_since(&books.stored.0));
        books.view = catalogue.clone();
        books.stored = (Arc::new(catalogue), entries);
        // A batch that is stored by now is not applied twice.
        books.in_flight.iter().flatten().for_each(|batch| books.view.apply(batch.clone()));
        let pending = self.campaigns.values().flat_map(|campaign| &campaign.pending.edits);
        pending.for_each(|edit| books.view.edit(edit));
    }

    fn keep_folders(&mut self) {
        let books = &mut self.books;
        if books.stale_folders.is_empty() || books.folder_rounds_started > books.folder_rounds_done {
            return;
        }
        books.folder_rounds_started += 1;
        let (stale, catalogue) = (std::mem::take(&mut books.stale_folders), books.stored.0.clone());
        let findings = stale.iter().filter_map(|id| catalogue.get(id));
        let settled =
            findings.filter(|finding| finding.is_settled() && books.settled.insert(finding.id.clone()));
        let settled = settled.cloned().collect_vec();
        let builds = self.campaigns.values().flat_map(|campaign| &campaign.campaign().builds);
        let builds = builds.unique_by(|build| &build.name).cloned().collect_vec();
        let Setup { store, hooks, .. } = self.setup.clone();
        self.tasks.spawn(async move {
            folder::keep(&store, &catalogue, &stale, &builds).await?;
            for finding in &settled {
                hooks.finding_settled(finding).await;
            }
            Ok(Done::KeptFolders)
        });
    }

    pub(super) fn kept_folders(&mut self) {
        self.books.folder_rounds_done += 1;
    }
}

struct DueEntry {
    campaign: CampaignId,
    log: Arc<Mutex<Log<Record>>>,
    entry: Entry,
    batch: Option<Batch>,
}

impl Active {
    fn is_due(&self, slots: usize) -> bool {
        let (written, at) = &self.written;
        let is_short = |lane, enough| {
            self.units.count(lane, Place::Staged) > 0 && self.units.count(lane, Place::Ready) < enough
        };
        let has_news = !self.is_committed() || self.progress.waiting != written.waiting;
        let has_first_result = written.units_done == 0 && self.progress.units_done > 0;
        let is_alive = self.is_local() || self.progress.elapsed != written.elapsed;
        is_short(Lane::Fuzz, slots.max(1))
            || is_short(Lane::Triage, usize::MAX)
            || has_first_result
            || has_news && at.elapsed() >= gather_for(self.progress.elapsed)
            || is_alive && at.elapsed() >= SIGN_OF_LIFE
    }

    fn take_entry(&mut self, slots: usize, folder_rounds: u64, is_stopping: bool) -> Option<DueEntry> {
        let is_hurried = (self.ending.is_some() || is_stopping) && !self.is_committed();
        match self.ending.clone() {
            _ if self.progress.state.has_ended() => return None,
            // The end has an entry of its own, so whoever sees it finds the catalogue and folders complete.
            Some((state, fault)) if self.is_committed() && folder_rounds >= self.folder_round => {
                (self.progress.state, self.progress.fault, self.progress.waiting) = (state, fault, None);
                self.pending
                    .edits
                    .extend(state.is_final().then(|| Edit::Closed(self.submission.campaign.id.clone())));
            }
            _ if is_hurried || self.is_due(slots) => {}
            _ => return None,
        }
        let running =
            self.units.iter().filter(|(_, unit)| unit.place() == Place::Running && self.ending.is_none());
        let by_stage = running.counts_by(|(_, unit)| &unit.work.stage).into_iter();
        self.progress.running = by_stage.map(|(stage, count)| (stage.clone(), count as u64)).collect();
        self.progress.updated = Timestamp::now();
        self.written = (self.progress.clone(), Instant::now());
        let checkpoint = if self.is_committed() { None } else { self.ask(|planner| planner.checkpoint()) };
        let exhibits = checkpoint.as_ref().and_then(|_| self.ask(|planner| planner.exhibits()));
        let entry = Entry {
            progress: self.progress.clone(),
            checkpoint,
            exhibits,
            ..std::mem::take(&mut self.pending)
        };
        let campaign = self.campaign().id.clone();
        let batch = (!entry.edits.is_empty()).then(|| {
            self.batches += 1;
            Batch { source: Some((campaign.clone(), self.batches)), edits: entry.edits.clone() }
        });
        Some(DueEntry { campaign, log: self.log.clone(), entry, batch })
    }
}

async fn write(
    store: Store,
    due: Vec<DueEntry>,
    catalogue: Arc<Mutex<Log<Catalogue>>>,
    known_entries: u64,
) -> Result<Done> {
    let _timer = METRICS.commit_seconds.start_timer();
    let store = &store;
    let appends = due.into_iter().map(|DueEntry { campaign, log, entry, batch }| async move {
        let mut log = log.lock().await;
        let planned = entry.planned.iter().map(|(number, _)| *number).collect();
        let (has_edits, has_ended) = (!entry.edits.is_empty(), entry.progress.state.has_ended());
        if has_ended {
            let exhibits = entry.exhibits.as_ref().unwrap_or(&log.state().exhibits);
            folder::write_exhibits(store, &campaign, exhibits).await?;
        }
        if !log.append(entry).await? {
            log.catch_up().await?;
            let owner = log.state().progress.owner.as_ref().map(ToString::to_string).unwrap_or_default();
            bail!("campaign {campaign} was taken over by {owner}");
        }
        if has_ended {
            log.snapshot().await?;
        }
        Ok((CommittedEntry { campaign, planned, has_edits }, batch))
    });
    let mut log = catalogue.lock().await;
    let (entries, _) = tokio::try_join!(futures::future::try_join_all(appends), log.catch_up())?;
    let (campaigns, batches): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    for batch in batches.iter().flatten() {
        Catalogue::append(&mut log, batch).await?;
    }
    let catalogue = (log.entries() != known_entries).then(|| (log.state().clone(), log.entries()));
    Ok(Done::Committed(Committed { campaigns, catalogue }))
}

/// The request goes last, so that after a crash the next coordinator calls the hook again.
pub(super) async fn see_off(setup: &Setup, campaign: &str) -> Result<()> {
    setup.hooks.campaign_ended(campaign).await;
    Request::withdraw_all(&setup.store, campaign).await
}
