//! `coord doctor`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use drover_app::devices::Place;
use drover_common::cache;
use drover_common::engine::{Engine, Engines};
use drover_common::store::Store;
use drover_common::target::{Description, Location, Target};
use drover_worker::WorkDir;
use indicatif::HumanBytes;
use itertools::Itertools;
use serde::Serialize;

use super::context::Context;
use super::worker::{TargetFlags, check_avd};
use super::{Exit, blocking};
use crate::cluster::ClusterStatus;
use crate::view::text::{columns, counted};

/// Room for a JDK's copy, or for a day's failures.
const ENOUGH_SPACE: u64 = 256 << 20;

#[derive(clap::Args)]
pub(super) struct Doctor {
    #[command(flatten)]
    targets: TargetFlags,

    /// Where temporary files go [default: the system's folder for them]
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,
}

#[derive(Serialize)]
struct Check {
    what: String,
    ok: bool,
    detail: String,
}

impl Doctor {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let mut results = vec![
            ("store".to_owned(), check_store(context).await),
            ("cache".to_owned(), cache::root().and_then(|folder| check_folder(&folder))),
            (
                "work folder".to_owned(),
                check_folder(&self.work_dir.clone().unwrap_or_else(std::env::temp_dir)),
            ),
        ];
        for (name, location) in self.targets.locations()? {
            let (what, engines, parent) =
                (format!("target {name}"), context.engines.clone(), self.work_dir.clone());
            let proof = blocking(move || check_target(&engines, name, location, parent.as_deref()));
            results.push((what, proof.await));
        }
        if context.globals.nats.url.is_some() {
            results.push(("cluster".to_owned(), check_cluster(context).await));
        }

        let exit = results.iter().filter_map(|(_, result)| result.as_ref().err().map(Exit::of)).max();
        let check = |(what, result): (String, Result<String>)| Check {
            what,
            ok: result.is_ok(),
            detail: result.unwrap_or_else(|error| format!("{error:#}")),
        };
        let checks: Vec<_> = results.into_iter().map(check).collect();
        let row = |check: &Check| {
            [if check.ok { "ok" } else { "FAILED" }.into(), check.what.clone(), check.detail.clone()]
        };
        context.answer_with(
            &serde_json::json!({ "ok": exit.is_none(), "checks": checks }),
            columns(checks.iter().map(row)),
        )?;
        Ok(exit.unwrap_or(Exit::Clean))
    }
}

/// Leaves no trace: a folder that is missing is judged by its nearest ancestor.
fn check_folder(folder: &Path) -> Result<String> {
    let absolute = std::path::absolute(folder)?;
    let existing = absolute.ancestors().find(|path| path.exists()).unwrap_or(&absolute);
    tempfile::tempfile_in(existing).with_context(|| format!("cannot write to {}", folder.display()))?;
    let disk = rustix::fs::statvfs(existing)?;
    let free = disk.f_bavail * disk.f_frsize;
    ensure!(free >= ENOUGH_SPACE, "{} has only {} free", folder.display(), HumanBytes(free));
    Ok(format!("{}, with {} free", folder.display(), HumanBytes(free)))
}

async fn check_store(context: &Context) -> Result<String> {
    match context.store.folder() {
        Some(folder) => check_folder(&folder),
        None => Ok(format!("{} takes writes", Store::open_or_create(&context.store).await?)),
    }
}

fn check_target(
    engines: &Engines,
    name: String,
    location: Location,
    parent: Option<&Path>,
) -> Result<String> {
    check_avd(&location)?;
    let work_dir = WorkDir::create(parent)?;
    // The kinds that test apps and services all ask the same of a device.
    let able =
        engines.inspect(&location)?.into_iter().unique_by(|(_, description)| description.family.clone());
    let prove = |(engine, description): (&Arc<dyn Engine>, Description)| {
        let found = format!("{} {}, {}-bit", description.family, description.version, description.bits);
        let proof = match (&location, description.family.as_str()) {
            (Location::Device(name), "android") => match Place::named(name) {
                Place::Jvm => "its jars are in the cache, and the sandbox works",
                Place::Avd(_) => "it boots",
                Place::Serial(_) => "it answers",
            },
            _ => "a pass, a mismatch and a crash are each detected",
        };
        let slot = tempfile::tempdir_in(work_dir.path())?;
        let target = Target { name: name.clone(), location: location.clone(), description };
        engine.runner(slot.path()).prove(&target).context(found.clone())?;
        Ok(format!("{found}: {proof}"))
    };
    Ok(able.map(prove).collect::<Result<Vec<_>>>()?.join("; "))
}

async fn check_cluster(context: &Context) -> Result<String> {
    let store = context.existing_store().await?;
    context.cluster_post(&store).await?;
    let status = ClusterStatus::read(&store).await?;
    let status =
        status.with_context(|| format!("NATS answers, but no `coord serve` is running for {store}"))?;
    Ok(format!(
        "NATS answers, and {} leads {}",
        status.leader,
        counted(status.workers.len() as u64, "worker")
    ))
}
