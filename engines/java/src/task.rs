//! What the planner and the runners say to each other.

use drover_common::blob::Digest;
use drover_common::finding::{Analysis, FindingId, OccurrenceId};
use drover_common::outcome::Failure;
use serde::{Deserialize, Serialize};

use crate::triage::{Bucket, Miss, Suspect};
use crate::vm::Mode;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Programs that share one VM under test, and so its flags.
    Fuzz { first_seed: u64, count: u64, mode: Mode, known: Known },
    /// Gives the reason why the program cannot be run, if there is one.
    Own { program: Digest, mode: Mode },
    /// Gives an [`Analysed`].
    Analyse { occurrence: OccurrenceId, failure: Failure, buckets: Vec<Bucket> },
    /// Tries an analysed occurrence on a registered build. Gives a `Retest`.
    Compare { occurrence: OccurrenceId, suspect: Suspect },
    /// Tries an earlier finding on a target. Gives a `Retest`, and `failure` if it still fails.
    Rerun { finding: FindingId, suspect: Suspect, failure: Failure },
}

/// The frequent failures of a campaign, more of which are only counted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Known {
    pub signatures: Vec<String>,
    pub buckets: Vec<Bucket>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Analysed {
    /// It is one more of the bucket with this signature.
    Known(String),
    /// With why it fitted no bucket.
    New { analysis: Analysis, misses: Vec<Miss> },
}
