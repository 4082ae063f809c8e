//! Reads an `hs_err` log into a symptom.

use std::sync::LazyLock;

use drover_common::finding::FailureKind;
use drover_common::process;
use regex::Regex;

use crate::verdict::Symptom;
use crate::vm::Ending;
use crate::vm::crash_text::{FRAMES, pattern, without_particulars};

static SIGNAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^#  (SIG[A-Z]+) "));
static INTERNAL_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^#  Internal Error \((?:.*/)?([^:)]+).*\n#(.*)"));
static COMPILER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^Current CompileTask:\n(\w+):"));
static TOP_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^# Problematic frame:\n# (.*)"));
static COMPILED_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^J +\d+%? +(c1|c2|jvmci) "));
static VM_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^V +\[[^\]]+\] +(?:\S+ )*?([\w:~]+)[(<+]"));
/// Frames that only report the error.
static REPORTING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(VMError::|report_|JVM_handle_|os::)"));

pub(super) fn read(log: &str, ending: process::Ending) -> Ending {
    if log.contains("# There is insufficient memory for the Java Runtime Environment") {
        return Ending::OutOfMemory;
    }
    let capture = |regex: &Regex, text: &str| regex.captures(text).map(|found| found[1].to_owned());
    let cause =
        capture(&SIGNAL, log).or_else(|| internal_error(log)).unwrap_or_else(|| format!("Death by {ending}"));
    let top = capture(&TOP_FRAME, log).unwrap_or_default();
    let stack = log.lines().skip_while(|line| !line.starts_with("Native frames:")).skip(1);
    let stack: Vec<_> = stack.take_while(|line| !line.is_empty()).collect();

    let place = match (capture(&COMPILER, log), capture(&COMPILED_FRAME, &top)) {
        (Some(compiler), _) => format!("the {compiler} compiler"),
        (None, Some(tier)) => format!("{}-compiled code", tier.to_uppercase()),
        (None, None) if top.starts_with(['j', 'v']) => "a stub or the interpreter".to_owned(),
        (None, None) => "the VM".to_owned(),
    };
    // Generated code fails far from the compiler's mistake, so only the VM's own frames on top are evidence.
    let own = stack.iter().copied().chain([top.as_str()].into_iter().filter(|_| stack.is_empty()));
    let own =
        own.take_while(|frame| frame.starts_with(['V', 'C'])).filter_map(|frame| capture(&VM_FRAME, frame));
    let frames = own.filter(|name| !REPORTING.is_match(name)).take(FRAMES).collect();
    Ending::Crashed(Symptom { kind: FailureKind::Crash, what: format!("{cause} in {place}"), frames })
}

fn internal_error(log: &str) -> Option<String> {
    let found = INTERNAL_ERROR.captures(log)?;
    let message = without_particulars(&found[2]);
    Some(if message.is_empty() {
        format!("Internal error ({})", &found[1])
    } else {
        format!("\"{message}\" ({})", &found[1])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::crash_text::check_signatures;

    #[test]
    fn real_logs_give_their_signatures() {
        check_signatures("tests/crash-logs", |log| match read(log, process::Ending::Signalled(6)) {
            Ending::Crashed(symptom) => symptom,
            other => panic!("{other:?} is no crash"),
        });
    }

    #[test]
    fn a_death_without_a_log_is_still_a_crash() {
        let expected = Symptom::stackless(FailureKind::Crash, "Death by signal 11 in the VM");
        assert_eq!(read("", process::Ending::Signalled(11)), Ending::Crashed(expected));
    }
}
