//! `coord worker`.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use drover_app::devices::{ANY_EMULATOR, Place};
use drover_common::message::BuildPolicy;
use drover_common::refuse;
use drover_common::store::check_name;
use drover_common::target::{DEFAULT_VM, Location};
use drover_worker::{Setup, Targets, WorkDir, Worker};
use tokio::sync::watch;

use super::blocking;
use super::campaign::{cores, slot_count};
use super::context::Context;
use super::signals::Signals;
use crate::cluster::ClusterStatus;
use crate::http;

#[derive(clap::Args)]
pub(super) struct Work {
    /// How many units run at once [default: one for each core]
    #[arg(long, env = "DROVER_SLOTS", value_name = "N", value_parser = slot_count())]
    slots: Option<usize>,

    #[command(flatten)]
    targets: TargetFlags,

    /// Also fetch and run the builds of `coord builds add`: all, or those of these branches
    #[arg(long, value_name = "BRANCH", num_args = 0.., value_delimiter = ',')]
    allow_builds: Option<Vec<String>>,

    /// Where temporary files go [default: the system's folder for them]
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,

    /// Serve /metrics, /healthz and /readyz here, such as 127.0.0.1:9181
    #[arg(long, env = "DROVER_LISTEN", value_name = "ADDR")]
    listen: Option<SocketAddr>,

    /// After SIGTERM or Ctrl-C, how long running units may go on before they are handed back
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "20s")]
    drain_for: Duration,
}

#[derive(clap::Args)]
pub(super) struct TargetFlags {
    /// A VM, and what campaigns call it. Repeat it for more [default: the JDK on PATH, as `default`]
    #[arg(long, value_name = "NAME=PATH")]
    vm: Vec<String>,

    /// A serial number of `adb devices`, avd:NAME to boot emulators as they are needed, or jvm. Repeat it for more
    #[arg(long, value_name = "DEVICE")]
    device: Vec<String>,
}

impl TargetFlags {
    fn are_unset(&self) -> bool {
        self.vm.is_empty() && self.device.is_empty()
    }

    pub(super) fn locations(&self) -> Result<BTreeMap<String, Location>> {
        let mut locations = BTreeMap::new();
        for vm in &self.vm {
            let (name, path) = match vm.split_once('=') {
                Some((name, path)) => check_name("VM", name).map(|()| (name, path))?,
                None => (vm.as_str(), vm.as_str()),
            };
            let location = match path {
                "" => refuse!("--vm takes NAME=PATH"),
                DEFAULT_VM => Location::DefaultVm,
                _ => Location::Path(std::path::absolute(path)?),
            };
            if locations.insert(name.to_owned(), location).is_some() {
                refuse!("two VMs are named {name}");
            }
        }
        locations.extend(self.device.iter().map(|serial| (serial.clone(), Location::Device(serial.clone()))));
        if self.are_unset() {
            locations.insert(DEFAULT_VM.to_owned(), Location::DefaultVm);
        }
        Ok(locations)
    }
}

/// Says what is wrong with an AVD, of which the other engines know only that adb has no such device. Blocks.
pub(super) fn check_avd(location: &Location) -> Result<()> {
    match location {
        Location::Device(name) if matches!(Place::named(name), Place::Avd(_)) => {
            Place::named(name).inspect().map(drop)
        }
        _ => Ok(()),
    }
}

impl Work {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        context.globals.nats.require()?;
        let builds = match self.allow_builds {
            None => BuildPolicy::None,
            Some(branches) if branches.is_empty() => BuildPolicy::All,
            Some(branches) => BuildPolicy::Branches(branches),
        };
        let (engines, mut locations) = (context.engines.clone(), self.targets.locations()?);
        let first_avd = self.targets.device.iter().find(|name| matches!(Place::named(name), Place::Avd(_)));
        locations.extend(first_avd.map(|avd| (ANY_EMULATOR.to_owned(), Location::Device(avd.clone()))));
        let can_do_without = self.targets.are_unset() && builds != BuildPolicy::None;
        let inspect = move || {
            locations.values().try_for_each(check_avd)?;
            match Targets::inspect(&engines, locations, builds.clone()) {
                Err(error) if can_do_without => {
                    tracing::info!("running only registered builds: {error:#}");
                    Targets::inspect(&engines, BTreeMap::new(), builds)
                }
                inspected => inspected,
            }
        };
        let targets = blocking(inspect).await?;
        let store = context.working_store().await?;
        if ClusterStatus::read(&store).await?.is_none() {
            tracing::warn!(%store, "no coordinator is running for this store yet");
        }
        let setup = Setup {
            engines: context.engines.clone(),
            post: context.cluster_post(&store).await?,
            store,
            targets,
            slots: self.slots.unwrap_or_else(cores),
            work_dir: WorkDir::create(self.work_dir.as_deref())?,
            is_ready: watch::Sender::new(false),
        };
        http::listen(self.listen, http::probes(setup.is_ready.subscribe())).await?;

        let (signals, slots) = (Signals::catch()?, setup.slots);
        let worker = Worker::start(setup).await?;
        tracing::info!(worker = worker.id(), slots, "started");
        signals.stop().await;
        tracing::info!("draining");
        worker.drain(tokio::time::sleep(self.drain_for)).await;
        tracing::info!("stopped");
        Ok(())
    }
}
