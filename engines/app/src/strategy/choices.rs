//! The inputs that a screen offers.

use std::time::Duration;

use drover_android::ui::{Ability, Screen};
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::look::{self, fingerprint};
use super::values::Field;
use crate::script::{Action, Direction, Plain, Selector, Touch};

/// Long enough for a splash screen, a snack bar or a delayed task.
pub(super) const PAUSE: Duration = Duration::from_secs(5);

/// An input, before its details are drawn. Widgets go by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    Touch(Touch, usize),
    Type(usize),
    /// Towards what comes next in a list, or back.
    Scroll {
        widget: usize,
        is_onward: bool,
    },
    /// Two taps on any widget, or one on any two.
    DoubleTap,
    TwoFingers,
    /// Across the screen, or across any row.
    Swipe,
    Plain(Plain),
    Wait,
}

/// The widgets' inputs in drawing order, and then those that need no widget.
pub(super) fn on(screen: &Screen) -> Vec<Choice> {
    let mut choices = Vec::new();
    let shaded = look::shaded(screen);
    for (index, widget) in screen.widgets.iter().enumerate() {
        if !widget.takes_touches() || shaded.contains(&index) {
            continue;
        }
        if !screen.is_covered(index) {
            let offers = [
                (Ability::Edit, Choice::Type(index)),
                (Ability::Tap, Choice::Touch(Touch::Tap, index)),
                (Ability::LongPress, Choice::Touch(Touch::LongPress, index)),
            ];
            choices
                .extend(offers.iter().filter(|(ability, _)| widget.can(*ability)).map(|(_, choice)| choice));
        }
        if widget.can(Ability::Scroll) {
            let ways =
                [true, false].into_iter().filter(|is_onward| !is_onward || widget.can(Ability::Onward));
            choices.extend(ways.map(|is_onward| Choice::Scroll { widget: index, is_onward }));
        }
    }
    if !screen.is_foreign {
        let taps = tappable(&choices).len();
        let has_field = choices.iter().any(|choice| matches!(choice, Choice::Type(_)));
        let offers = [
            (has_field, Choice::Plain(Plain::Enter)),
            (true, Choice::Plain(Plain::Menu)),
            (true, Choice::Swipe),
            (taps > 0, Choice::DoubleTap),
            (taps > 1, Choice::TwoFingers),
            (true, Choice::Wait),
            (true, Choice::Plain(Plain::Rotate)),
            (true, Choice::Plain(Plain::Home)),
        ];
        choices.extend(offers.iter().filter(|(is_possible, _)| *is_possible).map(|(_, choice)| choice));
    }
    choices.push(Choice::Plain(Plain::Back));
    choices
}

pub(super) fn tappable(choices: &[Choice]) -> Vec<usize> {
    let tapped = |choice: &Choice| match choice {
        Choice::Touch(Touch::Tap, index) => Some(*index),
        _ => None,
    };
    choices.iter().filter_map(tapped).collect()
}

pub(super) fn touch(touch: Touch, screen: &Screen, widgets: &[usize]) -> Action {
    Action::Touch(touch, widgets.iter().map(|index| Selector::of(screen, *index)).collect())
}

pub(super) fn scroll(screen: &Screen, widget: usize, is_onward: bool) -> Action {
    let direction = match (look::scrolls_sideways(&screen.widgets[widget]), is_onward) {
        (false, true) => Direction::Up,
        (false, false) => Direction::Down,
        (true, true) => Direction::Left,
        (true, false) => Direction::Right,
    };
    Action::Swipe(direction, Some(Selector::of(screen, widget)))
}

impl Choice {
    /// Equal for the same input on the next visit of the screen.
    pub(super) fn identity(self, screen: &Screen) -> u64 {
        let Self::Touch(touch, index) = self else { return fingerprint(self) };
        // A row is known by its label, wherever its list has scrolled to. Numbers in labels come and go.
        match look::label(screen, index) {
            label if label.is_empty() || label.contains(|c: char| c.is_ascii_digit()) => fingerprint(self),
            label => fingerprint((touch, label, &screen.widgets[index].id)),
        }
    }

    pub(super) fn action(self, screen: &Screen, constants: &[String], dice: &mut ChaCha8Rng) -> Action {
        use Direction::{Down, FromEdge, Left, Right, Up};
        let mut any_taps = |count| tappable(&on(screen)).sample(dice, count).copied().collect::<Vec<_>>();
        match self {
            Self::Touch(how, index) => touch(how, screen, &[index]),
            Self::DoubleTap => touch(Touch::DoubleTap, screen, &any_taps(1)),
            Self::TwoFingers => touch(Touch::Tap, screen, &any_taps(2)),
            Self::Scroll { widget, is_onward } => scroll(screen, widget, is_onward),
            Self::Swipe => {
                let row = any_taps(1).pop().filter(|index| look::list_of(screen, *index).is_some());
                let direction =
                    *[FromEdge, FromEdge, Left, Left, Right, Up, Down].choose(dice).unwrap_or(&Up);
                let row = row.filter(|_| matches!(direction, Left | Right));
                Action::Swipe(direction, row.map(|row| Selector::of(screen, row)))
            }
            Self::Type(index) => Action::Type {
                text: Field::at(screen, index).any(constants, dice),
                field: Selector::of(screen, index),
            },
            Self::Plain(plain) => Action::Plain(plain),
            Self::Wait => Action::Wait(PAUSE),
        }
    }
}
