//! A child that runs beside its owner, such as an emulator.

use std::process::Command;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::meter::Meter;
use super::{Finished, Process};

/// Its whole process group is killed when it is dropped.
pub struct Daemon(Process);

impl Daemon {
    pub fn spawn(mut command: Command) -> Result<Self> {
        command.stdin(std::process::Stdio::null());
        Process::spawn(command).map(Self)
    }

    pub fn has_ended(&self) -> bool {
        poll(&mut [PollFd::new(&self.0.exit, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    /// Kills it if it is still running.
    pub fn finish(&mut self) -> Result<Finished> {
        let meter = Meter::new(self.0.child.id(), std::time::Duration::ZERO);
        self.0.finish(self.has_ended(), &meter)
    }
}
