//! Finds the tier, the optimisations and the methods whose removal hides a failure.

use anyhow::Result;
use itertools::Itertools;

use super::{Confirmed, tries};
use crate::class_file;
use crate::lab::Rig;
use crate::trial::Trial;
use crate::verdict::{Symptom, Verdict};
use crate::vm::{Part, Setup, Switch, refusal};

/// A program that could not be reduced may have any number.
const METHODS_TRIED: usize = 24;

#[derive(Default)]
pub(super) struct Blame {
    pub tier: Option<Switch>,
    pub optimisations: Vec<String>,
    pub methods: Vec<String>,
    /// Whether only code for some of the CPU's features is wrong.
    pub needs_cpu: bool,
}

/// A setup that the VM refuses does not pass.
pub(super) fn passes(rig: &mut Rig, trial: &Trial, setup: &Setup) -> Result<bool> {
    Ok(matches!(refusal(trial.run(rig, setup))?, Ok((Verdict::Pass, _))))
}

/// Any flag shifts a compiler's random choices, so a pass counts only if other seeds pass too.
fn hides(rig: &mut Rig, best: &Confirmed, flag: &str) -> Result<bool> {
    let setup = best.case.setup.with(flag);
    for setup in [vec![setup.clone(); tries(best.runs)], rig.driver().reseeded(&setup)].concat() {
        if !passes(rig, &best.trial, &setup)? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Blame {
    pub(super) fn find(rig: &mut Rig, best: &Confirmed) -> Result<Self> {
        let mut blame = Self::default();
        for switch in rig.driver().switches(&best.case.setup) {
            match switch.part {
                Part::Tier(_) if blame.tier.is_some() => {}
                // With no tier to blame, it is not in a compiler.
                Part::Optimisation | Part::InstructionSet if blame.tier.is_none() => break,
                _ if !hides(rig, best, &switch.flag)? => {}
                Part::Tier(_) => blame.tier = Some(switch),
                Part::Optimisation | Part::InstructionSet => {
                    blame.needs_cpu |= switch.part == Part::InstructionSet;
                    blame.optimisations.push(switch.flag);
                }
            }
        }
        let methods = class_file::methods(&best.trial.built.classes)?
            .into_iter()
            .map(|method| (method.class, method.name));
        for (class, name) in methods.unique().take(if blame.tier.is_some() { METHODS_TRIED } else { 0 }) {
            if hides(rig, best, &rig.driver().exclusion(&class, &name))? {
                blame.methods.push(format!("{class}.{name}"));
            }
        }
        Ok(blame)
    }

    pub(super) fn tier_name(&self) -> Option<&str> {
        self.tier
            .as_ref()
            .and_then(|switch| if let Part::Tier(name) = &switch.part { Some(&**name) } else { None })
    }

    pub(super) fn culprits(&self) -> Vec<String> {
        self.optimisations.iter().chain(self.tier.iter().map(|switch| &switch.flag)).cloned().collect()
    }

    pub(super) fn title(&self, symptom: &Symptom) -> String {
        let mut title = symptom.title();
        if let Some(tier) = self.tier_name().filter(|tier| !symptom.has_stack() && !title.contains(tier)) {
            title += &format!(" from {tier}");
        }
        if let Some(culprit) = self.optimisations.first().filter(|_| !symptom.has_stack()) {
            title += &format!(", hidden by {culprit}");
        }
        title
    }
}
