//! The registered builds, and those that a finding fails on.

use std::fmt;

use drover_common::finding::{Finding, Retest};
use drover_common::target::Build;
use itertools::Itertools;
use serde::Serialize;

use super::text::table;

#[derive(Serialize)]
pub struct BuildList(Vec<BuildRow>);

#[derive(Serialize)]
struct BuildRow {
    name: String,
    branch: String,
    order: u64,
    bits: u8,
    family: String,
    version: String,
}

impl BuildList {
    pub fn of(builds: Vec<Build>) -> Self {
        let row = |Build { name, branch, order, description }| BuildRow {
            name,
            branch,
            order,
            bits: description.bits,
            family: description.family,
            version: description.version,
        };
        Self(builds.into_iter().map(row).collect())
    }
}

impl fmt::Display for BuildList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return write!(f, "No builds; `coord builds add` registers one.");
        }
        let row = |build: &BuildRow| {
            let vm = format!("{} {}", build.family, build.version);
            [build.name.clone(), build.branch.clone(), build.order.to_string(), build.bits.to_string(), vm]
        };
        f.write_str(&table(["NAME", "BRANCH", "ORDER", "BITS", "VM"], self.0.iter().map(row)))
    }
}

/// What a finding does on the builds of one branch and word size.
#[derive(Serialize)]
pub struct Branch {
    pub branch: String,
    pub bits: u8,
    /// The oldest first.
    pub builds: Vec<Trial>,
    /// The last one that passes before the first that fails.
    pub last_good: Option<String>,
    pub first_bad: Option<String>,
    /// The first one that passes after the last that fails.
    pub first_good: Option<String>,
}

#[derive(Serialize)]
pub struct Trial {
    pub build: String,
    pub version: String,
    pub result: Verdict,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Fails,
    Passes,
    #[strum(serialize = "not tested")]
    NotTested,
}

pub const TRIAL_HEADER: [&str; 4] = ["BUILD", "VERSION", "RESULT", ""];

impl Trial {
    fn of(finding: &Finding, build: &Build) -> Self {
        let (result, detail) = match finding.builds.get(&build.name) {
            Some(Retest::Fails(runs)) => (Verdict::Fails, runs.to_string()),
            Some(Retest::Passes { runs }) => (Verdict::Passes, super::text::counted((*runs).into(), "run")),
            Some(Retest::NotTested { why }) => (Verdict::NotTested, why.clone()),
            None => (Verdict::NotTested, String::new()),
        };
        Self { build: build.name.clone(), version: build.description.version.clone(), result, detail }
    }

    pub fn row(&self) -> [String; 4] {
        [self.build.clone(), self.version.clone(), self.result.to_string(), self.detail.clone()]
    }
}

impl Branch {
    /// The branches on some build of which the finding was tried.
    pub fn all(finding: &Finding, builds: &[Build]) -> Vec<Self> {
        let line = |build: &Build| (build.branch.clone(), build.description.bits);
        let lines = builds.iter().filter(|build| finding.builds.contains_key(&build.name)).map(line);
        let branch = |key: (String, u8)| {
            let members = builds.iter().filter(|build| line(build) == key).sorted_by_key(|build| build.order);
            let trials = members.map(|build| Trial::of(finding, build)).collect();
            Self::of(key.0, key.1, trials)
        };
        lines.sorted().dedup().map(branch).collect()
    }

    fn of(branch: String, bits: u8, builds: Vec<Trial>) -> Self {
        let fails = |trial: &Trial| trial.result == Verdict::Fails;
        let passes = |trial: &&Trial| trial.result == Verdict::Passes;
        let name = |trial: &Trial| trial.build.clone();
        let (first, last) = (builds.iter().position(fails), builds.iter().rposition(fails));
        Self {
            last_good: first.and_then(|at| builds[..at].iter().rfind(passes)).map(name),
            first_bad: first.map(|at| name(&builds[at])),
            first_good: last.and_then(|at| builds[at..].iter().find(passes)).map(name),
            branch,
            bits,
            builds,
        }
    }

    pub fn heading(&self) -> String {
        let bounds = [
            ("last good", &self.last_good),
            ("first bad", &self.first_bad),
            ("first good", &self.first_good),
        ];
        let bounds = bounds
            .iter()
            .filter_map(|(label, build)| Some(format!("{label} {}", build.as_ref()?)))
            .join(", ");
        let bounds = if bounds.is_empty() { "not seen to fail" } else { &bounds };
        format!("Branch {}, {}-bit: {bounds}", self.branch, self.bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Builds are named by their place, from 0; `F` fails, `P` passes, and `?` was not tested.
    fn bounds(results: &str) -> String {
        let trial = |(at, letter): (usize, char)| Trial {
            build: at.to_string(),
            version: String::new(),
            result: match letter {
                'F' => Verdict::Fails,
                'P' => Verdict::Passes,
                _ => Verdict::NotTested,
            },
            detail: String::new(),
        };
        let heading = Branch::of("b".to_owned(), 64, results.char_indices().map(trial).collect()).heading();
        heading.replace("Branch b, 64-bit: ", "")
    }

    #[test]
    fn a_build_that_was_not_tested_is_never_good() {
        assert_eq!(bounds("PP?FF?PP"), "last good 1, first bad 3, first good 6");
        assert_eq!(bounds("?F?"), "first bad 1");
        assert_eq!(bounds("P?"), "not seen to fail");
    }

    #[test]
    fn a_bug_that_came_back_is_not_fixed() {
        assert_eq!(bounds("FPF"), "first bad 0");
    }
}
