//! Drives Android's runtime: a host build, or a device's through adb.

mod alias;
mod app;
mod batch;
mod crash;
mod dexer;
mod flags;
mod machine;
mod passes;
mod recipe;
mod report;
mod reproducer;
mod support;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::target::{Description, Location};

use self::alias::Alias;
use self::dexer::Dexer;
use self::machine::{Machine, SHORT_LIMIT, Tool};
use self::passes::Passes;
pub(crate) use self::recipe::{APK_MILLISECONDS, APK_RUNS, APK_TESTS};
use self::recipe::{AT_FIRST_CALL, DEBUG_BUILD, INTERPRET, Recipe, SKIP_PASS};
use self::support::{HARNESS_CLASS, Support};
use crate::case::Test;
use crate::dice::Dice;
use crate::javac::Language;
use crate::jdk::Jdk;
use crate::vm::{Check, Driver, Mode, Observation, Part, Setup, Subject, Switch, TextFile, Warmth};

pub(crate) const FAMILY: &str = "art";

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
    accepted_flags: RefCell<HashMap<String, bool>>,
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
            accepted_flags: RefCell::default(),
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

    /// Runs a tool on the support classes alone, to learn about the tool.
    fn probe(&self, tool: Tool, options: &[String]) -> Result<bool> {
        let support = self.support_path(true);
        let input = match tool {
            Tool::Vm => vec!["-cp".to_owned(), support, HARNESS_CLASS.to_owned()],
            Tool::Dex2oat => vec![
                format!("--dex-file={support}"),
                format!("--oat-file={}/probe.odex", self.machine.run_folder()),
            ],
        };
        let command = self.machine.command(tool, &[options, &input].concat());
        Ok(self.machine.run(&command, SHORT_LIMIT, &Stop::default())?.succeeded())
    }

    /// A machine that does not answer accepts nothing; the run that follows reports it.
    fn accepts(&self, flag: &str) -> bool {
        let probe = || match flag {
            _ if flag.starts_with("-Xdrover:") => Ok(true),
            _ if flag.starts_with("--") => {
                self.probe(Tool::Dex2oat, &[flag.to_owned(), "--compiler-filter=verify".to_owned()])
            }
            _ => self.probe(Tool::Vm, &[flag.to_owned()]),
        };
        *self.accepted_flags.borrow_mut().entry(flag.to_owned()).or_insert_with(|| probe().unwrap_or(false))
    }

    fn usable(&self, mut drawn: Vec<String>, users: &[String]) -> Vec<String> {
        drawn.retain(|flag| !users.iter().any(|own| flags::clash(own, flag)) && self.accepts(flag));
        drawn
    }

    /// Those that dex2oat runs on a method that inlines another.
    fn passes(&self) -> &Passes {
        let dump = || -> Result<String> {
            let file = format!("{}/graphs", self.machine.run_folder());
            let options = [
                "-j1",
                "--compiler-filter=speed",
                "--verbose-methods=Bits.mix",
                &self.machine.cpu_option,
                &format!("--dump-cfg={file}"),
            ];
            self.probe(Tool::Dex2oat, &options.map(str::to_owned))?;
            Ok(String::from_utf8_lossy(&self.machine.read(&file, &Stop::default())?).into_owned())
        };
        self.passes.get_or_init(|| {
            Passes::from_dump(
                &dump()
                    .inspect_err(|error| tracing::warn!("dex2oat did not name its passes: {error:#}"))
                    .unwrap_or_default(),
            )
        })
    }

    /// Only dex2oat can skip a pass. Where that changes what its code does, the JIT's code is taken to change too.
    fn run_skipping(&mut self, recipe: &Recipe, batch: &[Subject], stop: &Stop) -> Result<Vec<Observation>> {
        let without = Recipe { mode: Mode::Aot, ..recipe.clone() };
        let with = Recipe { skipped_passes: Vec::new(), ..without.clone() };
        let (changed, unchanged) = (self.run_all(&without, batch, stop)?, self.run_all(&with, batch, stop)?);
        if changed
            .iter()
            .zip(&unchanged)
            .any(|(one, other)| (&one.ending, &one.output) != (&other.ending, &other.output))
        {
            return Ok(changed);
        }
        self.run_all(&Recipe { mode: recipe.mode, ..with }, batch, stop)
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
        Ok(if self.probe(Tool::Vm, &drawn)? { drawn } else { Vec::new() })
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
            self.install_support(stop)?;
        }
        match recipe.mode {
            Mode::Jit | Mode::Apk if !recipe.skipped_passes.is_empty() => {
                self.run_skipping(&recipe, batch, stop)
            }
            _ => self.run_all(&recipe, batch, stop),
        }
    }

    fn reference_setup(&self, tested: &Setup, shaken: bool) -> Setup {
        Setup { mode: Mode::Interpreter, flags: flags::for_reference(&tested.flags, shaken) }
    }

    fn plain_setups(&self, tested: &Setup) -> Vec<Setup> {
        match tested.mode {
            // Compiling on the calling thread makes a run repeatable.
            Mode::Jit if !tested.flags.iter().any(|flag| flags::clash(flag, AT_FIRST_CALL)) => {
                vec![tested.with(AT_FIRST_CALL), tested.clone()]
            }
            Mode::Apk => {
                [Mode::SpeedProfile, Mode::Jit].map(|mode| Setup { mode, flags: tested.flags.clone() }).into()
            }
            _ => vec![tested.clone()],
        }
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
