//! What running a unit yields.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::blob::Files;
use crate::finding::FailureKind;
use crate::wire::Payload;

/// The result of a unit that ran to its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub tally: Tally,
    /// Each becomes an occurrence of the finding that has its signature.
    pub failures: Vec<Failure>,
    /// Whatever else the engine's planner needs to know.
    pub detail: Payload,
}

/// Counts that add up over a campaign. Names come from small fixed sets, so they can label metrics.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Finished and valid, failing ones included.
    pub tests: u64,
    /// By cause.
    pub discarded: BTreeMap<String, u64>,
    /// The engine's own, such as `compiled_bytes`.
    pub counters: BTreeMap<String, u64>,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.tests += other.tests;
        for (cause, amount) in &other.discarded {
            *self.discarded.entry(cause.clone()).or_default() += amount;
        }
        for (counter, amount) in &other.counters {
            self.count(counter, *amount);
        }
    }

    pub fn discard(&mut self, cause: &str) {
        *self.discarded.entry(cause.to_owned()).or_default() += 1;
    }

    pub fn count(&mut self, counter: &str, amount: u64) {
        *self.counters.entry(counter.to_owned()).or_default() += amount;
    }
}

/// One failing test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Names the test within its campaign, such as `seed 1207`.
    pub test: String,
    pub kind: FailureKind,
    /// Failures with one signature belong to one finding, until triage regroups them.
    pub signature: String,
    pub title: String,
    /// The name of the target that it happened on.
    pub target: String,
    /// All that is needed to see it again. Empty once its finding has enough samples.
    pub files: Files,
    /// What the engine needs to run it again.
    pub replay: Payload,
}
