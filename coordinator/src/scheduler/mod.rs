//! Plans units, hands them to workers and folds their reports.
//!
//! The loop itself never waits for the store or the queue: whatever does is a task, whose [`Done`] comes
//! back to it. Any error ends the scheduler, and the next one starts from the store.

mod active;
mod commit;
mod dispatch;
mod intake;
mod lanes;
mod news;
mod retry;
mod roster;
mod units;
mod waiting;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use drover_common::campaign::CampaignId;
use drover_common::engine::Engines;
use drover_common::message::{COORDINATOR, HEARTBEAT, Mail, Order, WorkerId};
use drover_common::outcome::Report;
use drover_common::queue::Post;
use drover_common::store::Store;
use drover_common::unit::UnitId;
use futures::StreamExt;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use self::active::Active;
use self::commit::{Books, Committed};
use self::intake::Intake;
use self::roster::Roster;
use crate::cluster::WorkerStatus;
use crate::hooks::Hooks;
use crate::metrics::METRICS;
use crate::record::State;

/// How closely time limits are kept.
const TICK: Duration = Duration::from_millis(200);
/// How much mail is taken in before slots are filled again.
const MAIL_BATCH: usize = 256;

#[derive(Clone)]
pub enum Scope {
    /// One campaign, with one worker in this process.
    Local(CampaignId),
    /// Every campaign that is submitted, for ever.
    Cluster,
}

#[derive(Clone)]
pub struct Setup {
    pub engines: Engines,
    pub store: Store,
    pub post: Post,
    pub scope: Scope,
    /// How long a silent worker keeps its units.
    pub lease: Duration,
    pub hooks: Arc<dyn Hooks>,
    pub workers: watch::Sender<Vec<WorkerStatus>>,
}

/// What a task has done.
enum Done {
    Nothing,
    Polled(Intake),
    Committed(Committed),
    KeptFolders,
    LookedFor(UnitId, Option<Report>),
    SawOff(CampaignId),
}

struct Scheduler {
    setup: Setup,
    campaigns: BTreeMap<CampaignId, Active>,
    roster: Roster,
    books: Books,
    tasks: JoinSet<Result<Done>>,
    /// Requested campaigns that this release cannot read.
    unreadable: BTreeSet<CampaignId>,
    is_polling: bool,
    is_stopping: bool,
    last_tick: Instant,
    last_beat: Instant,
}

/// Runs until a local campaign has ended, or until `stop`. A cluster's workers then go on with their
/// units, which the next coordinator finds.
pub async fn schedule(setup: Setup, stop: impl Future<Output = ()>) -> Result<()> {
    let mut scheduler = Scheduler {
        books: Books::open(&setup.store).await?,
        roster: Roster::new(setup.lease),
        campaigns: BTreeMap::new(),
        tasks: JoinSet::new(),
        unreadable: BTreeSet::new(),
        is_polling: false,
        is_stopping: false,
        last_tick: Instant::now(),
        last_beat: Instant::now(),
        setup,
    };
    // Before any mail, or the units that workers still hold would look unwanted.
    let intake = scheduler.poll().await?;
    scheduler.take_in(intake);
    let mut mail = scheduler.setup.post.receive::<Mail>(COORDINATOR).ready_chunks(MAIL_BATCH);
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut stop = std::pin::pin!(stop);

    while !scheduler.is_over() {
        tokio::select! {
            batch = mail.next() => {
                let (letters, receipts): (Vec<_>, Vec<_>) = batch.context("the queue closed")?.into_iter().unzip();
                letters.into_iter().for_each(|letter| scheduler.read(letter));
                // Mail need not outlast a crash: every result in it is in the store already.
                tokio::spawn(futures::stream::iter(receipts).for_each(|receipt| receipt.ack()));
            }
            Some(done) = scheduler.tasks.join_next() => scheduler.follow_up(done??),
            _ = ticks.tick() => scheduler.tick(),
            () = &mut stop, if !scheduler.is_stopping => scheduler.stop(),
        }
        while let Some(done) = scheduler.tasks.try_join_next() {
            scheduler.follow_up(done??);
        }
        scheduler.dispatch();
        scheduler.plan();
        scheduler.carry_out_errands();
        scheduler.commit();
    }
    Ok(())
}

impl Scheduler {
    fn is_local(&self) -> bool {
        matches!(self.setup.scope, Scope::Local(_))
    }

    fn is_over(&self) -> bool {
        if self.is_local() {
            return self.campaigns.is_empty();
        }
        self.is_stopping && self.books.are_idle() && self.campaigns.values().all(Active::is_committed)
    }

    fn stop(&mut self) {
        self.is_stopping = true;
        if self.is_local() {
            self.campaigns.values_mut().for_each(|campaign| campaign.end(State::Interrupted, None));
        }
    }

    fn follow_up(&mut self, done: Done) {
        match done {
            Done::Nothing => {}
            Done::Polled(intake) => self.take_in(intake),
            Done::Committed(committed) => self.committed(committed),
            Done::KeptFolders => self.kept_folders(),
            Done::LookedFor(unit, report) => {
                if let Some(campaign) = self.campaigns.get_mut(&unit.campaign) {
                    campaign.looked_for(unit.number, report, &mut self.books.view);
                }
            }
            Done::SawOff(campaign) => {
                self.campaigns.remove(&campaign);
                METRICS.campaign_ended(&campaign);
            }
        }
    }

    fn tick(&mut self) {
        // A process that was suspended has not been fuzzing meanwhile.
        let passed = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed().min(10 * TICK);
        for campaign in self.campaigns.values_mut() {
            campaign.pass_time(passed, &self.roster, &mut self.books.view);
        }
        if self.last_beat.elapsed() >= HEARTBEAT {
            self.last_beat = Instant::now();
            self.beat();
        }
    }

    fn beat(&mut self) {
        let post = self.setup.post.clone();
        tokio::spawn(async move { post.send(COORDINATOR, &Mail::Echo).await });
        if !self.is_polling && !self.is_stopping {
            self.is_polling = true;
            let poll = self.poll();
            self.tasks.spawn(async { poll.await.map(Done::Polled) });
        }
        let workers = self.roster.status();
        METRICS.show_workers(&workers);
        METRICS.show_findings(&self.books.view);
        self.campaigns
            .values()
            .for_each(|campaign| METRICS.show_campaign(&campaign.gauges(&self.books.view)));
        self.setup.workers.send_replace(workers);
    }

    fn carry_out_errands(&mut self) {
        let errands = self.campaigns.values_mut().flat_map(|campaign| campaign.errands.drain(..));
        for errand in errands.collect::<Vec<_>>() {
            match errand {
                Errand::Send(worker, order) => self.send(worker, order),
                Errand::LookFor(unit) => {
                    let (store, turn) = (self.setup.store.clone(), self.books.lookups.clone());
                    self.tasks.spawn(async move {
                        let _turn = turn.acquire().await?;
                        Ok(Done::LookedFor(unit.clone(), store.result(&unit).await?))
                    });
                }
            }
        }
    }

    /// An order that gets lost shows in the worker's next heartbeats, and is repaired then.
    fn send(&mut self, worker: WorkerId, order: Order) {
        let post = self.setup.post.clone();
        self.tasks.spawn(async move {
            if let Err(error) = post.send(&worker, &order).await {
                tracing::debug!(worker, "an order was not sent: {error:#}");
            }
            Ok(Done::Nothing)
        });
    }
}

/// I/O that a campaign needs done.
enum Errand {
    Send(WorkerId, Order),
    /// Its worker is gone, but may have stored a result first.
    LookFor(UnitId),
}
