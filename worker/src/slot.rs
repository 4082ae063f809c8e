//! A slot: an actor with a thread of its own, on which its runners live and block.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};
use drover_common::campaign::Campaign;
use drover_common::engine::{Engines, Lease, Runner, Stop};
use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::store::{BlockingBlobs, Store};
use drover_common::target::Target;
use drover_common::unit::{UnitId, Work};
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tempfile::TempDir;
use tokio::runtime::Handle;
use tokio::sync::{Mutex, Semaphore, oneshot};

use crate::metrics::METRICS;
use crate::supervisor::Message;
use crate::targets::Targets;

const CACHED_CAMPAIGNS: usize = 64;
/// Slots that started together end together, and thousands of writes at once can stall a store until they
/// all time out. At 30 ms each, this many still store over 100 results a second.
const PARALLEL_RESULT_WRITES: usize = 4;
/// As much as a main thread has, for engines that recurse over programs.
const STACK_BYTES: usize = 8 << 20;

/// What all the slots of a worker share.
pub(crate) struct Workshop {
    engines: Engines,
    store: Store,
    result_writes: Semaphore,
    pub(crate) targets: Targets,
    work_dir: PathBuf,
    campaigns: Mutex<VecDeque<Arc<Campaign>>>,
    /// By engine kind and name.
    resolved: std::sync::Mutex<HashMap<(&'static str, String), Arc<Resolved>>>,
    runtime: Handle,
}

struct Resolved {
    target: Target,
    /// Locked by the slot that is proving it.
    is_proven: Mutex<bool>,
}

impl Workshop {
    pub(crate) fn new(engines: Engines, store: Store, targets: Targets, work_dir: &Path) -> Self {
        let (campaigns, resolved) = Default::default();
        Self {
            engines,
            store,
            result_writes: Semaphore::new(PARALLEL_RESULT_WRITES),
            targets,
            work_dir: work_dir.to_owned(),
            campaigns,
            resolved,
            runtime: Handle::current(),
        }
    }

    /// Returns the report that the store holds.
    pub(crate) async fn store_result(&self, unit: &UnitId, report: Report) -> Result<Report> {
        let _turn = self.result_writes.acquire().await?;
        self.store.put_result(unit, report).await
    }

    async fn campaign(&self, id: &str) -> Result<Arc<Campaign>> {
        let mut cached = self.campaigns.lock().await;
        if let Some(campaign) = cached.iter().find(|campaign| campaign.id == id) {
            return Ok(campaign.clone());
        }
        let submission = self.store.submission(id).await?;
        let campaign =
            Arc::new(submission.with_context(|| format!("{} has no campaign {id}", self.store))?.campaign);
        cached.push_front(campaign.clone());
        cached.truncate(CACHED_CAMPAIGNS);
        Ok(campaign)
    }

    fn target(&self, kind: &str, name: &str) -> Result<Arc<Resolved>> {
        let engine = self.engines.of_kind(kind)?;
        let key = (engine.kind(), name.to_owned());
        let resolved = || self.resolved.lock().expect("no panic under this lock");
        if let Some(target) = resolved().get(&key) {
            return Ok(target.clone());
        }
        let target = self.targets.resolve(&**engine, name, &self.store, &self.runtime)?;
        Ok(resolved()
            .entry(key)
            .or_insert_with(|| Arc::new(Resolved { target, is_proven: false.into() }))
            .clone())
    }
}

#[derive(Clone)]
pub(crate) enum Job {
    Unit { unit: UnitId, work: Work, stop: Stop },
    Probe { target: String, kind: String },
}

/// How a job ended. A probe's report is empty.
pub(crate) struct Ending {
    /// The engine that had the job, if it got that far.
    pub(crate) kind: String,
    pub(crate) result: Result<Report, Fault>,
}

/// The part of a slot that never leaves its thread.
struct Bench {
    workshop: Arc<Workshop>,
    blobs: BlockingBlobs,
    runners: HashMap<String, (Box<dyn Runner>, TempDir)>,
}

impl Bench {
    fn carry_out(&mut self, job: &Job) -> Ending {
        let (kind, result) = match job {
            Job::Probe { target, kind } => (kind.clone(), self.probe(kind, target)),
            Job::Unit { unit, work, stop } => {
                match self.workshop.runtime.block_on(self.workshop.campaign(&unit.campaign)) {
                    Ok(campaign) => (campaign.kind.clone(), self.run(&campaign, work, stop)),
                    Err(error) => (String::new(), Err(error)),
                }
            }
        };
        Ending { kind, result: result.map_err(Fault::from) }
    }

    fn run(&mut self, campaign: &Campaign, work: &Work, stop: &Stop) -> Result<Report> {
        let kind = &campaign.kind;
        let resolved = work.targets.iter().map(|name| self.workshop.target(kind, name));
        let resolved = resolved.collect::<Result<Vec<_>>>()?;
        let workshop = self.workshop.clone();
        let _turn = workshop.targets.take_turn(kind, &work.targets);
        stop.check()?;
        // While one slot proves a target, the others start on it, but their reports wait for the proof.
        for each in &resolved {
            if let Ok(mut is_proven) = each.is_proven.try_lock() {
                self.prove(kind, &each.target, &mut is_proven)?;
            }
        }
        let targets: Vec<_> = resolved.iter().map(|each| each.target.clone()).collect();
        let lease = Lease { campaign, targets: &targets, blobs: &self.blobs.clone(), stop };
        let timer = METRICS.stage_seconds.with_label_values(&[kind, &work.stage]).start_timer();
        let report = self.runner(kind)?.run(work, &lease)?;
        drop(timer);
        for each in &resolved {
            self.prove(kind, &each.target, &mut each.is_proven.blocking_lock())?;
        }
        Ok(report)
    }

    fn probe(&mut self, kind: &str, target: &str) -> Result<Report> {
        let resolved = self.workshop.target(kind, target)?;
        let workshop = self.workshop.clone();
        let _turn = workshop.targets.take_turn(kind, &[target.to_owned()]);
        let mut is_proven = resolved.is_proven.blocking_lock();
        *is_proven = false;
        self.prove(kind, &resolved.target, &mut is_proven).map(|()| Report::default())
    }

    fn prove(&mut self, kind: &str, target: &Target, is_proven: &mut bool) -> Result<()> {
        if !*is_proven {
            self.runner(kind)?.prove(target).map_err(|error| match Fault::from(error) {
                fault if fault.is_full_disk() => fault,
                Fault::Machinery(problem) => Fault::BrokenTarget { name: target.name.clone(), problem },
                fault => fault,
            })?;
            *is_proven = true;
        }
        Ok(())
    }

    fn runner(&mut self, kind: &str) -> Result<&mut Box<dyn Runner>> {
        let (runner, _) = match self.runners.entry(kind.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let folder = tempfile::Builder::new().prefix("slot-").tempdir_in(&self.workshop.work_dir)?;
                entry.insert((self.workshop.engines.of_kind(kind)?.runner(folder.path()), folder))
            }
        };
        Ok(runner)
    }
}

/// Fails, and so is started afresh, when its runner panics or blames the machinery.
pub(crate) struct Slot {
    pub(crate) index: usize,
    pub(crate) workshop: Arc<Workshop>,
    pub(crate) supervisor: ActorRef<Message>,
}

pub(crate) struct Thread {
    jobs: mpsc::Sender<(Job, oneshot::Sender<Ending>)>,
    handle: std::thread::JoinHandle<()>,
}

impl Thread {
    /// Waits until the runners are dropped, and returns the message of a panic.
    async fn join(self) -> Option<String> {
        drop(self.jobs);
        let panic = tokio::task::spawn_blocking(move || self.handle.join()).await.ok()?.err()?;
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Some(text.unwrap_or("no message").to_owned())
    }
}

impl Actor for Slot {
    type Msg = Job;
    type State = Option<Thread>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Job>, (): ()) -> Result<Self::State, ActorProcessingErr> {
        let (jobs, inbox) = mpsc::channel::<(Job, oneshot::Sender<Ending>)>();
        let (workshop, blobs) = (self.workshop.clone(), self.workshop.store.blocking_blobs());
        let thread = std::thread::Builder::new().name(format!("slot-{}", self.index)).stack_size(STACK_BYTES);
        let handle = thread.spawn(move || {
            let mut bench = Bench { workshop, blobs, runners: HashMap::new() };
            for (job, reply) in inbox {
                _ = reply.send(bench.carry_out(&job));
            }
        })?;
        Ok(Some(Thread { jobs, handle }))
    }

    async fn handle(
        &self,
        _: ActorRef<Job>,
        job: Job,
        state: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        let thread = state.take().ok_or("the slot has no thread")?;
        let (reply, ending) = oneshot::channel();
        _ = thread.jobs.send((job, reply));
        match ending.await {
            Ok(Ending { result: Err(Fault::Machinery(problem)), .. }) => {
                thread.join().await;
                Err(problem.into())
            }
            Ok(ending) => {
                *state = Some(thread);
                _ = self.supervisor.cast(Message::Ended(self.index, ending));
                Ok(())
            }
            Err(_) => Err(format!("the engine panicked: {}", thread.join().await.unwrap_or_default()).into()),
        }
    }

    async fn post_stop(&self, _: ActorRef<Job>, state: &mut Self::State) -> Result<(), ActorProcessingErr> {
        if let Some(thread) = state.take() {
            thread.join().await;
        }
        Ok(())
    }
}
