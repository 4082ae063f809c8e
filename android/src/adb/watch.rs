//! Learns from a device's log how the app's process ended.

use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::finding::FailureKind;

use super::custody::Custody;
use super::poll;
use crate::logcat::{self, Crash};
use crate::phone::End;

/// The buffers and lines that tell of crashes, and of processes that start and end.
pub const CRASH_FILTER: [&str; 11] = [
    "-b",
    "main",
    "-b",
    "system",
    "-b",
    "crash",
    "ActivityManager:I",
    "AndroidRuntime:I",
    "Process:I",
    "System.err:W",
    "*:E",
];

/// Each look goes this many milliseconds back, since a trace counts as fatal only once its process has ended.
const OVERLAP: u64 = 3000;
/// A tombstone, and the threads of an app that hangs, are written after the event is announced.
const FRAMES_TIME: Duration = Duration::from_secs(10);

/// Whether an app crashed only because Android went down under it.
pub fn is_systems_fault(crash: &Crash) -> bool {
    crash.trace.causes.iter().any(|cause| cause.exception.starts_with("android.os.DeadSystem"))
}

#[derive(Default)]
pub(super) struct Watch {
    /// In milliseconds of the device's clock: where the next look starts, and the last line that was seen.
    from: u64,
    latest: u64,
}

impl Watch {
    /// Ignores all that has been logged so far. The owner's log is never cleared.
    pub(super) fn start(custody: &Custody, stop: &Stop) -> Result<Self> {
        let last = custody.device.output(&["logcat", "-v", "threadtime", "-v", "epoch", "-t", "1"], stop)?;
        let latest = last_time(&last).unwrap_or_default();
        Ok(Self { from: latest + 1, latest })
    }

    /// `pid` is the last that the app was known to have.
    pub(super) fn end(&mut self, custody: &Custody, pid: Option<u32>, stop: &Stop) -> Result<Option<End>> {
        let Some(mut crash) = self.look(custody, pid, stop)? else {
            self.from = self.from.max(self.latest.saturating_sub(OVERLAP));
            return Ok(None);
        };
        if is_systems_fault(&crash) {
            bail!(custody.device.broken("Android's system server went down"));
        }
        let has_frames = |crash: &Crash| crash.trace.frames().next().is_some();
        if !has_frames(&crash) {
            let fuller = poll(FRAMES_TIME, stop, || match crash.kind {
                FailureKind::Hang => threads_of(&crash, custody, stop),
                _ => Ok(self.look(custody, pid, stop)?.filter(has_frames)),
            })?;
            crash = fuller.unwrap_or(crash);
        }
        Ok(crash.end())
    }

    fn look(&mut self, custody: &Custody, pid: Option<u32>, stop: &Stop) -> Result<Option<Crash>> {
        let from = format!("{}.{:03}", self.from / 1000, self.from % 1000);
        let words =
            [&["logcat", "-v", "threadtime", "-v", "epoch", "-d", "-T", &from], &CRASH_FILTER[..]].concat();
        let log = custody.device.output(&words, stop)?;
        self.latest = last_time(&log).unwrap_or(self.latest);
        let is_ours = |crash: &Crash| crash.is_of(&custody.package) || pid.is_some() && crash.pid == pid;
        Ok(logcat::crashes(&log).into_iter().find(|crash| crash.is_fatal && is_ours(crash)))
    }
}

/// The hang with its main thread's frames, which Android keeps in its drop box.
fn threads_of(hang: &Crash, custody: &Custody, stop: &Stop) -> Result<Option<Crash>> {
    let entries = custody.device.output(&["dumpsys", "dropbox", "--print", "data_app_anr"], stop)?;
    let mut dumped = entries.rsplit("\n========").flat_map(logcat::crashes);
    Ok(dumped.find(|dumped| dumped.pid == hang.pid && dumped.trace.frames().next().is_some()))
}

fn last_time(log: &str) -> Option<u64> {
    log.lines().rev().find_map(|line| {
        line.split_whitespace().next().filter(|time| time.contains('.'))?.replace('.', "").parse().ok()
    })
}
