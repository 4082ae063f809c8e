//! The strategy on a made-up app: a tree of menus behind a wizard, with a form, a long list and a crash.

use std::collections::BTreeSet;

use drover_android::ui::{Ability, Bounds, Screen, Widget};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::script::{Action, Plain, Touch};
use crate::strategy::{Death, Lessons, Outcome, StrategyName};

const BRANCHES: [&str; 4] = ["north", "east", "south", "west"];
const PAGES: [&str; 4] = ["Welcome", "It is free", "It is fast", "Enjoy"];
/// The menus, and the leaves below them.
const PLACES: usize = 1 + 4 + 16 + 64;

#[derive(Default)]
struct Maze {
    page: usize,
    path: Vec<String>,
    is_away: bool,
    typed: [String; 2],
    visited: BTreeSet<Vec<String>>,
    crashes: usize,
    row_taps: usize,
    has_signed_up: bool,
}

impl Maze {
    fn screen(&self) -> Screen {
        let bounds = Bounds(0, 0, 100, 1000);
        if self.is_away {
            return Screen { bounds, ..Screen::default() };
        }
        let widget = |depth, class: &str, text: &str, abilities: u8| Widget {
            depth,
            class: class.into(),
            text: text.into(),
            abilities,
            ..Widget::default()
        };
        let button = |text: &str| widget(1, "Button", text, Ability::Tap as u8);
        let mut widgets = vec![widget(0, "DecorView", "", 0)];
        match (PAGES.get(self.page), self.path.len()) {
            (Some(page), _) => widgets.extend([widget(1, "TextView", page, 0), button("Next")]),
            (None, 0..3) => widgets.extend(BRANCHES.map(button)),
            _ => {}
        }
        if self.page == PAGES.len() && self.path.is_empty() {
            let field = |(hint, text): (&str, &String)| Widget {
                hint: hint.into(),
                ..widget(1, "EditText", text, 4)
            };
            widgets.extend(["Email", "Age"].into_iter().zip(&self.typed).map(field));
            widgets.extend([button("Register"), button("Boom"), widget(1, "ListView", "", 0)]);
            widgets
                .extend(('A'..='Z').map(|name| widget(2, "Row", &format!("Row {name}"), Ability::Tap as u8)));
        }
        for (row, widget) in (0..).zip(&mut widgets) {
            widget.bounds = if row == 0 { bounds } else { Bounds(0, row * 10, 100, row * 10 + 10) };
        }
        Screen { activity: Some(format!("Menu{}", self.path.concat())), is_foreign: false, bounds, widgets }
    }

    fn perform(&mut self, action: &Action) -> Outcome<'static> {
        match action {
            Action::Touch(Touch::Tap, widgets) if widgets.len() == 1 => match widgets[0].value.as_str() {
                "Next" => self.page += 1,
                "Register" => {
                    self.has_signed_up |= self.typed[0].contains('@') && self.typed[1].parse::<u8>().is_ok();
                }
                "Boom" => {
                    self.crashes += 1;
                    return Outcome { death: Some(Death::Known), ..Outcome::default() };
                }
                branch if BRANCHES.contains(&branch) => self.path.push(branch.to_owned()),
                _ => self.row_taps += 1,
            },
            Action::Type { text, field } => self.typed[usize::from(field.value == "Age")].clone_from(text),
            Action::Plain(Plain::Back) => self.is_away |= self.path.pop().is_none(),
            Action::Plain(Plain::Home) => self.is_away = true,
            Action::Plain(Plain::Launch) => self.is_away = false,
            _ => {}
        }
        let is_new = self.visited.insert(self.path.clone());
        Outcome { own_methods: 5 * usize::from(is_new), is_new_activity: is_new, ..Outcome::default() }
    }

    fn explore(&mut self, name: StrategyName, lessons: &mut Lessons, events: usize) {
        let knowledge = crate::knowledge::Knowledge::default();
        let mut strategy =
            name.start(lessons, &knowledge, None, ChaCha8Rng::seed_from_u64(drover_common::testing::seed()));
        let mut is_alive = false;
        for _ in 0..events {
            if !is_alive {
                (self.page, self.path, self.typed, self.is_away) = Default::default();
                strategy.restart();
            }
            let outcome = strategy.choose(&self.screen()).map(|step| self.perform(&step.action));
            outcome.iter().for_each(|outcome| strategy.observe(outcome));
            is_alive = outcome.is_some_and(|outcome| outcome.death.is_none());
        }
    }
}

#[test]
fn it_sees_all_and_wastes_little() {
    let mut guided = Maze::default();
    guided.explore(StrategyName::Guided, &mut Lessons::default(), 600);
    assert_eq!(guided.visited.len(), PLACES);
    assert!(guided.has_signed_up);
    assert!((1..=3).contains(&guided.crashes), "a known crash is seldom run into again");
    assert!(guided.row_taps < 20, "rows that do nothing are given up, but {} were tapped", guided.row_taps);
}

#[test]
fn an_instance_goes_on_where_another_has_stopped() {
    let (mut maze, mut first, mut second) = (Maze::default(), Lessons::default(), Lessons::default());
    maze.explore(StrategyName::Guided, &mut first, 150);
    assert!(maze.visited.len() < PLACES);
    second.merge(drover_common::wire::decode(&drover_common::wire::encode(&first)).unwrap());
    maze.explore(StrategyName::Guided, &mut second, 450);
    assert_eq!(maze.visited.len(), PLACES);
    assert!((1..=3).contains(&maze.crashes));
}

/// Ten rows of a long list, with the bar that shows while rows are being selected.
fn selection(first_row: usize, has_more: bool) -> Screen {
    let mut widgets = Vec::new();
    let mut add = |depth, class: &str, id: &str, text: String, abilities: u8| {
        let top = 50 * widgets.len() as i32;
        let bounds = if depth == 0 { Bounds(0, 0, 100, 1000) } else { Bounds(0, top, 100, top + 50) };
        widgets.push(Widget {
            depth,
            class: class.into(),
            id: id.into(),
            text,
            bounds,
            abilities,
            ..Widget::default()
        });
    };
    let (tap, onward) = (Ability::Tap as u8, if has_more { Ability::Onward as u8 } else { 0 });
    add(0, "DecorView", "", String::new(), 0);
    add(1, "ViewGroup", "", String::new(), 0);
    add(2, "ImageView", "action_mode_close_button", String::new(), tap);
    add(2, "Button", "", "Archive".into(), tap);
    add(1, "ListView", "list", String::new(), Ability::Scroll as u8 | onward);
    (first_row..first_row + 10).for_each(|row| add(2, "Row", "", format!("Mail {row}"), tap));
    Screen { activity: Some("Inbox".into()), is_foreign: false, bounds: widgets[0].bounds, widgets }
}

#[test]
fn it_selects_the_last_rows_of_a_list_and_acts_on_them() {
    let (mut lessons, knowledge) = (Lessons::default(), crate::knowledge::Knowledge::default());
    let dice = ChaCha8Rng::seed_from_u64(drover_common::testing::seed());
    let mut strategy = StrategyName::Guided.start(&mut lessons, &knowledge, None, dice);
    let (mut first_row, mut script) = (0, String::new());
    for _ in 0..150 {
        let Some(step) = strategy.choose(&selection(first_row, first_row < 50)) else {
            strategy.restart();
            continue;
        };
        strategy.observe(&Outcome::default());
        first_row = (first_row + 10 * usize::from(step.to_string() == "swipe up in id=list")).min(50);
        script += &format!("{step}; ");
    }
    let taps: String = (52..60).map(|row| format!("tap text=\"Mail {row}\"; ")).collect();
    assert!(script.contains(&(taps + "tap text=Archive")), "{script}");
}
