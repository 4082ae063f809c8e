//! What one run of one program was seen to do. Judging it is `verdict`'s job.

use std::time::Duration;

use crate::verdict::Symptom;

#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub ending: Ending,
    /// What the program printed or returned, then its exit status unless that is 0.
    pub output: String,
    /// The VM's crash log, or else its own output.
    pub log: String,
    /// How the VM was started.
    pub command: String,
    pub cost: Duration,
    pub coverage: Coverage,
}

impl Observation {
    pub(crate) fn exited_badly(&self) -> bool {
        self.output.lines().last().is_some_and(|line| line.contains("exit status "))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Finished,
    Crashed(Symptom),
    OverLimit,
    OutOfMemory,
    StackOverflow,
}

impl Ending {
    pub(crate) fn is_crash(&self) -> bool {
        matches!(self, Self::Crashed(_))
    }

    /// For a program that ended with the Java errors that `text` names.
    pub(crate) fn after_errors(text: &str) -> Self {
        if text.contains("java.lang.OutOfMemoryError") {
            Self::OutOfMemory
        } else if text.contains("java.lang.StackOverflowError") {
            Self::StackOverflow
        } else {
            Self::Finished
        }
    }
}

/// What the VM says that it did with the program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coverage {
    /// The class and name of each method that was top-tier code at a call.
    pub optimised: Vec<(String, String)>,
    pub replaced_on_stack: bool,
    pub deoptimised: bool,
}
