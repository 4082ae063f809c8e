//! What is kept of a crash.

use anyhow::Result;
pub(crate) use drover_android::bug::Bug;
use drover_android::trace::Frame;
use drover_common::blob::{Blobs, Files};
use drover_common::finding::Finding;
use drover_common::outcome::Failure;
use drover_common::wire::Payload;
use serde::{Deserialize, Serialize};

use crate::engine::AppEngine;
use crate::script::{self, Step};
use crate::task::Subject;

/// An occurrence that is only counted, until it is given a [`Recording`].
pub(crate) fn bare_failure(bug: &Bug, test: String, target: &str) -> Failure {
    Failure {
        test,
        kind: bug.kind,
        signature: bug.signature.clone(),
        title: bug.title.clone(),
        target: target.to_owned(),
        files: Files::new(),
        replay: Payload::default(),
    }
}

/// What an app's finding has beyond any other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Particulars {
    /// The root cause's class, or `ANR`.
    pub exception: String,
    /// `class.method`, of every cause.
    pub frames: Vec<String>,
    /// What `coord app replay` reads.
    pub script: String,
    pub device: String,
}

impl Particulars {
    /// `None` for the findings of other engines.
    pub fn of(finding: &Finding) -> Option<Self> {
        let best = (finding.engine == AppEngine::KIND).then(|| finding.best())?;
        let payload = best.analysis.as_ref().map_or(&best.failure.replay, |analysis| &analysis.detail);
        payload.read::<Recording>().ok().map(|recording| recording.particulars)
    }
}

/// All that is needed to see a bug again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recording {
    pub subject: Subject,
    pub particulars: Particulars,
}

impl Recording {
    pub(crate) fn new(subject: &Subject, bug: &Bug, steps: &[Step], device: &str) -> Self {
        let heading = format!("# {}\nsdk {}\n", bug.title.replace(char::is_control, " "), subject.sdk);
        let particulars = Particulars {
            exception: bug.trace.root().exception.clone(),
            frames: bug.trace.frames().map(Frame::name).collect(),
            script: heading + &script::print(steps),
            device: device.to_owned(),
        };
        Self { subject: subject.clone(), particulars }
    }

    /// The finding's folder, with this script and trace in `folder`.
    pub(crate) fn files(&self, folder: &str, bug: &Bug, blobs: &dyn Blobs) -> Result<Files> {
        let with_files = if self.subject.files.is_empty() { "" } else { " --files files" };
        let run = format!(
            "#!/bin/sh\ncd \"$(dirname \"$0\")\" && exec coord app replay {folder}/script.txt --apk apk{with_files}\n"
        );
        let trace = format!("Device: {}\n{}", self.particulars.device, bug.trace);
        let mut files = Files::from([
            (format!("{folder}/script.txt"), blobs.put(self.particulars.script.as_bytes())?),
            (format!("{folder}/trace.txt"), blobs.put(trace.as_bytes())?),
            ("run.sh".to_owned(), blobs.put(run.as_bytes())?),
        ]);
        let name =
            |index| if index == 0 { "apk/base.apk".to_owned() } else { format!("apk/split{index}.apk") };
        files.extend(self.subject.app.apks.iter().enumerate().map(|(index, apk)| (name(index), *apk)));
        files.extend(self.subject.files.iter().map(|(path, file)| (format!("files/{path}"), *file)));
        Ok(files)
    }
}
