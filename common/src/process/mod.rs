//! Child processes that never outlive their slot, under limits that a busy machine does not eat into.

mod agent;
mod capture;
mod daemon;
mod meter;

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self as os, Pid, PidfdFlags, Resource, Rlimit, Signal};

pub use self::agent::{Agent, Answer};
use self::capture::Capture;
pub use self::daemon::Daemon;
use self::meter::Meter;
use crate::engine::Stop;

/// How often a waiting slot looks at the limit and at [`Stop`].
const TICK: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// Killed by us, for its cost or for printing more than 64 MiB.
    OverLimit,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exit status {status}"),
            Self::Signalled(signal) => write!(f, "signal {signal}"),
            Self::OverLimit => write!(f, "over its time limit"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
    /// CPU time plus time spent asleep. Time spent waiting for a core is left out.
    pub cost: Duration,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

/// Runs a command to its end, or until it has cost `limit`.
pub fn run(mut command: Command, limit: Duration, stop: &Stop) -> Result<Finished> {
    command.stdin(Stdio::null());
    let mut process = Process::spawn(command)?;
    let mut meter = Meter::new(process.child.id(), Duration::ZERO);
    let exited = process.wait_for(&process.exit, &mut meter, limit, stop)?;
    process.finish(exited, &meter)
}

/// A command as a shell would read it, without its environment.
pub fn command_line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    shell_words(words.map(|word| word.to_string_lossy()))
}

/// Words quoted for a shell, so that each stays one word and none is expanded.
pub fn shell_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| match shell_escape::unix::escape(word.replace(':', "_").into()) {
        // The library also quotes for a colon, which means nothing to a shell and is in most flags of a VM.
        plain if !plain.starts_with('\'') => word.to_owned(),
        _ => shell_escape::unix::escape(word.into()).into_owned(),
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

struct Process {
    child: Child,
    /// Becomes readable when the child exits.
    exit: OwnedFd,
    stdout: Capture,
    stderr: Capture,
    reaped: bool,
}

impl Process {
    fn spawn(mut command: Command) -> Result<Self> {
        let (stdout, stderr) = (Capture::new()?, Capture::new()?);
        // In a group of its own, a child does not get the terminal's Ctrl-C, which would look like a crash.
        command.stdout(stdout.sink()?).stderr(stderr.sink()?).process_group(0);
        die_with_this_thread(&mut command);
        let child =
            command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let exit = os::pidfd_open(Pid::from_child(&child), PidfdFlags::empty())?;
        Ok(Self { child, exit, stdout, stderr, reaped: false })
    }

    /// Whether `source` became readable before the process went over its limits.
    fn wait_for(&self, source: &impl AsFd, meter: &mut Meter, limit: Duration, stop: &Stop) -> Result<bool> {
        let tick = Timespec::try_from(TICK)?;
        loop {
            stop.check()?;
            match poll(&mut [PollFd::new(source, PollFlags::IN)], Some(&tick)) {
                Ok(0) => meter.tick(TICK),
                Ok(_) => return Ok(true),
                Err(rustix::io::Errno::INTR) => continue,
                Err(error) => return Err(error.into()),
            }
            if meter.cost() > limit || self.stdout.is_flooded()? || self.stderr.is_flooded()? {
                return Ok(false);
            }
        }
    }

    fn finish(&mut self, exited: bool, meter: &Meter) -> Result<Finished> {
        let cost = meter.cost();
        let status = self.end()?;
        let ending = match (exited, status.code()) {
            (false, _) => Ending::OverLimit,
            (true, Some(code)) => Ending::Exited(code),
            (true, None) => Ending::Signalled(status.signal().unwrap_or_default()),
        };
        Ok(Finished { ending, stdout: self.stdout.take()?, stderr: self.stderr.take()?, cost })
    }

    fn end(&mut self) -> std::io::Result<std::process::ExitStatus> {
        // Once the child is reaped, its id may be another process's.
        if !std::mem::replace(&mut self.reaped, true) {
            os::kill_process_group(Pid::from_child(&self.child), Signal::KILL).ok();
        }
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end().ok();
    }
}

/// Makes the kernel kill the child even if we are killed outright, and keeps crashes from dumping core.
#[expect(unsafe_code)]
fn die_with_this_thread(command: &mut Command) {
    let parent = os::getpid();
    let prepare = move || {
        os::set_parent_process_death_signal(Some(Signal::KILL))?;
        os::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
        if os::getppid() == Some(parent) { Ok(()) } else { Err(std::io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor takes a lock.
    unsafe { command.pre_exec(prepare) };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Finished {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, limit, &Stop::default()).unwrap()
    }

    #[test]
    fn keeps_both_outputs_and_the_status() {
        let finished = shell("echo out; echo err >&2; exit 7", Duration::from_secs(60));
        assert_eq!(
            (finished.ending, &*finished.stdout, &*finished.stderr),
            (Ending::Exited(7), "out\n", "err\n")
        );
        assert_eq!(shell("kill -SEGV $$", Duration::from_secs(60)).ending, Ending::Signalled(11));
    }

    #[test]
    fn spinning_sleeping_and_flooding_all_meet_a_limit() {
        let short = Duration::from_millis(100);
        assert_eq!(shell("while :; do :; done", short).ending, Ending::OverLimit);
        assert_eq!(shell("exec sleep 600", short).ending, Ending::OverLimit);
        assert_eq!(shell("exec yes", Duration::from_secs(600)).ending, Ending::OverLimit);
    }

    #[test]
    fn time_without_a_core_costs_nothing() {
        let finished = shell("(sleep 1; kill -CONT $$) & kill -STOP $$", Duration::from_millis(500));
        assert!(finished.succeeded(), "{finished:?}");
    }

    #[test]
    fn words_stay_words() {
        let words = ["a b", "$(x)", "it's", "-XX:+Plain"];
        let finished = shell(&format!("printf '%s\\n' {}", shell_words(words)), Duration::from_secs(60));
        assert_eq!(finished.stdout.lines().collect::<Vec<_>>(), words);
    }
}
