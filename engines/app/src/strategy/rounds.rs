//! PADRAIG's strategies: no input twice until all on that screen are used.

use std::collections::{BTreeMap, BTreeSet};

use drover_android::phone::Pace;
use drover_android::ui::Screen;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::choices;
use super::gains::Gains;
use super::{Outcome, Strategy, likeness};
use crate::script::{Action, Plain, Step, Touch};

/// The share of taps after which the next input does not wait.
const HURRIED: f64 = 0.05;
/// What happens while the app is in the background. A new process costs as much as some fifty inputs.
const DESTROYED: f64 = 0.15;
const KILLED: f64 = 0.03;

/// The inputs of the current round, by screen.
pub(super) type Used = BTreeMap<u64, BTreeSet<u64>>;

/// Which of the unused inputs comes next.
pub(super) enum Order {
    Random,
    Systematic,
    Model(Gains),
}

pub(super) struct Rounds<'a> {
    pub order: Order,
    pub used: &'a mut Used,
    pub constants: &'a [String],
    pub dice: ChaCha8Rng,
}

impl Strategy for Rounds<'_> {
    fn choose(&mut self, screen: &Screen) -> Option<Step> {
        if screen.activity.is_none() {
            let plain = match self.dice.random() {
                ..KILLED => Plain::Kill,
                ..DESTROYED => Plain::DestroyActivities,
                _ => Plain::Launch,
            };
            return Some(Action::Plain(plain).into());
        }
        let all: Vec<_> =
            choices::on(screen).into_iter().map(|choice| (choice, choice.identity(screen))).collect();
        let used = self.used.entry(likeness(screen)).or_default();
        if all.iter().all(|(_, identity)| used.contains(identity)) {
            all.iter().for_each(|(_, identity)| _ = used.remove(identity));
        }
        let open: Vec<_> = all.iter().filter(|(_, identity)| !used.contains(identity)).collect();
        let (choice, identity) = match &mut self.order {
            Order::Random => open[self.dice.random_range(0..open.len())],
            Order::Systematic => open[0],
            Order::Model(gains) => gains.take(screen, &all),
        };
        used.insert(*identity);
        let action = choice.action(screen, self.constants, &mut self.dice);
        let is_hurried = matches!(action, Action::Touch(Touch::Tap, _)) && self.dice.random_bool(HURRIED);
        Some(Step { action, pace: if is_hurried { Pace::Hurried } else { Pace::Settled } })
    }

    fn observe(&mut self, outcome: &Outcome) {
        if let Order::Model(gains) = &mut self.order {
            outcome.new_methods.iter().for_each(|method| gains.model.cover(method));
        }
    }
}

#[cfg(test)]
mod tests {
    use drover_analysis::Model;
    use drover_android::ui::{Bounds, Widget};
    use itertools::Itertools;
    use rand::SeedableRng;

    use super::*;
    use crate::script::{Script, Selector, print};
    use crate::strategy::{Lessons, StrategyName};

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

    fn buttons() -> Screen {
        let button = |row| Widget { text: "abcdef"[row..].into(), abilities: 1, ..Widget::default() };
        Screen { activity: Some("Main".into()), widgets: (0..6).map(button).collect(), ..Screen::default() }
    }

    fn walk(name: StrategyName, screen: &Screen, length: usize) -> Vec<Step> {
        let (mut lessons, dice) =
            (Lessons::default(), ChaCha8Rng::seed_from_u64(drover_common::testing::seed()));
        let mut knowledge = crate::knowledge::Knowledge::default();
        knowledge.constants.push("two\nlines".to_owned());
        let mut strategy = name.start(&mut lessons, &knowledge, None, dice);
        strategy.restart();
        (0..length).filter_map(|_| strategy.choose(screen)).collect()
    }

    #[test]
    fn every_step_can_be_written_down_and_finds_its_widget() {
        let mut dice = ChaCha8Rng::seed_from_u64(drover_common::testing::seed());
        for name in [StrategyName::Random, StrategyName::Guided].repeat(20) {
            let screen = random_screen(&mut dice);
            for (index, widget) in screen.widgets.iter().enumerate() {
                assert_eq!(Selector::of(&screen, index).find(&screen), Some(widget));
            }
            let steps = [vec![Action::Plain(Plain::Launch).into()], walk(name, &screen, 60)].concat();
            assert!(steps.iter().all(|step| step.action.fits(&screen)));
            assert_eq!(Script::parse(&print(&steps)).unwrap().steps, steps);
        }
    }

    #[test]
    fn no_input_comes_twice_in_a_round() {
        let round = choices::on(&buttons()).len();
        let steps = walk(StrategyName::Random, &buttons(), 3 * round);
        assert!(steps.chunks(round).all(|round| round.iter().map(|step| &step.action).all_unique()));
    }

    #[test]
    fn the_model_takes_the_most_unvisited_code_first() {
        let graph = r#"{
            "nodes": [{"id": "1", "control": "small"}, {"id": "2", "control": "large"}, {"id": "3"}, {"id": "4"}],
            "edges": [{"source": "1", "target": "4"}, {"source": "2", "target": "3"}, {"source": "3", "target": "4"}]
        }"#;
        let mut screen = buttons();
        (screen.widgets[2].id, screen.widgets[4].id) = ("small".into(), "large".into());
        let order = Order::Model(Gains::new(Model::from_droidgraph(graph.as_bytes()).unwrap()));
        let mut model =
            Rounds { order, used: &mut Used::new(), constants: &[], dice: ChaCha8Rng::seed_from_u64(1) };
        let steps: Vec<_> = (0..3).filter_map(|_| model.choose(&screen)).collect();
        assert_eq!(print(&steps).replace("quickly ", ""), "tap text=ef\ntap text=cdef\ntap text=abcdef\n");
    }

    #[test]
    fn systematic_goes_from_the_top_and_leaves_last() {
        let steps = walk(StrategyName::Systematic, &buttons(), choices::on(&buttons()).len() + 1);
        let text = print(&steps).replace("quickly ", "");
        assert!(text.starts_with("tap text=abcdef\ntap text=bcdef\n"), "{text}");
        assert!(text.ends_with("home\nback\ntap text=abcdef\n"), "{text}");
    }
}
