//! Finds crashes and hangs in logs: logcat in any format, tombstones, ANR traces, and traces that people pasted.

mod anr;
mod java;
mod line;
mod native;
mod processes;
mod studio;

use std::collections::HashMap;

use drover_common::finding::FailureKind;

pub use self::line::{Line, Source, read as lines};
use self::processes::Processes;
use crate::phone::End;
use crate::trace::Trace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    /// A crash or a hang.
    pub kind: FailureKind,
    /// False for a trace that was only logged while its process lived on.
    pub is_fatal: bool,
    pub process: Option<String>,
    pub pid: Option<u32>,
    /// Empty for a pasted trace.
    pub tag: String,
    /// Where it starts in the log, from 1.
    pub line: usize,
    /// A hang's exception is `ANR`, and a native crash's is its signal.
    pub trace: Trace,
}

impl Crash {
    /// Whether it happened in one of the app's processes or, if the log does not say, in the app's code.
    pub fn is_of(&self, package: &str) -> bool {
        if let Some(process) = &self.process {
            return process.split(':').next() == Some(package);
        }
        // An app's id is often its code's package plus an ending such as `.debug`.
        let maker = package.match_indices('.').nth(1).map_or(package, |(dot, _)| &package[..=dot]);
        self.trace.frames().any(|frame| frame.is_apps_own() && frame.class.starts_with(maker))
            || self.trace.causes.iter().any(|cause| cause.message.contains(&format!("{{{package}/")))
    }

    /// `None` if the process lived on.
    pub fn end(&self) -> Option<End> {
        let end = if self.kind == FailureKind::Hang { End::Hang } else { End::Crash };
        self.is_fatal.then(|| end(self.trace.clone()))
    }
}

/// Everything in `log`, in order. A crash that is logged twice, as by a crash reporter and by Android, is there once.
pub fn crashes(log: &str) -> Vec<Crash> {
    if let Some(text) = studio::as_text(log) {
        return crashes(&text);
    }
    let mut found = Vec::new();
    let mut processes = Processes::default();
    // Threads log at the same time, so each has its own readers.
    let mut streams: HashMap<Source, Stream> = HashMap::new();
    lines(log, |line| {
        processes.note(line);
        let Stream { java, native, anr } = streams.entry(line.source).or_default();
        if anr.take(line, &mut found) || native.take(line, &mut found) {
            java.finish(&mut found);
        } else {
            java.take(line, &mut found);
        }
    });
    for stream in streams.values_mut() {
        stream.java.finish(&mut found);
        stream.native.finish(&mut found);
        stream.anr.finish(&mut found);
    }
    found.sort_by_key(|sighting| sighting.crash.line);
    processes.complete(&mut found);
    without_repeats(found)
}

#[derive(Default)]
struct Stream<'a> {
    java: java::Reader<'a>,
    native: native::Reader,
    anr: anr::Reader,
}

/// One account of a crash. A log may have several.
struct Sighting {
    crash: Crash,
    /// Whether it is Android's own full account, which ends the matter for that process.
    is_official: bool,
    /// Whether it was logged as an error, or printed by `printStackTrace`.
    is_error: bool,
    last_line: usize,
    seconds: Option<f64>,
}

impl Sighting {
    fn new(kind: FailureKind, line: &Line, trace: Trace) -> Self {
        let (tag, number) = (line.source.tag.to_owned(), line.number);
        let crash = Crash { kind, is_fatal: true, process: None, pid: None, tag, line: number, trace };
        let is_error = matches!(line.level, Some('E' | 'F' | 'A')) || line.source.tag == "System.err";
        Self { crash, is_official: false, is_error, last_line: number, seconds: line.seconds() }
    }

    fn repeats(&self, earlier: &Self) -> bool {
        let (this, that) = (&self.crash, &earlier.crash);
        let root = |crash: &Crash| {
            let root = crash.trace.root();
            (root.exception.clone(), root.frames.first().cloned())
        };
        let is_same_process = match (this.pid, that.pid) {
            (Some(this), Some(that)) => this == that,
            _ => this.process.is_none() || that.process.is_none() || this.process == that.process,
        };
        let has_no_frames = |crash: &Crash| crash.trace.frames().next().is_none();
        let is_alike = root(this) == root(that)
            || root(this).0 == root(that).0 && (has_no_frames(this) || has_no_frames(that));
        // Without tags, as in Monkey's output, a hang's threads follow its announcement.
        let is_second_account = this.tag != that.tag && !(self.is_official && earlier.is_official)
            || has_no_frames(that) && !has_no_frames(this);
        this.is_fatal && that.is_fatal && is_same_process && is_alike && is_second_account
    }
}

fn without_repeats(found: Vec<Sighting>) -> Vec<Crash> {
    /// How many entries back another account of the same crash is looked for.
    const NEAR: usize = 8;
    let mut kept: Vec<(Sighting, Vec<String>)> = Vec::new();
    for mut sighting in found {
        let tag = sighting.crash.tag.clone();
        let mut near = kept.iter_mut().rev().take(NEAR);
        // Each tag tells of a crash once, so the same tag again is another crash.
        let Some((earlier, tags)) = near
            .find(|(earlier, _)| sighting.repeats(earlier))
            .filter(|(_, tags)| tag.is_empty() || !tags.contains(&tag))
        else {
            kept.push((sighting, vec![tag]));
            continue;
        };
        tags.push(tag);
        let worth =
            |sighting: &Sighting| (sighting.crash.trace.frames().next().is_some(), sighting.is_official);
        if worth(&sighting) > worth(earlier) {
            sighting.crash.line = earlier.crash.line;
            std::mem::swap(earlier, &mut sighting);
        }
        earlier.crash.pid = earlier.crash.pid.or(sighting.crash.pid);
        earlier.crash.process = earlier.crash.process.take().or(sighting.crash.process);
    }
    kept.into_iter().map(|(sighting, _)| sighting.crash).collect()
}
