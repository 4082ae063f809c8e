//! A campaign's options once they are checked, with nothing left to chance or on the user's disk.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::refuse;
use drover_common::wire::Payload;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::generate::Weights;
use crate::options::Options;
use crate::own_programs;
use crate::vm::Mode;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub targets: Vec<String>,
    pub reference: Option<String>,
    pub modes: Vec<Mode>,
    pub flags: Vec<String>,
    pub weights: Weights,
    pub first_seed: u64,
    /// How many programs to generate for each target and mode. `None` goes on until the time is up.
    pub tests: Option<u64>,
    /// Each is an [`OwnProgram`](own_programs::OwnProgram).
    pub programs: Vec<Digest>,
    pub rerun: bool,
}

impl Options {
    /// Checks the options, and puts their input files in `blobs`.
    pub fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        if self.programs.is_some() && (self.tests.is_some() || self.seed.is_some()) {
            refuse!(
                "--programs runs your programs in place of generated ones, so it takes no --tests or --seed"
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
            flags: own_programs::vm_flags(self.vm_flag.clone(), "--vm-flag")?,
            weights: Weights::default(),
            // Short enough to type, and for every reader of JSON to hold exactly.
            first_seed: self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 20),
            tests: if programs.is_some() { Some(0) } else { self.tests },
            programs: programs.unwrap_or_default(),
            rerun: self.rerun,
        }))
    }
}
