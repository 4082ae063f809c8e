//! Shows that a target compiles code, and that a pass, a mismatch and a crash on it are each seen for what they are.

use anyhow::{Result, anyhow};
use drover_common::fault::Fault;
use drover_common::finding::FailureKind;

use crate::lab::{REFERENCE_LIMIT, Rig};
use crate::verdict::{self, Verdict};
use crate::vm::{Mode, Schedule, Setup, Step, Subject, Warmth};
use drover_android::java::javac::Language;

const SOURCE: &str = include_str!("../../../../agents/program/Proof.java");

/// The inputs that make `Proof.run` do each thing. The reference gets only the first two.
const CASES: [(i32, &str, Option<FailureKind>); 3] = [
    (0, "a pass", None),
    (1, "a mismatch", Some(FailureKind::Mismatch)),
    (2, "a crash", Some(FailureKind::Crash)),
];

pub(super) fn run(rig: &mut Rig) -> Result<()> {
    let source = ("Proof.java".to_owned(), SOURCE.to_owned());
    let classes = rig.compile(Language::Java8, &[source])?.map_err(|errors| anyhow!(errors))?;
    let schedules = CASES.map(|(input, ..)| {
        Schedule(vec![Step::Call(0), Step::Optimise { trusting: false }, Step::Call(input)])
    });
    let subject = |schedule| Subject {
        classes: &classes,
        main_class: "Proof",
        schedule: Some(schedule),
        limit: REFERENCE_LIMIT,
    };
    let batch = schedules.each_ref().map(subject);
    let setup = Setup { mode: Mode::Jit, flags: Vec::new() };
    let expected = rig.run_reference(&setup, false, Warmth::Warm, &batch[..2])?;
    let seen = rig.run(&setup, Warmth::Fresh, &batch)?;

    let broken = |problem| Err(Fault::BrokenTarget { name: rig.target().name.clone(), problem }.into());
    for (index, (_, what, kind)) in CASES.into_iter().enumerate() {
        let verdict = verdict::judge(&expected[index.min(1)].output, &seen[index]);
        match &verdict {
            Verdict::Pass if kind.is_none() => {}
            Verdict::Fail(symptom) if kind == Some(symptom.kind) => {}
            _ => {
                return broken(format!(
                    "a test that should be {what} gave {verdict:?}. {}",
                    seen[index].log.lines().next().unwrap_or_default()
                ));
            }
        }
    }
    if seen[0].coverage.optimised.is_empty() {
        return broken("its optimising compiler compiled nothing".to_owned());
    }
    Ok(())
}
