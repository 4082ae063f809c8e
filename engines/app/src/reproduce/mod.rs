//! `reproduce`: exploring that is steered by a stack trace or a bug report, and ends when that crash appears.

mod judge;
mod options;
mod write_up;

use drover_android::trace::Trace;
use serde::{Deserialize, Serialize};

pub(crate) use self::judge::Judge;
pub use self::options::Reproduce;
pub(crate) use self::write_up::{Reproduction, shortfall};
use crate::report::BugReport;

/// The crash that is looked for. It has a trace, steps, or both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Goal {
    /// That of its file.
    pub name: String,
    /// With the names that the APK uses.
    pub trace: Option<Trace>,
    pub report: Option<BugReport>,
}
