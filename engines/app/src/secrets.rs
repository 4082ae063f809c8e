//! The secrets of a log-in script. They come from the worker's environment, and go nowhere but into the app.

use anyhow::Result;
use drover_android::phone::{End, Observation};
use drover_common::refuse;
use regex::{Regex, RegexBuilder};

const MASK: &str = "***";

/// The prefix keeps a script from reading the worker's own credentials.
pub(crate) fn variable(name: &str) -> String {
    format!("DROVER_SECRET_{name}")
}

/// Those that have been typed.
#[derive(Default)]
pub(crate) struct Secrets {
    values: Vec<String>,
    pattern: Option<Regex>,
}

impl Secrets {
    pub(crate) fn reveal(&mut self, name: &str) -> Result<String> {
        let variable = variable(name);
        let Some(value) = std::env::var(&variable).ok().filter(|value| !value.is_empty()) else {
            refuse!("the script types the secret {name}, but {variable} is not set where the app runs");
        };
        if !self.values.contains(&value) {
            self.values.push(value.clone());
            // One secret may contain another.
            self.values.sort_by_key(|value| std::cmp::Reverse(value.len()));
            let any = self.values.iter().map(|value| spellings(value)).collect::<Vec<_>>().join("|");
            let Ok(pattern) = RegexBuilder::new(&any).case_insensitive(true).build() else {
                refuse!("{variable} is too long");
            };
            self.pattern = Some(pattern);
        }
        Ok(value)
    }

    pub(crate) fn are_in_use(&self) -> bool {
        self.pattern.is_some()
    }

    /// Masks them wherever the app repeats them.
    pub(crate) fn mask(&self, observation: &mut Observation) {
        let Some(pattern) = &self.pattern else { return };
        let mask = |text: &mut String| *text = pattern.replace_all(text, MASK).into_owned();
        for widget in &mut observation.screen.widgets {
            [&mut widget.text, &mut widget.description, &mut widget.hint].into_iter().for_each(mask);
        }
        match &mut observation.end {
            Some(End::Crash(trace) | End::Hang(trace)) => {
                mask(&mut trace.thread);
                trace.causes.iter_mut().for_each(|cause| mask(&mut cause.message));
            }
            Some(End::Discard { detail, .. }) => mask(detail),
            Some(End::Exit) | None => {}
        }
    }
}

/// A pattern for the value as it is, and as a URL or JSON would have it.
fn spellings(value: &str) -> String {
    let spelt = |c: char| match c.to_string() {
        plain if c.is_ascii_alphanumeric() => plain,
        plain => {
            let encoded: String = plain.bytes().map(|byte| format!("%{byte:02x}")).collect();
            format!(r"(?:\\?{}|{encoded}{})", regex::escape(&plain), if c == ' ' { r"|\+" } else { "" })
        }
    };
    value.chars().map(spelt).collect()
}
