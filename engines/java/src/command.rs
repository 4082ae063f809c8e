//! `coord java`: the engine's stages as commands of their own.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::generate::{Profile, generate};
use crate::program::Program;
use crate::{print, settings};

#[derive(Clone, Debug, clap::Subcommand)]
pub enum Command {
    /// Print the program of one seed as a whole Test.java, or save those of many
    Gen {
        /// The seed, as a campaign's results give it
        #[arg(long, value_name = "N")]
        seed: u64,

        /// What is generated
        #[arg(long, value_enum, ignore_case = true)]
        profile: Option<Profile>,

        /// A configuration file of Intel's Java Fuzzer, in place of a profile
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,

        /// The newest Java that a program may use. A campaign takes its VM's, or 8 for ART
        #[arg(long, value_name = "N", default_value_t = Program::OLDEST_RELEASE, value_parser = clap::value_parser!(u32).range(8..))]
        release: u32,

        /// How many seeds to save, from --seed on
        #[arg(long, value_name = "N", default_value_t = 1, requires = "output")]
        tests: u64,

        /// Save each program as DIR/SEED/Test.java, which --programs reads
        #[arg(long, short, value_name = "DIR")]
        output: Option<PathBuf>,
    },
}

impl Command {
    /// What to print.
    pub fn run(&self) -> Result<String> {
        let Self::Gen { seed, profile, config, release, tests, output } = self;
        let weights = settings::weights(*profile, config.as_deref())?;
        let source = |seed| print::standalone(&generate(seed, &weights, *release));
        let Some(output) = output else { return Ok(source(*seed)) };
        for seed in (0..*tests).map(|index| seed.wrapping_add(index)) {
            let folder = output.join(seed.to_string());
            fs::create_dir_all(&folder)
                .and_then(|()| fs::write(folder.join("Test.java"), source(seed)))
                .with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        Ok(String::new())
    }
}
