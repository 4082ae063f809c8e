//! Runs one of the user's programs, plainly and in fresh VMs.

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::fault::Fault;
use drover_common::finding::FailureKind;
use drover_common::outcome::Report;
use drover_common::wire::{self, Payload};

use super::record::Sighting;
use crate::case::{Case, Test};
use crate::class_file;
use crate::lab::Rig;
use crate::own_programs::OwnProgram;
use crate::settings::Settings;
use crate::trial::{MAIN_CLASS, Trial};
use crate::verdict::Verdict;
use crate::vm::{Mode, Setup, refusal};

pub(super) fn run(
    rig: &mut Rig,
    settings: &Settings,
    program: &Digest,
    mode: Mode,
    blobs: &dyn Blobs,
) -> Result<Report> {
    let program: OwnProgram = wire::decode(&blobs.get(program)?)?;
    let mut report = Report::default();
    for counter in ["compiled_methods", "compiled_bytes"] {
        // A plain VM does not say what it compiled.
        report.tally.count(counter, 0);
    }
    let wanted = Setup { mode, flags: [&program.flags[..], &settings.flags].concat() };
    let complaint = refusal(test(rig, &program, &wanted, blobs, &mut report))?.err();
    if complaint.is_some() {
        report.tally.discard("cannot be run");
    }
    report.detail =
        Payload::of(&complaint.map(|why| format!("{} on {}: {why}", program.name, rig.target().name)));
    Ok(report)
}

fn test(
    rig: &mut Rig,
    program: &OwnProgram,
    wanted: &Setup,
    blobs: &dyn Blobs,
    report: &mut Report,
) -> Result<()> {
    let setup = rig.driver().plain_setups(wanted).swap_remove(0);
    let test =
        Test { sources: program.sources.clone(), language: rig.driver().newest_language(), schedule: None };
    let trial = Trial::new(rig, &test, &[], &setup)?.map_err(Fault::BadInput)?;
    if !class_file::methods(&trial.built.classes)?
        .iter()
        .any(|method| method.class == MAIN_CLASS && method.name == "main")
    {
        drover_common::refuse!("its class {MAIN_CLASS} has no main method");
    }
    let (verdict, seen) = trial.run(rig, &setup)?;
    match verdict {
        Verdict::Pass => report.tally.tests += 1,
        Verdict::Discard(cause) => report.tally.discard(cause),
        Verdict::Fail(symptom)
            if symptom.kind == FailureKind::Mismatch && !trial.is_deterministic(rig, &setup)? =>
        {
            report.tally.discard("not deterministic");
        }
        Verdict::Fail(symptom)
            if symptom.kind == FailureKind::Hang && !trial.shows(rig, &setup, &symptom)? =>
        {
            report.tally.discard("hang did not repeat");
        }
        Verdict::Fail(symptom) => {
            // If only the reference crashed, it is the reference's flags that show it.
            let in_reference = !seen.ending.is_crash() && trial.reference.ending.is_crash();
            let (setup, seen) = match in_reference {
                true => (rig.reference_driver().reference_setup(&setup, false), trial.reference.clone()),
                false => (setup, seen),
            };
            let case = Case { test, history: Vec::new(), setup, symptom };
            let sighting = Sighting { name: program.name.clone(), seed: None, case, trial, seen };
            report.tally.tests += 1;
            report.failures.push(if in_reference {
                sighting.stored(&rig.of_reference(), blobs)
            } else {
                sighting.stored(rig, blobs)
            }?);
        }
    }
    Ok(())
}
