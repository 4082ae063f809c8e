//! Drives HotSpot: through the harness for schedules and warm runs, and through the plain launcher otherwise.

mod crash_log;
mod flags;
mod gc;
mod launch;
mod reproducer;

use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::refuse;
use drover_common::target::Description;

use self::flags::Flags;
use self::launch::{Harness, Launcher};
use crate::case::Test;
use crate::dice::Dice;
use crate::vm::{Check, Driver, Mode, Observation, Setup, Subject, Switch, TextFile, Warmth};
use drover_android::java::javac::Language;
use drover_android::java::jdk::Jdk;

/// The reference, and the VM that a reduction is testing.
const WARM_VMS: usize = 2;

pub(crate) struct HotSpot {
    launcher: Launcher,
    flags: Flags,
    /// By their flags. The most recently used is last.
    warm: Vec<(Vec<String>, Harness)>,
}

pub(crate) fn describe(jdk: &Jdk) -> Result<Description> {
    let name = jdk.property("java.vm.name");
    if !name.contains("Server VM") {
        refuse!("\"{name}\" is not a HotSpot server VM, the only kind of JVM that Drover can drive");
    }
    jdk.require_javac()?;
    Ok(Description {
        family: "hotspot".to_owned(),
        version: jdk.property("java.runtime.version").to_owned(),
        bits: jdk.property("sun.arch.data.model").parse()?,
        cpu_features: crate::cpu::features(),
    })
}

impl HotSpot {
    pub(crate) fn new(jdk: Jdk, work_dir: &Path) -> Result<Self> {
        Ok(Self {
            flags: Flags::of(&jdk)?,
            launcher: Launcher::new(jdk, PathBuf::from(work_dir))?,
            warm: Vec::new(),
        })
    }
}

impl Driver for HotSpot {
    fn jdk(&self) -> &Jdk {
        &self.launcher.jdk
    }

    fn newest_language(&self) -> Language {
        Language::Latest
    }

    fn draw_gc_flags(&self, users: &[String], dice: &mut Dice) -> Result<Vec<String>> {
        gc::draw(self.jdk(), &self.flags, users, dice)
    }

    fn draw_flags(&self, _: Mode, users: &[String], dice: &mut Dice) -> Vec<String> {
        self.flags.draw(users, dice)
    }

    fn run(
        &mut self,
        setup: &Setup,
        warmth: Warmth,
        batch: &[Subject],
        stop: &Stop,
    ) -> Result<Vec<Observation>> {
        if !matches!(setup.mode, Mode::Interpreter | Mode::Jit) {
            refuse!("HotSpot has no mode {}: that is for ART", setup.mode);
        }
        let is_scheduled = batch.iter().any(|subject| subject.schedule.is_some());
        let flags = if is_scheduled { flags::for_harness(setup) } else { flags::for_warm_launcher(setup) };
        let waiting = self.warm.iter().position(|(other, _)| warmth == Warmth::Warm && *other == flags);
        let mut running = waiting.map(|index| self.warm.remove(index).1);
        let mut observations = Vec::new();
        for subject in batch {
            if warmth == Warmth::Fresh && subject.schedule.is_none() {
                observations.push(self.launcher.run_main(setup, subject, stop)?);
                continue;
            }
            let harness = running.map_or_else(|| self.launcher.start_harness(setup, &flags, stop), Ok)?;
            let (observation, survivor) = harness.run(subject, stop)?;
            observations.push(observation);
            running = survivor;
        }
        if warmth == Warmth::Warm {
            self.warm.extend(running.map(|harness| (flags, harness)));
            self.warm.drain(..self.warm.len().saturating_sub(WARM_VMS));
        }
        Ok(observations)
    }

    fn reference_setup(&self, tested: &Setup, shaken: bool) -> Setup {
        Setup { mode: Mode::Interpreter, flags: flags::for_reference(&tested.flags, shaken) }
    }

    fn plain_setups(&self, tested: &Setup) -> Vec<Setup> {
        flags::plain_variants(&tested.flags).map(|flags| Setup { mode: tested.mode, flags }).collect()
    }

    fn reseeded(&self, tested: &Setup) -> Vec<Setup> {
        flags::reseeded(&tested.flags).map(|flags| Setup { mode: tested.mode, flags }).collect()
    }

    fn pins(&self, tested: &Setup, flag: &str) -> bool {
        flags::pins(&tested.flags, flag)
    }

    fn hastened(&self, tested: &Setup) -> Option<Setup> {
        flags::hastened(tested)
    }

    fn typed_flags(&self, tested: &Setup) -> Vec<String> {
        self.flags.typed(tested)
    }

    fn log_name(&self) -> &'static str {
        launch::CRASH_LOG
    }

    fn switches(&self, tested: &Setup) -> Vec<Switch> {
        self.flags.switches(&tested.flags)
    }

    fn exclusion(&self, class: &str, method: &str) -> String {
        format!("-XX:CompileCommand=exclude,{class}::{method}")
    }

    fn reproducer(&self, checks: &[Check]) -> Vec<TextFile> {
        reproducer::script(checks)
    }

    fn regression_test(&self, title: &str, test: &Test, tested: &Setup, expected: &str) -> Vec<TextFile> {
        reproducer::jtreg_test(title, test, tested, expected)
    }
}
