//! Sorts a failure that has no stack by which known culprits hide it, at the cost of a few runs.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use drover_common::blob::Digest;
use drover_common::finding::Finding;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Traits;
use super::blame::passes;
use crate::case::Case;
use crate::lab::Rig;
use crate::trial::Trial;
use crate::vm::{Part, Setup};

/// Past these, more culprits hardly tell bugs apart.
const CULPRITS_TRIED: usize = 4;

/// A finding that has been reduced, as far as is needed to recognise more of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bucket {
    pub signature: String,
    family: String,
    what: String,
    tier: String,
    /// Those that most of its samples share.
    optimisations: Vec<String>,
    count: u64,
}

impl Bucket {
    pub(crate) fn of(finding: &Finding) -> Option<Self> {
        let all: Vec<_> = Traits::all_of(finding).collect();
        let best = all.first().filter(|best| !best.symptom.has_stack())?;
        let is_shared = |flag: &&String| {
            3 * all.iter().filter(|other| other.optimisations.contains(*flag)).count() >= 2 * all.len()
        };
        Some(Self {
            signature: finding.signatures.first()?.clone(),
            family: best.suspect.family.clone(),
            what: best.symptom.what.clone(),
            tier: best.tier.clone()?,
            optimisations: best
                .optimisations
                .iter()
                .filter(is_shared)
                .take(CULPRITS_TRIED)
                .cloned()
                .collect(),
            count: finding.count(),
        })
    }

    /// Whether to reduce a test although it fits, since another bug may hide behind the same culprits. The
    /// chance of 2 in `count` comes to 16 reductions for ten thousand hits, and to 25 for a million.
    pub(crate) fn draws(&self, test: &str) -> bool {
        u64::from_str_radix(&Digest::of(test).short(), 16).is_ok_and(|lot| lot % self.count.max(1) < 2)
    }
}

pub(crate) fn find_bucket<'a>(
    rig: &mut Rig,
    case: &Case,
    trial: &Trial,
    buckets: &'a [Bucket],
) -> Result<Option<&'a Bucket>> {
    let family = rig.target().description.family.clone();
    let fits = |bucket: &&Bucket| {
        !case.symptom.has_stack() && bucket.what == case.symptom.what && bucket.family == family
    };
    let switches = rig.driver().switches(&case.setup);
    let mut answers = HashMap::new();
    let mut passes_with = |flags: Vec<String>| -> Result<bool> {
        if let Some(&answer) = answers.get(&flags) {
            return Ok(answer);
        }
        let answer = passes(
            rig,
            trial,
            &Setup { mode: case.setup.mode, flags: [&case.setup.flags[..], &flags].concat() },
        )?;
        answers.insert(flags, answer);
        Ok(answer)
    };
    'buckets: for bucket in
        buckets.iter().filter(fits).sorted_by_key(|bucket| Reverse(bucket.optimisations.len()))
    {
        for flag in bucket.optimisations.iter().chain([&bucket.tier]) {
            if !passes_with(vec![flag.clone()])? {
                continue 'buckets;
            }
        }
        // A bug that no optimisation's removal hides is known by that.
        let everything = switches
            .iter()
            .filter(|switch| switch.part == Part::Optimisation)
            .map(|switch| switch.flag.clone());
        if bucket.optimisations.is_empty() && passes_with(everything.collect())? {
            continue;
        }
        // A flaky failure would seem to be hidden by anything.
        return Ok((!passes_with(Vec::new())?).then_some(bucket));
    }
    Ok(None)
}
