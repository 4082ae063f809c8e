//! How often a failure shows, and so how many passing runs mean that it is gone.

use anyhow::Result;
use drover_common::finding::Runs;

use super::Confirmed;
use crate::case::Case;
use crate::lab::Rig;
use crate::trial::Trial;
use crate::vm::{Driver, Setup};

pub(crate) const SEEN_ONCE: Runs = Runs { failed: 1, of: 1 };

const RUNS_IF_STEADY: u32 = 5;
const RUNS_IF_FLAKY: u32 = 12;

pub(super) fn confirm(rig: &mut Rig, case: Case, trial: Trial) -> Result<Confirmed> {
    let (mut runs, mut seen) = (Runs::default(), None);
    while runs.of < if runs.failed == runs.of { RUNS_IF_STEADY } else { RUNS_IF_FLAKY } {
        let (verdict, observation) = trial.run(rig, &case.setup)?;
        runs.of += 1;
        if verdict.shows(&case.symptom) {
            runs.failed += 1;
            seen = Some(observation);
        }
    }
    Ok(Confirmed { case, trial, runs, seen })
}

/// How many runs all pass by luck less often than `risk`. The rate is taken as if one more run had passed, and
/// as if a failure that never repeated had done so once.
fn runs_against(risk: f64, runs: Runs) -> usize {
    let rate = f64::from(runs.failed.max(1)) / f64::from(runs.of + 1);
    risk.log(1.0 - rate).ceil() as usize
}

/// How often a search tries a variant before it believes that the failure is gone. Being wrong only costs it a step.
pub(crate) fn tries(runs: Runs) -> usize {
    runs_against(0.2, runs)
}

/// The runs that all have to pass before a bug counts as gone: 3 for 5 of 5, and 58 for 1 of 12.
pub(crate) fn attempts(driver: &dyn Driver, setup: &Setup, runs: Runs) -> Vec<Setup> {
    [vec![setup.clone(); runs_against(0.01, runs)], driver.reseeded(setup)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flakier_failures_need_more_passes() {
        let needed = |failed, of| runs_against(0.01, Runs { failed, of });
        assert_eq!([needed(5, 5), needed(6, 12), needed(1, 12), needed(0, 12)], [3, 8, 58, 58]);
        assert_eq!(tries(Runs { failed: 5, of: 5 }), 1);
    }
}
