//! An emulator that we boot from an AVD. Whatever happens on it is forgotten when it ends.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::process::{self, Daemon};
use drover_common::refuse;
use itertools::Itertools;
use tempfile::TempDir;

use super::poll;
use super::system::System;
use crate::{Device, sdk};

/// A first boot on a busy machine.
const BOOT_TIME: Duration = Duration::from_secs(600);
const COMMAND_TIME: Duration = Duration::from_secs(60);

/// Each emulator takes an even port from here on, and the one after it.
const FIRST_PORT: u16 = 5554;
const MAX_EMULATORS: u16 = 64;

pub struct Emulator {
    pub avd: String,
    pub device: Device,
    process: Daemon,
    _files: TempDir,
    _port: File,
}

impl Emulator {
    /// Fails unless the SDK has an emulator, and that an AVD of this name.
    pub fn check(avd: &str, stop: &Stop) -> Result<()> {
        let mut command = Command::new(sdk::program("emulator", "emulator")?);
        command.arg("-list-avds");
        let listed = process::run(command, COMMAND_TIME, stop)?.stdout;
        // Newer ones log among the names.
        let mut names = listed.lines().map(str::trim).filter(|line| !line.contains(' '));
        if !names.clone().contains(avd) {
            refuse!("there is no AVD named {avd}; `emulator -list-avds` has [{}]", names.join(", "));
        }
        Ok(())
    }

    /// The emulator ends with the calling thread at the latest. Its disks go in a new folder in `parent`.
    pub fn boot(avd: &str, parent: &Path, stop: &Stop) -> Result<Self> {
        // The emulator tells adb's server of itself, so that has to be there first.
        let mut adb = Command::new(sdk::program("platform-tools", "adb")?);
        adb.arg("start-server");
        process::run(adb, COMMAND_TIME, stop)?;

        let ((port, lock), files) = (free_port()?, tempfile::tempdir_in(parent)?);
        let mut command = Command::new(sdk::program("emulator", "emulator")?);
        command.args([
            "-avd",
            avd,
            "-port",
            &port.to_string(),
            "-read-only",
            "-no-window",
            "-no-audio",
            "-no-boot-anim",
        ]);
        command.env("ANDROID_TMP", files.path());
        let device = Device::new(&format!("emulator-{port}"))?;
        tracing::info!(avd, serial = device.serial(), "booting an emulator");
        let process = Daemon::spawn(command)?;
        let mut emulator = Self { avd: avd.to_owned(), device, process, _files: files, _port: lock };
        let has_booted = || {
            // The server ignores the emulator's own word while it still lists an earlier one on this port.
            emulator.device.announce(port + 1).ok();
            let system = System::of(&emulator.device, stop);
            Ok((system.is_ok() || emulator.has_ended()).then_some(()))
        };
        let is_in_time = poll(BOOT_TIME, stop, has_booted)?.is_some();
        if is_in_time && !emulator.has_ended() {
            return Ok(emulator);
        }
        let finished = emulator.process.finish()?;
        let said = finished.stdout + &finished.stderr;
        let last_words = said.lines().tail(5).join("\n");
        bail!(emulator.device.broken(format!("{avd} did not boot ({}): {last_words}", finished.ending)))
    }

    pub fn has_ended(&self) -> bool {
        self.process.has_ended()
    }
}

/// A port, and the lock that keeps our other processes from it while the emulator starts.
fn free_port() -> Result<(u16, File)> {
    // adb lists a dead emulator for a while, so its successor gets another name.
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let is_free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    for _ in 0..MAX_EMULATORS {
        let port = FIRST_PORT + 2 * (NEXT.fetch_add(1, Ordering::Relaxed) % MAX_EMULATORS);
        if let Some(lock) =
            super::lock(&format!("port {port}"))?.filter(|_| is_free(port) && is_free(port + 1))
        {
            return Ok((port, lock));
        }
    }
    bail!("all the ports for emulators are taken")
}
