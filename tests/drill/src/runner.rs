//! Sleeps, and then reports what the campaign has scripted.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use drover_common::blob::Files;
use drover_common::engine::{Lease, Runner};
use drover_common::fault::Fault;
use drover_common::finding::{Analysis, FailureKind, Retest, Runs};
use drover_common::outcome::{Failure, Report};
use drover_common::target::Target;
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use rustix::process::{Signal, getpid, kill_process};

use crate::toy::Toy;
use crate::{Sleep, Task};

const ALWAYS: Runs = Runs { failed: 3, of: 3 };
/// About what a Java finding's sample weighs in the catalogue.
const ANALYSIS_BYTES: usize = 2000;

pub(crate) struct SleepRunner;

impl Runner for SleepRunner {
    fn prove(&mut self, target: &Target) -> Result<()> {
        if Toy::at(&target.location)?.is("broken") {
            bail!(Fault::BrokenTarget { name: target.name.clone(), problem: "it is broken".to_owned() });
        }
        Ok(())
    }

    fn run(&mut self, work: &Work, lease: &Lease) -> Result<Report> {
        let (settings, target): (Sleep, _) = (lease.campaign.settings.read()?, &lease.targets[0]);
        let toy = Toy::at(&target.location)?;
        self.prove(target)?;
        ensure!(!toy.is("full"), std::io::Error::from(rustix::io::Errno::NOSPC));
        let note = |sign: char| {
            let line = format!("{sign} {} {} {}\n", work.stage, target.name, std::process::id());
            let mut journals = settings.journal.iter();
            journals.try_for_each(|path| {
                File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())
            })
        };
        note('+')?;
        let slept = sleep(if work.lane == Lane::Fuzz { settings.each } else { settings.triage_each }, lease);
        note('-')?;
        slept?;
        let detail = match work.task.read()? {
            Task::Test(number) => return test(number, &settings, &toy, lease),
            Task::Analyse { failure, .. } => Payload::of(&analyse(&failure, lease)?),
            Task::Rerun { bug, .. } if toy.has_bug(&bug) => Payload::of(&Retest::Fails(ALWAYS)),
            Task::Rerun { .. } => Payload::of(&Retest::Passes { runs: 3 }),
        };
        Ok(Report { detail, ..Report::default() })
    }
}

fn sleep(time: Duration, lease: &Lease) -> Result<(), Fault> {
    let end = Instant::now() + time;
    while let Some(left) = end.checked_duration_since(Instant::now()).filter(|_| !lease.stop.is_wrapping_up())
    {
        lease.stop.check()?;
        std::thread::sleep(left.min(Duration::from_secs(1)));
    }
    Ok(())
}

fn test(number: u64, settings: &Sleep, toy: &Toy, lease: &Lease) -> Result<Report> {
    assert_ne!(Some(number), settings.panic_at, "as scripted");
    if Some(number) == settings.kill_at {
        kill_process(getpid(), Signal::KILL)?;
    }
    let mut report = Report::default();
    report.tally.tests = 1;
    // With the count, these show a test that was counted twice in place of another.
    report.tally.count("sum", number);
    report.tally.count("sum_of_squares", number * number);
    let bug = &settings.bugs[number as usize % settings.bugs.len()];
    if toy.has_bug(bug) {
        report.failures.push(Failure {
            test: format!("test {number}"),
            kind: FailureKind::Mismatch,
            signature: bug.clone(),
            title: bug.clone(),
            target: lease.targets[0].name.clone(),
            files: files(
                lease,
                [("run.sh", "exit 1"), ("original/expected.txt", ""), ("original/actual.txt", bug)],
            )?,
            replay: Payload::default(),
        });
    }
    Ok(report)
}

fn analyse(failure: &Failure, lease: &Lease) -> Result<Analysis> {
    let features = Vec::from_iter(lease.targets[0].description.cpu_features.iter().cloned());
    Ok(Analysis {
        title: failure.title.clone(),
        confirmed: ALWAYS,
        culprits: features,
        facts: Vec::new(),
        reduced_size: Some(1),
        files: files(lease, [("reduced/test.txt", &failure.title)])?,
        detail: Payload::of(&" ".repeat(ANALYSIS_BYTES)),
    })
}

fn files<const N: usize>(lease: &Lease, texts: [(&str, &str); N]) -> Result<Files> {
    texts.into_iter().map(|(path, text)| Ok((path.to_owned(), lease.blobs.put(text.as_bytes())?))).collect()
}
