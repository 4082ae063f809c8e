//! What a setup means on ART: the commands that take one dex file to its results.
//!
//! A flag that starts with `--` is the compiler's, one that starts with `-Xdrover:` is ours, and the rest are the VM's.

use anyhow::Result;
use drover_common::refuse;

use super::flags::clash;
use super::machine::Tool;
use crate::vm::{Mode, Setup};

pub(super) const OURS: &str = "-Xdrover:";
pub(super) const SKIP_PASS: &str = "-Xdrover:skip-pass=";
pub(super) const INTERPRET: &str = "-Xdrover:interpret=";
pub(super) const REPLACE_ON_STACK: &str = "-Xdrover:osr";
pub(super) const SHAKE: &str = "-Xdrover:shake";
pub(crate) const APK_TESTS: &str = "-Xdrover:apk-tests=";
pub(crate) const APK_RUNS: &str = "-Xdrover:apk-runs=";
pub(crate) const APK_MILLISECONDS: &str = "-Xdrover:apk-milliseconds=";
pub(super) const DEBUG_BUILD: &str = "-XXlib:libartd.so";
pub(super) const AT_FIRST_CALL: &str = "-Xjitthreshold:0";

/// A profile from a method's second call or back edge on, and compiled code after its fifth.
const LOW_THRESHOLDS: [&str; 2] = ["-Xjitwarmupthreshold:2", "-Xjitthreshold:5"];
/// A program's loops end before code for them is ready, unless its methods are made to wait.
const OSR_THRESHOLDS: [&str; 2] = ["-Xjitosrthreshold:60000", "-Xjitosrthreshold:10"];

const SAVE_PROFILE: [&str; 5] = [
    "-Xjitsaveprofilinginfo",
    // The VM would not exit before its saver had slept for five seconds.
    "-Xps-save-resolved-classes-delay-ms:1",
    "-Xps-min-methods-to-save:0",
    "-Xps-min-classes-to-save:0",
    "-Xps-profile-aot-code",
];

/// Their schedules have to fit in one adb command.
const MAX_GROUP_SIZE: usize = 128;

#[derive(Clone)]
pub(super) struct Recipe {
    pub mode: Mode,
    pub vm: Vec<String>,
    pub compiler: Vec<String>,
    pub skipped_passes: Vec<String>,
    /// For `Prologues.java`.
    pub edits: Vec<String>,
    pub shaken: bool,
    /// How many programs share a dex file and a VM.
    pub group_size: usize,
    pub apk_runs: u32,
    pub apk_milliseconds: u32,
}

/// Where the commands find their files, and what they assume of the machine.
pub(super) struct Site<'a> {
    /// Has [`DEX`], an empty [`PROFILE`], `oat/ISA/`, and [`PASSES`] if any is skipped.
    pub folder: &'a str,
    pub support: &'a str,
    pub isa: &'a str,
    pub cpu_option: &'a str,
}

pub(super) const DEX: &str = "classes.dex";
pub(super) const PROFILE: &str = "profile";
pub(super) const PASSES: &str = "passes";

impl Recipe {
    pub(super) fn of(setup: &Setup, is_scheduled: bool) -> Result<Self> {
        let mut recipe = Self {
            mode: setup.mode,
            vm: Vec::new(),
            compiler: Vec::new(),
            skipped_passes: Vec::new(),
            edits: Vec::from_iter(is_scheduled.then(|| "scheduled".to_owned())),
            shaken: false,
            group_size: MAX_GROUP_SIZE,
            apk_runs: 3,
            apk_milliseconds: 0,
        };
        for flag in &setup.flags {
            match flag.as_str() {
                "-Xint" => recipe.mode = Mode::Interpreter,
                // The option that follows it says by itself whom it is for.
                "-Xcompiler-option" => {}
                SHAKE => recipe.shaken = true,
                REPLACE_ON_STACK => recipe.edits.push("osr".to_owned()),
                _ if let Some(method) = flag.strip_prefix(INTERPRET) => {
                    recipe.edits.push(format!("interpret={method}"));
                }
                _ if let Some(pass) = flag.strip_prefix(SKIP_PASS) => {
                    recipe.skipped_passes.push(pass.to_owned());
                }
                _ if let Some(Ok(size @ 1..=MAX_GROUP_SIZE)) =
                    flag.strip_prefix(APK_TESTS).map(str::parse) =>
                {
                    recipe.group_size = size;
                }
                _ if let Some(Ok(runs @ 1..)) = flag.strip_prefix(APK_RUNS).map(str::parse) => {
                    recipe.apk_runs = runs;
                }
                _ if let Some(Ok(time)) = flag.strip_prefix(APK_MILLISECONDS).map(str::parse) => {
                    recipe.apk_milliseconds = time;
                }
                _ if flag.starts_with(OURS) => refuse!("{flag} is not one of Drover's flags for ART"),
                _ if flag.starts_with("--") => {
                    // The JIT would add up two sets of CPU features.
                    recipe.compiler.retain(|earlier| !clash(earlier, flag));
                    recipe.compiler.push(flag.clone());
                }
                _ => recipe.vm.push(flag.clone()),
            }
        }
        Ok(recipe)
    }

    /// Those of the VM include the class path and end with `program`. The last command's output is the result.
    pub(super) fn commands(&self, site: &Site, program: &[String]) -> Vec<(Tool, Vec<String>)> {
        let vm = |options: Vec<String>| {
            let class_path = ["-cp".to_owned(), format!("{}:{}/{DEX}", site.support, site.folder)];
            (Tool::Vm, [&options[..], &self.vm, &class_path, program].concat())
        };
        let no_jit = || vec!["-Xusejit:false".to_owned()];
        let profile = format!("{}/{PROFILE}", site.folder);
        match self.mode {
            Mode::Interpreter => vec![vm([no_jit(), vec!["-Xint".to_owned()]].concat())],
            Mode::Jit | Mode::Apk => vec![vm(self.jit_options(site))],
            Mode::Aot => vec![self.dex2oat(site, &["--compiler-filter=speed"]), vm(no_jit())],
            Mode::SpeedProfile => {
                let saving = SAVE_PROFILE
                    .map(str::to_owned)
                    .into_iter()
                    .chain([format!("-Xps-profile-path:{profile}")]);
                vec![
                    vm(no_jit().into_iter().chain(self.thresholds()).chain(saving).collect()),
                    self.dex2oat(
                        site,
                        &["--compiler-filter=speed-profile", &format!("--profile-file={profile}")],
                    ),
                    vm(no_jit()),
                ]
            }
        }
    }

    fn thresholds(&self) -> Vec<String> {
        let osr = OSR_THRESHOLDS[usize::from(self.edits.iter().any(|edit| edit == "osr"))];
        let is_set = self.vm.iter().any(|flag| flag.starts_with("-Xjit") && flag.contains("threshold:"));
        LOW_THRESHOLDS.into_iter().chain([osr]).filter(|_| !is_set).map(str::to_owned).collect()
    }

    fn jit_options(&self, site: &Site) -> Vec<String> {
        // Before Android 10 the VM runs dex2oat on its class path, which would leave the JIT nothing to do.
        let compiler = ["--compiler-filter=verify".to_owned()].into_iter().chain(self.compiler_options(site));
        let compiler = compiler.flat_map(|option| ["-Xcompiler-option".to_owned(), option]);
        let is_on = !self.vm.iter().any(|flag| flag == "-Xusejit:false");
        ["-Xusejit:true", &format!("-Ddrover.jit={is_on}"), "-verbose:jit,deopt"]
            .map(str::to_owned)
            .into_iter()
            .chain(self.thresholds())
            .chain(compiler)
            .collect()
    }

    fn compiler_options(&self, site: &Site) -> Vec<String> {
        let names_cpu = self.compiler.iter().any(|option| option.starts_with("--instruction-set-"));
        (!names_cpu).then(|| site.cpu_option.to_owned()).into_iter().chain(self.compiler.clone()).collect()
    }

    fn dex2oat(&self, site: &Site, filter: &[&str]) -> (Tool, Vec<String>) {
        let Site { folder, support, isa, .. } = site;
        let mut arguments = vec![
            "-j1".to_owned(),
            format!("--dex-file={folder}/{DEX}"),
            format!("--oat-file={folder}/oat/{isa}/classes.odex"),
            format!("--class-loader-context=PCL[{support}]"),
        ];
        arguments.extend(filter.iter().map(|option| (*option).to_owned()).chain(self.compiler_options(site)));
        if !self.skipped_passes.is_empty() {
            arguments.push(format!("--run-passes={folder}/{PASSES}"));
        }
        (Tool::Dex2oat, arguments)
    }
}
