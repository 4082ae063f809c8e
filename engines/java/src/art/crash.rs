//! Reads ART's aborts and native backtraces, and Android's tombstones, into a symptom.

use std::sync::LazyLock;

use drover_common::finding::FailureKind;
use drover_common::process::Ending;
use itertools::Itertools;
use regex::{Captures, Regex};

use super::machine::Tool;
use crate::verdict::Symptom;
use crate::vm::crash_text::{FRAMES, pattern, without_particulars};

/// A line of `LOG(FATAL)`: its source file, the line there, and its text.
static FATAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\S+ F [\d\-:. ]+(?:\S*/)?(\w+\.(?:cc|h)):(\d+)\] (.+)"));
static ABORT_MESSAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^Abort message: '(.+?)'?$"));
static SIGNAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:Fatal )?signal \d+ \((SIG[A-Z]+)\)"));
static JIT_THREAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^(Thread: \d+ "|pid: .* name: )Jit thread"#));
/// A frame's file, and its function without arguments.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*#\d+ pc \w+\s*(\S*)(?:.*?\((?:\w+ )?art::(?:\(anonymous namespace\)::)?([\w:~]+))?")
});
static GENERATED_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.odex|jit-c"));

pub(super) fn symptom(tool: Tool, log: &str, ending: Ending) -> Symptom {
    let is_title = |line: &&str| line.trim().eq_ignore_ascii_case("backtrace:");
    let stack: Vec<_> = log
        .lines()
        .skip_while(|line| !is_title(line))
        .skip(1)
        .map_while(|line| FRAME.captures(line))
        .collect();
    let place = match stack.first() {
        // The JIT and dex2oat are one compiler, so that a bug in it is one finding.
        _ if tool == Tool::Dex2oat || JIT_THREAD.is_match(log) => "the compiler",
        Some(top) if GENERATED_CODE.is_match(&top[1]) => "compiled code",
        _ if stack.iter().any(|frame| frame[1].contains("-compiler.so")) => "the compiler",
        _ => "the runtime",
    };
    let crash = |cause: &str, frames| Symptom {
        kind: FailureKind::Crash,
        what: format!("{cause} in {place}"),
        frames,
    };
    if let Some(fatal) = last_fatal_message(log) {
        return crash(&quoted(&fatal[3]), vec![fatal[1].to_owned()]);
    }
    let cause = match (ABORT_MESSAGE.captures(log), SIGNAL.captures(log)) {
        (Some(message), _) => quoted(&message[1]),
        (None, Some(signal)) => signal[1].to_owned(),
        (None, None) => format!("Death by {ending}"),
    };
    // Generated code fails far from the compiler's mistake, so only ART's own frames on top are evidence.
    let own =
        stack.iter().take_while(|frame| !GENERATED_CODE.is_match(&frame[1])).filter_map(|frame| frame.get(2));
    let names = own.map(|name| name.as_str()).filter(|&name| name != "Runtime::Abort");
    crash(&cause, names.take(FRAMES).map(str::to_owned).collect())
}

/// The first line of the message that aborts. Dumps of the heap and of memory come before it, at the same level.
fn last_fatal_message(log: &str) -> Option<Captures<'_>> {
    let before_abort = log.split("Runtime aborting...").next()?;
    let is_same_message = |one: &Captures, other: &Captures| (&one[1], &one[2]) == (&other[1], &other[2]);
    FATAL.captures_iter(before_abort).dedup_by(is_same_message).last()
}

/// A failed check goes on with values and dumps, which differ from one hit to the next.
fn quoted(message: &str) -> String {
    format!("\"{}\"", without_particulars(message).chars().take(100).collect::<String>())
}

/// The last report in a device's crash log that is about this process.
pub(super) fn tombstone_of<'a>(log: &'a str, process: &str) -> Option<&'a str> {
    // A program's name may have a path in front and its bits behind.
    let head = pattern(&format!(r"(?m)^pid: ({0},|.*>>> (\S*/)?{0}(32|64)? <<<)", regex::escape(process)));
    log.rsplit("*** *** ***").find(|report| head.is_match(report))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::crash_text::check_signatures;

    /// The tombstone was written for this test, in Android's format. The other logs are from our ART build.
    #[test]
    fn logs_give_their_signatures() {
        check_signatures("tests/art/crash-logs", |log| {
            let tool = if log.contains("/bin/dex2oat") { Tool::Dex2oat } else { Tool::Vm };
            symptom(tool, log, Ending::Signalled(6))
        });
    }

    #[test]
    fn a_tombstone_is_found_among_those_of_other_processes() {
        let own = include_str!("../../tests/art/crash-logs/device-tombstone.log");
        let log = [own, &own.replace("4330", "77").replace("dalvikvm64", "other")].concat();
        assert!(tombstone_of(&log, "4330").unwrap().contains("dalvikvm64"));
        assert!(tombstone_of(&log, "other").unwrap().contains("pid: 77,"));
        assert_eq!(tombstone_of(&log, "433"), None);
    }
}
