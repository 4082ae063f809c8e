//! Drives Android's runtime: a host build, or a device's through adb.

mod alias;
mod app;
mod batch;
mod crash;
mod flags;
mod machine;
mod passes;
mod probe;
mod recipe;
mod report;
mod reproducer;
mod support;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::refuse;
use drover_common::target::{Description, Location};

use self::alias::Alias;
use self::machine::{Machine, Tool};
use self::passes::Passes;
pub(crate) use self::recipe::{APK_MILLISECONDS, APK_RUNS, APK_TESTS};
use self::recipe::{AT_FIRST_CALL, DEBUG_BUILD, INTERPRET, Recipe, SKIP_PASS};
use self::support::Support;
use crate::case::Test;
use crate::dice::Dice;
use crate::vm::{Check, Driver, Mode, Observation, Part, Setup, Subject, Switch, TextFile, Warmth};
use drover_android::java::dexer::{self, Dexer};
use drover_android::java::javac::Language;
use drover_android::java::jdk::Jdk;

pub(crate) const FAMILY: &str = "art";

const NO_INLINING: &str = "--inline-max-code-units=0";

/// Without and with `Bits`.
const SUPPORT_FILES: [&str; 2] = ["support.dex", "support-with-bits.dex"];

pub(crate) struct Art {
    location: Location,
    work_dir: PathBuf,
    jdk: Jdk,
    dexer: Dexer,
    support: Support,
    machine: Machine,
    passes: OnceCell<Passes>,
    /// By the options that were tried.
    objections: RefCell<HashMap<Vec<String>, Option<String>>>,
}

/// Whether this is a device, an AOSP tree, its folder of host tools or a launcher in that.
pub(crate) fn is_at(location: &Location) -> bool {
    let is_launcher =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"dalvikvm"));
    let has_launcher =
        |bin: PathBuf| bin.read_dir().into_iter().flatten().flatten().any(|file| is_launcher(&file.path()));
    match location {
        Location::DefaultVm => false,
        Location::Device(_) => true,
        Location::Path(path) if path.is_file() => is_launcher(path),
        Location::Path(path) => ["", "linux-x86", "host/linux-x86", "out/host/linux-x86"]
            .iter()
            .any(|root| has_launcher(path.join(root).join("bin"))),
    }
}

pub(crate) fn describe(location: &Location) -> Result<Description> {
    let machine = Machine::open(location, false, &std::env::temp_dir(), &Stop::default())?;
    Jdk::at(&Location::DefaultVm)?.require_javac()?;
    dexer::find_jar(machine.root.as_deref())?;
    Ok(machine.description)
}

impl Art {
    pub(crate) fn new(location: &Location, work_dir: &Path) -> Result<Self> {
        let (stop, jdk) = (Stop::default(), Jdk::at(&Location::DefaultVm)?);
        let machine = Machine::open(location, false, work_dir, &stop)?;
        let mut dexer = Dexer::new(jdk.clone(), machine.root.as_deref(), work_dir)?;
        let support = Support::new(&jdk, &mut dexer, &stop)?;
        let (location, work_dir) = (location.clone(), work_dir.to_owned());
        let art = Self {
            location,
            work_dir,
            jdk,
            dexer,
            support,
            machine,
            passes: OnceCell::new(),
            objections: RefCell::default(),
        };
        art.install_support(&stop)?;
        Ok(art)
    }

    fn install_support(&self, stop: &Stop) -> Result<()> {
        self.machine.clear(stop)?;
        self.machine.install(SUPPORT_FILES[0], &self.support.dex, stop)?;
        self.machine.install(SUPPORT_FILES[1], &self.support.dex_with_bits, stop)
    }

    fn support_path(&self, with_bits: bool) -> String {
        self.machine.path(SUPPORT_FILES[usize::from(with_bits)])
    }

    /// Only dex2oat can skip a pass, and only by a list of all the others, which is itself a change. So what counts
    /// is whether the list gives other results with and without the pass. If so, the JIT's are taken to change too.
    fn run_skipping(&mut self, recipe: &Recipe, batch: &[Subject], stop: &Stop) -> Result<Vec<Observation>> {
        let mode = if recipe.mode == Mode::SpeedProfile { recipe.mode } else { Mode::Aot };
        let unlisted =
            self.passes().unlisted().filter(|pass| !recipe.skipped_passes.contains(pass)).collect();
        let changed = self.run_all(&Recipe { mode, ..recipe.clone() }, batch, stop)?;
        let control =
            self.run_all(&Recipe { mode, skipped_passes: unlisted, ..recipe.clone() }, batch, stop)?;
        let differs = |(one, other): (&Observation, &Observation)| {
            (&one.ending, &one.output) != (&other.ending, &other.output)
        };
        if changed.iter().zip(&control).any(differs) {
            return Ok(changed);
        }
        self.run_all(&Recipe { skipped_passes: Vec::new(), ..recipe.clone() }, batch, stop)
    }
}

impl Driver for Art {
    fn jdk(&self) -> &Jdk {
        &self.jdk
    }

    fn newest_language(&self) -> Language {
        Language::Java8
    }

    fn draw_flags(&self, mode: Mode, users: &[String], dice: &mut Dice) -> Vec<String> {
        // The system chooses an app's flags.
        let drawn = if matches!(mode, Mode::Apk | Mode::Interpreter) {
            Vec::new()
        } else {
            flags::draw(mode, &self.machine.cpu_option, dice)
        };
        [&self.usable(drawn, users), users].concat()
    }

    fn draw_gc_flags(&self, users: &[String], dice: &mut Dice) -> Result<Vec<String>> {
        let drawn = flags::with_one_gc_flag(self.usable(flags::draw_for_gc(dice), users));
        // Some options that a build takes one by one do not go together.
        Ok(if self.objection(Tool::Vm, &drawn)?.is_none() { drawn } else { Vec::new() })
    }

    fn run(&mut self, setup: &Setup, _: Warmth, batch: &[Subject], stop: &Stop) -> Result<Vec<Observation>> {
        let mut recipe = Recipe::of(setup, batch.iter().all(|subject| subject.schedule.is_some()))?;
        let aliases: Vec<_> = (0..batch.len()).map(|index| Alias::of(batch, index)).collect();
        let renamed = batch
            .iter()
            .zip(&aliases)
            .map(|(subject, alias)| alias.as_ref().map_or(*subject, |alias| alias.apply(subject)));
        let batch = &renamed.collect::<Vec<_>>();
        let debug = recipe.vm.extract_if(.., |flag| flag == DEBUG_BUILD).count() > 0;
        if debug != self.machine.debug {
            self.machine = Machine::open(&self.location, debug, &self.work_dir, stop)?;
            self.objections.take();
            self.install_support(stop)?;
        }
        if let Some(why) = self.objection(Tool::Vm, &recipe.vm)? {
            refuse!("ART does not start with `{}`: {why}", recipe.vm.join(" "));
        }
        if recipe.skipped_passes.is_empty() || recipe.mode == Mode::Interpreter {
            self.run_all(&recipe, batch, stop)
        } else {
            self.run_skipping(&recipe, batch, stop)
        }
    }

    fn reference_setup(&self, tested: &Setup, shaken: bool) -> Setup {
        Setup { mode: Mode::Interpreter, flags: flags::for_reference(&tested.flags, shaken) }
    }

    fn plain_setups(&self, tested: &Setup) -> Vec<Setup> {
        let plain = match tested.mode {
            // Compiling on the calling thread makes a run repeatable.
            Mode::Jit if !tested.flags.iter().any(|flag| flags::clash(flag, AT_FIRST_CALL)) => {
                vec![tested.with(AT_FIRST_CALL), tested.clone()]
            }
            Mode::Apk => {
                [Mode::SpeedProfile, Mode::Jit].map(|mode| Setup { mode, flags: tested.flags.clone() }).into()
            }
            _ => vec![tested.clone()],
        };
        // The harness keeps `run` from inlining, and a method that lands in its `try` is optimised less.
        let without_inlining: Vec<_> = plain.iter().take(1).map(|setup| setup.with(NO_INLINING)).collect();
        [plain, without_inlining].concat()
    }

    fn reseeded(&self, _: &Setup) -> Vec<Setup> {
        Vec::new()
    }

    fn pins(&self, _: &Setup, flag: &str) -> bool {
        flag == AT_FIRST_CALL
    }

    fn typed_flags(&self, tested: &Setup) -> Vec<String> {
        tested.flags.clone()
    }

    fn log_name(&self) -> &'static str {
        "art.log"
    }

    fn switches(&self, tested: &Setup) -> Vec<Switch> {
        if tested.mode == Mode::Interpreter {
            return Vec::new();
        }
        let mut switches =
            vec![Switch { flag: "-Xint".to_owned(), part: Part::Tier("the optimising compiler".to_owned()) }];
        // Late passes come first: an early one often only prepares the code that a later one gets wrong.
        let passes = self.passes().optimisations().into_iter().rev();
        switches.extend(
            passes.map(|pass| Switch { flag: format!("{SKIP_PASS}{pass}"), part: Part::Optimisation }),
        );
        if tested.mode != Mode::Apk {
            switches.push(Switch {
                flag: "--instruction-set-features=default".to_owned(),
                part: Part::InstructionSet,
            });
        }
        switches
    }

    fn exclusion(&self, class: &str, method: &str) -> String {
        format!("{INTERPRET}{class}.{method}")
    }

    fn reproducer(&self, checks: &[Check]) -> Vec<TextFile> {
        reproducer::script(checks, |skipped| self.passes().without(skipped))
    }

    fn regression_test(&self, title: &str, test: &Test, tested: &Setup, expected: &str) -> Vec<TextFile> {
        reproducer::run_test(title, test, tested, expected)
    }
}
