//! The targets that a worker was started with, and the registered builds that it accepts.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use drover_common::cache;
use drover_common::engine::{Engine, Engines};
use drover_common::fault::Fault;
use drover_common::message::{BuildPolicy, Offer};
use drover_common::store::Store;
use drover_common::target::{Location, Target};
use tokio::runtime::Handle;

pub struct Targets {
    locations: BTreeMap<String, Location>,
    pub(crate) offers: BTreeMap<String, Offer>,
    pub(crate) builds: BuildPolicy,
}

impl Targets {
    /// Fails unless each location is a target to some engine. Blocks.
    pub fn inspect(
        engines: &Engines,
        locations: BTreeMap<String, Location>,
        builds: BuildPolicy,
    ) -> Result<Self> {
        let mut offers = BTreeMap::new();
        for engine in &engines.0 {
            offers.insert(
                engine.kind().to_owned(),
                Offer { engine_version: engine.version(), targets: BTreeMap::new() },
            );
        }
        for (name, location) in &locations {
            for (engine, description) in engines.inspect(location)? {
                offers.get_mut(engine.kind()).expect("just made").targets.insert(name.clone(), description);
            }
        }
        Ok(Self { locations, offers, builds })
    }

    /// Fetches a registered build on first use. Blocks.
    pub fn resolve(
        &self,
        engine: &dyn Engine,
        name: &str,
        store: &Store,
        runtime: &Handle,
    ) -> Result<Target> {
        let name = name.to_owned();
        if let Some(description) = self.offers.get(engine.kind()).and_then(|offer| offer.targets.get(&name)) {
            let location = self.locations[&name].clone();
            return Ok(Target { name, location, description: description.clone() });
        }
        let stored = runtime.block_on(store.build(&name))?;
        let stored = stored.filter(|stored| self.builds.allows(&stored.build.branch));
        let stored = stored.with_context(|| format!("this worker has no target {name}"))?;
        let _context = runtime.enter();
        let unpacked = cache::folder(&format!("build-{}", stored.archive.digest()), |draft| {
            tracing::info!(build = name, "fetching");
            stored.archive.unpack(&store.blocking_blobs(), draft)
        });
        let inspected = unpacked.map(Location::Path).and_then(|at| Ok((engine.inspect(&at)?, at)));
        match inspected {
            Ok((description, location)) => Ok(Target { name, location, description }),
            Err(problem) => Err(Fault::BrokenTarget { name, problem: format!("{problem:#}") }.into()),
        }
    }
}
