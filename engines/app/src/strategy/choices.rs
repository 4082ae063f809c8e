//! The inputs that a screen offers.

use drover_android::ui::{Ability, Screen};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::fingerprint;
use crate::script::{Action, Direction, Plain, Selector, Touch};

const INPUT_CLASS: u32 = 0xf;
const CLASS_NUMBER: u32 = 2;
const CLASS_PHONE: u32 = 3;

const NUMBERS: [&str; 9] = ["", "0", "1", "7", "25", "-1", "3.5", "1000", "111111111111"];
const TEXTS: [&str; 11] = [
    "",
    " ",
    "a",
    "7",
    "-1",
    "Hello world",
    "111111111111",
    "a'b\"c\\/%",
    "é中😀",
    "ada@example.com",
    "http://example.com",
];

/// An input, before its details are drawn. Widgets go by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    Touch(Touch, usize),
    Type(usize),
    /// Towards what comes next in a list, or any other way.
    Scroll {
        widget: usize,
        is_onward: bool,
    },
    Swipe,
    Plain(Plain),
}

pub(super) fn on(screen: &Screen) -> Vec<Choice> {
    let mut choices = vec![Choice::Plain(Plain::Back)];
    if !screen.is_foreign {
        choices.extend([Plain::Menu, Plain::Rotate, Plain::Home].map(Choice::Plain));
        choices.push(Choice::Swipe);
    }
    for (index, widget) in screen.widgets.iter().enumerate() {
        if !widget.takes_touches() || screen.is_covered(index) && !widget.can(Ability::Scroll) {
            continue;
        }
        let offers = [
            (Ability::Tap, Choice::Touch(Touch::Tap, index)),
            (Ability::LongPress, Choice::Touch(Touch::LongPress, index)),
            (Ability::Edit, Choice::Type(index)),
            (Ability::Scroll, Choice::Scroll { widget: index, is_onward: true }),
            (Ability::Scroll, Choice::Scroll { widget: index, is_onward: false }),
        ];
        choices
            .extend(offers.into_iter().filter(|(ability, _)| widget.can(*ability)).map(|(_, choice)| choice));
    }
    choices
}

impl Choice {
    /// Equal for the same input on the next visit of the screen.
    pub(super) fn identity(self, screen: &Screen) -> u64 {
        let (Self::Touch(_, index) | Self::Type(index)) = self else { return fingerprint(self) };
        // A row is known by its label, wherever its list has scrolled to. Numbers in labels come and go.
        let label = (index..screen.below(index).end).map(|index| &screen.widgets[index]).find_map(|widget| {
            [&widget.description, &widget.text]
                .into_iter()
                .find(|label| !label.is_empty() && !widget.can(Ability::Edit))
        });
        match (self, label.filter(|label| !label.contains(|c: char| c.is_ascii_digit()))) {
            (Self::Touch(touch, _), Some(label)) => fingerprint((touch, label, &screen.widgets[index].id)),
            _ => fingerprint(self),
        }
    }

    pub(super) fn action(self, screen: &Screen, dice: &mut ChaCha8Rng) -> Action {
        use Direction::{Down, FromEdge, Left, Right, Up};
        let mut any = |directions: &[Direction]| directions[dice.random_range(0..directions.len())];
        match self {
            Self::Touch(touch, index) => Action::Touch(touch, vec![Selector::of(screen, index)]),
            Self::Scroll { widget, is_onward } => {
                let direction = if is_onward { Up } else { any(&[Down, Left, Left, Right]) };
                Action::Swipe(direction, Some(Selector::of(screen, widget)))
            }
            Self::Swipe => Action::Swipe(any(&[FromEdge, FromEdge, Left, Right, Up, Down]), None),
            Self::Plain(plain) => Action::Plain(plain),
            Self::Type(index) => {
                let is_numeric =
                    matches!(screen.widgets[index].input_type & INPUT_CLASS, CLASS_NUMBER | CLASS_PHONE);
                let text = if is_numeric { NUMBERS.choose(dice) } else { TEXTS.choose(dice) };
                Action::Type {
                    text: text.copied().unwrap_or_default().to_owned(),
                    field: Selector::of(screen, index),
                }
            }
        }
    }
}
