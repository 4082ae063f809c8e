//! Names a widget by what a person sees of it, or by its id.

use std::fmt;

use drover_android::ui::{Ability, Screen, Widget};
use itertools::Itertools;

use super::syntax::quote;

/// Of a longer text only the start is named.
const MAX_LABEL: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Key {
    Text,
    Desc,
    Hint,
    Id,
    Class,
}

/// Case and spacing do not count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Selector {
    pub key: Key,
    pub value: String,
    /// Whether the value need only be contained.
    pub is_part: bool,
    /// Which of the matches, from 1, in drawing order.
    pub nth: usize,
}

impl Key {
    fn of(self, widget: &Widget) -> &str {
        match self {
            Self::Text => &widget.text,
            Self::Desc => &widget.description,
            Self::Hint => &widget.hint,
            Self::Id => &widget.id,
            Self::Class => &widget.class,
        }
    }
}

fn tidy(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ")
}

impl Selector {
    pub(crate) fn matches<'a>(&self, screen: &'a Screen) -> impl Iterator<Item = usize> + 'a {
        let (key, is_part, wanted) = (self.key, self.is_part, tidy(&self.value).to_lowercase());
        screen.widgets.iter().positions(move |widget| {
            let value = key.of(widget);
            let value = if value.is_empty() { String::new() } else { tidy(value).to_lowercase() };
            if is_part { value.contains(&wanted) } else { value == wanted }
        })
    }

    pub(crate) fn find<'a>(&self, screen: &'a Screen) -> Option<&'a Widget> {
        self.matches(screen).nth(self.nth - 1).map(|index| &screen.widgets[index])
    }

    /// The best name for touching a widget: its own label, or one inside it, as long as that is unique and stable.
    pub(crate) fn of(screen: &Screen, index: usize) -> Self {
        let widget = &screen.widgets[index];
        let has_area = widget.can(Ability::Edit) || widget.can(Ability::Scroll) || widget.depth == 0;
        let inside =
            screen.below(index).take_while(|inner| !has_area && !screen.widgets[*inner].takes_touches());
        let labels = |index| [(index, Key::Text), (index, Key::Desc)];
        let mut candidates =
            if widget.can(Ability::Edit) { vec![(index, Key::Hint)] } else { labels(index).to_vec() };
        candidates.extend(inside.flat_map(labels).chain([(index, Key::Id), (index, Key::Class)]));

        let name = |(index, key): (usize, Key)| {
            let label = tidy(key.of(&screen.widgets[index]));
            let value: String = label.chars().take(MAX_LABEL).collect();
            let mut selector = Self { key, is_part: value.len() < label.len(), value, nth: 1 };
            let matches: Vec<_> = (!label.is_empty()).then_some(&selector)?.matches(screen).collect();
            selector.nth += matches.iter().position(|found| *found == index)?;
            // A label with digits is often a count or a time, which changes when steps are dropped.
            let may_change = key == Key::Text && label.contains(|c: char| c.is_ascii_digit());
            Some(((key == Key::Class, matches.len() > 1, may_change), selector))
        };
        let best = candidates.into_iter().filter_map(name).min_by_key(|(flaws, _)| *flaws);
        best.map_or_else(
            || Self { key: Key::Class, value: String::new(), is_part: true, nth: index + 1 },
            |(_, best)| best,
        )
    }

    /// A name for each widget that can be touched or read.
    pub(crate) fn all(screen: &Screen) -> Vec<String> {
        let indices =
            screen.widgets.iter().positions(|widget| widget.takes_touches() || !widget.text.is_empty());
        indices.map(|index| Self::of(screen, index).to_string()).unique().collect()
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.key, if self.is_part { '~' } else { '=' }, quote(&self.value))?;
        if self.nth > 1 { write!(f, " nth={}", self.nth) } else { Ok(()) }
    }
}
