//! The failures that wait for triage, for planners that reduce one occurrence of each finding.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::finding::{Findings, OccurrenceId};
use crate::outcome::Failure;

/// How many of a finding's occurrences are tried before it is left unconfirmed.
const MAX_TRIES: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Backlog {
    waiting: VecDeque<(OccurrenceId, Failure)>,
    /// A signature for each triage that was planned, and those that are out now.
    tried: Vec<String>,
    out: Vec<String>,
}

impl Backlog {
    pub fn add(&mut self, occurrences: &[OccurrenceId], failures: &[Failure]) {
        let failures = occurrences.iter().cloned().zip(failures.iter().cloned());
        self.waiting.extend(failures.filter(|(_, failure)| !failure.files.is_empty()));
    }

    /// One of a finding that is neither settled nor in triage now.
    pub fn take(&mut self, findings: &dyn Findings) -> Option<(OccurrenceId, Failure)> {
        let Self { waiting, tried, out } = self;
        waiting.retain(|(_, Failure { signature, .. })| {
            let is_settled = findings.with_signature(signature).is_some_and(|finding| finding.is_settled());
            !is_settled && tried.iter().filter(|other| *other == signature).count() < MAX_TRIES
        });
        let next = waiting.iter().position(|(_, failure)| !out.contains(&failure.signature))?;
        let (occurrence, failure) = waiting.remove(next)?;
        tried.push(failure.signature.clone());
        out.push(failure.signature.clone());
        Some((occurrence, failure))
    }

    /// Its triage has reported, or never will.
    pub fn finish(&mut self, failure: &Failure) {
        self.out.retain(|signature| *signature != failure.signature);
    }
}
