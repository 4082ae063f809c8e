use drover_common::finding::{Analysis, Change, FailureKind, MAX_SAMPLES, Runs};
use drover_common::outcome::Failure;
use drover_common::wire::{self, Payload};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

fn occurrence(unit: u64, signature: &str) -> (OccurrenceId, Failure) {
    let failure = Failure {
        test: format!("test {unit}"),
        kind: FailureKind::Crash,
        signature: signature.to_owned(),
        title: signature.to_owned(),
        target: "vm".to_owned(),
        files: [].into(),
        replay: Payload::default(),
    };
    (OccurrenceId { campaign: format!("week-{}", unit % 3), unit, index: 0 }, failure)
}

fn occurred((occurrence, failure): (OccurrenceId, Failure)) -> Edit {
    Edit::Occurred { engine: "java".to_owned(), occurrence, failure }
}

fn analysis(reduced_size: Option<u64>) -> Analysis {
    let (title, culprits, facts, files, detail) = Default::default();
    Analysis { title, confirmed: Runs::default(), culprits, facts, reduced_size, files, detail }
}

fn random_edit(dice: &mut StdRng, catalogue: &Catalogue, seen: &mut Vec<(OccurrenceId, Failure)>) -> Edit {
    let [signature, other] = [(); 2].map(|()| format!("signature {}", dice.random_range(0..8)));
    let Some((occurrence, failure)) = seen.choose(dice).cloned().filter(|_| dice.random_bool(0.6)) else {
        seen.push(occurrence(seen.len() as u64, &signature));
        return occurred(seen[seen.len() - 1].clone());
    };
    let findings = catalogue.all().collect_vec();
    let [one, into] = [(); 2].map(|()| *findings.choose(dice).unwrap());
    let finding = one.id.clone();
    match dice.random_range(0..10) {
        0..=3 => Edit::Triaged(Change::Regroup { occurrence, failure, signature }),
        4 | 5 => Edit::Triaged(Change::Analyse {
            occurrence,
            failure,
            analysis: analysis(Some(dice.random_range(0..9))),
        }),
        6 => Edit::Triaged(Change::Merge { signature, into: other }),
        7 => Edit::Merge { finding, into: into.id.clone() },
        8 => Edit::SplitSignatures(finding),
        _ => Edit::SplitSamples {
            finding,
            samples: vec![one.samples.choose(dice).unwrap().occurrence.clone()],
        },
    }
}

#[test]
fn no_edit_loses_an_occurrence_or_an_id() {
    let mut dice = StdRng::seed_from_u64(drover_common::testing::seed());
    for _ in 0..60 {
        let (mut catalogue, mut seen, mut ids) = (Catalogue::default(), Vec::new(), BTreeSet::new());
        for _ in 0..120 {
            let edit = random_edit(&mut dice, &catalogue, &mut seen);
            catalogue.edit(&edit);
            assert_eq!(catalogue.all().map(Finding::count).sum::<u64>(), seen.len() as u64, "after {edit:?}");
            for finding in catalogue.all() {
                assert!(
                    finding.count() > 0 && (1..=MAX_SAMPLES).contains(&finding.samples.len()),
                    "after {edit:?}"
                );
                assert!(
                    finding
                        .signatures
                        .iter()
                        .all(|key| catalogue.with_signature(key).unwrap().id == finding.id)
                );
                ids.insert(finding.id.clone());
            }
            assert!(ids.iter().all(|id| catalogue.get(id).is_some()), "after {edit:?}");
        }
        assert_eq!(wire::decode::<Catalogue>(&wire::encode(&catalogue)).unwrap(), catalogue);
    }
}

#[test]
fn a_bug_that_is_hit_ten_thousand_times_takes_no_more_room() {
    let mut catalogue = Catalogue::default();
    let mut size_after = |units: std::ops::Range<u64>| {
        units.for_each(|unit| catalogue.edit(&occurred(occurrence(unit, "frequent"))));
        wire::encode(&catalogue).len()
    };
    assert_eq!(size_after(0..1000), size_after(1000..10_000));
}

#[test]
fn a_batch_that_is_appended_twice_counts_once() {
    let mut catalogue = Catalogue::default();
    let batch = Batch { source: Some(("week-0".to_owned(), 1)), edits: vec![occurred(occurrence(0, "a"))] };
    catalogue.apply(batch.clone());
    catalogue.apply(batch);
    assert_eq!(catalogue.with_signature("a").unwrap().count(), 1);
}

#[test]
fn triage_does_not_undo_a_users_split() {
    let mut catalogue = Catalogue::default();
    let merge = Edit::Triaged(Change::Merge { signature: "b".to_owned(), into: "a".to_owned() });
    [&occurred(occurrence(0, "a")), &occurred(occurrence(1, "b")), &merge]
        .into_iter()
        .for_each(|edit| catalogue.edit(edit));
    catalogue.edit(&Edit::SplitSignatures(catalogue.all().exactly_one().ok().unwrap().id.clone()));
    catalogue.edit(&merge);
    assert_eq!(catalogue.all().count(), 2);
}
