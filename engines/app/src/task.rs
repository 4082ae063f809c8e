//! What the planner and the runners tell each other.

use std::collections::BTreeSet;

use drover_android::app::App;
use drover_common::blob::{Digest, Files};
use drover_common::finding::OccurrenceId;
use drover_common::outcome::Failure;
use serde::{Deserialize, Serialize};

use crate::devices::Choice;
use crate::explore::Reach;
use crate::outside::Outsider;
use crate::reproduce::Goal;
use crate::strategy::StrategyName;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub subjects: Vec<Subject>,
    pub device: String,
    pub choice: Choice,
    /// A tool that explores in our place.
    pub outsider: Option<Outsider>,
    pub strategy: StrategyName,
    /// For each instance.
    pub events: Option<u64>,
    /// For each subject.
    pub instances: u32,
    pub seed: u64,
    /// The texts of the user's block list and log-in script.
    pub block: String,
    pub login: Option<String>,
    /// The user's own model of the app.
    pub droidgraph: Option<Digest>,
    /// The crashes to reproduce, one for each subject; none if the apps are only explored.
    pub goals: Vec<Goal>,
}

impl Settings {
    /// What tells a subject from the others.
    pub(crate) fn name_of(&self, subject: usize) -> &str {
        let goal = self.goals.get(subject).filter(|_| self.goals.len() > 1);
        goal.map_or(&self.subjects[subject].app.package, |goal| &goal.name)
    }
}

/// An app, and the phone that it is tested on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub app: App,
    pub sdk: u32,
    /// The user's own, for shared storage.
    pub files: Files,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    Explore(Stretch),
    /// Confirms and minimises a failure. The report's detail is its analysis.
    Triage {
        occurrence: OccurrenceId,
        failure: Failure,
    },
}

/// A part of one instance's exploration, which starts from a fresh install.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stretch {
    pub subject: usize,
    pub instance: u32,
    /// How many events the instance has sent before.
    pub start: u64,
    pub events: u64,
    /// What the instances on this subject had learnt by then.
    pub memories: Vec<Digest>,
}

/// The detail of a stretch's report.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Explored {
    pub events: u64,
    /// It includes those that the stretch started with.
    pub memory: Option<Digest>,
    /// Its part of `test_suite.txt`.
    pub suite: Option<Digest>,
    /// Its part of `methods.txt`.
    pub method_names: Option<Digest>,
    /// Its line of `trial.jsonl`, and whether that is the last.
    pub trial: Option<(Digest, bool)>,
    pub reach: Reach,
    /// The lines of the block list that met what they name.
    pub matched_rules: BTreeSet<String>,
    /// The steps of the goal's report that were carried out.
    pub followed: BTreeSet<usize>,
    /// The signature of the crash that met the goal, and the files for its reporter.
    pub reproduced: Option<String>,
    pub write_up: Files,
    /// Set if the app dies at every launch, so that there is nothing more to explore.
    pub is_over: bool,
    /// Why the app cannot run on the device.
    pub complaint: Option<String>,
}
