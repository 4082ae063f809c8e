//! `coord app crashes`: lists the crashes and hangs in a log.

use std::fmt;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::Result;
use drover_android::logcat::{self, Crash};
use drover_android::trace::{Frame, Trace};
use drover_common::finding::FailureKind;
use drover_common::refuse;
use serde::Serialize;

const MAX_BYTES: u64 = 2 << 30;

#[derive(Clone, Debug, clap::Args)]
pub struct Crashes {
    /// Logcat's output in any format, a tombstone, an ANR's traces or a pasted stack trace; - for standard input
    log: PathBuf,

    /// List only what happened in this app's processes
    #[arg(long, value_name = "PACKAGE")]
    package: Option<String>,
}

#[derive(Serialize)]
pub struct Listed(Vec<Entry>);

#[derive(Serialize)]
struct Entry {
    kind: FailureKind,
    fatal: bool,
    process: Option<String>,
    pid: Option<u32>,
    thread: String,
    exception: String,
    message: String,
    frames: Vec<String>,
    tag: String,
    line: usize,
    #[serde(skip)]
    trace: Trace,
}

impl Crashes {
    /// Blocks.
    pub fn run(&self) -> Result<Listed> {
        let bytes = match self.read() {
            Ok(bytes) => bytes,
            Err(error) => refuse!("cannot read {}: {error}", self.log.display()),
        };
        // PowerShell saves `adb logcat > FILE` as UTF-16, with a byte order mark that this call follows.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.starts_with("PK\x03\x04") || text.starts_with("\x1f\u{fffd}") {
            refuse!("{} is compressed: unpack it first", self.log.display());
        }
        let is_wanted = |crash: &Crash| self.package.as_ref().is_none_or(|package| crash.is_of(package));
        let (wanted, others): (Vec<_>, Vec<_>) = logcat::crashes(&text).into_iter().partition(is_wanted);
        if !others.is_empty() {
            tracing::info!("left out {} of other processes", others.len());
        }
        Ok(Listed(wanted.into_iter().map(Entry::from).collect()))
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let size = if self.log.as_os_str() == "-" {
            io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64
        } else {
            let file = std::fs::File::open(&self.log)?;
            match file.metadata()?.len() {
                ..=MAX_BYTES => file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64,
                size => size,
            }
        };
        if size > MAX_BYTES { Err(io::Error::other("it is larger than 2 GiB: split it")) } else { Ok(bytes) }
    }
}

impl From<Crash> for Entry {
    fn from(Crash { kind, is_fatal, process, pid, tag, line, trace }: Crash) -> Self {
        Self {
            kind,
            fatal: is_fatal,
            process,
            pid,
            thread: trace.thread.clone(),
            exception: trace.root().exception.clone(),
            message: trace.root().message.clone(),
            frames: trace.frames().map(Frame::name).collect(),
            tag,
            line,
            trace,
        }
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return write!(f, "No crash, hang or stack trace.");
        }
        for Entry { kind, fatal, process, exception, message, line, trace, .. } in &self.0 {
            let what = if *fatal { kind.to_string() } else { "logged, not fatal,".to_owned() };
            writeln!(f, "line {line}: {what} in {}", process.as_deref().unwrap_or("an unnamed process"))?;
            let colon = if message.is_empty() { "" } else { ": " };
            writeln!(f, "  {exception}{colon}{}", message.lines().next().unwrap_or_default())?;
            let (top, own) = (trace.frames().next(), trace.frames().find(|frame| frame.is_apps_own()));
            for frame in top.into_iter().chain(own.filter(|own| Some(*own) != top)) {
                writeln!(f, "    at {frame}")?;
            }
        }
        Ok(())
    }
}
