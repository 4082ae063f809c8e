//! `coord run` and `coord resume`: a scheduler and a worker in this process.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use drover_common::campaign::Venue;
use drover_common::engine::Engines;
use drover_common::message::BuildPolicy;
use drover_common::queue::{LocalQueue, Post};
use drover_common::refuse;
use drover_common::store::Store;
use drover_common::target::{Build, DEFAULT_VM, Location};
use drover_worker::{Targets, WorkDir, Worker};
use tokio::sync::watch;

use super::campaign::{Draft, Machine, Wish, cores};
use super::context::{ACK_WAIT, Context, patient, remark};
use super::follow::{self, Follower};
use super::signals::Signals;
use super::{Exit, blocking, submit};
use crate::kind::{Kinds, Options};
use crate::record::{CampaignView, Record, State};
use crate::scheduler::{self, Scope};

/// Nothing is lost within a process, so this only bounds the harm of a bug.
const LEASE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub(super) struct Run<K: Kinds> {
    #[command(flatten)]
    wish: Wish<K>,
    #[command(flatten)]
    machine: Machine,
}

#[derive(clap::Args)]
pub(super) struct Resume {
    campaign: String,

    /// For a cluster's campaign: show its progress, and exit as `run` does
    #[arg(long)]
    wait: bool,

    #[command(flatten)]
    machine: Machine,
}

impl<K: Kinds> Run<K> {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let draft = self.wish.draft()?;
        start(context, Draft { machine: self.machine.or(draft.machine), ..draft }).await
    }
}

/// Runs a campaign here, to its end.
pub(super) async fn start(context: &Context, mut draft: Draft) -> Result<Exit> {
    let machine = std::mem::take(&mut draft.machine);
    context.globals.outlets.check(machine.listen)?;
    let store = context.working_store().await?;
    if let Some(namesake) = draft.namesake(&store).await? {
        return attach(context, &store, &namesake.campaign.id, machine).await;
    }
    let builds = store.builds().await?;
    let targets = locate(&*draft.options, &builds)?;
    let station = Station::prepare(context, &store, draft.options.kind(), targets.clone(), machine).await?;
    let submission = draft.submit(&context.engines, &store, builds, Venue::Local { targets }).await?;
    station.drive(context, &store, &submission.campaign.id).await
}

impl Resume {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        resume(context, &self.campaign, self.wait, self.machine).await
    }
}

pub(super) async fn resume(context: &Context, id: &str, wait: bool, machine: Machine) -> Result<Exit> {
    let store = patient(context.existing_store().await?);
    let mut view = CampaignView::open(&store, id).await?;
    if view.submission.venue != Venue::Cluster {
        context.globals.outlets.check(machine.listen)?;
    }
    match (view.state(), &view.submission.venue) {
        (State::Cancelled, _) => refuse!("{id} was cancelled, which is for good"),
        (state, Venue::Cluster) if state != State::Finished => {
            if state.has_ended() {
                Record::claim(&mut view.log, State::Queued).await?;
            }
            submit::hand_over(context, &store, id, wait).await
        }
        _ => attach(context, &store, id, machine).await,
    }
}

/// Goes on with a campaign if nobody else does, and else reports on it.
async fn attach(context: &Context, store: &Store, id: &str, machine: Machine) -> Result<Exit> {
    let mut view = CampaignView::open(store, id).await?;
    let mut is_ours = matches!(view.state(), State::Interrupted | State::Failed);
    if !is_ours {
        remark(format_args!("Attaching to {id} ({}).", view.state()));
        view = follow::until_ended(store, id).await?;
        // A process that was killed elsewhere is known to be dead only after a while.
        is_ours = !view.progress().state.has_ended();
    }
    match view.submission.venue {
        Venue::Local { targets } if is_ours => {
            remark(format_args!("Resuming {id} with the settings that it was started with."));
            let kind = &view.submission.campaign.kind;
            Station::prepare(context, store, kind, targets, machine).await?.drive(context, store, id).await
        }
        _ => follow::conclude(context, store, id).await,
    }
}

/// Where this machine has the campaign's targets. Registered builds come from the store instead.
fn locate(options: &dyn Options, builds: &[Build]) -> Result<BTreeMap<String, Location>> {
    let mut targets = BTreeMap::new();
    for vm in options.vms().into_iter().filter(|vm| builds.iter().all(|build| build.name != *vm)) {
        let location = match Path::new(&vm) {
            _ if vm == DEFAULT_VM => Location::DefaultVm,
            path if path.exists() => Location::Path(std::path::absolute(path)?),
            _ => refuse!("there is no VM at {vm}, and no build of that name in `coord builds list`"),
        };
        targets.insert(vm, location);
    }
    targets.extend(options.devices().into_iter().map(|serial| (serial.clone(), Location::Device(serial))));
    Ok(targets)
}

/// This machine, checked and ready for a campaign.
struct Station {
    engines: Engines,
    targets: Targets,
    slots: usize,
    work_dir: WorkDir,
    is_ready: watch::Sender<bool>,
}

impl Station {
    async fn prepare(
        context: &Context,
        store: &Store,
        kind: &str,
        locations: BTreeMap<String, Location>,
        machine: Machine,
    ) -> Result<Self> {
        let engines = Engines(vec![context.engines.of_kind(kind)?.clone()]);
        let inspectors = engines.clone();
        let targets = blocking(move || Targets::inspect(&inspectors, locations, BuildPolicy::All)).await?;
        let work_dir = WorkDir::create(machine.work_dir.as_deref())?;
        let is_ready = watch::Sender::new(false);
        context.globals.outlets.listen(machine.listen, store, is_ready.subscribe()).await?;
        Ok(Self { engines, targets, slots: machine.jobs.unwrap_or_else(cores), work_dir, is_ready })
    }

    async fn drive(self, context: &Context, store: &Store, id: &str) -> Result<Exit> {
        let Self { engines, targets, slots, work_dir, is_ready } = self;
        let post = Post::new(LocalQueue::new(ACK_WAIT), store.clone());
        let setup = scheduler::Setup {
            engines: engines.clone(),
            store: store.clone(),
            post: post.clone(),
            scope: Scope::Local(id.to_owned()),
            lease: LEASE,
            hooks: context.hooks(store)?,
            workers: watch::Sender::default(),
        };
        let signals = Signals::catch()?;
        Record::claim(&mut Record::open(store, id).await?, State::Running).await?;
        let mut follower = Follower::start(store, id).await?;
        let worker =
            drover_worker::Setup { engines, store: store.clone(), post, targets, slots, work_dir, is_ready };
        let worker = Worker::start(worker).await?;
        let scheduled = tokio::select! {
            scheduled = scheduler::schedule(setup, signals.stop()) => scheduled,
            never = follower.keep_showing() => match never {},
        };
        drop(follower);
        worker.drain(async {}).await;
        scheduled.map_err(|error| follow::resumable(error, store, id))?;
        follow::conclude(context, store, id).await
    }
}
