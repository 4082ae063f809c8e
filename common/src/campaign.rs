//! What a user asks for.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::target::{Build, Location};
use crate::wire::Payload;

pub type CampaignId = String;

/// A campaign as it was submitted. It never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Campaign {
    pub id: CampaignId,
    /// The engine that runs it.
    pub kind: String,
    /// The engine's version: only workers with the same one take its units.
    pub engine_version: u32,
    pub limits: Limits,
    /// The registered builds, against which triage tries each finding.
    pub builds: Vec<Build>,
    /// The engine's own settings, with input files as blobs.
    pub settings: Payload,
}

/// The bounds that every kind of campaign takes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Limits {
    /// How long units of [`Lane::Fuzz`](crate::unit::Lane::Fuzz) are planned.
    pub fuzz_for: Option<Duration>,
    /// How long triage goes on after the fuzzing has ended.
    pub triage_for: Option<Duration>,
    pub no_triage: bool,
}

/// A campaign with what the scheduler needs to know about it. It never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Submission {
    pub campaign: Campaign,
    pub created: Timestamp,
    /// Campaigns share the slots in proportion to this.
    pub priority: u32,
    pub venue: Venue,
    /// Its VMs and devices, as the user named them.
    pub targets: Vec<String>,
    /// The engine's counters that are reported even while they are zero.
    pub counters: Vec<String>,
}

/// Where a campaign runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Venue {
    /// In `coord run`, on these targets and on registered builds.
    Local {
        targets: BTreeMap<String, Location>,
    },
    Cluster,
}
