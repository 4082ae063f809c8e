//! Runs a range of seeds: one call of javac, the warm reference, and one VM under test.

use anyhow::Result;
use drover_common::blob::Blobs;
use drover_common::finding::FailureKind;
use drover_common::outcome::{Failure, Report, Tally};

use super::record::{self, Sighting};
use crate::case::{self, Case, Test};
use crate::generate::generate;
use crate::lab::{REFERENCE_LIMIT, Rig};
use crate::program::Program;
use crate::settings::Settings;
use crate::task::Known;
use crate::triage;
use crate::trial::Trial;
use crate::verdict::{self, Symptom, Verdict};
use crate::vm::{Ending, Mode, Observation, Schedule, Setup, Subject, Warmth};
use crate::{class_file, print};
use drover_android::java::javac::Classes;

/// One in so many likely repeats still runs, since another bug may need the same code.
const KEPT_REPEATS: u64 = 4;

pub(super) struct Batch<'a> {
    pub settings: &'a Settings,
    pub seeds: Vec<u64>,
    pub mode: Mode,
    pub known: &'a Known,
    pub blobs: &'a dyn Blobs,
}

struct Generated {
    seed: u64,
    program: Program,
    schedule: Schedule,
    class: String,
    classes: Classes,
}

impl Generated {
    fn subject(&self, limit: std::time::Duration) -> Subject<'_> {
        Subject { classes: &self.classes, main_class: &self.class, schedule: Some(&self.schedule), limit }
    }

    fn test(&self) -> Test {
        Test::of(&self.program, Some(self.schedule.clone()))
    }
}

impl Batch<'_> {
    pub(super) fn run(&self, rig: &mut Rig) -> Result<Report> {
        let mut report = Report::default();
        if rig.stop.is_wrapping_up() {
            return Ok(report);
        }
        let setup = self.settings.draw_setup(rig.driver(), self.mode, self.seeds[0])?;
        let mut programs = self.compile(rig, &mut report.tally)?;
        // Whoever asks for a number of tests gets those very seeds.
        if self.settings.tests.is_none() {
            self.skip_likely_repeats(&mut programs, &mut report.tally)?;
        }

        let calls: Vec<_> = programs.iter().map(|program| program.schedule.distinct_calls()).collect();
        let batch = programs.iter().zip(&calls);
        let batch = batch
            .map(|(program, calls)| Subject { schedule: Some(calls), ..program.subject(REFERENCE_LIMIT) });
        let batch: Vec<_> = batch.collect();
        let mut valid = Vec::new();
        for (program, expected) in
            programs.iter().zip(rig.run_reference(&setup, false, Warmth::Warm, &batch)?)
        {
            match verdict::of_reference(&expected) {
                Some(Verdict::Discard(cause)) => report.tally.discard(cause),
                Some(Verdict::Fail(symptom)) => {
                    let setup = rig.reference_driver().reference_setup(&setup, false);
                    self.fail(
                        &mut rig.of_reference(),
                        &setup,
                        program,
                        &[],
                        (symptom, expected),
                        &mut report,
                    )?;
                }
                Some(Verdict::Pass) | None => valid.push((program, expected)),
            }
        }

        let batch: Vec<_> = valid
            .iter()
            .map(|(program, expected)| program.subject(verdict::hang_limit(expected.cost)))
            .collect();
        let mut history = Vec::new();
        for ((program, expected), seen) in valid.iter().zip(rig.run(&setup, Warmth::Fresh, &batch)?) {
            let vm_lives_on = seen.ending == Ending::Finished;
            count_coverage(program, &seen, &mut report.tally)?;
            match verdict::judge(&program.schedule.expand(&expected.output), &seen) {
                Verdict::Pass => report.tally.tests += 1,
                Verdict::Discard(cause) => report.tally.discard(cause),
                Verdict::Fail(symptom) => {
                    self.fail(rig, &setup, program, &history, (symptom, seen), &mut report)?;
                }
            }
            if vm_lives_on { history.push(*program) } else { history.clear() }
        }
        Ok(report)
    }

    fn compile(&self, rig: &mut Rig, tally: &mut Tally) -> Result<Vec<Generated>> {
        let release = rig.release();
        let draft = |(index, &seed)| {
            let program = generate(seed, &self.settings.weights, release);
            let schedule = Schedule::draw(seed, &program.inputs);
            Generated { seed, program, schedule, class: format!("Test{index}"), classes: Classes::new() }
        };
        let mut programs: Vec<_> = self.seeds.iter().enumerate().map(draft).collect();
        if compile_together(rig, &mut programs)?.is_err() {
            for program in programs.chunks_mut(1) {
                if let Err(errors) = compile_together(rig, program)? {
                    tracing::warn!(seed = program[0].seed, errors, "javac refuses a generated program");
                    tally.discard("javac failed");
                }
            }
        }
        programs.retain(|program| !program.classes.is_empty());
        Ok(programs)
    }

    /// Leaves out most programs that have the landmarks of a bug which keeps coming, unless many programs have them.
    fn skip_likely_repeats(&self, programs: &mut Vec<Generated>, tally: &mut Tally) -> Result<()> {
        let frequent: Vec<_> = self.known.buckets.iter().filter(|bucket| bucket.is_frequent()).collect();
        if frequent.is_empty() {
            return Ok(());
        }
        let read =
            |program: &Generated| Ok((program.seed, class_file::methods_with_operations(&program.classes)?));
        let code = programs.iter().map(read).collect::<Result<Vec<_>>>()?;
        for bucket in frequent {
            let marked = code.iter().filter(|(_, methods)| methods.iter().any(|method| bucket.marks(method)));
            let marked: Vec<_> = marked.map(|(seed, _)| *seed).collect();
            if marked.len() * 5 <= code.len() {
                programs
                    .retain(|program| program.seed % KEPT_REPEATS == 0 || !marked.contains(&program.seed));
            }
        }
        tally.count("skipped_tests", (code.len() - programs.len()) as u64);
        Ok(())
    }

    /// Runs a failure again in a fresh VM, alone or else after its history, and reports it.
    fn fail(
        &self,
        rig: &mut Rig,
        setup: &Setup,
        program: &Generated,
        history: &[&Generated],
        (symptom, mut seen): (Symptom, Observation),
        report: &mut Report,
    ) -> Result<()> {
        let name = format!("seed {}", program.seed);
        tracing::debug!("{name} fails: {}", symptom.title());
        // With no bucket to try, another run could not change what it is counted as.
        let signature = record::generated_signature(rig, &symptom);
        if symptom.kind != FailureKind::Hang
            && self.known.buckets.is_empty()
            && self.known.signatures.contains(&signature)
        {
            report.tally.tests += 1;
            report.failures.push(record::counted(rig, &name, &symptom, &signature));
            return Ok(());
        }
        let mut case = Case { test: program.test(), history: Vec::new(), setup: setup.clone(), symptom };
        let mut trial = Trial::of(rig, &case)?;
        let mut again = trial.run(rig, setup)?;
        if !again.0.is_failure() && !history.is_empty() {
            case.history = history.iter().map(|earlier| earlier.test()).collect();
            trial = Trial::of(rig, &case)?;
            again = trial.run(rig, setup)?;
        }
        match again {
            (Verdict::Fail(symptom), observation) => (case.symptom, seen) = (symptom, observation),
            _ if case.symptom.kind == FailureKind::Hang => {
                report.tally.discard("hang did not repeat");
                return Ok(());
            }
            // A crash or a wrong result is a fact even if it is seen only once.
            _ => {}
        }
        let sighting = Sighting { name, seed: Some(program.seed), case, trial, seen };
        report.tally.tests += 1;
        report.failures.push(self.record(rig, &sighting)?);
        Ok(())
    }

    fn record(&self, rig: &mut Rig, sighting: &Sighting) -> Result<Failure> {
        let signature = sighting.signature(rig);
        match triage::find_bucket(rig, &sighting.case, &sighting.trial, &self.known.buckets)? {
            Ok(bucket) if !bucket.draws(&sighting.name) => Ok(sighting.counted(rig, &bucket.signature)),
            _ if self.known.signatures.contains(&signature) => Ok(sighting.counted(rig, &signature)),
            _ => sighting.stored(rig, self.blobs),
        }
    }
}

/// Gives each program its classes, or javac's errors.
fn compile_together(rig: &mut Rig, programs: &mut [Generated]) -> Result<Result<(), String>> {
    let source =
        |own: &Generated| (format!("{}.java", own.class), print::for_harness(&own.program, &own.class));
    let sources: Vec<_> = programs.iter().map(source).chain([print::bits_without_bodies()]).collect();
    Ok(rig.compile(case::language(rig.release()), &sources)?.map(|classes| {
        for (name, bytes) in classes {
            let outermost = name.split('$').next();
            if let Some(owner) = programs.iter_mut().find(|program| Some(&*program.class) == outermost) {
                owner.classes.insert(name, bytes);
            }
        }
    }))
}

fn count_coverage(program: &Generated, seen: &Observation, tally: &mut Tally) -> Result<()> {
    let coverage = &seen.coverage;
    let mut methods = class_file::methods(&program.classes)?;
    methods.retain(|method| {
        coverage.optimised.iter().any(|(class, name)| method.class == *class && method.name == *name)
    });
    tally.count("compiled_methods", methods.len() as u64);
    tally.count("compiled_bytes", methods.iter().map(|method| method.bytes).sum());
    tally.count("compiled_tests", (!methods.is_empty()).into());
    tally.count("osr_tests", coverage.replaced_on_stack.into());
    tally.count("deoptimised_tests", coverage.deoptimised.into());
    Ok(())
}
