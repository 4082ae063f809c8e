//! A piece of a campaign that one slot can finish.

use serde::{Deserialize, Serialize};

use crate::campaign::CampaignId;
use crate::wire::Payload;

/// Which share of the slots a unit draws on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Lane {
    Fuzz,
    /// At most a quarter of the slots while fuzzing goes on.
    Triage,
}

/// What an engine's planner wants done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    pub lane: Lane,
    /// The kind of step, from a small fixed set such as `fuzz` or `reduce`, for people and metrics.
    pub stage: String,
    /// The names of the targets that the slot must hold.
    pub targets: Vec<String>,
    /// Whether the campaign goes on without this unit if no worker has its targets. The planner is then
    /// told through [`Planner::abandon`](crate::engine::Planner::abandon).
    pub optional: bool,
    pub task: Payload,
}

/// Names a unit across the whole store.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UnitId {
    pub campaign: CampaignId,
    pub number: u64,
}

impl std::fmt::Display for UnitId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.campaign, self.number)
    }
}
