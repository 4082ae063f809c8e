//! Whether two reduced failures that have no stack are one bug.

use std::collections::BTreeSet;

use anyhow::Result;
use drover_common::finding::Finding;
use serde::{Deserialize, Serialize};

use super::blame::Blame;
use super::{Confirmed, Suspect};
use crate::class_file;
use crate::verdict::Symptom;

/// The engine's part of a stored analysis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Traits {
    pub symptom: Symptom,
    /// The flag that turns its tier off.
    pub tier: Option<String>,
    pub optimisations: Vec<String>,
    /// The operations in the methods that are to blame.
    pub shape: BTreeSet<String>,
    /// The landmarks of those methods that the original program has too.
    pub landmarks: BTreeSet<String>,
    pub tier_name: Option<String>,
    pub suspect: Suspect,
}

/// In percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Likeness(usize);

impl Likeness {
    pub(crate) fn is_certain(self) -> bool {
        self.0 >= 90
    }
}

impl Traits {
    pub(super) fn new(
        best: &Confirmed,
        original: &Confirmed,
        blame: &Blame,
        suspect: Suspect,
    ) -> Result<Self> {
        let mut methods = class_file::methods_with_operations(&best.trial.built.classes)?;
        methods.retain(|method| {
            blame.methods.is_empty() || blame.methods.contains(&format!("{}.{}", method.class, method.name))
        });
        let mut landmarks = class_file::landmarks(&original.trial.built.classes)?;
        landmarks.retain(|landmark| methods.iter().any(|method| method.landmarks.contains(landmark)));
        Ok(Self {
            landmarks,
            symptom: best.case.symptom.clone(),
            tier: blame.tier.as_ref().map(|switch| switch.flag.clone()),
            tier_name: blame.tier_name().map(str::to_owned),
            optimisations: blame.optimisations.clone(),
            shape: methods.into_iter().flat_map(|method| method.operations).collect(),
            suspect,
        })
    }

    /// The best first.
    pub(crate) fn all_of(finding: &Finding) -> impl Iterator<Item = Self> {
        finding.samples.iter().filter_map(|sample| sample.analysis.as_ref()?.detail.read().ok())
    }

    /// `None` if they are different bugs.
    pub(crate) fn likeness(&self, other: &Self) -> Option<Likeness> {
        let is_comparable = self.symptom == other.symptom
            && self.tier_name == other.tier_name
            && self.suspect.family == other.suspect.family;
        let shape = overlap(&self.shape, &other.shape);
        let score = match (self.optimisations.is_empty(), other.optimisations.is_empty()) {
            // Having no culprit in common with every other such bug says nothing.
            (true, true) => shape,
            _ => {
                (overlap(&self.optimisations.iter().collect(), &other.optimisations.iter().collect()) + shape)
                    / 2
            }
        };
        (is_comparable && score >= 50).then_some(Likeness(score))
    }
}

/// Dice's coefficient, in percent.
fn overlap<T: Ord>(one: &BTreeSet<T>, other: &BTreeSet<T>) -> usize {
    (200 * one.intersection(other).count()).checked_div(one.len() + other.len()).unwrap_or(100)
}
