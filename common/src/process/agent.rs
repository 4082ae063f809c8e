//! A long-lived child that answers requests.
//!
//! Its standard input is a socket that carries both directions, because a VM prints what it likes on
//! stdout and stderr. A message is a big-endian `u32` length and that many bytes.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::meter::Meter;
use super::{Finished, Process};
use crate::engine::Stop;

/// What a dying process may cost on top of its limit, to write its crash log.
const LAST_WORDS: Duration = Duration::from_secs(30);

pub struct Agent {
    process: Process,
    socket: UnixStream,
}

pub enum Answer {
    Reply {
        message: Vec<u8>,
        cost: Duration,
    },
    /// The agent is gone. The output is what it printed since its last reply.
    Ended(Finished),
}

impl Agent {
    pub fn spawn(mut command: Command) -> Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        // Only a message that stops halfway waits this long; all other waiting is metered.
        socket.set_read_timeout(Some(LAST_WORDS))?;
        socket.set_write_timeout(Some(LAST_WORDS))?;
        command.stdin(OwnedFd::from(theirs));
        Ok(Self { process: Process::spawn(command)?, socket })
    }

    pub fn id(&self) -> u32 {
        self.process.child.id()
    }

    pub fn ask(&mut self, request: &[u8], limit: Duration, stop: &Stop) -> Result<Answer> {
        let meter = Meter::from_now(self.process.child.id());
        let length = u32::try_from(request.len())?.to_be_bytes();
        // If this fails the agent has died, which the wait for its reply finds out.
        self.socket.write_all(&[&length, request].concat()).ok();
        self.answer(meter, limit, stop)
    }

    /// Waits for a message that needs no request, such as the first.
    pub fn listen(&mut self, limit: Duration, stop: &Stop) -> Result<Answer> {
        self.answer(Meter::from_now(self.process.child.id()), limit, stop)
    }

    fn answer(&mut self, mut meter: Meter, limit: Duration, stop: &Stop) -> Result<Answer> {
        let in_time = self.process.wait_for(&self.socket, &mut meter, limit, stop)?;
        if in_time && let Ok(message) = self.read_message() {
            self.process.stdout.take()?;
            self.process.stderr.take()?;
            return Ok(Answer::Reply { message, cost: meter.cost() });
        }
        let exited =
            in_time && self.process.wait_for(&self.process.exit, &mut meter, limit + LAST_WORDS, stop)?;
        Ok(Answer::Ended(self.process.finish(exited, &meter)?))
    }

    fn read_message(&mut self) -> std::io::Result<Vec<u8>> {
        let mut length = [0; 4];
        self.socket.read_exact(&mut length)?;
        let length = u64::from(u32::from_be_bytes(length));
        // Grown as bytes arrive, since a VM that is being miscompiled may announce any length.
        let mut message = Vec::new();
        let read = (&self.socket).take(length).read_to_end(&mut message)?;
        if read as u64 == length { Ok(message) } else { Err(std::io::ErrorKind::UnexpectedEof.into()) }
    }
}
