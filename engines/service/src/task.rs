//! What travels between the planner and the runners.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use drover_common::blob::Digest;
use drover_common::finding::OccurrenceId;
use drover_common::outcome::Failure;
use serde::{Deserialize, Serialize};

use crate::phone::{Branch, Wish};
use crate::search::Strategy;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub devices: Vec<String>,
    pub services: Vec<String>,
    /// By service, where the user has named them.
    pub processes: BTreeMap<String, String>,
    /// If there are any, no others are called.
    pub methods: Vec<String>,
    /// Called though they are hazards.
    pub allowed: Vec<String>,
    pub strategy: Strategy,
    pub is_traced: bool,
    pub is_seeded: bool,
    /// For each island.
    pub generations: Option<u64>,
    pub calls: Option<u64>,
    pub epoch: u64,
    pub islands: usize,
    pub seed: u64,
    pub call_limit: Duration,
    pub least_battery: u8,
    pub spreads_reboots: bool,
}

impl Settings {
    pub(crate) fn wish(&self, serial: &str, service: &str) -> Wish {
        let process = self.processes.get(service).cloned();
        Wish { serial: serial.to_owned(), service: service.to_owned(), process, call_limit: self.call_limit }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    Evolve(Epoch),
    Triage { occurrence: OccurrenceId, failure: Failure },
}

/// Some generations of one island.
#[derive(Serialize, Deserialize)]
pub(crate) struct Epoch {
    /// Its place among all islands.
    pub island: usize,
    pub service: String,
    pub generations: u64,
    pub seed: u64,
    /// The island as the epoch before left it.
    pub state: Option<Digest>,
    pub immigrants: Vec<Digest>,
    /// Methods that have rebooted a device.
    pub banned: BTreeSet<String>,
    /// Blocks are numbered by build.
    pub build: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Evolved {
    pub build: String,
    pub generations: u64,
    pub state: Option<Digest>,
    pub emigrants: Option<Digest>,
    /// Those new to the island, each with its generation. Generation 0 is the plain calls.
    pub blocks: Vec<(u32, u64)>,
    pub branches: Vec<Branch>,
    /// Hashes of results and exceptions: the one sign of progress that needs no probes.
    pub answers: Vec<u64>,
    /// For each of the report's failures, how many calls the island had made.
    pub failed_at: Vec<u64>,
    pub banned: BTreeSet<String>,
    /// The hazards that were left out.
    pub skipped: Vec<String>,
    pub is_over: bool,
    pub has_lost_device: bool,
    pub complaint: Option<String>,
}
