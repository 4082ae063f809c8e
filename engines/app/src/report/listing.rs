//! `coord app steps`: what was understood of a report, as text that can be edited and passed back.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use drover_android::trace::Trace;
use drover_common::refuse;

use super::{BugReport, Instruction, Value, Verb};
use crate::script::quote;

const STAMP: &str = "drover-steps";
const VERSION: &str = "1";

#[derive(Clone, Debug, clap::Args)]
pub struct Steps {
    /// An issue, in Markdown or plain text
    report: PathBuf,
}

impl Steps {
    pub fn run(self) -> Result<BugReport> {
        BugReport::read(&drover_common::input::text(&self.report, 1)?)
            .with_context(|| self.report.display().to_string())
    }
}

/// `None` if the text is no such listing.
pub(super) fn parse(text: &str) -> Result<Option<BugReport>> {
    let is_stamp = |line: &str| line.trim().to_lowercase().starts_with(STAMP);
    let mut lines = (1..).zip(text.lines()).skip_while(|(_, line)| !is_stamp(line));
    let Some((_, stamp)) = lines.next() else { return Ok(None) };
    if stamp.split_whitespace().nth(1) != Some(VERSION) {
        refuse!("this release reads only `{STAMP} {VERSION}`");
    }
    let (mut report, mut sentence) = (BugReport::default(), None);
    while let Some((number, line)) = lines.next() {
        let Some(words) = shlex::split(line) else { refuse!("line {number}: a quotation is not closed") };
        match (words.first().map(|word| word.to_lowercase()).as_deref(), line.trim().strip_prefix('#')) {
            (None, comment) => sentence = comment.map(str::trim),
            (Some("title"), _) => report.title = words[1..].join(" "),
            (Some("trace"), _) => {
                report.trace =
                    Trace::parse(&lines.by_ref().map(|(_, line)| format!("{line}\n")).collect::<String>());
            }
            _ => match instruction(&words, sentence.unwrap_or(line.trim())) {
                Ok(instruction) => report.instructions.push(instruction),
                Err(problem) => refuse!("line {number}: {problem}"),
            },
        }
    }
    Ok(Some(report))
}

impl BugReport {
    /// The lines that are steps, whatever stands around them.
    pub(crate) fn of_loose_listing(text: &str) -> Self {
        let step = |line: &str| {
            let line = line.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end_matches('`');
            instruction(&shlex::split(line).filter(|words| !words.is_empty())?, line).ok()
        };
        Self {
            instructions: text.lines().filter_map(step).take(super::MAX_INSTRUCTIONS).collect(),
            ..Self::default()
        }
    }
}

fn instruction(words: &[String], sentence: &str) -> Result<Instruction> {
    let is_quick = words[0].eq_ignore_ascii_case("quickly") && words.len() > 1;
    let (verb, rest) = (&words[usize::from(is_quick)], &words[usize::from(is_quick) + 1..]);
    let usage = "there are tap, go-to, long-press, double-tap, select, turn-on, turn-off, type, swipe, menu, enter, \
                 rotate, back, home, restart and wait";
    let (verb, target) = match (verb.parse().with_context(|| format!("`{verb}` is no step; {usage}"))?, rest)
    {
        (Verb::Type(_), [value]) => (Verb::Type(value_of(value)), &[][..]),
        (Verb::Type(_), [value, into, field @ ..]) if into.eq_ignore_ascii_case("into") => {
            (Verb::Type(value_of(value)), field)
        }
        (Verb::Type(_), _) => {
            bail!("write `type \"TEXT\" into \"FIELD\"`; for TEXT there are also <any>, <invalid> and <long>")
        }
        (Verb::Swipe(_), [way]) => {
            (Verb::Swipe(Some(way.parse().context("a swipe goes up, down, left or right")?)), &[][..])
        }
        (verb, [_, ..]) if !verb.needs_widget() => bail!("`{verb}` takes nothing more"),
        (verb, target) => (verb, target),
    };
    Ok(Instruction { verb, target: target.join(" "), is_quick, sentence: sentence.to_owned() })
}

fn value_of(word: &str) -> Value {
    match word {
        "<any>" => Value::Any,
        "<invalid>" => Value::Invalid,
        "<long>" => Value::Long,
        text => Value::Text(text.to_owned()),
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.is_quick { "quickly " } else { "" }, self.verb)?;
        match &self.verb {
            Verb::Type(Value::Any) => f.write_str(" <any>")?,
            Verb::Type(Value::Invalid) => f.write_str(" <invalid>")?,
            Verb::Type(Value::Long) => f.write_str(" <long>")?,
            Verb::Type(Value::Text(text)) => write!(f, " {}", quote(text))?,
            Verb::Swipe(Some(way)) => write!(f, " {way}")?,
            _ => {}
        }
        let into = if matches!(self.verb, Verb::Type(_)) { " into" } else { "" };
        if self.target.is_empty() { Ok(()) } else { write!(f, "{into} {}", quote(&self.target)) }
    }
}

impl fmt::Display for BugReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{STAMP} {VERSION}")?;
        if !self.title.is_empty() {
            write!(f, "\ntitle {}", quote(&self.title))?;
        }
        for alike in self.instructions.chunk_by(|one, next| one.sentence == next.sentence) {
            write!(f, "\n\n# {}", alike[0].sentence)?;
            alike.iter().try_for_each(|instruction| write!(f, "\n{instruction}"))?;
        }
        self.trace.iter().try_for_each(|trace| write!(f, "\n\ntrace\n{}", trace.to_string().trim_end()))
    }
}
