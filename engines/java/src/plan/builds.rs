//! Tries each analysed failure on every registered build.

use std::collections::BTreeMap;

use drover_common::finding::{Change, Finding, OccurrenceId, Retest};
use drover_common::outcome::Failure;
use drover_common::target::Build;
use drover_common::unit::Work;
use serde::{Deserialize, Serialize};

use super::Brief;
use crate::task::Task;
use crate::triage::Suspect;

/// By build name.
type Table = BTreeMap<String, Retest>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Comparisons(Vec<Comparison>);

#[derive(Serialize, Deserialize)]
pub(super) struct Comparison {
    occurrence: OccurrenceId,
    failure: Failure,
    signature: String,
    suspect: Suspect,
    /// That of the finding that the failure joined.
    theirs: Table,
    /// Whether the builds may yet show that it is another bug.
    may_part: bool,
    unplanned: Vec<String>,
    awaited: usize,
    own: Table,
}

impl Comparison {
    pub(super) fn new(
        occurrence: OccurrenceId,
        failure: Failure,
        signature: String,
        suspect: Suspect,
    ) -> Self {
        let (theirs, own) = (Table::new(), Table::new());
        Self {
            occurrence,
            failure,
            signature,
            suspect,
            theirs,
            may_part: false,
            unplanned: Vec::new(),
            awaited: 0,
            own,
        }
    }

    pub(super) fn joins(&mut self, finding: &Finding, is_certain: bool) {
        self.theirs = finding.builds.clone();
        self.may_part = !is_certain;
    }

    fn conclude(self, builds: &[Build]) -> Vec<Change> {
        let mut changes = Vec::new();
        let (mut signature, mut rows) = (self.signature, self.own);
        if self.may_part && (outlives(&rows, &self.theirs, builds) || outlives(&self.theirs, &rows, builds)) {
            signature += " | other builds";
            changes.push(Change::Regroup {
                occurrence: self.occurrence,
                failure: self.failure,
                signature: signature.clone(),
            });
        } else {
            // One program that fails on a build outweighs any that pass.
            rows.retain(|build, _| !fails(&self.theirs, build));
        }
        changes.extend(rows.into_iter().map(|(build, result)| Change::Tried {
            signature: signature.clone(),
            build,
            result,
        }));
        changes
    }
}

fn fails(table: &Table, build: &str) -> bool {
    matches!(table.get(build), Some(Retest::Fails(_)))
}

/// Whether one failure is still there on a build in which the other has been fixed.
fn outlives(one: &Table, other: &Table, builds: &[Build]) -> bool {
    builds.iter().filter(|build| fails(one, &build.name)).any(|build| {
        let mut earlier =
            builds.iter().filter(|earlier| earlier.branch == build.branch && earlier.order < build.order);
        matches!(other.get(&build.name), Some(Retest::Passes { .. }))
            && earlier.any(|earlier| fails(other, &earlier.name))
    })
}

impl Comparisons {
    pub(super) fn start(&mut self, brief: &Brief, mut comparison: Comparison) {
        let builds = brief
            .campaign
            .builds
            .iter()
            .filter(|build| build.description.family == comparison.suspect.family);
        comparison.unplanned = builds.map(|build| build.name.clone()).collect();
        comparison.awaited = comparison.unplanned.len();
        if comparison.awaited > 0 {
            self.0.push(comparison);
        }
    }

    pub(super) fn next(&mut self, brief: &Brief) -> Option<Work> {
        self.0.iter_mut().find_map(|comparison| {
            let build = comparison.unplanned.pop()?;
            Some(brief.work(
                &build,
                &Task::Compare {
                    occurrence: comparison.occurrence.clone(),
                    suspect: comparison.suspect.clone(),
                },
            ))
        })
    }

    pub(super) fn fold(
        &mut self,
        brief: &Brief,
        occurrence: &OccurrenceId,
        build: &str,
        result: Retest,
    ) -> Vec<Change> {
        let Some(index) = self.0.iter().position(|comparison| comparison.occurrence == *occurrence) else {
            return Vec::new();
        };
        let comparison = &mut self.0[index];
        comparison.own.insert(build.to_owned(), result);
        if comparison.own.len() < comparison.awaited {
            Vec::new()
        } else {
            self.0.remove(index).conclude(&brief.campaign.builds)
        }
    }
}

#[cfg(test)]
mod tests {
    use drover_common::finding::Runs;
    use drover_common::target::Description;

    use super::*;

    /// One letter for each build of a branch: bad, good or not tested.
    fn table(letters: &str) -> Table {
        let result = |letter| match letter {
            'b' => Retest::Fails(Runs { failed: 1, of: 1 }),
            'g' => Retest::Passes { runs: 3 },
            _ => Retest::NotTested { why: String::new() },
        };
        letters.chars().enumerate().map(|(order, letter)| (order.to_string(), result(letter))).collect()
    }

    #[test]
    fn only_a_fix_tells_two_failures_apart() {
        let description =
            Description { family: String::new(), version: String::new(), bits: 64, cpu_features: [].into() };
        let build = |order: u64| Build {
            name: order.to_string(),
            branch: "main".into(),
            order,
            description: description.clone(),
        };
        let builds = [0, 1, 2].map(build);
        assert!(outlives(&table("bbb"), &table("bbg"), &builds));
        assert!(
            !outlives(&table("bbb"), &table("gbb"), &builds),
            "a program may reach a bug only on later builds"
        );
        assert!(!outlives(&table("bbb"), &table("bbn"), &builds));
        assert!(!outlives(&table("bbg"), &table("bbg"), &builds));
    }
}
