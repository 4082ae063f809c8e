//! Reads what a fuzzer left of one run, in Themis's layout: a `logcat.log` with `<FUZZING>` lines, and its own log.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_android::bug::{Bug, Likeness, likeness};
use drover_android::logcat::{self, Crash};
use drover_android::phone::End;
use drover_android::trace::Trace;
use drover_common::input;
use drover_common::refuse;
use itertools::Itertools;
use walkdir::WalkDir;

use crate::{Mapping, Trial};

pub const LOGCAT: &str = "logcat.log";
/// What the explorer leaves of an instance: a [`Trial`] on each line, for one stretch after another.
pub const TRIAL: &str = "trial.jsonl";
const MAX_LOG_MIB: u64 = 2048;
const DAY: f64 = 24.0 * 60.0 * 60.0;

/// Whether a line of a tool's log stands for an input. Monkey and its descendants say `:Sending`.
pub fn is_event(line: &str) -> bool {
    line.contains(":Sending ")
}

/// Whether a file beside `logcat.log` is the tool's own log.
pub fn is_tool_log(name: &str) -> bool {
    name.ends_with(".log") && name != LOGCAT && name != "found.log"
}

/// The crash that a run is after. By default that is any which ends a process.
#[derive(Default)]
pub struct Wanted {
    trace: Option<Trace>,
    mapping: Option<Mapping>,
}

impl Wanted {
    pub fn read(trace: Option<&Path>, mapping: Option<&Path>) -> Result<Self> {
        let mapping = mapping.map(Mapping::read).transpose()?;
        let wanted = Self { trace: None, mapping };
        Ok(Self { trace: trace.map(Trace::read).transpose()?.map(|trace| wanted.retrace(&trace)), ..wanted })
    }

    fn retrace(&self, trace: &Trace) -> Trace {
        self.mapping.as_ref().map_or_else(|| trace.clone(), |mapping| mapping.retrace(trace))
    }

    /// An app's crash reporter may be the only one to log it.
    fn is(&self, crash: &Crash) -> bool {
        let Some(wanted) = &self.trace else { return crash.is_fatal };
        let bug = Bug::of(&End::Crash(self.retrace(&crash.trace)), "");
        bug.is_some_and(|bug| likeness(wanted, &bug, "") == Likeness::Same)
    }
}

/// One `<FUZZING>` line.
pub(crate) struct Mark {
    /// Its number in the log.
    pub line: usize,
    pub is_necessary: bool,
    /// For the end of a callback whose lines have times: how long it took.
    pub nanoseconds: Option<u64>,
}

pub struct Run {
    pub trial: Trial,
    /// Up to the crash.
    pub(crate) marks: Vec<Mark>,
    pub(crate) crash: Option<Crash>,
}

impl Run {
    /// `events` is how many the tool sent in the whole run.
    pub fn of(log: &str, events: Option<u64>, wanted: &Wanted) -> Self {
        let crash = logcat::crashes(log).into_iter().find(|crash| wanted.is(crash));
        let (mut marks, mut handled, mut started) = (Vec::new(), 0, HashMap::<_, Vec<_>>::new());
        let (mut clock, mut whole, mut seconds) = (None, 0.0, 0.0);
        logcat::lines(log, |line| {
            if let Some(now) = line.seconds() {
                // The clock may start again at midnight, and threads log a little out of order.
                let step = now - clock.replace(now).unwrap_or(now);
                whole += if step < -DAY / 2.0 { step + DAY } else { step };
            }
            if crash.as_ref().is_some_and(|crash| line.number > crash.line) {
                return;
            }
            seconds = f64::max(whole, 0.0);
            let Some((kind, callback)) =
                line.text.split_once(": ").filter(|_| line.source.tag == "<FUZZING>")
            else {
                return;
            };
            // Mole glues the time to the class's name. A number that ends the name is in both lines, and cancels out.
            let name = callback.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let time = callback[name.len()..].parse::<u128>().ok().filter(|time| *time > 1_000_000);
            let open = started.entry((line.source, name)).or_default();
            let mut nanoseconds = None;
            if kind.starts_with("start") {
                handled += 1;
                open.push(time);
            } else if let Some((start, end)) = open.pop().flatten().zip(time) {
                nanoseconds = end.checked_sub(start).and_then(|it| it.try_into().ok());
            }
            marks.push(Mark { line: line.number, is_necessary: kind.ends_with("necessary"), nanoseconds });
        });
        // A tool's log has no times, so its events are taken as evenly spread.
        let sent =
            events.map(
                |events| if whole > 0.0 { (events as f64 * seconds / whole).round() as u64 } else { events },
            );
        let trial = Trial {
            seconds,
            crashed: crash.is_some(),
            sent,
            handled: (!marks.is_empty()).then_some(handled),
        };
        Self { trial, marks, crash }
    }

    /// Also gives the log.
    pub(crate) fn read(folder: &Path, wanted: &Wanted) -> Result<(Self, String)> {
        let files =
            folder.read_dir()?.flatten().filter(|file| is_tool_log(&file.file_name().to_string_lossy()));
        let logs: Vec<_> = files.map(|file| input::log(&file.path(), MAX_LOG_MIB)).try_collect()?;
        let log = input::log(&folder.join(LOGCAT), MAX_LOG_MIB)?;
        Ok((Self::of(&log, events_in(&logs), wanted), log))
    }
}

/// `None` if the logs name none.
pub fn events_in(tool_logs: &[String]) -> Option<u64> {
    Some(tool_logs.iter().flat_map(|log| log.lines()).filter(|line| is_event(line)).count() as u64)
        .filter(|it| *it > 0)
}

/// The whole of an instance's [`TRIAL`].
pub fn trial_of(stretches: &str) -> Result<Trial> {
    let stretches: Vec<Trial> = match serde_json::Deserializer::from_str(stretches).into_iter().try_collect()
    {
        Ok(stretches) => stretches,
        Err(error) => refuse!("a {TRIAL} is damaged: {error}"),
    };
    Ok(Trial {
        seconds: stretches.iter().map(|it| it.seconds).sum(),
        crashed: stretches.iter().any(|it| it.crashed),
        sent: stretches.iter().map(|it| it.sent).sum(),
        handled: stretches.iter().map(|it| it.handled).sum(),
    })
}

/// The folders at or below `root` that have one of these files. There is at least one.
pub(crate) fn folders(root: &Path, files: &[&str]) -> Result<Vec<PathBuf>> {
    if !root.is_dir() {
        refuse!("{} is not a folder", root.display());
    }
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
    let folders = entries.filter(|folder| files.iter().any(|file| folder.join(file).is_file())).collect_vec();
    if folders.is_empty() {
        refuse!("there is no {} in or below {}", files.join(" or "), root.display());
    }
    Ok(folders)
}

pub fn trials_in(root: &Path, wanted: &Wanted) -> Result<Vec<Trial>> {
    let trial = |folder: &PathBuf| match folder.join(TRIAL) {
        file if file.is_file() => trial_of(&input::log(&file, MAX_LOG_MIB)?),
        _ => Ok(Run::read(folder, wanted)?.0.trial),
    };
    folders(root, &[LOGCAT, TRIAL])?.iter().map(trial).collect()
}
