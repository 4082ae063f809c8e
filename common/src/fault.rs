//! Why work could not be done. A fault is never a finding.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Fault {
    /// The campaign asks for something that cannot work anywhere, such as a flag that the VM rejects.
    #[error("{0}")]
    BadInput(String),
    /// This worker's copy of a target does not work; another worker's may.
    #[error("{name}: {problem}")]
    BrokenTarget { name: String, problem: String },
    /// Anything else, such as a full disk. The unit may succeed if it is tried again.
    #[error("{0}")]
    Machinery(String),
    #[error("cancelled")]
    Cancelled,
}

impl Fault {
    /// Faults cross the wire as text, so the cause is known by the system's words for it.
    pub fn is_full_disk(&self) -> bool {
        let text = self.to_string();
        text.contains("No space left on device") || text.contains("Disk quota exceeded")
    }
}

impl From<anyhow::Error> for Fault {
    /// Engines use `anyhow` throughout, and raise a `Fault` where they know who is to blame.
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::Machinery(format!("{error:#}")))
    }
}

/// Returns from the function with a [`Fault::BadInput`] whose message is formatted as by `format!`.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::fault::Fault::BadInput(format!($($message)*)).into())
    };
}
