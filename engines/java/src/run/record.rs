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
use crate::verdict::Symptom;
use crate::vm::Observation;

pub(super) struct Sighting {
    pub name: String,
    pub seed: Option<u64>,
    pub case: Case,
    pub trial: Trial,
    pub seen: Observation,
}

/// One more of a bug that has samples enough: it costs no storage.
pub(super) fn counted(rig: &Rig, name: &str, symptom: &Symptom, signature: &str) -> Failure {
    Failure {
        test: name.to_owned(),
        kind: symptom.kind,
        signature: signature.to_owned(),
        title: symptom.title(),
        target: rig.target().name.clone(),
        files: Files::new(),
        replay: Payload::default(),
    }
}

/// Without a stack there is nothing to group by yet. Such failures wait together for triage, which bounds their number.
pub(super) fn generated_signature(rig: &Rig, symptom: &Symptom) -> String {
    let family = &rig.target().description.family;
    if symptom.has_stack() { symptom.signature() } else { format!("{} | {family} | unsorted", symptom.what) }
}

impl Sighting {
    pub(super) fn counted(&self, rig: &Rig, signature: &str) -> Failure {
        counted(rig, &self.name, &self.case.symptom, signature)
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

    /// Each of the user's programs that fails without a stack keeps to itself.
    pub(super) fn signature(&self, rig: &Rig) -> String {
        let (symptom, family) = (&self.case.symptom, &rig.target().description.family);
        if self.seed.is_some() || symptom.has_stack() {
            return generated_signature(rig, symptom);
        }
        format!("{} | {family} | program {}", symptom.what, Digest::of(wire::encode(&self.case.test)).short())
    }
}
