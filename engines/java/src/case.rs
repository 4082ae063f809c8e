//! A failure as text and flags, which any later version can run again.

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::outcome::Failure;
use drover_common::wire;
use serde::{Deserialize, Serialize};

use crate::print;
use crate::program::Program;
use crate::verdict::Symptom;
use crate::vm::{Schedule, Setup, TextFile};
use drover_android::java::javac::Language;

/// A program whose main class is `Test`, and how it is called.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Test {
    pub sources: Vec<TextFile>,
    pub language: Language,
    /// With none, its `main` is called.
    pub schedule: Option<Schedule>,
}

impl Test {
    pub(crate) fn of(program: &Program, schedule: Option<Schedule>) -> Self {
        let sources = vec![("Test.java".to_owned(), print::standalone(program))];
        Self { sources, language: language(program.release), schedule }
    }
}

/// What generated programs of this release are compiled as.
pub(crate) fn language(release: u32) -> Language {
    if release > Program::OLDEST_RELEASE { Language::LatestInline } else { Language::Java8 }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    pub test: Test,
    /// What the VM has to run first, if the test alone does not fail.
    pub history: Vec<Test>,
    pub setup: Setup,
    pub symptom: Symptom,
}

impl Case {
    pub(crate) fn store(&self, blobs: &dyn Blobs) -> Result<Digest> {
        blobs.put(&wire::encode(self))
    }

    pub(crate) fn load(digest: &Digest, blobs: &dyn Blobs) -> Result<Self> {
        wire::decode(&blobs.get(digest)?)
    }
}

/// The engine's part of a stored failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replay {
    pub case: Digest,
    pub symptom: Symptom,
    /// Of a generated program, whose model the same campaign can build again.
    pub seed: Option<u64>,
    /// The kind of VM that it failed on.
    pub family: String,
}

impl Replay {
    /// `None` for a failure that was only counted.
    pub(crate) fn of(failure: &Failure) -> Option<Self> {
        failure.replay.read().ok()
    }
}
