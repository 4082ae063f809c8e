//! Targets that are out of use until a probe proves them again.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::back_off;

/// The back-off starts at its fourth step, 2 s: a probe costs a slot about as much.
const HEAD_START: u32 = 3;

#[derive(Default)]
pub(crate) struct Quarantine(BTreeMap<String, Case>);

struct Case {
    kind: String,
    problem: String,
    failures: u32,
    /// `None` while a probe runs.
    next_probe: Option<Instant>,
}

impl Quarantine {
    /// Takes in that a unit or a probe of the engine `kind` found the target broken.
    pub(crate) fn admit(&mut self, target: &str, kind: &str, problem: String) {
        let failures = self.0.get(target).map_or(HEAD_START, |case| case.failures) + 1;
        let next_probe = Some(Instant::now() + back_off(failures));
        self.0.insert(target.to_owned(), Case { kind: kind.to_owned(), problem, failures, next_probe });
    }

    pub(crate) fn release(&mut self, target: &str) {
        self.0.remove(target);
    }

    /// A target that is due for a probe, and the kind of engine to probe it with.
    pub(crate) fn start_probe(&mut self) -> Option<(String, String)> {
        let is_due = |case: &Case| case.next_probe.is_some_and(|due| due <= Instant::now());
        let (target, case) = self.0.iter_mut().find(|(_, case)| is_due(case))?;
        case.next_probe = None;
        Some((target.clone(), case.kind.clone()))
    }

    pub(crate) fn problems(&self) -> BTreeMap<String, String> {
        self.0.iter().map(|(target, case)| (target.clone(), case.problem.clone())).collect()
    }
}
