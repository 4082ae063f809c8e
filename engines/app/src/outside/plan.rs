//! Plans one unit for each instance on each app.

use std::collections::BTreeMap;

use anyhow::Result;
use drover_common::blob::Digest;
use drover_common::engine::Planner;
use drover_common::exhibits::Exhibits;
use drover_common::finding::{Change, Findings, OccurrenceId};
use drover_common::outcome::Report;
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use serde::{Deserialize, Serialize};

use crate::task::Settings;

/// A unit's task.
#[derive(Serialize, Deserialize)]
pub(super) struct Instance {
    pub subject: usize,
    pub number: u32,
}

/// The detail of its report.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Left {
    pub files: BTreeMap<String, Vec<Digest>>,
    /// Why the tool or the app could not run.
    pub complaint: Option<String>,
}

pub(crate) struct OutsidePlanner {
    settings: Settings,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    planned: usize,
    files: BTreeMap<String, Vec<Digest>>,
    complaints: Vec<String>,
}

impl OutsidePlanner {
    pub(crate) fn new(settings: Settings, checkpoint: Option<&Payload>) -> Result<Self> {
        Ok(Self { settings, state: checkpoint.map(Payload::read).transpose()?.unwrap_or_default() })
    }

    fn complain(&mut self, complaint: Option<String>) {
        let complaints = &mut self.state.complaints;
        complaints.extend(complaint.filter(|complaint| !complaints.contains(complaint)));
    }
}

impl Planner for OutsidePlanner {
    fn plan(&mut self, lane: Lane, _: &dyn Findings) -> Option<Work> {
        // Each app gets its first instance before any gets its second.
        let (planned, apps) = (self.state.planned, self.settings.subjects.len());
        let instance = Instance { subject: planned % apps, number: (planned / apps) as u32 };
        if lane != Lane::Fuzz || instance.number == self.settings.instances {
            return None;
        }
        self.state.planned += 1;
        let targets = vec![self.settings.device.clone()];
        Some(Work {
            lane,
            stage: "outside".to_owned(),
            targets,
            optional: false,
            task: Payload::of(&instance),
        })
    }

    fn fold(
        &mut self,
        _: &Work,
        report: &Report,
        _: &[OccurrenceId],
        _: &dyn Findings,
    ) -> Result<Vec<Change>> {
        let Left { mut files, complaint } = report.detail.read()?;
        // Two workers may each have an `emulator-5554`, and start in the same second.
        while files.keys().any(|path| self.state.files.contains_key(path)) {
            files = files.into_iter().map(|(path, file)| (path.replacen('/', "+/", 1), file)).collect();
        }
        self.state.files.extend(files);
        self.complain(complaint);
        Ok(Vec::new())
    }

    fn abandon(&mut self, work: &Work, why: &str) -> Result<Vec<Change>> {
        let package = &self.settings.subjects[work.task.read::<Instance>()?.subject].app.package;
        self.complain(Some(format!("an instance on {package} was given up: {why}")));
        Ok(Vec::new())
    }

    fn total_tests(&self) -> Option<u64> {
        None
    }

    fn times_each_unit(&self) -> bool {
        true
    }

    fn exhibits(&self) -> Exhibits {
        Exhibits { files: self.state.files.clone(), ..Exhibits::default() }
    }

    fn complaint(&self) -> Option<String> {
        (!self.state.complaints.is_empty()).then(|| self.state.complaints.join("\n"))
    }

    fn checkpoint(&self) -> Payload {
        Payload::of(&self.state)
    }
}
