//! `reproduce`: exploring that is steered by a stack trace or a bug report, and ends when that crash appears.

mod judge;
mod llm;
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
    /// A language model's reading of the report. It only steers.
    pub proposal: Option<BugReport>,
}

impl Goal {
    /// A folder's report that says nothing does not keep the others from running.
    pub(crate) fn is_empty(&self) -> bool {
        self.report.is_none() && self.trace.is_none()
    }
}
