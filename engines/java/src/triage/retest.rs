//! Runs a finding's programs on another target.

use std::collections::BTreeSet;

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::finding::{Finding, Retest, Runs};
use drover_common::refuse;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{SEEN_ONCE, Traits, attempts};
use crate::case::{Case, Replay};
use crate::lab::Rig;
use crate::trial::Trial;
use crate::verdict::Verdict;
use crate::vm::refusal;

/// All that is needed to look for a bug again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Suspect {
    /// The reduced case and the original, each with how often it failed.
    pub cases: Vec<(Digest, Runs)>,
    pub family: String,
    /// Without these, a pass says nothing.
    pub cpu_features: BTreeSet<String>,
}

impl Suspect {
    pub(crate) fn of(finding: &Finding) -> Self {
        let untriaged = || {
            let replay = Replay::of(&finding.best().failure)?;
            Some(Self {
                cases: vec![(replay.case, SEEN_ONCE)],
                family: replay.family,
                cpu_features: BTreeSet::new(),
            })
        };
        Traits::all_of(finding).next().map(|best| best.suspect).or_else(untriaged).unwrap_or_default()
    }

    pub(crate) fn retest(&self, rig: &mut Rig, blobs: &dyn Blobs) -> Result<Retest> {
        let target = rig.target().description.clone();
        if self.cases.is_empty() || target.family != self.family {
            return Ok(Retest::NotTested { why: format!("it has no program for {}", target.family) });
        }
        let missing = self.cpu_features.difference(&target.cpu_features).join(", ");
        let mut doubt = (!missing.is_empty()).then(|| format!("the CPU lacks {missing}"));
        let mut passed = 0;
        for (case, flakiness) in &self.cases {
            match refusal(try_case(rig, &Case::load(case, blobs)?, *flakiness))? {
                Ok(runs) if runs.failed > 0 => return Ok(Retest::Fails(runs)),
                Ok(runs) => passed += runs.of,
                Err(why) => doubt = doubt.or(Some(why)),
            }
        }
        Ok(doubt.map_or(Retest::Passes { runs: passed }, |why| Retest::NotTested { why }))
    }
}

/// Stops at the first failure. Refuses a run that neither passes nor shows this bug.
fn try_case(rig: &mut Rig, case: &Case, flakiness: Runs) -> Result<Runs> {
    let trial = match Trial::new(rig, &case.test, &case.history, &case.setup)? {
        Ok(trial) => trial,
        Err(why) => refuse!("{why}"),
    };
    let mut runs = Runs::default();
    for setup in attempts(rig.driver(), &case.setup, flakiness) {
        runs.of += 1;
        match trial.run(rig, &setup)?.0 {
            Verdict::Pass => {}
            Verdict::Fail(symptom) if symptom.resembles(&case.symptom) => {
                return Ok(Runs { failed: 1, ..runs });
            }
            Verdict::Fail(symptom) => refuse!("it fails in another way: {}", symptom.title()),
            Verdict::Discard(cause) => refuse!("{cause}"),
        }
    }
    Ok(runs)
}
