//! Confines a process that runs other people's code, with what Linux offers to any user: Landlock for files,
//! seccomp for the network and other processes, and resource limits.

mod budget;
mod syscalls;

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use drover_common::refuse;
use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
use rustix::process::{Resource, Rlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

pub(crate) use self::budget::{Budget, remove_folder};

/// What any dynamically linked program needs. None of it is a user's.
const SYSTEM: [&str; 12] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/etc/ld.so.cache",
    "/dev/null",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
];

const LIMITS: [(Resource, u64); 4] = [
    // A JVM reserves about twice the memory that it may write to.
    (Resource::As, 8 << 30),
    (Resource::Data, 4 << 30),
    (Resource::Fsize, 256 << 20),
    (Resource::Nofile, 4096),
];

/// Lets `command` read `readable`, write in `folder`, and nothing else. It starts there, with no environment.
#[expect(unsafe_code)]
pub(crate) fn confine(command: &mut Command, readable: &[PathBuf], folder: &Path) -> Result<()> {
    let files = file_rules(readable, folder)?;
    let filters = syscalls::filters()?;
    command.env_clear().current_dir(folder);
    let enter = move || {
        for (resource, limit) in LIMITS {
            let limit = rustix::process::getrlimit(resource).maximum.map_or(limit, |hard| hard.min(limit));
            setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) })?;
        }
        // With both of these, root does not get its capabilities back by starting a program.
        set_no_new_privs(true)?;
        let none = CapabilitySet::empty();
        set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        // SAFETY: the call takes a descriptor that `files` keeps open, and no pointer.
        if unsafe { libc::syscall(libc::SYS_landlock_restrict_self, files.as_raw_fd(), 0) } != 0 {
            return Err(io::Error::last_os_error());
        }
        filters
            .iter()
            .try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error()))
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor takes a lock.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

fn file_rules(readable: &[PathBuf], folder: &Path) -> Result<OwnedFd> {
    let read = AccessFs::from_read(ABI::V3);
    // No links or devices: what we find in the folder afterwards is then really in it.
    let write = AccessFs::from_all(ABI::V3)
        & !(AccessFs::Execute | AccessFs::MakeSym | AccessFs::MakeChar | AccessFs::MakeBlock)
        & !(AccessFs::MakeSock | AccessFs::MakeFifo);
    let rules = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V3))
        .and_then(Ruleset::create)
        .and_then(|rules| rules.add_rules(path_beneath_rules(SYSTEM, read)))
        .and_then(|rules| rules.add_rules(path_beneath_rules(readable, read)))
        .and_then(|rules| rules.add_rules(path_beneath_rules([folder], write)))
        .context("cannot set up the sandbox")?;
    match rules.into() {
        Some(descriptor) => Ok(descriptor),
        None => refuse!(
            "apps run only in a sandbox, which needs Landlock: this kernel is older than Linux 5.13, \
             does not list it in /sys/kernel/security/lsm, or a seccomp profile forbids it"
        ),
    }
}
