//! The commands as they run on the phone. Most only ask the handset.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::Result;

use crate::{agent, fuzzers};

pub(crate) const SOCKET: &str = "/data/socket";

pub(crate) const COMMANDS: [&str; 16] = [
    "am",
    "app_process",
    "cmd",
    "dumpsys",
    "getprop",
    "input",
    "logcat",
    "monkey",
    "pidof",
    "pm",
    "screencap",
    "setprop",
    "settings",
    "sleep",
    "uiautomator",
    "wm",
];

pub(crate) fn run(words: &[&str]) -> Result<()> {
    match words {
        ["app_process", "/", "com.wetest.uia2.Main", "-p", port] => agent::listen(port.parse()?),
        ["monkey", options @ ..] => fuzzers::monkey(options),
        ["app_process", _, "com.android.commands.monkey.Monkey", options @ ..] => {
            fuzzers::descendant(options)
        }
        ["logcat", ..] if !words.contains(&"-d") && !words.contains(&"-t") => follow(words),
        _ => ask(words).map(|answer| print!("{answer}")),
    }
}

pub(crate) fn ask(words: &[&str]) -> Result<String> {
    let stream = UnixStream::connect(SOCKET)?;
    serde_json::to_writer(&stream, words)?;
    stream.shutdown(Shutdown::Write)?;
    let answer: Result<String, String> = serde_json::from_str(&std::io::read_to_string(stream)?)?;
    answer.map_err(anyhow::Error::msg)
}

fn follow(logcat: &[&str]) -> Result<()> {
    let mut printed = 0;
    loop {
        let log = ask(&[logcat, &["-d"]].concat())?;
        print!("{}", &log[printed..]);
        printed = log.len();
        std::thread::sleep(Duration::from_millis(100));
    }
}
