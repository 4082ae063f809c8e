//! Turns one failure into a report: confirm it, reduce it, and name what is to blame.

mod blame;
mod bucket;
mod flakiness;
mod likeness;
mod retest;

use anyhow::Result;
use drover_common::blob::{Blobs, Files};
use drover_common::finding::{Analysis, FailureKind, Runs};
use drover_common::wire::Payload;

use self::blame::Blame;
pub(crate) use self::bucket::{Bucket, Miss, find_bucket};
pub(crate) use self::flakiness::{SEEN_ONCE, attempts, tries};
pub(crate) use self::likeness::Traits;
pub(crate) use self::retest::Suspect;
use crate::case::{Case, Replay};
use crate::evidence::{Exhibit, ORIGINAL, REDUCED};
use crate::generate::{Weights, generate};
use crate::lab::Rig;
use crate::reduce;
use crate::task::Analysed;
use crate::trial::Trial;
use crate::vm::Observation;

/// A case that has been run several times in fresh VMs.
struct Confirmed {
    case: Case,
    trial: Trial,
    runs: Runs,
    /// One of the runs that failed.
    seen: Option<Observation>,
}

impl Confirmed {
    fn exhibit(&self, rig: &Rig, folder: &'static str) -> Exhibit<'_> {
        Exhibit {
            folder,
            case: &self.case,
            trial: &self.trial,
            attempts: attempts(rig.driver(), &self.case.setup, self.runs),
        }
    }
}

pub(crate) fn analyse(
    rig: &mut Rig,
    weights: &Weights,
    replay: &Replay,
    buckets: &[Bucket],
    blobs: &dyn Blobs,
) -> Result<Analysed> {
    let case = Case::load(&replay.case, blobs)?;
    let trial = Trial::of(rig, &case)?.impatient(&case.symptom);
    let misses = match find_bucket(rig, &case, &trial, buckets)? {
        Ok(bucket) => return Ok(Analysed::Known(bucket.signature.clone())),
        Err(misses) => misses,
    };
    let original = flakiness::confirm(rig, case, trial)?;
    let mut reduced = None;
    if original.runs.failed > 0 {
        let model = replay.seed.map(|seed| generate(seed, weights, rig.release()));
        let case = reduce::reduce(rig, &original.case, model, tries(original.runs))?;
        let trial = Trial::of(rig, &case)?;
        // The search had little patience, and may have kept a program that is only slow.
        if case.symptom.kind != FailureKind::Hang || trial.shows(rig, &case.setup, &case.symptom)? {
            let trial = trial.impatient(&case.symptom);
            reduced = Some(flakiness::confirm(rig, case, trial)?).filter(|reduced| reduced.runs.failed > 0);
        }
    }
    let best = reduced.as_ref().unwrap_or(&original);
    let blame = if best.runs.failed > 0 { Blame::find(rig, best)? } else { Blame::default() };
    let title = blame.title(&best.case.symptom);

    let cases =
        reduced.iter().chain([&original]).map(|confirmed| Ok((confirmed.case.store(blobs)?, confirmed.runs)));
    let cpu_features =
        rig.target().description.cpu_features.iter().filter(|_| blame.needs_cpu).cloned().collect();
    let suspect =
        Suspect { cases: cases.collect::<Result<_>>()?, family: replay.family.clone(), cpu_features };
    let analysis = Analysis {
        confirmed: best.runs,
        culprits: blame.culprits(),
        facts: facts(rig, best, &blame),
        reduced_size: reduced.as_ref().map(|reduced| reduce::tokens(&reduced.case.test) as u64),
        files: reduced
            .as_ref()
            .map_or(Ok(Files::new()), |reduced| store(rig, &title, reduced, &original, blobs))?,
        detail: Payload::of(&Traits::new(best, &original, &blame, suspect)?),
        title,
    };
    Ok(Analysed::New { analysis, misses })
}

fn facts(rig: &Rig, best: &Confirmed, blame: &Blame) -> Vec<(String, String)> {
    let Case { test, history, setup, .. } = &best.case;
    let lines: usize = test.sources.iter().map(|(_, text)| text.lines().count()).sum();
    let harness = test.schedule.as_ref().map(|schedule| match history.len() {
        0 => format!("needed, with the schedule {schedule}"),
        earlier => format!("needed, with the schedule {schedule}, after {earlier} other programs"),
    });
    let facts = [
        ("Method", blame.methods.join(", ")),
        ("Tier", blame.tier_name().unwrap_or_default().to_owned()),
        ("VM", rig.target().description.version.clone()),
        ("Mode", setup.mode.to_string()),
        ("Flags", rig.driver().typed_flags(setup).join(" ")),
        ("Harness", harness.unwrap_or_default()),
        ("Size", format!("{lines} lines, {} tokens", reduce::tokens(test))),
    ];
    facts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| (label.to_owned(), value))
        .collect()
}

fn store(
    rig: &Rig,
    title: &str,
    reduced: &Confirmed,
    original: &Confirmed,
    blobs: &dyn Blobs,
) -> Result<Files> {
    let exhibit = reduced.exhibit(rig, REDUCED);
    let mut files = exhibit.sources();
    files.extend(reduced.seen.iter().flat_map(|seen| exhibit.outputs(rig, seen)));
    files.extend(rig.driver().reproducer(&[exhibit.check(rig), original.exhibit(rig, ORIGINAL).check(rig)]));
    let Case { test, setup, history, .. } = &reduced.case;
    if history.is_empty() {
        files.extend(rig.driver().regression_test(title, test, setup, &reduced.trial.reference.output));
    }
    exhibit.store(files, blobs)
}
