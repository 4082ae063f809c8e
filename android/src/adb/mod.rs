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

use std::time::{Duration, Instant};

use anyhow::Result;
use drover_common::engine::Stop;

pub use self::agent::find_jar;
pub use self::custody::{Care, Custody};
pub use self::emulator::Emulator;
pub use self::permissions::Private;
pub use self::phone::AdbPhone;
pub use self::system::System;
pub use self::watch::{CRASH_FILTER, is_systems_fault};
pub use crate::device::DeviceProcess;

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
