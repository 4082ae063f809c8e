//! Reads what Android logs when an app does not respond, and the dump of its threads.

use std::sync::LazyLock;

use drover_common::finding::FailureKind;
use regex::Regex;

use super::Sighting;
use super::line::Line;
use crate::trace::{Cause, Frame, Trace};

/// The activity manager's report, the input dispatcher's and the window manager's notices, and the event log's.
static ANNOUNCED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"^ANR in (?<official>[a-zA-Z][\w.:]*)(?: \(|$)",
        r"|^(?:ANR in|Application is not responding:) .*?\{.*? (?<window>[a-zA-Z][\w.]*)/.*?(?:Reason: ?(?<why>.*))?$",
        r"|^\[\d+,(?<pid>\d+),(?<event>[\w.:]+),-?\d+,(?<event_why>.*)\]$",
    );
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Default)]
pub(super) struct Reader {
    announced: Option<Sighting>,
    dump: Dump,
    /// Set after the first process of a file of traces: the others were dumped only for reference.
    skips_dumps: bool,
}

#[derive(Default)]
struct Dump {
    pid: Option<u32>,
    process: Option<String>,
    reason: String,
    /// Set while frames belong to a thread of a dump, and so to no exception.
    is_in_thread: bool,
    main: Option<Sighting>,
}

impl Reader {
    /// Whether the line was about a hang.
    pub(super) fn take(&mut self, line: &Line, found: &mut Vec<Sighting>) -> bool {
        self.take_announcement(line, found) || self.take_dump(line, found)
    }

    fn take_announcement(&mut self, line: &Line, found: &mut Vec<Sighting>) -> bool {
        let text = line.text;
        let may_be = text.starts_with("ANR in ")
            || text.starts_with("Application is n")
            || line.source.tag == "am_anr";
        if let Some(parts) = may_be.then(|| ANNOUNCED.captures(text)).flatten() {
            let part = |names: &[&str]| names.iter().find_map(|name| Some(parts.name(name)?.as_str()));
            let mut hang = hang(line, part(&["why", "event_why"]).unwrap_or_default());
            hang.is_official = part(&["official"]).is_some();
            hang.crash.process = part(&["official", "window", "event"]).map(str::to_owned);
            hang.crash.pid = part(&["pid"]).and_then(|pid| pid.parse().ok());
            found.extend(self.announced.replace(hang));
            return true;
        }
        let Some(hang) = &mut self.announced else { return false };
        if let Some(pid) = text.strip_prefix("PID: ") {
            hang.crash.pid = pid.parse().ok();
        } else if let Some(reason) = text.strip_prefix("Reason: ") {
            reason.clone_into(&mut hang.crash.trace.causes[0].message);
        } else {
            found.extend(self.announced.take());
            return false;
        }
        true
    }

    fn take_dump(&mut self, line: &Line, found: &mut Vec<Sighting>) -> bool {
        let (text, dump) = (line.text, &mut self.dump);
        if dump.is_in_thread {
            if let Some(frame) = Frame::parse(text) {
                dump.main.iter_mut().for_each(|main| main.crash.trace.causes[0].frames.push(frame.clone()));
                return true;
            } else if ["| ", "- ", "#", "native: ", "kernel: "].iter().any(|start| text.starts_with(start)) {
                return true;
            }
            dump.is_in_thread = false;
            found.extend(dump.main.take());
        }
        if let Some(section) = text.strip_prefix("------ VM TRACES ") {
            self.skips_dumps = !section.starts_with("AT LAST ANR");
        } else if let Some(reason) = text.strip_prefix("Subject: ") {
            (dump.reason, self.skips_dumps) = (reason.to_owned(), false);
        } else if let Some(rest) = text.strip_prefix("----- pid ") {
            dump.pid = rest.split(' ').next().and_then(|pid| pid.parse().ok());
        } else if let Some(process) = text.strip_prefix("Cmd line: ") {
            dump.process = Some(process.to_owned());
        } else if let Some(thread) = thread_name(text) {
            dump.is_in_thread = true;
            // ART also logs its threads when it aborts.
            if thread == "main" && !self.skips_dumps && line.level.is_none() {
                let mut main = hang(line, &dump.reason);
                (main.crash.pid, main.crash.process) = (dump.pid, dump.process.clone());
                (dump.main, self.skips_dumps) = (Some(main), true);
            }
        } else {
            return false;
        }
        true
    }

    pub(super) fn finish(&mut self, found: &mut Vec<Sighting>) {
        found.extend(self.announced.take().into_iter().chain(self.dump.main.take()));
    }
}

fn hang(line: &Line, reason: &str) -> Sighting {
    let cause =
        Cause { exception: crate::trace::HANG.to_owned(), message: reason.to_owned(), frames: Vec::new() };
    Sighting::new(FailureKind::Hang, line, Trace { thread: "main".to_owned(), causes: vec![cause] })
}

/// From `"main" prio=5 tid=1 Sleeping`, or the Play Console's `"main" tid=1 Sleeping`.
fn thread_name(text: &str) -> Option<&str> {
    let (name, rest) = text.strip_prefix('"')?.split_once("\" ")?;
    (rest.contains("prio=") || rest.starts_with("tid=")).then_some(name)
}
