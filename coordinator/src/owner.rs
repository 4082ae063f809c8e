//! The process that drives a campaign or leads a cluster.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use procfs::process::Process;
use serde::{Deserialize, Serialize};

/// An owner writes at least this often.
pub const SIGN_OF_LIFE: Duration = Duration::from_secs(5);
/// Six signs of life missed, which leaves room for a slow store and for clocks that differ.
const PRESUMED_DEAD: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub host: String,
    pub pid: i32,
    /// The boot and the container in which `pid` means something. Hosts' names are not that unique.
    pid_space: String,
    /// Tells apart processes that had the same id.
    started: Option<u64>,
}

/// `None` unless the process is running.
fn start_time(pid: i32) -> Option<u64> {
    let stat = Process::new(pid).ok()?.stat().ok()?;
    (stat.state != 'Z').then_some(stat.starttime)
}

impl Owner {
    pub fn this_process() -> Self {
        static THIS: LazyLock<Owner> = LazyLock::new(|| {
            let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
            let namespace = std::fs::read_link("/proc/self/ns/pid").unwrap_or_default();
            let pid = rustix::process::getpid().as_raw_pid();
            let pid_space = format!("{} {}", boot.trim(), namespace.display());
            Owner { host: drover_worker::host_name(), pid, pid_space, started: start_time(pid) }
        });
        THIS.clone()
    }

    /// Whether it ran beside this process and does so no more. A wrong guess here or in
    /// [`Self::is_alive`] does no harm to the store, since logs fence their writers.
    pub fn has_exited(&self) -> bool {
        self.pid_space == Self::this_process().pid_space && start_time(self.pid) != self.started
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
