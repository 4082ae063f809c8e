//! What a user asks for.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::target::Build;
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
