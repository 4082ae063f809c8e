//! Bug reports as people write them, and the steps that are understood from them.

mod clause;
mod document;
pub(crate) mod lexicon;
mod listing;
pub(crate) mod matching;
#[cfg(test)]
mod tests;

use anyhow::Result;
use drover_android::trace::Trace;
use serde::{Deserialize, Serialize};

pub use self::listing::Steps;
use crate::script::Direction;

/// More than a person would write, and few enough to search for.
const MAX_INSTRUCTIONS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BugReport {
    /// Its words hint at screens that the steps leave out.
    pub(crate) title: String,
    #[serde(rename = "steps")]
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) trace: Option<Trace>,
}

/// One step of a report. Unlike a script's, it names its widget only in the reporter's words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Instruction {
    pub verb: Verb,
    /// Empty if there is none, or any will do.
    pub target: String,
    /// Whether it comes before the app has finished with the step before.
    pub is_quick: bool,
    /// The one that it came from.
    pub sentence: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Verb {
    Tap,
    /// Gets to a screen, which may be in front already.
    GoTo,
    LongPress,
    DoubleTap,
    /// Several rows of a list.
    Select,
    TurnOn,
    TurnOff,
    /// Into a field, or into the dialog that a setting opens, where it may also be a choice.
    Type(Value),
    /// The finger's direction; none for onward in whatever scrolls.
    Swipe(Option<Direction>),
    Menu,
    Enter,
    Rotate,
    Back,
    Home,
    /// Ends the app and opens it again.
    Restart,
    Wait,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Value {
    #[default]
    Any,
    Invalid,
    Long,
    Text(String),
}

impl BugReport {
    /// Reads an issue in Markdown or plain text, or what `coord app steps` has printed.
    pub(crate) fn read(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\u{a0}', " ");
        let mut report = match listing::parse(&text)? {
            Some(edited) => edited,
            None => document::read(&text),
        };
        report.instructions.truncate(MAX_INSTRUCTIONS);
        Ok(report)
    }
}

impl Verb {
    /// Whether it is done to a widget, and not with a key or to the phone.
    pub(crate) fn needs_widget(&self) -> bool {
        use Verb::{DoubleTap, GoTo, LongPress, Select, Tap, TurnOff, TurnOn, Type};
        matches!(self, Tap | GoTo | LongPress | DoubleTap | Select | TurnOn | TurnOff | Type(_))
    }
}
