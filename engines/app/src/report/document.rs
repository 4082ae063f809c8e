//! Finds the part of an issue that has the steps, and cuts it into sentences.

use std::sync::LazyLock;

use drover_android::trace::Trace;
use regex::Regex;

use super::clause::Reader;
use super::{BugReport, Instruction};

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $pattern:expr;)*) => {
        $($(#[$doc])* static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"));)*
    };
}
pub(super) use patterns;

patterns! {
    /// Comments, pictures and tags.
    MARKUP = r"(?s)<!--.*?-->|!\[[^\]]*\]\([^)]*\)|</?(?:img|br|p|b|i|em|strong|kbd|details|summary|video|a)\b[^>]*>";
    LINK = r"\[([^\]]+)\]\([^)]*\)";
    /// Lines of a log or a trace, and a template's check boxes.
    NOISE = r"^\s*(?:at\s+[\w$.<>-]+\(|Caused by|\.\.\. \d+ more|\d\d-\d\d \d\d:|[VDIWEF]/\w|FATAL|Process:|(?:\w+\.){2,}\w*(?:Exception|Error)\b|[-*]?\s*\[[ xX]\])|\bat (?:[\w$]+\.){2,}";
    BULLET = r"(?i)^\s*(?:(?:step\s*)?\d+\s*[.):]\s*-?|step\s*\d+|[-*+•]|\(\d+\))\s*";
    /// A number in running text that starts the next step.
    NUMBER = r"\s\d{1,2}[.)]\s+";
    STEPS = r"(?i)\bsteps?\b|\brepro(?:duce|duction|ducing)?\b|\breplicate|^str\b|^when$|^how to";
    ASIDE = r"(?i)^(?:\w+ ){0,3}?(?:expected|environment|versions?|devices?|smartphone|logs?|logcat|screenshots?|acknowledge?ments?|solution|information|info|research|checklist|stack ?trace|exception|trace|specifications|recording|os|other details|additional context|context)\b";
    PROSE = r"(?i)^(?:\w+ ){0,2}?(?:describe|description|actual|current|observed|summary|what|problem|issue|bug)\b";
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Steps,
    Prose,
    /// What the reporter expected, their phone, and so on.
    Aside,
}

struct Line {
    section: Section,
    is_item: bool,
    text: String,
}

pub(super) fn read(text: &str) -> BugReport {
    let lines = lines(text);
    let has_title = lines.len() > 1 && lines[0].section == Section::Prose && !lines[0].is_item;
    let title = lines.first().filter(|_| has_title).map(|line| line.text.clone()).unwrap_or_default();
    // A first line that gives an order is a step, and one that complains is a title.
    let is_title = has_title && (text.trim_start().starts_with('#') || super::clause::is_complaint(&title));
    let body = &lines[usize::from(is_title)..];
    let of = |lines: &[Line], is_wanted: &dyn Fn(&Line) -> bool| -> Vec<Instruction> {
        let mut reader = Reader::default();
        for line in lines.iter().filter(|line| is_wanted(line)) {
            reader.line(&line.text, line.is_item || line.section == Section::Steps);
        }
        reader.instructions
    };
    let attempts: [&dyn Fn() -> Vec<Instruction>; 4] = [
        &|| of(body, &|line| line.section == Section::Steps),
        &|| of(body, &|line| line.section == Section::Prose && line.is_item),
        &|| of(body, &|line| line.section == Section::Prose),
        &|| of(&lines, &|line| line.section != Section::Aside),
    ];
    let instructions = attempts.iter().map(|attempt| attempt()).find(|found| !found.is_empty());
    BugReport { title, instructions: instructions.unwrap_or_default(), trace: Trace::parse(text) }
}

fn lines(text: &str) -> Vec<Line> {
    let plain = MARKUP.replace_all(text, "");
    let plain = LINK.replace_all(&plain, "$1").replace("&gt;", ">").replace("\\\"", "\"");
    let (mut lines, mut section, mut is_fenced) = (Vec::<Line>::new(), Section::Prose, false);
    for line in plain.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']).trim_end()) {
        if line.starts_with("```") {
            is_fenced ^= line.matches("```").count() == 1;
            continue;
        }
        // Some people put their steps in a block of code.
        if line.is_empty() || NOISE.is_match(line) || is_fenced && section != Section::Steps {
            continue;
        }
        let is_item = BULLET.is_match(line) && !line.starts_with("**");
        let line = if is_item { BULLET.replace(line, "") } else { line.into() };
        let mut rest = line.replace("**", "").replace("__", "").trim_start_matches(['#', ' ']).to_owned();
        let is_marked = line.starts_with('#') || line.starts_with("**") && line.ends_with("**");
        let is_first = lines.is_empty() && section == Section::Prose;
        if let Some((kind, after)) = heading(&rest, is_marked, is_first).filter(|_| !is_item) {
            (section, rest) = (kind, after);
        }
        // Remarks often follow a list of steps without a heading.
        let is_after_list = lines.last().is_some_and(|last| last.is_item && last.section == Section::Steps);
        if section == Section::Steps
            && is_after_list
            && !is_item
            && !rest.contains('>')
            && !super::clause::is_order(&rest)
        {
            section = Section::Prose;
        }
        let parts = NUMBER.split(&rest).map(|part| BULLET.replace(part, "").trim().to_owned());
        lines.extend(parts.filter(|text| !text.is_empty()).map(|text| Line { section, is_item, text }));
    }
    lines
}

/// The section that a line opens, and what follows the heading on that line.
fn heading(line: &str, is_marked: bool, is_first: bool) -> Option<(Section, String)> {
    let (name, after) = line.split_once(':').unwrap_or((line, ""));
    let name = name.trim_end_matches(['?', ' ']);
    let length = name.split_whitespace().count();
    let is_plain_text = !line.contains(':') && !is_marked;
    let may_be_title = is_first && !line.contains(':') && super::clause::is_complaint(name);
    if length > 10 || may_be_title || is_plain_text && (line.ends_with('.') || super::clause::is_order(name))
    {
        return None;
    }
    let section = match name {
        _ if STEPS.is_match(name) && !name.to_lowercase().contains("after") => Section::Steps,
        _ if PROSE.is_match(name) && !name.to_lowercase().contains("expected") && length <= 6 => {
            Section::Prose
        }
        _ if ASIDE.is_match(name) && length <= 6 => Section::Aside,
        _ if is_marked && !is_first => Section::Prose,
        _ => return None,
    };
    Some((section, after.trim_start_matches(['-', ' ']).to_owned()))
}
