//! Turns what a VM printed into observations.

use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::process::{self, Finished};
use drover_common::refuse;

use super::crash;
use super::machine::Tool;
use crate::vm::{Coverage, Ending, Observation};

/// What the VM and dex2oat print when they will not start.
pub(super) const REFUSALS: [&str; 3] = ["Failed to initialize runtime", "Unknown argument", "Usage: dex2oat"];

fn without_chatter(log: &str) -> String {
    let is_chatter = |line: &&str| {
        line.split(' ').nth(1) == Some("I")
            || ["-addr2line", " class_verifier.cc:", " hidden_api.cc:"].iter().any(|text| line.contains(text))
    };
    log.split_inclusive('\n').filter(|line| !is_chatter(line)).collect()
}

/// The first thing that a tool said.
pub(super) fn complaint(finished: &Finished) -> String {
    let said = without_chatter(&finished.stderr) + &finished.stdout;
    match said.lines().find(|line| !line.is_empty()) {
        Some(first) => first.split_once("] ").map_or(first, |(_, message)| message).to_owned(),
        None => finished.ending.to_string(),
    }
}

/// A command that has ended.
pub(super) struct Run {
    pub tool: Tool,
    pub command: String,
    pub finished: Finished,
}

impl Run {
    /// One for each program that the harness finished, in order.
    pub(super) fn reports(&self, classes: &[&str]) -> Vec<Observation> {
        let mut rest = self.finished.stdout.as_str();
        let report = |class: &&str| {
            let (output, after) = rest.split_once("#\t")?;
            let (line, after) = after.split_once('\n')?;
            rest = after;
            let mut fields = line.split('\t');
            let (wall, exhausted) = (Duration::from_nanos(fields.next()?.parse().ok()?), fields.next()?);
            let optimised = fields.filter_map(|method| method.split_once(' '));
            let coverage = Coverage {
                optimised: optimised.map(|(class, name)| (class.to_owned(), name.to_owned())).collect(),
                replaced_on_stack: self.logs_event("Jumping to ", class),
                deoptimised: self.logs_event("Single-frame deopting: ", class),
            };
            Some(Observation {
                ending: Ending::after_errors(exhausted),
                output: output.to_owned(),
                log: String::new(),
                command: self.command.clone(),
                cost: if classes.len() == 1 { self.finished.cost } else { wall.min(self.finished.cost) },
                coverage,
            })
        };
        classes.iter().map_while(report).collect()
    }

    fn logs_event(&self, event: &str, class: &str) -> bool {
        let methods = self.finished.stderr.split(event).skip(1).filter_map(|after| after.split(' ').nth(1));
        methods.into_iter().any(|method| method.split(['.', '$']).next() == Some(class))
    }

    /// The whole run, as the doing of one program.
    pub(super) fn observe(&self) -> Result<Observation> {
        let Finished { ending, stdout, stderr, cost } = &self.finished;
        let log = without_chatter(stderr);
        let mut output = stdout.clone();
        let ending = match *ending {
            process::Ending::Exited(0) => Ending::Finished,
            process::Ending::OverLimit => Ending::OverLimit,
            process::Ending::Signalled(9 | 15) => {
                bail!("something outside Drover killed ART, perhaps for lack of memory")
            }
            process::Ending::Exited(_) if REFUSALS.iter().any(|refusal| log.contains(refusal)) => {
                refuse!("{} does not start: {}", self.tool, complaint(&self.finished));
            }
            // ART exits by itself if it crashes again as it reports a crash.
            process::Ending::Exited(_) if log.contains("Fatal signal ") => {
                Ending::Crashed(crash::symptom(self.tool, &log, *ending))
            }
            process::Ending::Exited(_) if self.tool == Tool::Dex2oat => {
                bail!("dex2oat ended with {ending}: {}", log.trim())
            }
            process::Ending::Exited(status) => {
                output += &format!("exit status {status}\n");
                Ending::after_errors(&log)
            }
            process::Ending::Signalled(_) => Ending::Crashed(crash::symptom(self.tool, &log, *ending)),
        };
        Ok(Observation {
            ending,
            output,
            log,
            command: self.command.clone(),
            cost: *cost,
            coverage: Coverage::default(),
        })
    }

    /// The doing of the program after the last one that was reported.
    pub(super) fn observe_rest(&self) -> Result<Observation> {
        let mut observation = self.observe()?;
        if let Some((_, last)) = observation.output.rsplit_once("#\t") {
            observation.output = last.split_once('\n').map_or("", |(_, rest)| rest).to_owned();
        }
        Ok(observation)
    }
}
