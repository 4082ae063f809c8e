//! Starts VMs, and turns how they end into observations.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use drover_common::engine::Stop;
use drover_common::process::{self, Agent, Answer, Finished};
use drover_common::refuse;
use tempfile::TempDir;

use super::{crash_log, flags};
use crate::class_file;
use crate::print::shared_bits;
use crate::vm::{Coverage, Ending, Observation, Setup, Subject};
use drover_android::java::channel::{self, Fields};
use drover_android::java::jdk::{CHANNEL, Jdk, START_LIMIT};

pub(super) const HARNESS: [(&str, &str); 3] =
    [CHANNEL, ("Harness.java", include_str!("../../../../agents/hotspot/Harness.java")), SCHEDULE];
pub(super) const SCHEDULE: (&str, &str) =
    ("Schedule.java", include_str!("../../../../agents/hotspot/Schedule.java"));
pub(super) const WHITE_BOX: (&str, &str) =
    ("WhiteBox.java", include_str!("../../../../agents/hotspot/WhiteBox.java"));

pub(super) const CRASH_LOG: &str = "hs_err.log";

/// What the launcher prints when the VM refuses to start.
pub(super) const REFUSALS: [&str; 3] = [
    "Could not create the Java Virtual Machine",
    "Error occurred during initialization of",
    "Unrecognized option",
];

pub(super) struct Launcher {
    pub jdk: Jdk,
    classes: PathBuf,
    work_dir: PathBuf,
}

/// A running VM that takes one program after another.
pub(super) struct Harness {
    agent: Agent,
    site: Site,
}

/// Where one VM runs, and leaves its crash log.
struct Site {
    folder: TempDir,
    command: String,
}

impl Launcher {
    pub(super) fn new(jdk: Jdk, work_dir: PathBuf) -> Result<Self> {
        let bits = shared_bits();
        let classes = jdk.agent(&[&HARNESS[..], &[WHITE_BOX, (&bits.0, &bits.1)]].concat())?;
        Ok(Self { jdk, classes, work_dir })
    }

    fn command(&self, arguments: impl IntoIterator<Item = String>) -> Result<(Command, Site)> {
        let folder = tempfile::tempdir_in(&self.work_dir)
            .with_context(|| format!("cannot write to {}", self.work_dir.display()))?;
        let mut command = self.jdk.java();
        command.arg(format!("-XX:ErrorFile={CRASH_LOG}")).args(arguments).current_dir(&folder);
        let site = Site { folder, command: process::command_line(&command) };
        Ok((command, site))
    }

    pub(super) fn run_main(&self, setup: &Setup, subject: &Subject, stop: &Stop) -> Result<Observation> {
        let program = ["-cp", ".", subject.main_class].map(str::to_owned);
        let (command, site) = self.command(flags::for_launcher(setup).into_iter().chain(program))?;
        class_file::write_all(subject.classes, site.folder.path())?;
        let finished = process::run(command, subject.limit, stop)?;
        check_flags(setup, &finished)?;
        site.observe(finished)
    }

    pub(super) fn start_harness(&self, setup: &Setup, flags: &[String], stop: &Stop) -> Result<Harness> {
        // On the boot class path, as WhiteBox must be. The rest is then spared verification too.
        let program = [format!("-Xbootclasspath/a:{}", self.classes.display()), "Harness".to_owned()];
        let (command, site) = self.command(flags.iter().cloned().chain(program))?;
        let mut agent = Agent::spawn(command)?;
        match agent.listen(START_LIMIT, stop)? {
            Answer::Reply { .. } => Ok(Harness { agent, site }),
            Answer::Ended(finished) => {
                check_flags(setup, &finished)?;
                bail!(
                    "the VM ended with {} as it started: {}\n{}",
                    finished.ending,
                    site.command,
                    complaint(&finished)
                )
            }
        }
    }
}

impl Harness {
    /// Also gives the harness back, if it is fit for another program.
    pub(super) fn run(mut self, subject: &Subject, stop: &Stop) -> Result<(Observation, Option<Self>)> {
        let schedule = subject.schedule.map(ToString::to_string).unwrap_or_default();
        let classes = subject.classes.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        let request =
            channel::encode([subject.main_class.as_bytes(), schedule.as_bytes()].into_iter().chain(classes));
        let (message, cost) = match self.agent.ask(&request, subject.limit, stop)? {
            Answer::Reply { message, cost } => (message, cost),
            Answer::Ended(finished) => return Ok((self.site.observe(finished)?, None)),
        };
        let mut fields = Fields(&message);
        let [output, errors, events, methods] = std::array::from_fn(|_| fields.text());
        let optimised = methods.lines().filter_map(|line| line.split_once(' '));
        let coverage = Coverage {
            optimised: optimised.map(|(class, name)| (class.to_owned(), name.to_owned())).collect(),
            replaced_on_stack: events.contains("osr"),
            deoptimised: events.contains("deopt"),
        };
        let (ending, command) = (Ending::after_errors(&errors), self.site.command.clone());
        let survivor = (ending == Ending::Finished).then_some(self);
        Ok((Observation { ending, output, log: errors, command, cost, coverage }, survivor))
    }
}

impl Site {
    fn observe(self, finished: Finished) -> Result<Observation> {
        let Finished { ending, stdout: mut output, stderr, cost } = finished;
        let written = fs::read(self.folder.path().join(CRASH_LOG)).ok();
        let log = written.as_deref().map_or(stderr, |log| String::from_utf8_lossy(log).into_owned());
        let ending = match ending {
            _ if written.is_some() => crash_log::read(&log, ending),
            process::Ending::Signalled(9 | 15) | process::Ending::Exited(137 | 143) => {
                bail!("something outside Drover killed a VM, perhaps for lack of memory")
            }
            // With no log, its head may still be on stdout.
            process::Ending::Signalled(_) => crash_log::read(&output, ending),
            process::Ending::OverLimit => Ending::OverLimit,
            process::Ending::Exited(0) => Ending::Finished,
            process::Ending::Exited(status) => {
                output += &format!("exit status {status}\n");
                Ending::after_errors(&log)
            }
        };
        Ok(Observation { ending, output, log, command: self.command, cost, coverage: Coverage::default() })
    }
}

fn check_flags(setup: &Setup, finished: &Finished) -> Result<()> {
    let refused = |text: &String| REFUSALS.iter().any(|refusal| text.contains(refusal));
    if finished.ending == process::Ending::Exited(1)
        && (refused(&finished.stderr) || refused(&finished.stdout))
    {
        refuse!("the VM does not start with `{}`: {}", setup.flags.join(" "), complaint(finished));
    }
    Ok(())
}

fn complaint(finished: &Finished) -> String {
    let lines = finished.stderr.lines().chain(finished.stdout.lines());
    let telling =
        lines.filter(|line| !line.is_empty() && !line.starts_with("Error: ") && !line.contains("WhiteBox"));
    telling.take(4).collect::<Vec<_>>().join("; ")
}
