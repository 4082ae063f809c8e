//! Takes the header off a log's lines, in each format of `logcat -v` and of Android Studio.

/// Who logged a line. All is empty for text that has no header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source<'a> {
    pub pid: Option<u32>,
    pub tid: Option<u32>,
    pub tag: &'a str,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Line<'a> {
    pub number: usize,
    pub source: Source<'a>,
    pub level: Option<char>,
    /// Only Android Studio names it.
    pub process: Option<&'a str>,
    clock: &'a str,
    /// Without the space round it.
    pub text: &'a str,
    pub indent: usize,
}

impl<'a> Line<'a> {
    /// Since midnight, boot or 1970, as the format has it.
    pub fn seconds(&self) -> Option<f64> {
        self.clock.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))
    }

    pub(super) fn saying(&self, text: &'a str) -> Self {
        Self { text, ..*self }
    }

    fn with_text(self, text: &'a str) -> Self {
        let trimmed = text.trim_start();
        Self { text: trimmed.trim_end(), indent: text.len() - trimmed.len(), ..self }
    }
}

/// Calls `take` with each line that is not blank.
pub fn read<'a>(log: &'a str, mut take: impl FnMut(&Line<'a>)) {
    // The header that lines without one go on from.
    let (mut open, mut is_long) = (Line::default(), false);
    for (number, raw) in (1..).zip(log.trim_start_matches('\u{feff}').lines()) {
        let raw = undecorated(raw);
        let line = if raw.trim().is_empty() {
            if !is_long {
                open = Line::default();
            }
            continue;
        } else if let Some(header) = long_header(raw) {
            (open, is_long) = (header, true);
            continue;
        } else if let Some(line) = headed(raw).filter(|line| !is_long || !line.clock.is_empty()) {
            (open, is_long) = (line, false);
            line
        } else {
            if raw.starts_with("-----") {
                (open, is_long) = (Line::default(), false);
            }
            open.with_text(raw)
        };
        if !line.text.is_empty() {
            take(&Line { number, ..line });
        }
    }
}

/// Without the colours of `-v color`, and the marks of a quotation or of Monkey's output.
fn undecorated(mut line: &str) -> &str {
    while let Some((_, rest)) = line.strip_prefix("\x1b[").and_then(|rest| rest.split_once('m')) {
        line = rest;
    }
    let line = line.trim_end_matches("\x1b[0m");
    line.strip_prefix("// ").or_else(|| line.strip_prefix('>')).unwrap_or(line)
}

/// `[ 01-05 23:53:24.123  4858: 4860 E/Tag ]`
fn long_header(raw: &str) -> Option<Line<'_>> {
    let (clock, rest) = after_time(raw.strip_prefix("[ ")?.trim_end().strip_suffix(']')?);
    let (before, tag) = rest.split_once('/')?;
    let (ids, level) = before.rsplit_once(' ')?;
    Some(Line { clock, level: Some(self::level(level)?), source: source(ids, tag), ..Line::default() })
}

fn headed(raw: &str) -> Option<Line<'_>> {
    let (clock, start) = after_time(raw);
    let line = |level, source, process, text| {
        Some(Line { clock, level: Some(level), source, process, ..Line::default() }.with_text(text))
    };
    let (mut rest, mut are_ids) = (start, true);
    // At most a user, a process and a thread come before the level; in Studio a tag may have a few words.
    for count in 0..6 {
        let (before, (word, after)) = (start[..start.len() - rest.len()].trim_end(), first_word(rest));
        match (word.get(..1).and_then(level), word.as_bytes().get(1)) {
            // `4858-4860  Tag  com.app  E  text`
            (Some(level), None) if count > 0 && !are_ids && (after.is_empty() || after.starts_with("  ")) => {
                let (before, process) = before.rsplit_once(' ').unwrap_or(("", before));
                let (ids, tag) =
                    Some(first_word(before)).filter(|(ids, _)| is_number(ids)).unwrap_or(("", before));
                return line(level, source(ids, tag), known(process), after.get(2..).unwrap_or_default());
            }
            // `4858  4860 E Tag: text`
            (Some(level), None) if are_ids => {
                let (tag, text) = split_tag(after)?;
                // "I get this: …" is a sentence.
                if count == 0 && tag.trim().contains(' ') && tag.trim().starts_with(char::is_lowercase) {
                    return None;
                }
                return line(level, source(before, tag), None, text);
            }
            // `E/Tag( 4858): text`, `E/Tag: text` and `4858-4860/com.app E/Tag: text`
            (Some(level), Some(b'/')) if count < 2 => {
                let (tag, text) = split_tag(&rest[2..])?;
                let (ids, process) = before.split_once('/').unwrap_or(("", before));
                let source = match split_pid(&rest[2..]) {
                    Some((tag, pid, text)) => return line(level, source_of_pid(pid, tag), None, text),
                    None => source(ids, tag),
                };
                return line(level, source, known(process), text);
            }
            // `E( 4858) text  (Tag)` and `E( 4858: 4860) text`
            (Some(level), Some(b'(')) if count == 0 => {
                let (ids, text) = rest[2..].split_once(')')?;
                let text = text.get(1..).unwrap_or_default();
                return match text.trim_end().strip_suffix(')').and_then(|text| text.rsplit_once("  (")) {
                    Some((text, tag)) if !ids.contains(':') => line(level, source(ids, tag), None, text),
                    _ => line(level, source(ids, ""), None, text),
                };
            }
            _ if word.is_empty() || count == 0 && word == "at" => return None,
            // `-v uid` puts a user's name first.
            _ => {
                are_ids &=
                    is_number(word) && !word.contains('-') || count == 0 && is_number(first_word(after).0);
            }
        }
        rest = after.trim_start();
    }
    None
}

/// The time of day, and what follows the date, time and zone.
fn after_time(raw: &str) -> (&str, &str) {
    let (first, after_first) = first_word(raw);
    let (second, after_second) = first_word(after_first);
    let (clock, rest) = match (is_number(first), is_number(second) && second.contains(':')) {
        (true, true) if first.contains('-') => (second, after_second),
        (true, _) if first.contains('.') => (first, after_first),
        _ => return ("", raw.trim_start()),
    };
    let (zone, after_zone) = first_word(rest);
    (
        clock,
        if zone.starts_with(['+', '-']) && is_number(&zone[1..]) { after_zone } else { rest }.trim_start(),
    )
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.bytes().position(|byte| byte == b' ').unwrap_or(text.len()))
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
        && word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b':' | b'.'))
}

fn level(word: &str) -> Option<char> {
    matches!(word, "V" | "D" | "I" | "W" | "E" | "F" | "A").then(|| char::from(word.as_bytes()[0]))
}

fn split_tag(text: &str) -> Option<(&str, &str)> {
    let is_end = |(colon, _): &(usize, &str)| matches!(text.as_bytes().get(colon + 1), None | Some(b' '));
    let (colon, _) = text.match_indices(':').find(is_end)?;
    Some((&text[..colon], text.get(colon + 2..).unwrap_or_default()))
}

/// Splits `Tag( 4858): text`, which `-v uid` makes `Tag(u0_a7: 4858): text`.
fn split_pid(text: &str) -> Option<(&str, u32, &str)> {
    let (head, text) = text.split_once("):")?;
    let (tag, ids) = head.rsplit_once('(').filter(|(tag, _)| !tag.contains(": "))?;
    Some((tag, ids.rsplit(':').next()?.trim().parse().ok()?, text.get(1..).unwrap_or_default()))
}

fn source_of_pid(pid: u32, tag: &str) -> Source<'_> {
    Source { pid: Some(pid), tid: None, tag: tag.trim() }
}

/// `ids` ends in a process and maybe a thread.
fn source<'a>(ids: &str, tag: &'a str) -> Source<'a> {
    let mut backwards = ids.rsplit([' ', ':', '-']).filter(|id| !id.is_empty()).map(|id| id.parse().ok());
    let (pid, tid) = match (backwards.next().flatten(), backwards.next().flatten()) {
        (tid, Some(pid)) => (Some(pid), tid),
        (pid, None) => (pid, None),
    };
    Source { pid, tid, tag: tag.trim() }
}

/// Studio writes `?` or `pid-4858` for a process that it does not know, and `...` for a part of a long name.
fn known(process: &str) -> Option<&str> {
    (!["", "?"].contains(&process) && !process.starts_with("pid-") && !process.contains("..."))
        .then_some(process)
}
