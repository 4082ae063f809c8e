//! Apps on phones and emulators, which adb reaches. The commands are those that Android 7 to 16 all have.

mod agent;
mod controls;
mod custody;
pub mod dump;
mod emulator;
mod front;
mod permissions;
mod phone;
mod stock;
mod system;
mod watch;

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::Result;
use drover_common::blob::Digest;
use drover_common::cache;
use drover_common::engine::Stop;

pub use self::agent::find_jar;
pub use self::custody::{Care, Custody};
pub use self::emulator::Emulator;
pub use self::permissions::Private;
pub use self::phone::AdbPhone;
pub use self::system::System;
pub use self::watch::{CRASH_FILTER, is_systems_fault};
pub use crate::device::DeviceProcess;

/// A file whose lock says that a process of this user has a device or a port. `None` if another has.
fn lock(name: &str) -> Result<Option<File>> {
    let folder = match std::env::var_os("XDG_RUNTIME_DIR") {
        Some(folder) => folder.into(),
        None => cache::folder("locks", |_| Ok(()))?,
    };
    let file = File::create(folder.join(format!("drover-{}.lock", Digest::of(name).short())))?;
    Ok(file.try_lock().is_ok().then_some(file))
}

/// Asks until there is an answer, or until `time` is up.
fn poll<T>(time: Duration, stop: &Stop, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let started = Instant::now();
    loop {
        stop.check()?;
        let answer = ask()?;
        if answer.is_some() || started.elapsed() > time {
            return Ok(answer);
        }
        std::thread::sleep(
            (started.elapsed() / 4).clamp(Duration::from_millis(50), Duration::from_millis(500)),
        );
    }
}
