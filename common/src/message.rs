//! What the coordinator and its workers say to each other.
//!
//! Any message may be lost, late or doubled. A worker's [`Presence`] lists all that it holds, and the
//! coordinator repairs whatever differs from its own books.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::fault::Fault;
use crate::outcome::Report;
use crate::target::Description;
use crate::unit::{UnitId, Work};

/// How often a worker sends its presence.
pub const HEARTBEAT: Duration = Duration::from_secs(1);

/// The mailbox of the coordinator. A worker's is its id.
pub const COORDINATOR: &str = "coordinator";

pub type WorkerId = String;

/// From the coordinator to one worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Run { unit: UnitId, work: Work },
    WrapUp(UnitId),
    Cancel(UnitId),
}

/// To the coordinator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mail {
    News {
        worker: WorkerId,
        events: Vec<Event>,
    },
    /// From the coordinator itself. Leases run down only while these arrive, so an outage of the queue
    /// is never taken for the death of every worker.
    Echo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Present(Presence),
    /// The unit's slot is free, and its report is on its way to the store.
    Ran(UnitId),
    /// `report` is the one that the store holds, whoever put it there.
    Stored {
        unit: UnitId,
        report: Report,
    },
    Failed {
        unit: UnitId,
        fault: Fault,
    },
    Left,
}

/// A worker's heartbeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Presence {
    /// Grows with each one, so that one which comes again late is known to be stale.
    pub serial: u64,
    /// How many units it can run at once just now.
    pub slots: usize,
    pub draining: bool,
    /// By engine kind.
    pub offers: BTreeMap<String, Offer>,
    pub builds: BuildPolicy,
    /// The problem of each target that is out of use.
    pub quarantined: BTreeMap<String, String>,
    pub held: Vec<UnitId>,
}

/// What a worker has for one engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub engine_version: u32,
    pub targets: BTreeMap<String, Description>,
    /// The targets that a unit of this engine needs to itself.
    pub exclusive: BTreeSet<String>,
}

/// Which registered builds a worker fetches and runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BuildPolicy {
    #[default]
    None,
    Branches(Vec<String>),
    All,
}

impl BuildPolicy {
    pub fn allows(&self, branch: &str) -> bool {
        match self {
            Self::None => false,
            Self::Branches(branches) => branches.iter().any(|allowed| allowed == branch),
            Self::All => true,
        }
    }
}
