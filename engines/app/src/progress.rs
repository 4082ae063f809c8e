//! What all instances on one subject have achieved, and how the campaign shows that.

use std::collections::{BTreeMap, BTreeSet};

use drover_common::blob::{Digest, Files};
use drover_common::chart::{Chart, Curve, Curves};
use drover_common::finding::{FindingId, Findings};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::explore::Reach;
use crate::reproduce::{Goal, shortfall};
use crate::task::{Explored, Settings, Stretch};

/// A page with the map of every app of a large folder would be of no use.
const MAX_MAPS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    events: u64,
    pub reach: Reach,
    coverage: Curve,
    /// Those that no later one includes. There are at most as many as instances.
    pub memories: Vec<Digest>,
    /// The report's steps that have been carried out.
    followed: BTreeSet<usize>,
    pub reproduced: Option<FindingId>,
    write_up: Files,
    method_names: Vec<Digest>,
}

impl Progress {
    pub(crate) fn fold(&mut self, stretch: &Stretch, explored: Explored, findings: Option<&dyn Findings>) {
        self.reach.extend(explored.reach, self.events, explored.events, &mut self.coverage);
        self.events += explored.events;
        if let Some(memory) = explored.memory {
            self.memories.retain(|older| !stretch.memories.contains(older));
            self.memories.push(memory);
        }
        self.method_names.extend(explored.method_names);
        self.followed.extend(explored.followed);
        if let Some((signature, findings)) =
            explored.reproduced.zip(findings).filter(|_| self.reproduced.is_none())
        {
            self.reproduced = findings.with_signature(&signature).map(|finding| finding.id.clone());
            self.write_up = explored.write_up;
        }
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, Vec<Digest>)> {
        let methods = (!self.method_names.is_empty()).then(|| ("methods.txt", self.method_names.clone()));
        self.write_up.iter().map(|(name, file)| (name.as_str(), vec![*file])).chain(methods)
    }

    fn verdict(&self, goal: &Goal) -> String {
        match (&self.reproduced, &goal.report) {
            (Some(finding), _) => format!("reproduced as {finding}"),
            (None, Some(report)) => format!("not reproduced: {}", shortfall(report, &self.followed)),
            (None, None) if goal.is_empty() => {
                "not reproduced: it has neither steps nor a stack trace".to_owned()
            }
            (None, None) => "not reproduced".to_owned(),
        }
    }
}

pub(crate) fn charts(subjects: &[Progress], settings: &Settings) -> Vec<Chart> {
    let named = || subjects.iter().enumerate().map(|(index, progress)| (progress, settings.name_of(index)));
    let curves = named().filter(|(progress, _)| !progress.reach.methods.is_empty());
    let curves = curves
        .map(|(progress, name)| Curve { name: name.to_owned(), ..progress.coverage.clone() })
        .collect_vec();
    let coverage = (!curves.is_empty()).then(|| Curves {
        title: "Covered methods".to_owned(),
        along: "events".to_owned(),
        curves,
    });
    let maps = named().map(|(progress, name)| progress.reach.map(name)).filter(|map| !map.nodes.is_empty());
    coverage.map(Chart::Curves).into_iter().chain(maps.take(MAX_MAPS).map(Chart::Map)).collect()
}

/// None unless crashes are to be reproduced. Of several, `reproduced` names the first.
pub(crate) fn verdicts(subjects: &[Progress], goals: &[Goal]) -> BTreeMap<String, Option<String>> {
    let each = goals.iter().zip(subjects).map(|(goal, progress)| {
        let name = if goals.len() > 1 { format!("result of {}", goal.name) } else { "result".to_owned() };
        (name, Some(progress.verdict(goal)))
    });
    let first = subjects.iter().find_map(|progress| progress.reproduced.clone());
    each.chain((!goals.is_empty()).then(|| ("reproduced".to_owned(), first))).collect()
}
