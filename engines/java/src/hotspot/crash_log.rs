//! Reads an `hs_err` log into a symptom.

use std::sync::LazyLock;

use drover_common::finding::FailureKind;
use drover_common::process;
use regex::Regex;

use crate::verdict::Symptom;
use crate::vm::Ending;

/// Two frames tell bugs in one helper apart. More would split one bug by the path that led to it.
const FRAMES: usize = 2;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static SIGNAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^#  (SIG[A-Z]+) "));
static INTERNAL_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^#  Internal Error \((?:.*/)?([^:)]+).*\n#(.*)"));
static COMPILER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^Current CompileTask:\n(\w+):"));
static TOP_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^# Problematic frame:\n# (.*)"));
static COMPILED_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^J +\d+%? +(c1|c2|jvmci) "));
static VM_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^V +\[[^\]]+\] +(?:\S+ )*?([\w:~]+)[(<+]"));
/// Frames that only report the error.
static REPORTING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(VMError::|report_|JVM_handle_|os::)"));

/// What varies between two hits of one bug, and what stands for it.
static VARYING: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    [
        // Addresses.
        (pattern(r"0x[0-9a-fA-F]+"), "ADDRESS"),
        // The program's own methods and classes.
        (pattern(r"\bTest[\w$.:]*"), "METHOD"),
        // Node ids, sizes and offsets, but not the digit of a name such as C2.
        (pattern(r"-?\b\d+\b"), "N"),
    ]
});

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
    let message = VARYING
        .iter()
        .fold(found[2].trim().to_owned(), |text, (regex, name)| regex.replace_all(&text, *name).into_owned());
    Some(if message.is_empty() {
        format!("Internal error ({})", &found[1])
    } else {
        format!("\"{message}\" ({})", &found[1])
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// Each log has its expected signature beside it. `DROVER_UPDATE=1` rewrites those.
    #[test]
    fn real_logs_give_their_signatures() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/crash-logs");
        let logs = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let logs: Vec<_> =
            logs.filter(|path| path.extension().is_some_and(|extension| extension == "log")).collect();
        assert!(!logs.is_empty());
        for log in logs {
            let Ending::Crashed(symptom) =
                read(&fs::read_to_string(&log).unwrap(), process::Ending::Signalled(6))
            else {
                panic!("{} is a crash", log.display());
            };
            let expected = log.with_extension("expected");
            if std::env::var_os("DROVER_UPDATE").is_some() {
                fs::write(&expected, symptom.signature() + "\n").unwrap();
            }
            assert_eq!(
                symptom.signature(),
                fs::read_to_string(expected).unwrap().trim(),
                "{}",
                log.display()
            );
        }
    }

    #[test]
    fn a_death_without_a_log_is_still_a_crash() {
        let expected = Symptom::stackless(FailureKind::Crash, "Death by signal 11 in the VM");
        assert_eq!(read("", process::Ending::Signalled(11)), Ending::Crashed(expected));
    }
}
