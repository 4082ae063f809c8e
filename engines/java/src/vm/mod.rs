//! What the engine asks of a family of VMs.

pub(crate) mod crash_text;
mod observation;
mod schedule;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::fault::Fault;
use drover_common::target::{Description, Location, Target};
use serde::{Deserialize, Serialize};

pub(crate) use self::observation::{Coverage, Ending, Observation};
pub(crate) use self::schedule::{Schedule, Step};
use crate::art::{self, Art};
use crate::case::Test;
use crate::dice::Dice;
use crate::hotspot::{self, HotSpot};
use drover_android::java::javac::{Classes, Language};
use drover_android::java::jdk::Jdk;

/// What executes the program.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    /// The interpreter alone
    Interpreter,
    /// Every tier of the JIT, with on-stack replacement and deoptimisation
    Jit,
    /// ART only: dex2oat's code for every method
    Aot,
    /// ART only: dex2oat's code for what a first run's profile names
    SpeedProfile,
    /// Devices only: an installed app, which the system compiles again from its profile
    Apk,
}

/// How a VM is started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub mode: Mode,
    pub flags: Vec<String>,
}

impl Setup {
    pub(crate) fn with(&self, flag: &str) -> Self {
        Self { mode: self.mode, flags: self.flags.iter().cloned().chain([flag.to_owned()]).collect() }
    }
}

/// One program to run.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub classes: &'a Classes,
    pub main_class: &'a str,
    /// The calls to its `run`. With none, its `main` is called.
    pub schedule: Option<&'a Schedule>,
    pub limit: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Warmth {
    /// A VM that has run nothing else. A `main` runs in it with no harness.
    Fresh,
    /// A VM that is already running, if the driver has one.
    Warm,
}

/// A flag that turns one part of a VM off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Switch {
    pub flag: String,
    pub part: Part,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Part {
    /// The tier of this name and all above it.
    Tier(String),
    Optimisation,
    /// Code for some of the CPU's features.
    InstructionSet,
}

/// One program of a reproducer, for its `run.sh` to try.
pub(crate) struct Check {
    /// Holds its sources.
    pub folder: String,
    pub language: Language,
    /// The folders that the harness runs in order, each with a file `schedule`. Empty to call `main`.
    pub scheduled: Vec<String>,
    /// The bug is there if the program fails under any. A flaky one is listed several times.
    pub setups: Vec<Setup>,
    pub reference: Setup,
    pub limit: Duration,
}

/// A path in a reproducer, and the text to put there.
pub(crate) type TextFile = (String, String);

/// One build of a VM, as one slot drives it.
pub(crate) trait Driver {
    /// The JDK whose javac compiles for this VM.
    fn jdk(&self) -> &Jdk;

    /// What the user's programs are compiled as.
    fn newest_language(&self) -> Language;

    /// Random options for the collector that this build accepts, and that do not contradict the user's.
    fn draw_gc_flags(&self, users: &[String], dice: &mut Dice) -> Result<Vec<String>>;

    /// The flags of one unit: random ones that this build accepts, then the user's, which they never contradict.
    fn draw_flags(&self, mode: Mode, users: &[String], dice: &mut Dice) -> Vec<String>;

    /// Runs the programs in order, with one observation each. After one takes the VM down, the rest get a new
    /// one. A mode or a flag that the VM rejects is a `Fault::BadInput`.
    fn run(
        &mut self,
        setup: &Setup,
        warmth: Warmth,
        batch: &[Subject],
        stop: &Stop,
    ) -> Result<Vec<Observation>>;

    /// The interpreter, with those of `tested`'s flags that a program can notice. A `shaken` one also changes
    /// what a VM is free to change, such as identity hashes.
    fn reference_setup(&self, tested: &Setup, shaken: bool) -> Setup;

    /// Setups under which `main` may fail as a schedule did under `tested`, the likeliest first.
    fn plain_setups(&self, tested: &Setup) -> Vec<Setup>;

    /// `tested` with other seeds for the compiler's own random choices, if it has any.
    fn reseeded(&self, tested: &Setup) -> Vec<Setup>;

    /// Whether one of `tested`'s flags makes a run repeatable or quick, so that it matters even if a run fails without it.
    fn pins(&self, tested: &Setup, flag: &str) -> bool;

    /// A setup that starts much sooner than `tested`, and may fail as well.
    fn hastened(&self, _tested: &Setup) -> Option<Setup> {
        None
    }

    /// `tested`'s flags as a person would type them.
    fn typed_flags(&self, tested: &Setup) -> Vec<String>;

    /// What to call an [`Observation::log`] on disk.
    fn log_name(&self) -> &'static str;

    /// Everything that is on under `tested` and can be turned off. Tiers come from the highest down.
    fn switches(&self, tested: &Setup) -> Vec<Switch>;

    /// The flag that keeps one method from being compiled.
    fn exclusion(&self, class: &str, method: &str) -> String;

    /// `run.sh`, and whatever it needs besides the programs.
    fn reproducer(&self, checks: &[Check]) -> Vec<TextFile>;

    /// The test in the form of the VM's own suite, for a program whose output should be `expected`.
    fn regression_test(&self, title: &str, test: &Test, tested: &Setup, expected: &str) -> Vec<TextFile>;
}

/// Tells a VM's refusal of its input, which is an answer, from every other error.
pub(crate) fn refusal<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) => match error.downcast_ref() {
            Some(Fault::BadInput(why)) => Ok(Err(why.clone())),
            _ => Err(error),
        },
    }
}

pub(crate) fn inspect(location: &Location) -> Result<Description> {
    if art::is_at(location) { art::describe(location) } else { hotspot::describe(&Jdk::at(location)?) }
}

pub(crate) fn open(target: &Target, work_dir: &Path) -> Result<Box<dyn Driver>> {
    if target.description.family == art::FAMILY {
        return Ok(Box::new(Art::new(&target.location, work_dir)?));
    }
    Ok(Box::new(HotSpot::new(Jdk::at(&target.location)?, work_dir)?))
}
