//! A campaign's options once they are checked, with nothing left to chance or on the user's disk.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::refuse;
use drover_common::wire::Payload;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::art::{APK_MILLISECONDS, APK_RUNS, APK_TESTS};
use crate::dice::{Dice, Stream};
use crate::generate::{Profile, Weights, intel};
use crate::options::Options;
use crate::own_programs;
use crate::vm::{Driver, Mode, Setup};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub targets: Vec<String>,
    pub reference: Option<String>,
    pub modes: Vec<Mode>,
    pub flags: Vec<String>,
    pub varies_gc: bool,
    pub weights: Weights,
    pub first_seed: u64,
    /// How many programs to generate for each target and mode. `None` goes on until the time is up.
    pub tests: Option<u64>,
    /// Each is an [`OwnProgram`](own_programs::OwnProgram).
    pub programs: Vec<Digest>,
    pub rerun: bool,
}

impl Settings {
    /// For the unit that starts at `seed`.
    pub(crate) fn draw_setup(&self, driver: &dyn Driver, mode: Mode, seed: u64) -> Result<Setup> {
        let mut dice = Dice::new(seed, Stream::Flags);
        // The system chooses an app's collector.
        let varies_gc = self.varies_gc && mode != Mode::Apk;
        let gc = if varies_gc { driver.draw_gc_flags(&self.flags, &mut dice)? } else { Vec::new() };
        Ok(Setup { mode, flags: driver.draw_flags(mode, &[&gc[..], &self.flags].concat(), &mut dice) })
    }
}

pub(crate) fn weights(profile: Option<Profile>, config: Option<&Path>) -> Result<Weights> {
    match (profile, config) {
        (Some(_), Some(_)) => {
            refuse!("--config takes the place of --profile: name the profile in the file, as its `mode`")
        }
        (_, Some(config)) => intel::load(config),
        (profile, None) => Ok(profile.unwrap_or_default().weights()),
    }
}

impl Options {
    /// As flags of the setup, so that they stay with a failure.
    fn apk_flags(&self) -> Result<Vec<String>> {
        let milliseconds = self.apk_time.map(|time| u32::try_from(time.as_millis()).unwrap_or(u32::MAX));
        let options =
            [(APK_TESTS, self.apk_tests), (APK_RUNS, self.apk_runs), (APK_MILLISECONDS, milliseconds)];
        let flags: Vec<_> =
            options.into_iter().filter_map(|(flag, value)| Some(format!("{flag}{}", value?))).collect();
        if !flags.is_empty() && self.mode != [Mode::Apk] {
            refuse!("--apk-tests, --apk-runs and --apk-time need --mode apk, and no other mode");
        }
        if self.apk_runs == Some(0) || self.apk_tests.is_some_and(|tests| !(1..=128).contains(&tests)) {
            refuse!("--apk-runs must be at least 1, and --apk-tests from 1 to 128");
        }
        Ok(flags)
    }

    /// Checks the options, and puts their input files in `blobs`.
    pub fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        let generates = self.tests.or(self.seed).is_some() || self.profile.is_some() || self.config.is_some();
        if self.programs.is_some() && (generates || self.gc) {
            refuse!(
                "--programs runs your programs in place of generated ones, so it takes no --tests, --seed, --profile, --config or --gc"
            );
        }
        let programs =
            self.programs.as_deref().map(|folder| own_programs::upload(folder, blobs)).transpose()?;
        Ok(Payload::of(&Settings {
            targets: self.tested_vms().into_iter().chain(self.device.clone()).unique().collect(),
            reference: self.reference.clone(),
            modes: if self.mode.is_empty() {
                vec![Mode::Jit]
            } else {
                self.mode.iter().copied().unique().collect()
            },
            flags: [own_programs::vm_flags(self.vm_flag.clone(), "--vm-flag")?, self.apk_flags()?].concat(),
            varies_gc: self.gc,
            weights: weights(self.profile, self.config.as_deref())?,
            // Short enough to type, and for every reader of JSON to hold exactly.
            first_seed: self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 20),
            tests: if programs.is_some() { Some(0) } else { self.tests },
            programs: programs.unwrap_or_default(),
            rerun: self.rerun,
        }))
    }
}
