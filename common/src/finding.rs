//! Bugs, their occurrences, and what triage knows about them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::blob::Files;
use crate::campaign::CampaignId;
use crate::outcome::Failure;
use crate::wire::Payload;

pub type FindingId = String;

/// How many occurrences of a finding keep their files. It bounds what a frequent bug costs.
pub const MAX_SAMPLES: usize = 16;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FailureKind {
    Crash,
    Hang,
    Mismatch,
}

/// One failure in one campaign.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OccurrenceId {
    pub campaign: CampaignId,
    pub unit: u64,
    /// Its place in the unit's [`Report::failures`](crate::outcome::Report::failures).
    pub index: u32,
}

/// One bug across the whole store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: FindingId,
    pub engine: String,
    pub signatures: BTreeSet<String>,
    /// Occurrences by campaign.
    pub counts: BTreeMap<CampaignId, u64>,
    /// Never empty. Those with the best analysis come first, and [`MAX_SAMPLES`] are kept.
    pub samples: Vec<Sample>,
    /// By build name.
    pub builds: BTreeMap<String, Retest>,
    /// Set by `coord mark known`: a link to the bug's entry elsewhere.
    pub known: Option<String>,
}

impl Finding {
    /// The sample that speaks for the finding.
    pub fn best(&self) -> &Sample {
        &self.samples[0]
    }

    pub fn title(&self) -> &str {
        let best = self.best();
        best.analysis.as_ref().map_or(&best.failure.title, |analysis| &analysis.title)
    }

    pub fn count(&self) -> u64 {
        self.counts.values().sum()
    }

    /// Its occurrences in one campaign, or in all.
    pub fn count_in(&self, campaign: Option<&str>) -> u64 {
        campaign.map_or_else(|| self.count(), |campaign| self.counts.get(campaign).copied().unwrap_or(0))
    }

    /// Whether triage has reduced a sample, after which it regroups the finding no more.
    pub fn is_settled(&self) -> bool {
        self.best().analysis.as_ref().is_some_and(|analysis| analysis.reduced_size.is_some())
    }
}

/// An occurrence that is kept whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub occurrence: OccurrenceId,
    pub failure: Failure,
    pub analysis: Option<Analysis>,
}

/// What triage found out about one occurrence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub title: String,
    pub confirmed: Runs,
    /// The optimisations whose removal hides the bug.
    pub culprits: Vec<String>,
    /// Labelled facts for people, in order, such as the method, the tier and the flags.
    pub facts: Vec<(String, String)>,
    /// The size of the reduced test; `None` until it is reduced. The smallest speaks for the finding, and
    /// a finding's grouping has settled once it has one.
    pub reduced_size: Option<u64>,
    /// Laid over the failure's own files.
    pub files: Files,
    /// What the engine needs to run it again and to recognise its like.
    pub detail: Payload,
}

/// "k of n runs".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runs {
    pub failed: u32,
    pub of: u32,
}

impl std::fmt::Display for Runs {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} of {} runs", self.failed, self.of)
    }
}

/// What a finding's programs did on some target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Retest {
    Fails(Runs),
    /// The original and the reduced program both passed, as often as their flakiness requires.
    Passes {
        runs: u32,
    },
    NotTested {
        why: String,
    },
}

/// What triage decides. Engines speak in signatures; the catalogue maps them to findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    /// Moves an occurrence, with its analysis, to the finding that has `signature`, which is created if
    /// there is none. A finding that is left empty gives up its signatures, and its id redirects.
    Regroup { occurrence: OccurrenceId, failure: Failure, signature: String },
    /// The finding that has `signature` is the same bug as the one that has `into`.
    Merge { signature: String, into: String },
    /// Sets an occurrence's analysis, and makes it a sample if it is among the best.
    Analyse { occurrence: OccurrenceId, failure: Failure, analysis: Analysis },
    /// Fills a row in the table of builds of the finding that has `signature`.
    Tried { signature: String, build: String, result: Retest },
    /// The campaign reran an earlier finding on one of its targets.
    Reran { finding: FindingId, target: String, result: Retest },
}

/// The store's findings, as a planner sees them.
pub trait Findings {
    fn all(&self) -> Box<dyn Iterator<Item = &Finding> + '_>;
    fn with_signature(&self, signature: &str) -> Option<&Finding>;
}
