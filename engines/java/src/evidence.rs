//! The files that are stored with a failure.

use anyhow::Result;
use drover_common::blob::{Blobs, Files};
use itertools::Itertools;

use crate::case::Case;
use crate::lab::Rig;
use crate::trial::Trial;
use crate::verdict;
use crate::vm::{Check, Observation, Setup, TextFile};

/// A case's own folder in a reproducer.
pub(crate) const ORIGINAL: &str = "original";
pub(crate) const REDUCED: &str = "reduced";

/// A case with what it was seen to do.
pub(crate) struct Exhibit<'a> {
    pub folder: &'static str,
    pub case: &'a Case,
    pub trial: &'a Trial,
    /// The setups that `run.sh` tries.
    pub attempts: Vec<Setup>,
}

impl Exhibit<'_> {
    /// The tests of its history come first, and its own last.
    fn folders(&self) -> Vec<String> {
        let history =
            (1..=self.case.history.len()).map(|number| format!("{}-history/{number:02}", self.folder));
        history.chain([self.folder.to_owned()]).collect()
    }

    pub(crate) fn sources(&self) -> Vec<TextFile> {
        let mut files = Vec::new();
        for (folder, test) in self.folders().iter().zip(self.case.history.iter().chain([&self.case.test])) {
            let schedule =
                test.schedule.iter().map(|schedule| ("schedule".to_owned(), format!("{schedule}\n")));
            files.extend(
                test.sources
                    .iter()
                    .cloned()
                    .chain(schedule)
                    .map(|(path, text)| (format!("{folder}/{path}"), text)),
            );
        }
        files
    }

    pub(crate) fn check(&self, rig: &Rig) -> Check {
        Check {
            folder: self.folder.to_owned(),
            language: self.case.test.language,
            scheduled: if self.case.test.schedule.is_some() { self.folders() } else { Vec::new() },
            setups: self.attempts.clone(),
            reference: rig.driver().reference_setup(&self.case.setup, false),
            limit: verdict::hang_limit(self.trial.reference.cost),
        }
    }

    /// Both outputs, the log and the commands.
    pub(crate) fn outputs(&self, rig: &Rig, seen: &Observation) -> Vec<TextFile> {
        let (target, reference) = (&rig.target().description, &self.trial.reference);
        let vm = [
            format!("VM: {} {}, {} bits", target.family, target.version, target.bits),
            format!("CPU: {}", target.cpu_features.iter().join(" ")),
            format!("Command: {}", seen.command),
            format!("Reference: {}", rig.reference_target().description.version),
            format!("Reference command: {}\n", reference.command),
        ];
        let log = (!seen.log.is_empty()).then_some((rig.driver().log_name(), seen.log.clone()));
        let files = [
            ("expected.txt", reference.output.clone()),
            ("actual.txt", seen.output.clone()),
            ("vm.txt", vm.join("\n")),
        ];
        files.into_iter().chain(log).map(|(name, text)| (format!("{}/{name}", self.folder), text)).collect()
    }

    /// Stores `files`, and the case beside them so that it lasts as long as they do.
    pub(crate) fn store(&self, files: Vec<TextFile>, blobs: &dyn Blobs) -> Result<Files> {
        let mut stored = Files::from([(format!("{}/.case", self.folder), self.case.store(blobs)?)]);
        for (path, text) in files {
            stored.insert(path, blobs.put(text.as_bytes())?);
        }
        Ok(stored)
    }
}
