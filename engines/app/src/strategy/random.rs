//! PADRAIG's `random`: no input twice until all on that screen are used.

use std::collections::{BTreeMap, BTreeSet};

use drover_android::phone::Pace;
use drover_android::ui::Screen;
use drover_common::wire::Payload;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Strategy, choices, likeness};
use crate::script::{Action, Plain, Step, Touch};

/// The share of taps after which the next input does not wait.
const HURRIED: f64 = 0.05;
/// What happens while the app is in the background. A new process costs as much as some fifty inputs.
const DESTROYED: f64 = 0.15;
const KILLED: f64 = 0.03;

pub(super) struct Random {
    /// The inputs of the current round, by screen.
    pub used: BTreeMap<u64, BTreeSet<u64>>,
    pub dice: ChaCha8Rng,
}

impl Strategy for Random {
    fn choose(&mut self, screen: &Screen) -> Step {
        if screen.activity.is_none() {
            // That is the screen of a fresh install.
            let roll = if *screen == Screen::default() { 1.0 } else { self.dice.random() };
            let plain = match roll {
                ..KILLED => Plain::Kill,
                ..DESTROYED => Plain::DestroyActivities,
                _ => Plain::Launch,
            };
            return Action::Plain(plain).into();
        }
        let all: Vec<_> =
            choices::on(screen).into_iter().map(|choice| (choice, choice.identity(screen))).collect();
        let used = self.used.entry(likeness(screen)).or_default();
        if all.iter().all(|(_, identity)| used.contains(identity)) {
            all.iter().for_each(|(_, identity)| _ = used.remove(identity));
        }
        let open: Vec<_> = all.iter().filter(|(_, identity)| !used.contains(identity)).collect();
        let (choice, identity) = open[self.dice.random_range(0..open.len())];
        used.insert(*identity);
        let action = choice.action(screen, &mut self.dice);
        let is_hurried = matches!(action, Action::Touch(Touch::Tap, _)) && self.dice.random_bool(HURRIED);
        Step { action, pace: if is_hurried { Pace::Hurried } else { Pace::Settled } }
    }

    fn memory(&self) -> Payload {
        Payload::of(&self.used)
    }
}

#[cfg(test)]
mod tests {
    use drover_android::ui::{Bounds, Widget};
    use itertools::Itertools;
    use rand::SeedableRng;

    use super::*;
    use crate::script::{Script, Selector, print};

    fn random_screen(dice: &mut ChaCha8Rng) -> Screen {
        let labels = ["", "OK", "ok ", "a \"b\"\n\\c", "#1 $x `y`", "it's", "é中", &"long ".repeat(20)];
        let widget = |row| {
            let mut label = || labels[dice.random_range(0..labels.len())].to_owned();
            let (text, description, id) = (label(), label(), label());
            let (abilities, bounds) = (dice.random_range(0..16), Bounds(0, row * 10, 100, row * 10 + 10));
            Widget {
                depth: 1,
                class: "View".into(),
                text,
                description,
                id,
                abilities,
                bounds,
                ..Widget::default()
            }
        };
        Screen { activity: Some("Main".into()), widgets: (0..12).map(widget).collect(), ..Screen::default() }
    }

    #[test]
    fn every_step_can_be_written_down_and_finds_its_widget() {
        let mut dice = ChaCha8Rng::seed_from_u64(drover_common::testing::seed());
        for _ in 0..50 {
            let screen = random_screen(&mut dice);
            for (index, widget) in screen.widgets.iter().enumerate() {
                assert_eq!(Selector::of(&screen, index).find(&screen), Some(widget));
            }
            let mut random = Random { used: BTreeMap::new(), dice: dice.clone() };
            let mut steps = vec![random.choose(&Screen::default())];
            steps.extend((0..20).map(|_| random.choose(&screen)));
            assert!(steps.iter().all(|step| step.action.fits(&screen)));
            assert_eq!(Script::parse(&print(&steps)).unwrap().steps, steps);
        }
    }

    #[test]
    fn no_input_comes_twice_in_a_round() {
        let button = |row| Widget { text: "abcdef"[row..].into(), abilities: 1, ..Widget::default() };
        let screen = Screen {
            activity: Some("Main".into()),
            widgets: (0..6).map(button).collect(),
            ..Screen::default()
        };
        let mut random =
            Random { used: BTreeMap::new(), dice: ChaCha8Rng::seed_from_u64(drover_common::testing::seed()) };
        for _ in 0..3 {
            assert!((0..choices::on(&screen).len()).map(|_| random.choose(&screen).action).all_unique());
        }
    }
}
