//! Ends a confined process that uses too much memory or disk in all, which no resource limit can say.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};
use walkdir::os::unix::MetadataExt as _;

const MAX_MEMORY: u64 = 1536 << 20;
const MAX_DISK: u64 = 512 << 20;
/// What an entry costs at least, so that empty files count too.
const BLOCK: u64 = 4096;
const INTERVAL: Duration = Duration::from_millis(200);

/// Watches for as long as it lives.
pub(crate) struct Budget {
    pid: u32,
    overrun: Arc<OnceLock<&'static str>>,
    _alive: Sender<()>,
}

impl Budget {
    pub(crate) fn watch(pid: u32, folder: PathBuf) -> Result<Self> {
        let process =
            pidfd_open(Pid::from_raw(pid.cast_signed()).context("no process")?, PidfdFlags::empty())?;
        let (alive, gone) = mpsc::channel();
        let overrun = Arc::new(OnceLock::new());
        let verdict = overrun.clone();
        std::thread::spawn(move || {
            while gone.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let what = match (memory(pid), disk(&folder).saturating_add(deleted_but_open(pid))) {
                    (MAX_MEMORY.., _) => "more than 1.5 GiB of memory",
                    (_, MAX_DISK..) => "more than 512 MiB of disk",
                    _ => continue,
                };
                verdict.get_or_init(|| what);
                pidfd_send_signal(&process, Signal::KILL).ok();
            }
        });
        Ok(Self { pid, overrun, _alive: alive })
    }

    /// What the process was killed for using.
    pub(crate) fn overrun(&self) -> Option<&'static str> {
        self.overrun.get().copied()
    }

    /// Resident bytes.
    pub(crate) fn memory(&self) -> u64 {
        memory(self.pid)
    }

    pub(crate) fn open_files(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.pid)).map_or(0, Iterator::count)
    }
}

fn memory(pid: u32) -> u64 {
    let pages = procfs::process::Process::new(pid.cast_signed()).and_then(|process| process.statm());
    pages.map_or(0, |pages| pages.resident * procfs::page_size())
}

fn disk(folder: &Path) -> u64 {
    let size =
        |entry: Result<walkdir::DirEntry, walkdir::Error>| match entry.and_then(|entry| entry.metadata()) {
            // A folder that can be filled but not listed could hide any amount.
            Ok(file) if file.is_dir() && file.mode() & 0o700 == 0o300 => MAX_DISK,
            Ok(file) => (file.blocks() * 512).max(BLOCK),
            Err(_) => 0,
        };
    // An app could nest folders until we had no descriptors left.
    walkdir::WalkDir::new(folder).max_open(16).into_iter().map(size).sum()
}

fn deleted_but_open(pid: u32) -> u64 {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let files = descriptors.filter_map(|descriptor| fs::metadata(descriptor.path()).ok());
    files.filter(|file| file.nlink() == 0).map(|file| file.blocks() * 512).sum()
}

/// Removes a sandbox's folder, in which there may be folders that even their owner cannot read.
pub(crate) fn remove_folder(folder: &Path) {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700)).ok();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_folder(&entry.path());
        }
    }
    fs::remove_dir_all(folder).ok();
}
