//! `coord submit`.

use std::time::{Duration, Instant};

use anyhow::Result;
use drover_common::campaign::Venue;
use drover_common::message::HEARTBEAT;
use drover_common::refuse;
use drover_common::store::Store;
use drover_common::target::Build;

use super::campaign::{Draft, Wish};
use super::context::{Context, remark};
use super::{Exit, follow};
use crate::cluster::ClusterStatus;
use crate::kind::{Kinds, Options};
use crate::record::CampaignView;
use crate::request::Request;
use crate::view::campaign::CampaignSummary;

/// How long a worker that has just been started takes to show in the cluster's status.
const JOINING: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub(super) struct Submit<K: Kinds> {
    #[command(flatten)]
    wish: Wish<K>,

    /// Show the campaign's progress, and exit as `run` does. Ctrl-C ends only the wait
    #[arg(long, global = true)]
    wait: bool,
}

impl<K: Kinds> Submit<K> {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        start(context, self.wish.draft()?, self.wait).await
    }
}

pub(super) async fn start(context: &Context, draft: Draft, wait: bool) -> Result<Exit> {
    let store = context.working_store().await?;
    let submission = match draft.namesake(&store).await? {
        Some(namesake) => {
            remark(format_args!("Attaching to {}, which keeps its own settings.", namesake.campaign.id));
            namesake
        }
        None => {
            let builds = store.builds().await?;
            check_targets(&store, &*draft.options, &builds).await?;
            draft.submit(&context.engines, &store, builds, Venue::Cluster).await?
        }
    };
    let id = &submission.campaign.id;
    if submission.venue != Venue::Cluster {
        refuse!("{id} already names a campaign of `coord run`");
    }
    hand_over(context, &store, id, wait).await
}

/// A name may be that of a worker which has yet to join, but a path on this machine is a mistake.
async fn check_targets(store: &Store, options: &dyn Options, builds: &[Build]) -> Result<()> {
    let mut missing: Vec<_> = options.vms().into_iter().chain(options.devices()).collect();
    missing.retain(|name| builds.iter().all(|build| build.name != *name));
    let asked = Instant::now();
    loop {
        let status = ClusterStatus::read(store).await?;
        let workers = status.as_ref().map_or(&[][..], |status| &status.workers);
        let offers = || workers.iter().filter_map(|worker| worker.offers.get(options.kind()));
        missing.retain(|name| !offers().any(|offer| offer.targets.contains_key(name)));
        match missing.iter().find(|name| name.contains('/')) {
            Some(_) if status.is_some() && asked.elapsed() < JOINING => tokio::time::sleep(HEARTBEAT).await,
            Some(path) => refuse!(
                "no worker has {path}: register it with `coord builds add` and give its name, \
                 or start workers with --vm NAME=PATH"
            ),
            None => {
                for name in missing.iter().filter(|_| !workers.is_empty()) {
                    remark(format_args!("No worker has the target {name}; the campaign will wait for one."));
                }
                return Ok(());
            }
        }
    }
}

/// Asks the store's coordinator to run a campaign that is in the store.
pub(super) async fn hand_over(context: &Context, store: &Store, id: &str, wait: bool) -> Result<Exit> {
    let view = CampaignView::open(store, id).await?;
    if !view.state().has_ended() {
        Request::Run.make(store, id).await?;
        if ClusterStatus::read(store).await?.is_none() {
            remark(format_args!("No `coord serve` is running for {store}; the campaign will wait for one."));
        }
    }
    if wait {
        follow::until_ended(store, id).await?;
        return follow::conclude(context, store, id).await;
    }
    context.answer_with(&CampaignSummary::read(store, id).await?, id)?;
    Ok(Exit::Clean)
}
