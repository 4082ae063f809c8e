//! What a process has cost: its CPU time, plus the time that it chose to sleep.

use std::time::Duration;

use procfs::process::Process;

pub(super) struct Meter {
    process: Option<Process>,
    cpu_before: Duration,
    asleep: Duration,
}

impl Meter {
    pub(super) fn new(pid: u32, cpu_before: Duration) -> Self {
        Self { process: Process::new(pid.cast_signed()).ok(), cpu_before, asleep: Duration::ZERO }
    }

    pub(super) fn from_now(pid: u32) -> Self {
        let meter = Self::new(pid, Duration::ZERO);
        Self { cpu_before: meter.cpu(), ..meter }
    }

    /// Counts a tick in which no thread wanted a core, so that a deadlock reaches its limit too.
    pub(super) fn tick(&mut self, length: Duration) {
        let Some(Ok(threads)) = self.process.as_ref().map(Process::tasks) else { return };
        if threads.flatten().all(|thread| thread.stat().is_ok_and(|stat| stat.state == 'S')) {
            self.asleep += length;
        }
    }

    pub(super) fn cost(&self) -> Duration {
        self.cpu().saturating_sub(self.cpu_before) + self.asleep
    }

    fn cpu(&self) -> Duration {
        let Some(Ok(stat)) = self.process.as_ref().map(Process::stat) else { return self.cpu_before };
        Duration::from_millis((stat.utime + stat.stime) * 1000 / procfs::ticks_per_second())
    }
}
