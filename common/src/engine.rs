//! The interface between the scheduling machinery and a kind of campaign.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use crate::blob::Blobs;
use crate::campaign::Campaign;
use crate::exhibits::Exhibits;
use crate::fault::Fault;
use crate::finding::{Change, Findings, OccurrenceId};
use crate::outcome::Report;
use crate::target::{Description, Location, Target};
use crate::unit::{Lane, Work};
use crate::wire::Payload;

/// Errors that hold a [`Fault`] say who is to blame; all others are the machinery's.
pub trait Engine: Send + Sync {
    fn kind(&self) -> &'static str;

    /// Changes whenever the same unit would run other tests.
    fn version(&self) -> u32;

    /// Finds out what is at `location`, or says why it is no target. Blocks.
    fn inspect(&self, location: &Location) -> Result<Description>;

    /// Whether a unit needs this target to itself, as one that drives a device's screen does. No other unit,
    /// of any engine, then runs on it meanwhile.
    fn needs_alone(&self, _location: &Location) -> bool {
        false
    }

    /// A planner for a new campaign, or one that goes on from a [`Planner::checkpoint`].
    fn planner(&self, campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Box<dyn Planner>>;

    /// The runner of one slot, which owns the empty folder `work_dir`. It is made, used and dropped on
    /// one thread, because the processes that it starts end with that thread.
    fn runner(&self, work_dir: &Path) -> Box<dyn Runner>;
}

/// The engines that a program was built with.
#[derive(Clone)]
pub struct Engines(pub Vec<Arc<dyn Engine>>);

impl Engines {
    pub fn of_kind(&self, kind: &str) -> Result<&Arc<dyn Engine>> {
        match self.0.iter().find(|engine| engine.kind() == kind) {
            Some(engine) => Ok(engine),
            None => crate::refuse!("this release runs no campaigns of kind {kind}"),
        }
    }

    /// The engines to which `location` is a target, of which there is at least one. Blocks.
    pub fn inspect(&self, location: &Location) -> Result<Vec<(&Arc<dyn Engine>, Description)>> {
        let (mut found, mut refusal) = (Vec::new(), None);
        for engine in &self.0 {
            match engine.inspect(location) {
                Ok(description) => found.push((engine, description)),
                Err(error) => _ = refusal.get_or_insert(Fault::from(error)),
            }
        }
        match refusal {
            _ if !found.is_empty() => Ok(found),
            Some(fault) if fault.is_full_disk() => Err(fault.into()),
            Some(fault) => crate::refuse!("{fault}"),
            None => crate::refuse!("this program has no engine"),
        }
    }
}

/// A campaign's state on the coordinator. It does no I/O and reads no clock.
pub trait Planner: Send {
    /// The next unit of a lane, or `None` if there is none until another is folded. A campaign ends when
    /// neither lane has work and no unit is out.
    fn plan(&mut self, lane: Lane, findings: &dyn Findings) -> Option<Work>;

    /// Takes in a unit's report, once. `findings` already holds its failures, as `occurrences`.
    fn fold(
        &mut self,
        work: &Work,
        report: &Report,
        occurrences: &[OccurrenceId],
        findings: &dyn Findings,
    ) -> Result<Vec<Change>>;

    /// Takes in that a unit will never report.
    fn abandon(&mut self, work: &Work, why: &str) -> Result<Vec<Change>>;

    /// How many tests the campaign has in all, if that is bounded.
    fn total_tests(&self) -> Option<u64>;

    /// Whether each unit gets the campaign's whole time, so that the fuzz lane has no deadline of its own.
    fn times_each_unit(&self) -> bool {
        false
    }

    /// Counters of different things seen, which do not add up over units as those of a tally do.
    fn distinct_counts(&self) -> Vec<(&'static str, u64)> {
        Vec::new()
    }

    /// Asked for with each checkpoint.
    fn exhibits(&self) -> Exhibits {
        Exhibits::default()
    }

    /// What was wrong with a part of the input. The campaign does all the rest, and then ends as bad input.
    fn complaint(&self) -> Option<String> {
        None
    }

    fn checkpoint(&self) -> Payload;
}

/// Runs units on one slot, and keeps warm between them what is slow to start. Calls block.
pub trait Runner {
    /// Proves that a target works: a pass, a mismatch and a crash are each detected.
    fn prove(&mut self, target: &Target) -> Result<()>;

    fn run(&mut self, work: &Work, lease: &Lease) -> Result<Report>;
}

/// What a unit may use while it runs.
pub struct Lease<'a> {
    pub campaign: &'a Campaign,
    /// In the order of [`Work::targets`].
    pub targets: &'a [Target],
    pub blobs: &'a dyn Blobs,
    pub stop: &'a Stop,
}

/// Asks a running unit to end early. Runners look at it several times a second.
#[derive(Clone, Default)]
pub struct Stop {
    wrap_up: Arc<AtomicBool>,
    cancel: Arc<AtomicBool>,
}

impl Stop {
    /// The lane's time is over: report what is done so far.
    pub fn wrap_up(&self) {
        self.wrap_up.store(true, Ordering::Relaxed);
    }

    /// Nobody wants the result.
    pub fn cancel(&self) {
        self.cancel.store(true, Ordering::Relaxed);
    }

    pub fn is_wrapping_up(&self) -> bool {
        self.wrap_up.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<(), Fault> {
        if self.cancel.load(Ordering::Relaxed) { Err(Fault::Cancelled) } else { Ok(()) }
    }
}
