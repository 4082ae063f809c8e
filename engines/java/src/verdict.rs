//! Judges a run against the reference's.

use std::time::Duration;

use drover_common::finding::FailureKind;
use serde::{Deserialize, Serialize};

use crate::vm::{Ending, Observation};
use drover_android::java::javac::Classes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Pass,
    /// The test says nothing about the VM, for this cause.
    Discard(&'static str),
    Fail(Symptom),
}

impl Verdict {
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self, Self::Fail(_))
    }

    pub(crate) fn is_crash(&self) -> bool {
        matches!(self, Self::Fail(symptom) if symptom.kind == FailureKind::Crash)
    }

    pub(crate) fn shows(&self, symptom: &Symptom) -> bool {
        matches!(self, Self::Fail(own) if own == symptom)
    }
}

/// A failure, without addresses or a program's own names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Symptom {
    pub kind: FailureKind,
    /// Such as `SIGSEGV in C2-compiled code`.
    pub what: String,
    /// The VM's own top frames. Empty where the stack says nothing about the cause.
    pub frames: Vec<String>,
}

impl Symptom {
    pub(crate) fn stackless(kind: FailureKind, what: impl Into<String>) -> Self {
        Self { kind, what: what.into(), frames: Vec::new() }
    }

    pub(crate) fn has_stack(&self) -> bool {
        !self.frames.is_empty()
    }

    pub(crate) fn signature(&self) -> String {
        [std::slice::from_ref(&self.what), &self.frames].concat().join(" | ")
    }

    pub(crate) fn title(&self) -> String {
        self.frames.first().map_or(self.what.clone(), |frame| format!("{} at {frame}", self.what))
    }

    /// Whether another build would call this the same failure. Its lower frames may be inlined differently.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        // Wrong code may crash on one build and give a wrong result on the next.
        self.frames.first() == other.frames.first()
    }
}

/// What the VM under test may cost before it hangs. Compiling is its only extra work: C2 takes up to about two
/// seconds on a large method under stress flags, and code that keeps deoptimising is some ten times slower than
/// the interpreter.
pub(crate) fn hang_limit(reference: Duration) -> Duration {
    Duration::from_secs(10) + 20 * reference
}

/// Good enough to tell whether a confirmed hang is still there. Compiling takes time by the size of the classes:
/// this allows 2 s for the 12 KB of a whole generated program, and a third of a second for a reduced one.
pub(crate) fn short_hang_limit(reference: Duration, classes: &Classes) -> Duration {
    let bytes = classes.values().map(Vec::len).sum::<usize>().min(12_000);
    Duration::from_millis(250 + bytes as u64 / 7) + 4 * reference
}

/// The verdict, if the reference alone settles it.
pub(crate) fn of_reference(reference: &Observation) -> Option<Verdict> {
    match reference.ending {
        Ending::Finished => None,
        Ending::OverLimit => Some(Verdict::Discard("reference timed out")),
        _ => Some(judge("", reference)),
    }
}

pub(crate) fn judge(expected: &str, tested: &Observation) -> Verdict {
    match &tested.ending {
        Ending::Crashed(symptom) => Verdict::Fail(symptom.clone()),
        Ending::OverLimit => Verdict::Fail(Symptom::stackless(FailureKind::Hang, "Hang")),
        Ending::OutOfMemory => Verdict::Discard("out of memory"),
        Ending::StackOverflow => Verdict::Discard("stack overflow"),
        Ending::Finished if tested.output == expected => Verdict::Pass,
        Ending::Finished => Verdict::Fail(Symptom::stackless(FailureKind::Mismatch, "Wrong result")),
    }
}
