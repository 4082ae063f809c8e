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
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

pub struct Targets {
    locations: BTreeMap<String, Location>,
    turns: BTreeMap<String, RwLock<()>>,
    pub(crate) offers: BTreeMap<String, Offer>,
    pub(crate) builds: BuildPolicy,
}

pub(crate) struct Turn<'a> {
    _alone: Option<RwLockWriteGuard<'a, ()>>,
    _shared: Option<RwLockReadGuard<'a, ()>>,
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
                Offer { engine_version: engine.version(), ..Offer::default() },
            );
        }
        for (name, location) in &locations {
            for (engine, description) in engines.inspect(location)? {
                let offer = offers.get_mut(engine.kind()).expect("just made");
                offer.targets.insert(name.clone(), description);
                offer.exclusive.extend(engine.needs_alone(location).then(|| name.clone()));
            }
        }
        let turns = locations.keys().map(|name| (name.clone(), RwLock::new(()))).collect();
        Ok(Self { locations, turns, offers, builds })
    }

    /// Blocks until a job of the engine `kind` may use these targets. The coordinator sends no units that
    /// would wait here, but it knows nothing of probes, nor of units that are still being cancelled.
    pub(crate) fn take_turn(&self, kind: &str, names: &[String]) -> Vec<Turn<'_>> {
        let is_exclusive = |name| self.offers.get(kind).is_some_and(|offer| offer.exclusive.contains(name));
        let wanted = self.turns.iter().filter(|(name, _)| names.contains(name));
        wanted
            .map(|(name, turn)| (is_exclusive(name), turn))
            .map(|(is_alone, turn)| Turn {
                _alone: is_alone.then(|| turn.blocking_write()),
                _shared: (!is_alone).then(|| turn.blocking_read()),
            })
            .collect()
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
