//! A program that a test has started.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use rustix::process::Pid;
pub use rustix::process::Signal;
use tempfile::NamedTempFile;

use crate::eventually;

/// Killed when dropped. If the test is failing by then, its log is printed.
pub struct Running {
    child: Child,
    title: String,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    /// The command gets only the variables that were set on it, `PATH` and `HOME`.
    pub fn start(command: &Command) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        // A server must not outlive a test run that is killed.
        let mut guarded = Command::new("/usr/bin/setpriv");
        guarded.args(["--pdeathsig", "KILL"]).arg(command.get_program()).args(command.get_args());
        guarded.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"));
        guarded.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        guarded.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        guarded.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let title = drover_common::process::command_line(command);
        Self { child: guarded.spawn().unwrap(), title, stdout, stderr }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&mut self, signal: Signal) {
        assert!(self.is_alive(), "`{}` has ended", self.title);
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn is_alive(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Its stderr so far.
    pub fn log(&self) -> String {
        text_of(&self.stderr)
    }

    /// Waits for a line of the log that holds `words`, and returns what follows them there.
    #[track_caller]
    pub fn wait_for(&mut self, words: &str) -> String {
        eventually(&format!("{words:?} in the log"), || {
            let was_alive = self.is_alive();
            let log = self.log();
            let rest = log.split_once(words).and_then(|(_, rest)| Some(rest.split_once('\n')?.0.to_owned()));
            assert!(was_alive || rest.is_some(), "`{}` ended without saying {words:?}", self.title);
            rest
        })
    }

    #[track_caller]
    pub fn wait(mut self) -> Ran {
        let status = eventually(&format!("the end of `{}`", self.title), || self.child.try_wait().unwrap());
        Ran {
            status: status.code().unwrap_or_else(|| 128 + status.signal().unwrap()),
            stdout: text_of(&self.stdout),
            stderr: self.log(),
            title: self.title.clone(),
        }
    }
}

fn text_of(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            println!("--- {}\n{}", self.title, lines[lines.len().saturating_sub(40)..].join("\n"));
        }
    }
}

/// A program that has ended. Its checks show all that it printed when they fail.
pub struct Ran {
    /// As a shell reports it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    title: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stdout.contains(words) || self.stderr.contains(words), "no {words:?} from {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("{error} in {self}"),
        }
    }
}

impl std::fmt::Display for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{}` (status {})\n{}{}", self.title, self.status, self.stdout, self.stderr)
    }
}
