//! A stand-in phone: a real adbd whose Android commands are answered by the `jvm` device.
//!
//! It takes only the arguments that Android's own commands take, and is known by the name that it is called by:
//!
//! - `phone serve PORT` runs a phone, which adb knows as `127.0.0.1:PORT`. Run it inside `scripts/with-device`.
//! - `emulator` runs one as the SDK's emulator would.
//! - `pm`, `am` and so on, on the phone, pass their arguments to it.
//! - `phone read-dump FILE` lists the windows of a UI dump, each with its tappable widgets.
//!
//! Each phone's files are in `$PHONE_HOME/PORT`, and `PHONE_SDK` is the API level that it claims.

mod agent;
mod boot;
mod client;
mod commands;
mod fuzzers;
mod handset;
mod log;
mod packages;
mod screen;

use std::process::ExitCode;

use anyhow::{Result, bail};
use drover_android::adb::dump::Dump;
use drover_android::ui::Ability;
use itertools::Itertools;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().collect();
    let mut words: Vec<_> = arguments.iter().map(String::as_str).collect();
    words[0] = words[0].rsplit('/').next().unwrap_or_default();
    let result = match words[..] {
        ["phone", "serve", port] => boot::phone(port),
        ["phone", "read-dump", file] => read_dump(file),
        ["emulator", ..] => boot::emulator(&words[1..]),
        _ => client::run(&words),
    };
    result.map_or_else(
        |error| {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn read_dump(file: &str) -> Result<()> {
    for window in Dump::read(&std::fs::read_to_string(file)?)?.windows {
        let tappable = window.widgets.iter().filter(|widget| widget.can(Ability::Tap));
        println!("{}\t{}", window.package, tappable.map(|widget| screen::bounds(widget.bounds)).join(" "));
    }
    Ok(())
}

fn unknown<T>(words: &[&str]) -> Result<T> {
    bail!("Error: the stand-in does not know `{}`", words.join(" "))
}
