//! The process that drives a campaign or leads a cluster.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// An owner writes at least this often.
pub const SIGN_OF_LIFE: Duration = Duration::from_secs(5);
/// Six signs of life missed, which leaves room for a slow store and for clocks that differ.
const PRESUMED_DEAD: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub host: String,
    pub pid: i32,
    /// Tells apart processes that had the same id, as in a restarted container.
    nonce: u64,
}

impl Owner {
    pub fn this_process() -> Self {
        static THIS: LazyLock<Owner> = LazyLock::new(|| Owner {
            host: drover_worker::host_name(),
            pid: rustix::process::getpid().as_raw_pid(),
            nonce: rand::random(),
        });
        THIS.clone()
    }

    /// Whether it ran on this machine and does so no more. A wrong guess here or in
    /// [`Self::is_alive`] does no harm to the store, since logs fence their writers.
    pub fn has_exited(&self) -> bool {
        let this = Self::this_process();
        let is_gone = |pid| rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::SRCH);
        let is_replaced = self.pid == this.pid && self.nonce != this.nonce;
        self.host == this.host
            && (is_replaced || rustix::process::Pid::from_raw(self.pid).is_none_or(is_gone))
    }

    pub fn is_alive(&self, last_wrote: Timestamp) -> bool {
        !self.has_exited() && Timestamp::now() < last_wrote + PRESUMED_DEAD
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "process {} on {}", self.pid, self.host)
    }
}
