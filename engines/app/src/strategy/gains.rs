//! The order of the strategy `model`: the input with the most unvisited code behind it goes first.

use drover_analysis::{Gain, Gesture, Model};
use drover_android::ui::Screen;
use rustc_hash::FxHashMap;

use super::choices::Choice;
use super::likeness;
use super::look::{self, Role};
use crate::script::{Plain, Touch};

/// The rows of a list run the same code, so each use counts a little against all.
const ROWS_TO_A_USE: f32 = 12.0;

pub(super) struct Gains {
    pub model: Model,
    /// By screen, and input or list.
    uses: FxHashMap<(u64, u64), u32>,
}

impl Gains {
    pub(super) fn new(model: Model) -> Self {
        Self { model, uses: FxHashMap::default() }
    }

    /// Of inputs and their identities. Ties go to the least used, and then to the first.
    pub(super) fn take<'a>(&mut self, screen: &Screen, all: &'a [(Choice, u64)]) -> &'a (Choice, u64) {
        let place = likeness(screen);
        let mut rank = |(choice, identity): &(Choice, u64)| {
            let gain = gesture(*choice).and_then(|(widget, how)| self.model.gain(screen, widget, how));
            let uses = |key| self.uses.get(&(place, key)).map_or(0.0, |uses| *uses as f32);
            let uses = uses(*identity) + list(screen, *choice).map_or(0.0, uses) / ROWS_TO_A_USE;
            // Further code is only promised: the way there may be shut.
            (
                gain.map_or(0, |gain| gain.now),
                (promise(screen, *choice, gain) / (1.0 + uses).powi(2)).to_bits(),
            )
        };
        let best = all.iter().rev().max_by_key(|one| rank(one)).expect("there is always Back");
        gesture(best.0).into_iter().for_each(|(widget, how)| self.model.visit(screen, widget, how));
        for key in [best.1].into_iter().chain(list(screen, best.0)) {
            *self.uses.entry((place, key)).or_default() += 1;
        }
        best
    }
}

/// For the code that further inputs could run. What is not tied to code may hide anything.
fn promise(screen: &Screen, choice: Choice, gain: Option<Gain>) -> f32 {
    let usual = match choice {
        Choice::Touch(Touch::LongPress, widget) if look::is_icon(screen, widget) => 0.05,
        Choice::Touch(_, widget) if look::role(screen, widget) == Role::Dismiss => 0.25,
        Choice::Touch(..) | Choice::Scroll { is_onward: true, .. } | Choice::Plain(Plain::Menu) => 1.0,
        Choice::Type(_) => 2.0,
        Choice::Swipe | Choice::Plain(Plain::Back) => 0.35,
        _ => 0.2,
    };
    usual * gain.map_or(1.0, |gain| 0.5 + (gain.later as f32).ln_1p() / 2.0)
}

fn list(screen: &Screen, choice: Choice) -> Option<u64> {
    let Choice::Touch(touch, widget) = choice else { return None };
    let list = look::list_of(screen, widget).filter(|_| !look::is_command(screen, widget))?;
    Some(look::fingerprint((touch, &list.id, &screen.widgets[widget].id)))
}

fn gesture(choice: Choice) -> Option<(usize, Gesture)> {
    match choice {
        Choice::Touch(Touch::LongPress, widget) => Some((widget, Gesture::LongPress)),
        Choice::Touch(_, widget) => Some((widget, Gesture::Tap)),
        Choice::Type(widget) => Some((widget, Gesture::Type)),
        _ => None,
    }
}
