//! A script as text: one step a line, with words quoted as in a shell.

use std::fmt;
use std::path::{Component, Path};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use drover_android::phone::Pace;
use drover_common::refuse;
use itertools::Itertools;
use strum::VariantNames;

use super::{Action, Plain, Selector, Step};

const MAX_WAIT: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Default)]
pub(crate) struct Script {
    /// The API level that it was recorded on.
    pub sdk: Option<u32>,
    pub steps: Vec<Step>,
    /// Each step's line, from 1.
    pub lines: Vec<usize>,
}

impl Script {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut script = Self::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            if let Err(problem) = script.take(line, number) {
                refuse!("line {number}: {problem}");
            }
        }
        if !script.steps.iter().any(|step| step.action == Action::Plain(Plain::Launch)) {
            refuse!("a script must `launch` the app");
        }
        Ok(script)
    }

    fn take(&mut self, line: &str, number: usize) -> Result<()> {
        let words = shlex::split(line).context("a quotation is not closed")?;
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (pace, words) = match &words[..] {
            [first, rest @ ..] if first.eq_ignore_ascii_case("quickly") => (Pace::Hurried, rest),
            all => (Pace::Settled, all),
        };
        match words {
            [] => {}
            [verb, level] if verb.eq_ignore_ascii_case("sdk") => {
                self.sdk = Some(level.parse().context("`sdk` takes a number")?);
            }
            [verb, rest @ ..] => {
                self.steps.push(Step { action: action(&verb.to_lowercase(), rest)?, pace });
                self.lines.push(number);
            }
        }
        Ok(())
    }
}

fn action(verb: &str, words: &[&str]) -> Result<Action> {
    let is = |word: &str, keyword| word.eq_ignore_ascii_case(keyword);
    if let Ok(touch) = verb.parse() {
        return Ok(Action::Touch(touch, words.split(|word| is(word, "and")).map(selector).try_collect()?));
    }
    if let Ok(plain) = verb.parse() {
        ensure!(words.is_empty(), "`{verb}` takes nothing more");
        return Ok(Action::Plain(plain));
    }
    let direction = |word: &str| word.parse().context("a swipe goes up, down, left, right or from-edge");
    Ok(match (verb, words) {
        ("swipe", [way]) => Action::Swipe(direction(way)?, None),
        ("swipe", [way, word, widget @ ..]) if is(word, "in") => {
            Action::Swipe(direction(way)?, Some(selector(widget)?))
        }
        ("swipe", _) => bail!("write `swipe DIRECTION`, or `swipe DIRECTION in WIDGET`"),
        ("type", [text, word, field @ ..]) if is(word, "into") => {
            Action::Type { text: (*text).to_owned(), field: selector(field)? }
        }
        ("type", _) => bail!("write `type \"TEXT\" into WIDGET`"),
        ("type-secret", [name, word, field @ ..]) if is(word, "into") && is_name(name) => {
            Action::TypeSecret { name: name.to_uppercase(), field: selector(field)? }
        }
        ("type-secret", _) => bail!("write `type-secret NAME into WIDGET`, and set DROVER_SECRET_NAME"),
        ("wait", _) => match humantime::parse_duration(&words.join(" ")) {
            Ok(time) if time <= MAX_WAIT => Action::Wait(time),
            _ => bail!("`wait` takes a time of up to a day, such as 5s"),
        },
        ("file", [path, text]) => {
            Action::File { path: shared_path(path)?, text: Some(text.replace("\\n", "\n")) }
        }
        ("locked-folder", [path]) => Action::File { path: shared_path(path)?, text: None },
        ("file" | "locked-folder", _) => bail!("write `file PATH \"TEXT\"`, or `locked-folder PATH`"),
        _ => bail!(
            "`{verb}` is no step; there are tap, double-tap, long-press, swipe, type, type-secret, wait, file, locked-folder, {}",
            Plain::VARIANTS.join(", ")
        ),
    })
}

fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn shared_path(path: &str) -> Result<String> {
    let is_inside =
        !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_inside, "{path} must be a path inside shared storage, such as Download/notes.txt");
    Ok(path.to_owned())
}

fn selector(words: &[&str]) -> Result<Selector> {
    let usage = "name a widget by text, desc, hint, id or class, as in text=\"Save as\" or id~save nth=2";
    let (term, nth) = match words {
        [term] => (term, 1),
        [term, nth] => (
            term,
            nth.strip_prefix("nth=")
                .and_then(|nth| nth.parse().ok())
                .filter(|nth| *nth > 0)
                .context(usage)?,
        ),
        _ => bail!(usage),
    };
    let (key, value) = term.split_once(['=', '~']).context(usage)?;
    let is_part = term[key.len()..].starts_with('~');
    Ok(Selector { key: key.parse().context(usage)?, value: value.to_owned(), is_part, nth })
}

pub(crate) fn quote(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c)) {
        return text.to_owned();
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(crate) fn print(steps: &[Step]) -> String {
    steps.iter().map(|step| format!("{step}\n")).collect()
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.pace == Pace::Hurried {
            f.write_str("quickly ")?;
        }
        match &self.action {
            Action::Touch(touch, widgets) => write!(f, "{touch} {}", widgets.iter().format(" and ")),
            Action::Swipe(direction, None) => write!(f, "swipe {direction}"),
            Action::Swipe(direction, Some(widget)) => write!(f, "swipe {direction} in {widget}"),
            Action::Type { text, field } => write!(f, "type {} into {field}", quote(text)),
            Action::TypeSecret { name, field } => write!(f, "type-secret {name} into {field}"),
            Action::Plain(plain) => write!(f, "{plain}"),
            Action::Wait(time) => write!(f, "wait {}", humantime::format_duration(*time)),
            Action::File { path, text: Some(text) } => {
                write!(f, "file {} {}", quote(path), quote(&text.replace('\n', "\\n")))
            }
            Action::File { path, text: None } => write!(f, "locked-folder {}", quote(path)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_as_people_save_it_reads_as_a_clean_one() {
        let clean =
            "launch\nquickly tap text=\"Save as\" nth=2 and id~ok\ntype \"it's\" into hint=Name\nwait 5s\n";
        let typed = "\u{feff}# Title\r\n\r\nSDK 28\r\n Launch \r\nQuickly TAP \"Text=Save as\" nth=2 AND id~ok # why\r\n\
                     type \"it's\" Into hint='Name'\r\nwait 5 s";
        let script = Script::parse(typed).unwrap();
        assert_eq!((print(&script.steps).as_str(), script.sdk, script.lines[0]), (clean, Some(28), 4));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let error = |line: &str| Script::parse(&format!("launch\n{line}")).unwrap_err().to_string();
        assert!(error("click id=ok").starts_with("line 2: `click` is no step"));
        assert!(error("tap text=Save as").contains("name a widget"));
        assert!(error("tap text=\"Save").contains("not closed"));
        assert!(error("file ../x y").contains("inside shared storage"));
    }
}
