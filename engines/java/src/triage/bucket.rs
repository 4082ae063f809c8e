//! Sorts a failure that has no stack by the signs of known bugs, at the cost of a few runs.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use drover_common::blob::Digest;
use drover_common::finding::{Finding, FindingId};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Traits;
use super::blame::passes;
use crate::case::Case;
use crate::class_file::{self, MethodCode};
use crate::lab::Rig;
use crate::trial::Trial;
use crate::vm::{Part, Setup};

/// Past these, more culprits hardly tell bugs apart.
const CULPRITS_TRIED: usize = 4;

/// Sorting a failure into its bucket costs as much as ten or twenty programs, and a hang as much as hundreds.
const FREQUENT: u64 = 6;

/// What may hold of a failing test. The cheapest to check come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Sign {
    /// Its bytecode has this landmark.
    Contains(String),
    HiddenBy(String),
    /// It still fails with every optimisation off.
    Stubborn,
}

/// A finding, and one of its signs that a failure lacks.
pub(crate) type Miss = (FindingId, Sign);

/// A finding that has been reduced, as far as is needed to recognise more of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bucket {
    pub signature: String,
    finding: FindingId,
    family: String,
    what: String,
    signs: BTreeSet<Sign>,
    count: u64,
}

impl Bucket {
    /// With the signs that most of its samples share, less those that one of its failures has been seen to lack.
    pub(crate) fn of(finding: &Finding, waived: &BTreeSet<Miss>) -> Option<Self> {
        let all: Vec<_> = Traits::all_of(finding).collect();
        let best = all.first().filter(|best| !best.symptom.has_stack())?;
        let is_usual =
            |has: &dyn Fn(&Traits) -> bool| 3 * all.iter().filter(|one| has(one)).count() >= 2 * all.len();
        let culprits =
            best.optimisations.iter().filter(|flag| is_usual(&|one| one.optimisations.contains(flag)));
        let landmarks = all.iter().flat_map(|one| &one.landmarks);
        let landmarks = landmarks.filter(|mark| is_usual(&|one| one.landmarks.contains(*mark)));

        let mut signs: BTreeSet<_> = culprits.take(CULPRITS_TRIED).cloned().map(Sign::HiddenBy).collect();
        signs.extend(signs.is_empty().then_some(Sign::Stubborn));
        signs.extend(landmarks.cloned().map(Sign::Contains));
        signs.retain(|sign| !waived.contains(&(finding.id.clone(), sign.clone())));
        signs.insert(Sign::HiddenBy(best.tier.clone()?));
        Some(Self {
            signature: finding.signatures.first()?.clone(),
            finding: finding.id.clone(),
            family: best.suspect.family.clone(),
            what: best.symptom.what.clone(),
            signs,
            count: finding.count(),
        })
    }

    pub(crate) fn is_frequent(&self) -> bool {
        self.count >= FREQUENT
    }

    /// Whether the method has every landmark of this bug.
    pub(crate) fn marks(&self, method: &MethodCode) -> bool {
        self.signs
            .iter()
            .all(|sign| !matches!(sign, Sign::Contains(landmark) if !method.landmarks.contains(landmark)))
    }

    /// Whether to reduce a test although it fits, since another bug may hide behind the same signs. The
    /// chance of 2 in `count` comes to 16 reductions for ten thousand hits, and to 25 for a million.
    pub(crate) fn draws(&self, test: &str) -> bool {
        u64::from_str_radix(&Digest::of(test).short(), 16).is_ok_and(|lot| lot % self.count.max(1) < 2)
    }
}

/// The narrowest bucket that fits, or else why each does not.
pub(crate) fn find_bucket<'a>(
    rig: &mut Rig,
    case: &Case,
    trial: &Trial,
    buckets: &'a [Bucket],
) -> Result<Result<&'a Bucket, Vec<Miss>>> {
    let family = rig.target().description.family.clone();
    let is_alike = |bucket: &&Bucket| {
        !case.symptom.has_stack() && bucket.what == case.symptom.what && bucket.family == family
    };
    let alike =
        buckets.iter().filter(is_alike).sorted_by_key(|bucket| Reverse(bucket.signs.len())).collect_vec();
    if alike.is_empty() {
        return Ok(Err(Vec::new()));
    }
    let landmarks = class_file::landmarks(&trial.built.classes)?;
    let switches = rig.driver().switches(&case.setup).into_iter();
    let everything: Vec<_> =
        switches.filter(|switch| switch.part == Part::Optimisation).map(|switch| switch.flag).collect();
    let mut answers = HashMap::new();
    let mut passes_with = |extra: &[String]| -> Result<bool> {
        let flags = [&case.setup.flags, extra].concat();
        if !answers.contains_key(extra) {
            answers.insert(extra.to_vec(), passes(rig, trial, &Setup { mode: case.setup.mode, flags })?);
        }
        Ok(answers[extra])
    };

    let mut misses = Vec::new();
    'buckets: for bucket in alike {
        for sign in &bucket.signs {
            let holds = match sign {
                Sign::Contains(landmark) => landmarks.contains(landmark),
                Sign::HiddenBy(flag) => passes_with(std::slice::from_ref(flag))?,
                Sign::Stubborn => !passes_with(&everything)?,
            };
            if !holds {
                misses.push((bucket.finding.clone(), sign.clone()));
                continue 'buckets;
            }
        }
        // A flaky failure would seem to be hidden by anything.
        return Ok(if passes_with(&[])? { Err(Vec::new()) } else { Ok(bucket) });
    }
    Ok(Err(misses))
}
