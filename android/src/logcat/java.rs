//! Reads the Java stack traces of one thread and tag.

use std::collections::VecDeque;
use std::sync::LazyLock;

use drover_common::finding::FailureKind;
use regex::Regex;

use super::Sighting;
use super::line::Line;
use crate::trace::{Cause, Frame, Trace};

/// How many lines an exception's message may have.
const MESSAGE_LINES: usize = 100;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A well-named exception anywhere in a line, and any class at a line's start, as a shrinker leaves it.
static THROWN: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"(?:^|[\s`])((?:[a-z]\w*\.)+[\w$]*(?:Exception|Error|Throwable|Violation|Leaked)[\w$]*)(?::\s*(.*))?$",
        r"^(?:(?:Fatal |Non-fatal )?Exception:? )?([A-Za-z][\w$]*(?:\.[\w$]+)*)(?::\s*(.*))?$",
    ]
    .map(pattern)
});
/// How Android, ACRA and Monkey say that a process is going down.
static BANNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"FATAL EXCEPTION(?: IN SYSTEM PROCESS)?: (?<thread>.*?)(?: \((?:Ask Gemini|Fix with AI)\))?$",
        r"|^Process: (?<process>[\w.:]+), PID: (?<pid>\d+)",
        r"|^ACRA caught a \S+ (?:exception )?for (?<package>[\w.]*\w)",
        r"|^CRASH: (?<monkeys>[\w.:]+) \(pid (?<monkeys_pid>\d+)\)",
    ))
});
/// The tags of apps' own handlers of uncaught exceptions. Crashlytics logs only its own troubles.
static CRASH_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)crash(?:$|[^l])|uncaught|fatal"));

#[derive(Default)]
pub(super) struct Reader<'a> {
    /// The last lines outside a trace, one of which names the exception if frames follow.
    recent: VecDeque<Line<'a>>,
    banner: Option<Banner<'a>>,
    open: Option<Open>,
    /// The start of a frame that a narrow terminal wrapped.
    cut: Option<&'a str>,
}

struct Banner<'a> {
    line: Line<'a>,
    thread: Option<&'a str>,
    process: Option<&'a str>,
    pid: Option<u32>,
}

struct Open {
    sighting: Sighting,
    /// The indent of the `Suppressed:` whose lines are being skipped.
    suppressed: Option<usize>,
    message_lines: usize,
    /// Whether the last cause has had a frame or `... 9 more`.
    is_past_message: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn take(&mut self, line: &Line<'a>, found: &mut Vec<Sighting>) {
        // Markdown runs a pasted trace together into one line.
        let mut start = 0;
        if line.level.is_none() && line.text.contains(") at ") {
            let starts = line.text.match_indices(" at ").chain(line.text.match_indices(" Caused by: "));
            let mut starts: Vec<_> = starts.map(|(start, _)| start + 1).collect();
            starts.sort_unstable();
            for end in starts {
                let rest = &line.text[end..];
                if rest.starts_with("Caused")
                    || rest.find(')').is_some_and(|close| Frame::parse(&rest[..=close]).is_some())
                {
                    self.take_one(&line.saying(line.text[start..end].trim_end()), found);
                    start = end;
                }
            }
        }
        self.take_one(&line.saying(&line.text[start..]), found);
    }

    fn take_one(&mut self, line: &Line<'a>, found: &mut Vec<Sighting>) {
        let text = line.text;
        let joined = |cut: &str| Frame::parse(&format!("{cut}{}{text}", if cut == "at" { " " } else { "" }));
        let cut = self.cut.take();
        if let Some(frame) = Frame::parse(text).or_else(|| joined(cut?)) {
            self.open = self.open.take().or_else(|| self.start());
            if let Some(open) = &mut self.open {
                open.add_frame(frame, line);
            }
        } else if text == "at" || text.starts_with("at ") && !text.contains(')') {
            self.cut = Some(text);
        } else if !self.take_banner(line, found) && !self.continues(line) {
            self.finish_trace(found);
            if self.recent.len() == MESSAGE_LINES {
                self.recent.pop_front();
            }
            self.recent.push_back(*line);
        }
    }

    fn take_banner(&mut self, line: &Line<'a>, found: &mut Vec<Sighting>) -> bool {
        let text = line.text;
        let may_be = text.contains("FATAL EXC")
            || ["Process: ", "ACRA c", "CRASH: "].iter().any(|start| text.starts_with(start));
        let Some(said) = may_be.then(|| BANNER.captures(text)).flatten() else { return false };
        let part = |names: &[&str]| names.iter().find_map(|name| Some(said.name(name)?.as_str()));
        let goes_on = part(&["process"]).is_some() && self.recent.is_empty();
        let earlier = self.banner.take_if(|banner| goes_on && banner.process.is_none());
        self.finish(found);
        self.banner = Some(Banner {
            line: earlier.as_ref().map_or(*line, |banner| banner.line),
            thread: part(&["thread"]).or(earlier.and_then(|banner| banner.thread)),
            process: part(&["process", "package", "monkeys"])
                .or(text.contains("IN SYSTEM PROCESS").then_some("system_server")),
            pid: part(&["pid", "monkeys_pid"]).and_then(|pid| pid.parse().ok()),
        });
        true
    }

    /// Whether a line that is no frame belongs to the trace.
    fn continues(&mut self, line: &Line<'a>) -> bool {
        let cause = line
            .text
            .strip_prefix("Caused by")
            .and_then(|rest| thrown(rest.trim_start_matches([':', ' ']), 1));
        if self.open.is_none() && cause.is_some() {
            // An exception may have no frames of its own, or a paste may start at its cause.
            self.open = self.start();
        }
        self.open.as_mut().is_some_and(|open| open.add_line(cause, line))
    }

    /// Opens a trace with the exception that the recent lines name.
    fn start(&mut self) -> Option<Open> {
        let (recent, banner) = (std::mem::take(&mut self.recent), self.banner.take());
        let named = |rule| {
            recent.iter().enumerate().filter_map(move |(at, line)| Some((at, thrown(line.text, rule)?)))
        };
        let last = || named(1).next_back().filter(|(at, _)| at + 1 == recent.len());
        let (at, mut cause) = match &banner {
            // Android prints the exception at once, and its message may quote others.
            Some(banner) if !banner.line.text.starts_with("CRASH") => {
                named(1).next().or_else(|| named(0).next())?
            }
            _ => {
                let is_dotted = |(_, cause): &(usize, Cause)| cause.exception.contains('.');
                last().filter(is_dotted).or_else(|| named(0).next_back()).or_else(last)?
            }
        };
        for line in recent.range(at + 1..) {
            cause.message.extend(["\n", line.text]);
        }
        let first = banner.as_ref().map_or(recent[at], |banner| banner.line);
        let in_jvm =
            recent[at].text.strip_prefix("Exception in thread \"").and_then(|rest| rest.split('"').next());
        let on_main = first.source.tid.is_none_or(|tid| Some(tid) == first.source.pid);
        let thread = banner.as_ref().and_then(|banner| banner.thread).or(in_jvm);
        let thread = thread.unwrap_or(if on_main { "main" } else { "unknown" }).to_owned();
        let mut sighting = Sighting::new(FailureKind::Crash, &first, Trace { thread, causes: vec![cause] });
        let is_error = sighting.is_error;
        sighting.is_official = is_error && first.source.tag == "AndroidRuntime";
        let is_pasted = first.level.is_none() && !recent[at].text.starts_with("Non-fatal");
        let crash = &mut sighting.crash;
        crash.is_fatal = banner.is_some()
            || sighting.is_official
            || is_pasted
            || is_error && CRASH_TAG.is_match(&crash.tag);
        crash.pid = banner.as_ref().and_then(|banner| banner.pid).or(first.source.pid);
        crash.process = banner.and_then(|banner| banner.process).or(first.process).map(str::to_owned);
        Some(Open { sighting, suppressed: None, message_lines: 0, is_past_message: false })
    }

    fn finish_trace(&mut self, found: &mut Vec<Sighting>) {
        found.extend(self.open.take().map(|open| open.sighting));
    }

    pub(super) fn finish(&mut self, found: &mut Vec<Sighting>) {
        // An `OutOfMemoryError` may come with no frames.
        if self.banner.is_some() && self.recent.iter().any(|line| thrown(line.text, 0).is_some()) {
            self.open = self.start();
        }
        self.finish_trace(found);
        self.recent.clear();
        self.banner = None;
    }
}

impl Open {
    fn last_cause(&mut self) -> &mut Cause {
        self.sighting.crash.trace.causes.last_mut().expect("a trace has an exception")
    }

    fn add_frame(&mut self, frame: Frame, line: &Line) {
        (self.sighting.last_line, self.is_past_message) = (line.number, true);
        if self.suppressed.is_none() {
            self.last_cause().frames.push(frame);
        }
    }

    fn add_line(&mut self, cause: Option<Cause>, line: &Line) -> bool {
        let text = line.text;
        if text.starts_with("Suppressed: ") {
            self.suppressed.get_or_insert(line.indent);
            (self.is_past_message, self.message_lines) = (false, 0);
        } else if let Some(cause) = cause {
            self.suppressed = self.suppressed.filter(|indent| line.indent >= *indent);
            (self.is_past_message, self.message_lines) = (false, 0);
            if self.suppressed.is_none() {
                self.sighting.crash.trace.causes.push(cause);
            }
        } else if let Some(shared) =
            text.strip_prefix("... ").and_then(|rest| rest.split(' ').next()?.parse().ok())
        {
            self.is_past_message = true;
            if let ([.., outer, inner], None) = (&mut self.sighting.crash.trace.causes[..], self.suppressed) {
                inner.frames.extend_from_slice(&outer.frames[outer.frames.len().saturating_sub(shared)..]);
            }
        } else if !self.is_past_message && self.message_lines < MESSAGE_LINES {
            self.message_lines += 1;
            if self.suppressed.is_none() {
                self.last_cause().message.extend(["\n", text]);
            }
        } else if text != "..." && !text.starts_with("at ") {
            return false;
        }
        self.sighting.last_line = line.number;
        true
    }
}

fn thrown(text: &str, rule: usize) -> Option<Cause> {
    let parts = THROWN[rule].captures(text)?;
    let message = parts.get(2).map_or("", |message| message.as_str()).to_owned();
    Some(Cause { exception: parts[1].to_owned(), message, frames: Vec::new() })
}
