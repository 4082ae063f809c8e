//! How well a widget fits a step of a report.

use drover_android::ui::Screen;
use serde::{Deserialize, Serialize};

use super::lexicon::Terms;
use super::{Instruction, Verb};
use crate::script::Touch;
use crate::strategy::look;

/// Below this a fit is chance.
pub(crate) const FAIR: f32 = 0.35;

/// All by which a person might name a widget.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Face {
    pub id: String,
    pub label: String,
    /// Its other texts, such as a setting's summary.
    pub detail: String,
    pub is_row: bool,
    /// Whether it is in a dialog or a menu.
    pub is_overlaid: bool,
}

/// What is done to a widget.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Touch(Touch),
    Type,
    /// Rows or options are chosen before it is tapped.
    Gather,
}

impl Face {
    pub(crate) fn of(screen: &Screen, index: usize) -> Self {
        let label = look::label(screen, index);
        let inside = screen.widgets[index..screen.below(index).end].iter();
        let mut texts = inside.flat_map(|widget| [&widget.text, &widget.description]).map(|text| text.trim());
        let clipped = |text: &str| text.chars().take(80).collect();
        Self {
            id: screen.widgets[index].id.clone(),
            detail: clipped(texts.find(|text| !text.is_empty() && *text != label).unwrap_or_default()),
            label: clipped(label),
            is_row: look::list_of(screen, index).is_some(),
            is_overlaid: look::overlay(screen).is_some(),
        }
    }
}

/// An instruction, ready to be compared.
pub(crate) struct Wish<'a> {
    pub instruction: &'a Instruction,
    /// "A or B" has two.
    names: Vec<Terms>,
}

impl<'a> Wish<'a> {
    pub(crate) fn new(instruction: &'a Instruction) -> Self {
        Self { instruction, names: instruction.target.split(" or ").map(Terms::of).collect() }
    }

    pub(crate) fn fit_of_words(&self, words: &Terms) -> f32 {
        self.names.iter().map(|name| name.fit(words)).fold(0.0, f32::max)
    }

    pub(crate) fn has_name(&self) -> bool {
        !self.instruction.target.starts_with("any ") && !self.names.iter().all(Terms::is_vague)
    }

    /// Whether it starts with a part of the package's name, as "open Focus" does.
    pub(crate) fn names_app(&self, package: &str) -> bool {
        let name = self
            .instruction
            .target
            .split(' ')
            .next()
            .unwrap_or_default()
            .replace(|c: char| !c.is_alphanumeric(), "");
        package.split('.').take(3).any(|part| part.eq_ignore_ascii_case(&name))
    }

    /// Whether it may be about any entry of a list. Reporters call their own data by its kind: "a note", "the trip".
    pub(crate) fn is_for_data(&self) -> bool {
        matches!(self.instruction.verb, Verb::Tap | Verb::GoTo | Verb::DoubleTap) && !self.has_name()
            || matches!(self.instruction.verb, Verb::LongPress | Verb::Select)
    }

    pub(crate) fn fit_of_name(&self, face: &Face) -> f32 {
        let id = face.id.trim_start_matches("action_").trim_start_matches("menu_").trim_start_matches("btn");
        let names = [(face.label.as_str(), 1.0), (id, 0.85), (&face.detail, 0.6)];
        names.iter().map(|(text, weight)| weight * self.fit_of_words(&Terms::of(text))).fold(0.0, f32::max)
    }

    /// From 0 to 1.
    pub(crate) fn fit(&self, face: &Face, how: Use) -> f32 {
        let verb = &self.instruction.verb;
        let manner = match (verb, how) {
            (verb, _) if !verb.needs_widget() => return 0.0,
            (Verb::Select, Use::Gather) => return 0.9,
            (Verb::Select, _) | (_, Use::Gather) => return 0.0,
            (Verb::Type(_), Use::Type) | (Verb::LongPress, Use::Touch(Touch::LongPress)) => 1.0,
            (_, Use::Type | Use::Touch(Touch::LongPress)) => return 0.0,
            // It may open the dialog that has the field.
            (Verb::Type(_), _) => 0.85,
            (Verb::LongPress, _) => 0.4,
            _ => 1.0,
        };

        let unnamed = match how {
            Use::Type => 0.4,
            _ if !face.is_row || face.is_overlaid || matches!(verb, Verb::Type(_)) => 0.0,
            _ if self.is_for_data() => 0.6,
            _ if face.label.starts_with("Test") => 0.3,
            _ => 0.18,
        };
        let named = self.fit_of_name(face) * if self.has_name() || face.is_row { 1.0 } else { 0.4 };
        manner * named.max(unnamed)
    }
}
