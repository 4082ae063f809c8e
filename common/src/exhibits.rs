//! What a campaign has to show beside its counters and findings. It outlasts the planner's checkpoint.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::blob::Digest;
use crate::chart::Chart;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exhibits {
    pub charts: Vec<Chart>,
    /// By relative path. A file is its blobs one after the other, so that each unit can add to it.
    pub files: BTreeMap<String, Vec<Digest>>,
    /// Further fields of the summary, by their name in JSON. `None` is null there, and is not shown to people.
    pub facts: BTreeMap<String, Option<String>>,
}
