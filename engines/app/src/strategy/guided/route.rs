//! Finds the control that promises most for the events that it takes to get there, and the way to it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::atlas::{Atlas, Control, View};
use super::moves::{Key, Kind};
use super::worth;

/// The view before the first launch.
pub(super) const FRESH: Key = 0;
/// Stands in a route for a fresh install.
pub(super) const REINSTALL: Key = Key::MAX;

/// Distances are in tenths of an event. A fresh install takes as long as five, and loses what was entered.
const EVENT: f32 = 10.0;
const REINSTALL_DISTANCE: u32 = 150;
/// An event on the way costs less than a whole one, since more than one thing is usually done at the far end.
const TRAVEL: f32 = 0.5;
const MAX_VISITS: usize = 1200;

/// The controls to use in turn, starting from the last view of `trail`. Back leads along the trail.
pub(super) fn best(
    atlas: &Atlas,
    trail: &[Key],
    mut worth: impl FnMut(Key, &Control) -> f32,
) -> VecDeque<Key> {
    let Some(&start) = trail.last() else { return VecDeque::new() };
    let mut came_by = FxHashMap::default();
    let mut judged = FxHashSet::default();
    let mut open = BinaryHeap::from([Reverse((0, start, None))]);
    open.push(Reverse((REINSTALL_DISTANCE, FRESH, Some((start, REINSTALL)))));
    let mut best = (f32::MIN, start, REINSTALL);
    while let Some(Reverse((distance, at, by))) = open.pop() {
        let Some(view) = atlas.views.get(&at).filter(|_| !came_by.contains_key(&at)) else { continue };
        came_by.insert(at, by);
        let behind =
            trail.iter().rposition(|view| *view == at).and_then(|depth| trail[..depth].last().copied());
        for (key, control) in view.controls.iter().filter_map(|key| Some((*key, atlas.controls.get(key)?))) {
            if judged.insert(key) {
                let events = distance as f32 / EVENT + f32::from(control.cost - 1);
                let score = worth(key, control) / (1.0 + TRAVEL * events);
                if score > best.0 {
                    best = (score, at, key);
                }
            }
            ways(view, at, key, control, behind, |to, chance| {
                if !came_by.contains_key(&to) {
                    let chance = chance * worth::safety(atlas, control).max(0.02);
                    let length = EVENT * f32::from(control.cost) / (chance * chance).max(0.01);
                    open.push(Reverse((distance + length as u32, to, Some((at, key)))));
                }
            });
        }
        if came_by.len() == MAX_VISITS {
            break;
        }
    }
    let (_, mut at, target) = best;
    let mut route = VecDeque::from([target]);
    while let Some(Some((from, control))) = came_by.get(&at) {
        route.push_front(*control);
        at = *from;
    }
    route
}

/// Calls `found` with each view that a control may lead to, and the chance of that.
fn ways(
    view: &View,
    at: Key,
    key: Key,
    control: &Control,
    behind: Option<Key>,
    mut found: impl FnMut(Key, f32),
) {
    let is_for_travel = !matches!(
        control.kind,
        Kind::Spoil
            | Kind::Gather
            | Kind::Race
            | Kind::DoubleTap
            | Kind::TwoFingers
            | Kind::Kill
            | Kind::Destroy
    );
    if !is_for_travel || control.tries == 0 && !matches!(control.kind, Kind::Back | Kind::Backward) {
        return;
    }
    let mut known = view.ways.iter().filter(|way| way.control == key).peekable();
    match (known.peek(), behind.filter(|_| control.kind == Kind::Back)) {
        (first, Some(behind)) if first.is_none_or(|way| way.to != at) => found(behind, 1.0),
        (Some(_), _) => known.for_each(|way| found(way.to, way.chance)),
        // It probably does here what it did on a view like this one.
        (None, _) => control.exit.into_iter().for_each(|exit| found(exit, 0.85)),
    }
}
