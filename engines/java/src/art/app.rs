//! Runs programs as an app, which the system compiles again from its profile after each run.

use std::time::Duration;

use anyhow::Result;
use drover_android::{Device, apk};
use drover_common::blob::Digest;
use drover_common::engine::Stop;
use drover_common::process::{Ending, Finished, shell_words};
use drover_common::refuse;
use itertools::Itertools;

use super::Art;
use super::batch::{classes_of, harness_argument, longest_limit};
use super::machine::{Tool, tombstone};
use super::recipe::Recipe;
use super::report::Run;
use super::support::RUNNER_CLASS;
use crate::vm::Subject;

/// The system does the work of `pm` and `am`, so only their time on the clock is bounded, at five times this.
const SYSTEM_LIMIT: Duration = Duration::from_secs(60);

/// The last run, or the first that fails. Where a program's results differ between runs, it has them all.
pub(super) fn run(art: &mut Art, recipe: &Recipe, group: &[Subject], stop: &Stop) -> Result<Run> {
    let Some(device) = art.machine.device().cloned() else {
        refuse!("--mode apk installs an app, so it needs --device")
    };
    if group[0].schedule.is_none() {
        refuse!("--mode apk runs only generated programs");
    }
    let mut classes = art.support.for_app();
    classes.extend(classes_of(group));
    let dex = art.dexer.dex(&classes, &recipe.edits, stop)?;
    // Each slot has a folder of its own, and so an app of its own.
    let package = format!("drover.slot{}", Digest::of(art.machine.run_folder()).short());
    art.machine.clear(stop)?;
    let file = art.machine.write("test.apk", &apk::build(&manifest(&package), &dex, stop)?, stop)?;

    let app = App { device, package };
    app.pm(&["install", "-r", &file], stop)?;
    let programs = group.iter().map(harness_argument).join(",");
    let limit = longest_limit(group) + Duration::from_millis(recipe.apk_milliseconds.into());
    let mut run = app.start(&programs, recipe.apk_milliseconds, limit, stop)?;
    for _ in 1..recipe.apk_runs {
        if !run.finished.succeeded() {
            break;
        }
        if let Some(crash) = app.recompile(stop)? {
            return Ok(crash);
        }
        let earlier =
            std::mem::replace(&mut run, app.start(&programs, recipe.apk_milliseconds, limit, stop)?);
        run.finished.stdout = merged(&earlier.finished.stdout, &run.finished.stdout);
    }
    Ok(run)
}

fn manifest(package: &str) -> String {
    format!(
        r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="{package}">
            <uses-sdk android:minSdkVersion="26" android:targetSdkVersion="28"/>
            <instrumentation android:name="{RUNNER_CLASS}" android:targetPackage="{package}"/>
            <application android:label="Drover" android:largeHeap="true"/>
        </manifest>"#
    )
}

/// `later`'s reports, each after the results that the same program gave `earlier` if those differ.
fn merged(earlier: &str, later: &str) -> String {
    let results = |output: &str| -> Vec<String> {
        let lines: String = output
            .split_inclusive('\n')
            .map(|line| if line.starts_with("#\t") { "#" } else { line })
            .collect();
        lines.split('#').map(str::to_owned).collect()
    };
    let mut pairs = results(earlier).into_iter().zip(results(later));
    let mark = |line: &str| match line.starts_with("#\t").then(|| pairs.next()).flatten() {
        Some((before, now)) if before != now => before + line,
        _ => line.to_owned(),
    };
    later.split_inclusive('\n').map(mark).collect()
}

/// It is uninstalled with this value.
struct App {
    device: Device,
    package: String,
}

impl App {
    fn pm(&self, arguments: &[&str], stop: &Stop) -> Result<()> {
        let said = self.device.run(&[&["pm"], arguments].concat(), SYSTEM_LIMIT, stop)?;
        if !said.stdout.contains("Success") {
            return Err(self.device.broken(format!(
                "`pm {}` failed: {}{}",
                arguments[0],
                said.stdout.trim(),
                said.stderr.trim()
            )));
        }
        Ok(())
    }

    /// Gives dex2oat's crash, if there is one. The system may hide it by falling back to no compiled code.
    fn recompile(&self, stop: &Stop) -> Result<Option<Run>> {
        let arguments = ["compile", "-f", "-m", "speed-profile", &self.package];
        let crash = || tombstone(&self.device, "dex2oat", stop);
        let before = crash()?;
        let compiled = self.pm(&arguments, stop);
        let stderr = crash()?;
        if stderr == before {
            return compiled.map(|()| None);
        }
        let finished =
            Finished { ending: Ending::Signalled(6), stdout: String::new(), stderr, cost: Duration::ZERO };
        Ok(Some(Run { tool: Tool::Dex2oat, command: format!("pm {}", shell_words(arguments)), finished }))
    }

    fn start(&self, programs: &str, milliseconds: u32, limit: Duration, stop: &Stop) -> Result<Run> {
        let (time, runner) = (milliseconds.to_string(), format!("{}/{RUNNER_CLASS}", self.package));
        let command =
            ["am", "instrument", "-w", "-e", "programs", programs, "-e", "milliseconds", &time, &runner];
        let mut finished = self.device.run(&command, limit, stop)?;
        if finished.stdout.contains("Process crashed") {
            finished.ending = Ending::Signalled(6);
            finished.stderr += &tombstone(&self.device, &self.package, stop)?;
        } else if finished.ending != Ending::OverLimit && !finished.stdout.contains("#\t") {
            return Err(self.device.broken(format!(
                "the app did not start: {}{}",
                finished.stdout.trim(),
                finished.stderr.trim()
            )));
        }
        Ok(Run { tool: Tool::Vm, command: shell_words(command), finished })
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.pm(&["uninstall", &self.package], &Stop::default()).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_that_any_run_got_wrong_stays_in_the_output() {
        let (right, wrong) = ("a\n#\t1\t\nb\n#\t2\t\n", "a\n#\t3\t\nx\n#\t4\t\n");
        assert_eq!(merged(right, right), right);
        assert_eq!(merged(wrong, right), "a\n#\t1\t\nb\nx\n#\t2\t\n");
        assert_eq!(merged(right, "a\n#\t5\t\ncrashed"), "a\n#\t5\t\ncrashed");
    }
}
