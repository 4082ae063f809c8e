//! The flags of a `java` campaign, which are also the keys of its file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use drover_common::target::DEFAULT_VM;
use itertools::Itertools;
use serde::Deserialize;

use crate::generate::Profile;
use crate::vm::Mode;

#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// A VM to test: a folder, or the name of a build. Repeat it for a matrix [default: the JDK on PATH]
    #[arg(long, value_name = "PATH|NAME")]
    pub vm: Vec<String>,

    /// A device whose ART is tested over adb. Repeat it for a matrix
    #[arg(long, value_name = "SERIAL")]
    pub device: Vec<String>,

    /// The VM whose interpreter gives the expected results [default: the VM under test]
    #[arg(long, value_name = "PATH|NAME")]
    pub reference: Option<String>,

    /// What is tested. Repeat it for a matrix [default: jit]
    #[arg(long, value_enum, ignore_case = true)]
    pub mode: Vec<Mode>,

    /// How many programs to generate for each VM and mode
    #[arg(long, value_name = "N")]
    pub tests: Option<u64>,

    /// The first program's seed [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    /// What is generated
    #[arg(long, value_enum, ignore_case = true)]
    pub profile: Option<Profile>,

    /// A configuration file of Intel's Java Fuzzer, in place of a profile
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Vary the collector, its options and its checks of the heap
    #[arg(long)]
    pub gc: bool,

    /// An extra flag for the VM under test. Repeat it for more
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub vm_flag: Vec<String>,

    /// Run your own programs: each folder in DIR has sources with a class Test, and maybe a file `flags`
    #[arg(long, value_name = "DIR")]
    pub programs: Option<PathBuf>,

    /// Run the store's findings again, to see which are fixed
    #[arg(long)]
    pub rerun: bool,

    /// With --mode apk: the most programs in one app, up to 128 [default: 128]
    #[arg(long, value_name = "N")]
    pub apk_tests: Option<u32>,

    /// With --mode apk: how often each app runs, with a recompilation between runs [default: 3]
    #[arg(long, value_name = "N")]
    pub apk_runs: Option<u32>,

    /// With --mode apk: the least time that each run takes, such as 20s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    #[serde(with = "humantime_serde")]
    pub apk_time: Option<Duration>,
}

impl Options {
    /// Every VM that the campaign names, by its path or name.
    pub fn vms(&self) -> Vec<String> {
        self.tested_vms().into_iter().chain(self.reference.clone()).unique().collect()
    }

    pub(crate) fn tested_vms(&self) -> Vec<String> {
        if self.vm.is_empty() && self.device.is_empty() {
            vec![DEFAULT_VM.to_owned()]
        } else {
            self.vm.clone()
        }
    }

    /// Resolves the paths of a campaign file that is in `folder`.
    pub fn relative_to(&mut self, folder: &Path) {
        self.programs = self.programs.take().map(|programs| folder.join(programs));
        self.config = self.config.take().map(|config| folder.join(config));
        for vm in self.vm.iter_mut().chain(&mut self.reference) {
            if folder.join(&*vm).exists() {
                *vm = folder.join(&*vm).display().to_string();
            }
        }
    }
}
