//! Runs many programs with one dexing, one dex2oat and one VM, and lands each failure on its own program.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::process::{self, shell_words};
use drover_common::refuse;

use super::machine::Tool;
use super::recipe::{DEX, PASSES, PROFILE, Recipe, Site};
use super::report::Run;
use super::support::{HARNESS_CLASS, borrowed};
use super::{Art, app};
use crate::print::BITS_CLASS;
use crate::vm::{Ending, Mode, Observation, Subject};
use drover_android::java::dexer::Input;

/// dex2oat takes some 20 ms over a generated program, and a debug build up to a hundred times as long.
const COMPILE_LIMIT: Duration = Duration::from_secs(10);
const COMPILE_LIMIT_EACH: Duration = Duration::from_secs(2);

/// So many programs with no compiled method among them mean that the VM ignored the code.
const ENOUGH_TO_DOUBT: usize = 8;

impl Art {
    pub(super) fn run_all(
        &mut self,
        recipe: &Recipe,
        batch: &[Subject],
        stop: &Stop,
    ) -> Result<Vec<Observation>> {
        let mut observations = Vec::new();
        while observations.len() < batch.len() {
            observations.extend(self.run_some(
                recipe,
                companions(&batch[observations.len()..], recipe.group_size),
                stop,
            )?);
        }
        if recipe.compiler.iter().any(|option| option == "--baseline") {
            observations.iter_mut().for_each(|seen| seen.coverage.optimised.clear());
        }
        Ok(observations)
    }

    /// Observes the first of these programs at least.
    fn run_some(&mut self, recipe: &Recipe, group: &[Subject], stop: &Stop) -> Result<Vec<Observation>> {
        let run = if recipe.mode == Mode::Apk {
            app::run(self, recipe, group, stop)
        } else {
            self.launch(recipe, group, stop)
        }?;
        if run.tool == Tool::Dex2oat && group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            return Ok([self.run_all(recipe, first, stop)?, self.run_all(recipe, second, stop)?].concat());
        }
        if group[0].schedule.is_none() && recipe.mode != Mode::Apk {
            return Ok(vec![run.observe()?]);
        }

        let mut observations =
            run.reports(&group.iter().map(|subject| subject.main_class).collect::<Vec<_>>());
        // A VM that has run out of memory is not trusted with the rest.
        if let Some(exhausted) = observations.iter().position(|seen| seen.ending != Ending::Finished) {
            observations.truncate(exhausted + 1);
            return Ok(observations);
        }
        if !run.finished.succeeded() || observations.len() < group.len() {
            // One that dies as it shuts down is the last program's.
            observations.truncate(group.len() - 1);
            // The limit was for all so far, so the program that met it goes first in the next VM.
            if run.finished.ending != process::Ending::OverLimit || observations.is_empty() {
                observations.push(run.observe_rest()?);
            }
        } else if group.len() >= ENOUGH_TO_DOUBT
            && expects_code(recipe)
            && observations.iter().all(|seen| seen.coverage.optimised.is_empty())
        {
            bail!("ART ran no compiled code under `{}`: {}", run.command, run.observe()?.log.trim());
        }
        Ok(observations)
    }

    /// The last of the recipe's commands, or the first that fails.
    fn launch(&mut self, recipe: &Recipe, group: &[Subject], stop: &Stop) -> Result<Run> {
        let classes = classes_of(group);
        let dex = self.dexer.dex(&classes, &recipe.edits, stop)?;
        self.machine.clear(stop)?;
        self.machine.write(DEX, &dex, stop)?;
        if recipe.mode == Mode::SpeedProfile {
            self.machine.write(PROFILE, b"", stop)?;
        }
        if !recipe.skipped_passes.is_empty() {
            let known = self.passes().optimisations();
            if let Some(unknown) = recipe.skipped_passes.iter().find(|pass| !known.contains(pass)) {
                refuse!("this ART has no pass {unknown}; it has {}", known.join(", "));
            }
            self.machine.write(PASSES, self.passes().without(&recipe.skipped_passes).as_bytes(), stop)?;
        }

        let (folder, support) =
            (self.machine.run_folder(), self.support_path(!classes.contains_key(BITS_CLASS)));
        let site = Site {
            folder: &folder,
            support: &support,
            isa: &self.machine.isa,
            cpu_option: &self.machine.cpu_option,
        };
        let programs: Vec<_> = group.iter().map(harness_argument).collect();
        let needs_harness = group[0].schedule.is_some() || recipe.shaken;
        let program = needs_harness.then(|| HARNESS_CLASS.to_owned()).into_iter().chain(programs);
        let mut lines = Vec::new();
        let mut commands = recipe.commands(&site, &program.collect::<Vec<_>>()).into_iter().peekable();
        loop {
            let (tool, arguments) = commands.next().expect("a recipe ends with the VM");
            let limit = match tool {
                Tool::Vm => longest_limit(group),
                Tool::Dex2oat => COMPILE_LIMIT + COMPILE_LIMIT_EACH * group.len() as u32,
            };
            let command = self.machine.command(tool, &arguments);
            lines.push(shell_words(&command));
            let finished = self.machine.run(&command, limit, stop)?;
            // A program's own exit status does not keep its profile from being compiled.
            let goes_on = finished.succeeded()
                || tool == Tool::Vm && matches!(finished.ending, process::Ending::Exited(_));
            if !goes_on || commands.peek().is_none() {
                return Ok(Run { tool, command: lines.join(" && "), finished });
            }
        }
    }
}

fn expects_code(recipe: &Recipe) -> bool {
    let is_users_choice = |flag: &String| {
        flag.starts_with("--compiler-filter") || flag.starts_with("-Xusejit") || flag.contains("threshold")
    };
    matches!(recipe.mode, Mode::Jit | Mode::Aot | Mode::SpeedProfile)
        && !recipe.vm.iter().chain(&recipe.compiler).any(is_users_choice)
}

/// The programs at the head of `batch` that can share a dex file and a VM.
fn companions<'a, 'b>(batch: &'a [Subject<'b>], most: usize) -> &'a [Subject<'b>] {
    let mut names = HashSet::new();
    let fits = |subject: &&Subject| {
        subject.schedule.is_some() && subject.classes.keys().all(|name| names.insert(name.clone()))
    };
    &batch[..batch.iter().take(most).take_while(fits).count().max(1)]
}

pub(super) fn classes_of<'a>(group: &[Subject<'a>]) -> Input<'a> {
    group.iter().flat_map(|subject| borrowed(subject.classes)).collect()
}

pub(super) fn harness_argument(subject: &Subject) -> String {
    subject
        .schedule
        .map_or(subject.main_class.to_owned(), |schedule| format!("{} {schedule}", subject.main_class))
}

pub(super) fn longest_limit(group: &[Subject]) -> Duration {
    group.iter().map(|subject| subject.limit).max().unwrap_or_default()
}
