//! Reads tombstones, as files or as logged, and libc's line about a fatal signal.

use std::sync::LazyLock;

use drover_common::finding::FailureKind;
use regex::Regex;

use super::Sighting;
use super::line::Line;
use crate::trace::{Cause, Frame, Trace};

static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^pid: (\d+), (?:ppid: \d+, )?tid: \d+(?:, name: (.*?))? +>>> (\S+).* <<<",
        r"^(?:Fatal )?signal \d+ \((\w+)\),? *(.*?)(?: in tid (\d+) \((.*?)\)(?:, pid (\d+) .*)?)?$",
        r"^#\d+ +pc 0*([[:xdigit:]]+) +(\S+)(.*)",
        r"\(([^ ].*?)(?:\+\d+)?\)$",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

#[derive(Default)]
pub(super) struct Reader {
    /// Every thread of a tombstone has such a heading, but only the one that crashed has a signal.
    heading: Option<Sighting>,
    open: Option<Sighting>,
}

impl Reader {
    /// Whether the line was a tombstone's.
    pub(super) fn take(&mut self, line: &Line, found: &mut Vec<Sighting>) -> bool {
        let [heading, signal, ..] = &*PATTERNS;
        let text = line.text;
        let start = |thread: &str| {
            Sighting::new(FailureKind::Crash, line, Trace { thread: thread.to_owned(), causes: Vec::new() })
        };
        if text.starts_with("pid: ")
            && let Some(parts) = heading.captures(text)
        {
            self.finish(found);
            let mut sighting = start(parts.get(2).map_or("unknown", |name| name.as_str()));
            (sighting.crash.pid, sighting.crash.process) = (parts[1].parse().ok(), Some(parts[3].to_owned()));
            self.heading = Some(Sighting { is_official: true, ..sighting });
        } else if (text.starts_with("Fatal signal ") || self.heading.is_some())
            && let Some(parts) = signal.captures(text)
        {
            self.finish(found);
            let mut sighting = self.heading.take().unwrap_or_else(|| {
                let mut notice = start(parts.get(4).map_or("unknown", |name| name.as_str()));
                notice.crash.pid = parts.get(5).and_then(|pid| pid.as_str().parse().ok()).or(line.source.pid);
                notice.crash.process = line.process.map(str::to_owned);
                notice
            });
            let cause =
                Cause { exception: parts[1].to_owned(), message: parts[2].to_owned(), frames: Vec::new() };
            sighting.crash.trace.causes.push(cause);
            self.open = Some(sighting);
        } else if let Some(cause) = self.open.as_mut().and_then(|open| open.crash.trace.causes.last_mut()) {
            if let Some(frame) = frame(text) {
                cause.frames.push(frame);
            } else if !cause.frames.is_empty() {
                self.finish(found);
                return false;
            } else if let Some(why) = text.strip_prefix("Abort message: ").or(text.strip_prefix("Cause: ")) {
                why.trim_matches('\'').clone_into(&mut cause.message);
            } else {
                return false;
            }
        } else {
            return false;
        }
        true
    }

    pub(super) fn finish(&mut self, found: &mut Vec<Sighting>) {
        found.extend(self.open.take());
    }
}

/// `#00 pc 000b884  /data/app/…/libgame.so (offset 0x1000) (draw+24) (BuildId: 1f)`, as `libgame.draw`.
fn frame(text: &str) -> Option<Frame> {
    let [.., frame, symbol] = &*PATTERNS;
    let (_, [address, path, mut rest]) = frame.captures(text)?.extract();
    rest = rest.split(" (BuildId").next()?;
    if let Some((_, after)) = rest.split_once("(offset ") {
        rest = after.split_once(')')?.1;
    }
    let symbol = symbol.captures(rest).map(|parts| parts.extract::<1>().1[0]);
    let file = path.rsplit(['/', '!']).next()?;
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    // Compiled and interpreted Java is named as it is in Java's traces.
    let in_java = symbol.filter(|symbol| extension != "so" && !symbol.contains(['(', ':']));
    if let Some((class, method)) = in_java.and_then(|symbol| symbol.rsplit_once('.')) {
        return Some(Frame::of(class, method));
    }
    let method = symbol.map_or_else(|| format!("0x{address}"), str::to_owned);
    let in_apk = path.starts_with("/data/") && !path.starts_with("/data/dalvik-cache/");
    Some(Frame { class: stem.to_owned(), method, file: Some(file.to_owned()), line: None, in_apk })
}
