//! The files with which someone who has only a JDK sees a bug again.

use drover_common::process::shell_words;
use itertools::Itertools;

use super::flags;
use super::launch::{HARNESS, SCHEDULE, WHITE_BOX};
use crate::case::Test;
use crate::vm::{Check, Setup, TextFile};

pub(super) fn script(checks: &[Check]) -> Vec<TextFile> {
    let mut files = Vec::new();
    let mut lines = vec![include_str!("reproducer.sh").trim_end().to_owned(), String::new()];
    if checks.iter().any(|check| !check.scheduled.is_empty()) {
        let sources = HARNESS.iter().chain([&WHITE_BOX]);
        files.extend(sources.map(|(name, text)| (format!("harness/{name}"), (*text).to_owned())));
        lines.push("compile harness -XDstringConcat=inline".to_owned());
    }
    for check in checks {
        let folders = check.scheduled.iter().chain([&check.folder]).unique();
        lines.extend(
            folders.map(|folder| format!("compile {} {}", shell_words([folder]), check.language.options())),
        );
        lines.push(step("expect", check, &check.reference));
        lines.extend(check.setups.iter().map(|setup| step("check", check, setup)));
    }
    lines.push("echo PASSED\n".to_owned());
    files.push(("run.sh".to_owned(), lines.join("\n")));
    files
}

fn step(function: &str, check: &Check, setup: &Setup) -> String {
    let arguments = if check.scheduled.is_empty() {
        [flags::for_launcher(setup), vec!["-cp".to_owned(), check.folder.clone(), "Test".to_owned()]].concat()
    } else {
        let harness = ["-Xbootclasspath/a:harness", "Harness"].map(str::to_owned);
        [&flags::for_harness(setup), &harness[..], &check.scheduled].concat()
    };
    // The script can only count time on the clock, so it allows for a busy machine.
    format!("{function} {} {}", 4 * check.limit.as_secs(), shell_words(arguments))
}

pub(super) fn jtreg_test(title: &str, test: &Test, tested: &Setup, expected: &str) -> Vec<TextFile> {
    let mut sources = test.sources.clone();
    let (action, flags, call) = match &test.schedule {
        None => ("main/othervm", flags::essential(tested), "Test.main(args);".to_owned()),
        Some(schedule) => {
            sources.extend([SCHEDULE, WHITE_BOX].map(|(name, text)| (name.to_owned(), text.to_owned())));
            let call = format!("System.out.print(new Schedule(Test.class).follow(\"{schedule}\"));");
            ("main/bootclasspath/othervm", flags::for_harness(tested), call)
        }
    };
    // Text in the header must not end the comment, start a tag, or be read as a Unicode escape.
    let inert = |text: &str| text.replace("*/", "* /").replace(['@', '\\', '\n'], " ");
    let driver = include_str!("JtregTest.java.in")
        .replace("{call}", &call)
        .replace(
            "{sources}",
            &inert(&format!(
                "{} {}",
                test.language.options(),
                sources.iter().map(|(path, _)| path).join(" ")
            )),
        )
        .replace("{run}", &inert(&format!("{action} {}", flags.join(" "))))
        .replace("{summary}", &inert(title))
        .replace("{expected}", &string_literal(expected));
    let files = sources.into_iter().chain([("RegressionTest.java".to_owned(), driver)]);
    files.map(|(path, text)| (format!("jtreg/{path}"), text)).collect()
}

fn string_literal(text: &str) -> String {
    let escaped = text.encode_utf16().map(|unit| match unit {
        0x0a => "\\n".to_owned(),
        // These would end the literal even as Unicode escapes.
        0x0d | 0x22 | 0x5c => format!("\\{unit:03o}"),
        0x20..0x7f => char::from(unit as u8).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    format!("\"{}\"", escaped.format(""))
}
