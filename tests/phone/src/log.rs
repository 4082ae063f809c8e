//! The phone's log, and `logcat`.

use std::fmt::Write;

use anyhow::{Context, Result};
use drover_android::phone::End;
use itertools::Itertools;
use jiff::Timestamp;

const SYSTEM_SERVER: u32 = 500;
const LEVELS: &str = "VDIWEF";

struct Entry {
    millis: i64,
    pid: u32,
    level: String,
    tag: String,
    text: String,
}

pub(crate) struct Log {
    entries: Vec<Entry>,
    pub drop_box: String,
}

impl Log {
    pub(crate) fn new() -> Self {
        let mut log = Self { entries: Vec::new(), drop_box: String::new() };
        log.write(SYSTEM_SERVER, "I", "SystemServer", "Entered the Android system server!");
        log
    }

    pub(crate) fn write(&mut self, pid: u32, level: &str, tag: &str, text: &str) {
        let millis =
            Timestamp::now().as_millisecond().max(self.entries.last().map_or(0, |last| last.millis + 1));
        self.entries.push(Entry {
            millis,
            pid,
            level: level.to_owned(),
            tag: tag.to_owned(),
            text: text.to_owned(),
        });
    }

    /// Returns the new process's id.
    pub(crate) fn start(&mut self, package: &str) -> u32 {
        let pid = 1000 + self.entries.len() as u32;
        self.write(
            SYSTEM_SERVER,
            "I",
            "ActivityManager",
            &format!("Start proc {pid}:{package}/u0a77 for activity"),
        );
        pid
    }

    /// What the JVM device is to blame for shows only as the end of the process.
    pub(crate) fn end(&mut self, package: &str, pid: u32, end: &End) {
        match end {
            End::Crash(trace) => {
                let (thread, causes) = (&trace.thread, trace.to_string().lines().skip(1).join("\n"));
                let text = format!("FATAL EXCEPTION: {thread}\nProcess: {package}, PID: {pid}\n{causes}");
                self.write(pid, "E", "AndroidRuntime", &text);
            }
            End::Hang(trace) => {
                let text = format!(
                    "ANR in {package} ({package}/.Main)\nPID: {pid}\nReason: Input dispatching timed out"
                );
                self.write(SYSTEM_SERVER, "E", "ActivityManager", &text);
                let frames = trace.frames().map(|frame| format!("  at {frame}\n")).join("");
                self.drop_box += &format!(
                    "\n{}\n2026-01-05 10:00:00 data_app_anr (text, 1 bytes)\nProcess: {package}\n\n\
                     ----- pid {pid} at 2026-01-05 10:00:00 -----\nCmd line: {package}\n\n\"main\" prio=5 tid=1 Sleeping\n{frames}\n",
                    "=".repeat(40)
                );
            }
            End::Exit | End::Discard { .. } => {}
        }
        self.write(SYSTEM_SERVER, "I", "ActivityManager", &format!("Process {package} (pid {pid}) has died"));
    }

    pub(crate) fn read(&self, words: &[&str]) -> Result<String> {
        let (mut from, mut skipped, mut is_epoch, mut filters) = (0, 0, false, Vec::new());
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            match (word, if word.starts_with('-') && word != "-d" { words.next() } else { None }) {
                ("-d", _) | ("-b", Some("main" | "system" | "crash")) | ("-v", Some("threadtime")) => {}
                ("-v", Some("epoch")) => is_epoch = true,
                ("-t", Some("1")) => skipped = self.entries.len() - 1,
                ("-T", Some(time)) if time.contains('.') => from = time.replace('.', "").parse()?,
                _ => filters.push(word.split_once(':').context("Unrecognized Option")?),
            }
        }
        let mut text = String::new();
        for Entry { millis, pid, level, tag, text: lines } in
            self.entries[skipped..].iter().filter(|entry| entry.millis >= from)
        {
            let filter = filters
                .iter()
                .find(|(name, _)| name == tag)
                .or(filters.iter().find(|(name, _)| *name == "*"));
            if filter.is_some_and(|(_, least)| LEVELS.find(level) < LEVELS.find(least)) {
                continue;
            }
            let time = match is_epoch {
                true => format!("{:>15}.{:03}", millis / 1000, millis % 1000),
                false => Timestamp::from_millisecond(*millis)?.strftime("%m-%d %H:%M:%S%.3f").to_string(),
            };
            lines
                .lines()
                .try_for_each(|line| writeln!(text, "{time} {pid:5} {pid:5} {level} {tag:8}: {line}"))?;
        }
        Ok(text)
    }
}
