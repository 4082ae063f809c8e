//! Turns a failing test into a failure for the store.

use anyhow::Result;
use drover_common::blob::{Blobs, Digest, Files};
use drover_common::outcome::Failure;
use drover_common::wire::{self, Payload};

use crate::case::{Case, Replay};
use crate::evidence::{Exhibit, ORIGINAL};
use crate::lab::Rig;
use crate::triage;
use crate::trial::Trial;
use crate::vm::Observation;

pub(super) struct Sighting {
    pub name: String,
    pub seed: Option<u64>,
    pub case: Case,
    pub trial: Trial,
    pub seen: Observation,
}

impl Sighting {
    /// One more of a bug that has samples enough: it costs no storage.
    pub(super) fn counted(&self, rig: &Rig, signature: &str) -> Failure {
        Failure {
            test: self.name.clone(),
            kind: self.case.symptom.kind,
            signature: signature.to_owned(),
            title: self.case.symptom.title(),
            target: rig.target().name.clone(),
            files: Files::new(),
            replay: Payload::default(),
        }
    }

    pub(super) fn stored(&self, rig: &Rig, blobs: &dyn Blobs) -> Result<Failure> {
        let (case, family) = (&self.case, rig.target().description.family.clone());
        let attempts = triage::attempts(rig.driver(), &case.setup, triage::SEEN_ONCE);
        let exhibit = Exhibit { folder: ORIGINAL, case, trial: &self.trial, attempts };
        let files = [
            exhibit.sources(),
            exhibit.outputs(rig, &self.seen),
            rig.driver().reproducer(&[exhibit.check(rig)]),
        ];
        let replay =
            Replay { case: case.store(blobs)?, symptom: case.symptom.clone(), seed: self.seed, family };
        let signature = self.signature(rig);
        Ok(Failure {
            files: exhibit.store(files.concat(), blobs)?,
            replay: Payload::of(&replay),
            ..self.counted(rig, &signature)
        })
    }

    /// Without a stack there is nothing to group by yet. Generated failures then wait together for triage,
    /// which bounds their number, while each of the user's programs keeps to itself.
    pub(super) fn signature(&self, rig: &Rig) -> String {
        let (symptom, family) = (&self.case.symptom, &rig.target().description.family);
        match self.seed {
            _ if symptom.has_stack() => symptom.signature(),
            Some(_) => format!("{} | {family} | unsorted", symptom.what),
            None => format!(
                "{} | {family} | program {}",
                symptom.what,
                Digest::of(wire::encode(&self.case.test)).short()
            ),
        }
    }
}
