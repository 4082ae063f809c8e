//! A walk as a map of the app, by which a few of its steps can be repeated without all those between them.

use std::collections::{HashMap, HashSet};

use drover_android::ui::{Ability, Screen};
use itertools::Itertools;

use crate::script::{Action, Direction, Plain, Step};
use crate::strategy::likeness;

/// A step whose screen is not reached in this many is passed over.
const MAX_LEGS: usize = 8;

pub(super) struct Walk {
    steps: Vec<Step>,
    /// The likeness and the activity of the screen that each step was done on.
    places: Vec<(u64, Option<String>)>,
}

/// Does some of a walk's steps in order, and finds the way from each to the next.
pub(super) struct Errands<'a> {
    walk: &'a Walk,
    left: &'a [usize],
    /// The steps that were tried as a way to the next errand.
    tried: HashSet<usize>,
    legs: usize,
}

impl Walk {
    pub(super) fn new(steps: &[Step], screens: &[Screen]) -> Self {
        let places = screens.iter().map(|screen| (likeness(screen), screen.activity.clone())).collect();
        Self { steps: steps.to_vec(), places }
    }

    /// The steps before `end`, without the scrolling that errands do by themselves.
    pub(super) fn deeds(&self, end: usize) -> Vec<usize> {
        (0..end).filter(|index| !scrolls(&self.steps[*index])).collect()
    }

    pub(super) fn errands<'a>(&'a self, indices: &'a [usize]) -> Errands<'a> {
        Errands { walk: self, left: indices, tried: HashSet::new(), legs: 0 }
    }

    /// A screen looks different when it lacks what the dropped steps entered, so finding the widget is enough.
    fn suits(&self, index: usize, screen: &Screen, here: u64) -> bool {
        let (action, (place, activity)) = (&self.steps[index].action, &self.places[index]);
        let names_widget = !matches!(action, Action::Plain(_) | Action::Wait(_) | Action::Swipe(_, None));
        (*place == here || names_widget && *activity == screen.activity) && action.fits(screen)
    }

    /// The steps that lead towards the screen of `goal`, those that end nearest to it first.
    fn ways_to(&self, goal: usize) -> Vec<usize> {
        let legs = || self.places.iter().map(|(place, _)| *place).tuple_windows().enumerate();
        let (mut distances, mut ways) = (HashMap::from([(self.places[goal].0, 0)]), Vec::new());
        for distance in 0..MAX_LEGS {
            for (index, (from, to)) in legs() {
                if from != to && distances.get(&to) == Some(&distance) {
                    distances.entry(from).or_insert(distance + 1);
                    ways.push(index);
                }
            }
        }
        ways
    }
}

impl Errands<'_> {
    pub(super) fn next(&mut self, screen: &Screen) -> Option<Step> {
        let (walk, here) = (self.walk, likeness(screen));
        loop {
            let (&errand, rest) = self.left.split_first()?;
            let has_arrived = walk.suits(errand, screen, here);
            if !has_arrived
                && self.legs < MAX_LEGS
                && let Some(leg) = self.leg(errand, screen, here)
            {
                self.legs += 1;
                return Some(leg);
            }
            (self.left, self.legs) = (rest, 0);
            self.tried.clear();
            if has_arrived {
                return Some(walk.steps[errand].clone());
            }
        }
    }

    fn leg(&mut self, errand: usize, screen: &Screen, here: u64) -> Option<Step> {
        let walk = self.walk;
        let is_there = walk.places[errand].0 == here;
        let can_scroll = screen.widgets.iter().any(|widget| widget.can(Ability::Onward));
        if is_there || walk.places[errand].1 == screen.activity && can_scroll {
            // The widget may be further down, if the walk had scrolled to it.
            let visit = (0..errand).rev().take_while(|index| walk.places[*index].1 == screen.activity);
            let scroll =
                visit.map(|index| &walk.steps[index]).find(|step| scrolls(step) && step.action.fits(screen));
            if is_there || scroll.is_some() {
                return scroll.filter(|_| can_scroll).cloned();
            }
        }
        let mut ways = walk.ways_to(errand).into_iter();
        let way = ways.find(|way| !self.tried.contains(way) && walk.suits(*way, screen, here));
        self.tried.extend(way);
        let retreat = if screen.activity.is_some() { Plain::Back } else { Plain::Launch };
        Some(way.map_or_else(|| Action::Plain(retreat).into(), |way| walk.steps[way].clone()))
    }
}

fn scrolls(step: &Step) -> bool {
    matches!(step.action, Action::Swipe(Direction::Up, Some(_)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::{Script, print};

    #[test]
    fn the_way_between_errands_is_the_shortest_that_was_walked() {
        let screen =
            |name: &str| Screen { activity: (name != "-").then(|| name.to_owned()), ..Screen::default() };
        let steps = Script::parse("launch\nmenu\nback\nrotate\nenter\nback\nmenu\nhome").unwrap().steps;
        let screens = ["-", "list", "menu", "list", "list", "form", "list", "menu"].map(screen);
        let walk = Walk::new(&steps, &screens);
        let done = |indices: &[usize], seen: &[&str]| {
            let mut errands = walk.errands(indices);
            print(&seen.iter().map_while(|name| errands.next(&screen(name))).collect_vec())
        };
        assert_eq!(done(&[7], &["-", "list", "menu", "-"]), "launch\nmenu\nhome\n");
        assert_eq!(done(&[3, 5], &["-", "list", "list", "form", "list"]), "launch\nrotate\nenter\nback\n");
    }
}
