//! The model of an app: its views, the controls on them, where each has led, and what each has brought.

use std::collections::hash_map::Entry;

use drover_android::ui::{Ability, Screen};
use itertools::Itertools;
use rustc_hash::FxHashMap as Map;
use serde::{Deserialize, Serialize};

use super::moves::{Key, Kind, Move, Scene};
use crate::report::matching::Face;
use crate::strategy::look::{self, Role};

/// Beyond this the views that were seen longest ago are forgotten. It bounds a search, and what instances exchange.
const MAX_VIEWS: usize = 3000;
/// A way that has failed four times running is forgotten.
const MIN_CHANCE: f32 = 0.1;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Atlas {
    /// Moves so far.
    pub clock: u32,
    /// The clock at the last install, and when the app last took in a form or a file.
    pub installed_at: u32,
    pub fed_at: u32,
    /// The clock when something new was last found.
    pub gained_at: u32,
    /// How often a report's steps have been started on.
    pub episodes: u32,
    pub stretches: u32,
    pub views: Map<Key, View>,
    pub controls: Map<Key, Control>,
    /// Of the members after the first, which says nothing about how alike they are.
    pub families: Map<Key, Yield>,
    pub kinds: Map<Kind, Yield>,
    /// By area, the tries since one of them last found something.
    pub dry_spells: Map<Key, u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct View {
    pub seen_at: u32,
    pub controls: Vec<Key>,
    pub ways: Vec<Way>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Way {
    pub control: Key,
    pub to: Key,
    /// That the control leads there again. Recent tries count most.
    pub chance: f32,
}

/// A move, wherever it is offered.
#[derive(Serialize, Deserialize)]
pub(crate) struct Control {
    pub kind: Kind,
    pub family: Key,
    pub area: Key,
    pub face: Face,
    pub role: Role,
    pub is_on: bool,
    /// Android handles it alone: a long press on an icon only shows its name, and a picker's wheels only turn.
    pub is_trivial: bool,
    /// Whether it runs code of its own, as a button or a menu item does and a row or a choice does not.
    pub is_distinct: bool,
    /// The screen hints that it does something, where its kind seldom does.
    pub is_invited: bool,
    /// How many events it takes.
    pub cost: u8,
    pub tries: u32,
    pub tried_at: u32,
    pub deaths: u32,
    /// Journeys to it that failed since its last try.
    pub misses: u32,
    /// What its last try brought.
    pub gain: f32,
    /// How often the app has accepted the form that it sends.
    pub accepted: u32,
    /// Whether its last try changed the view, or ran code of the app.
    pub stirs: bool,
    /// Whether its next try is as good as a first, as with a wizard's Next.
    pub pages: bool,
    /// The view in another place that it last led to.
    pub exit: Option<Key>,
    /// How close to a wanted crash it has come, from 0 to 1.
    pub warmth: f32,
    /// What the analysis made of it when it was last rated.
    pub lure: f32,
}

/// What first tries have brought. Old ones fade.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Yield {
    pub tries: f32,
    pub gain: f32,
    /// Tries that ended in a crash that was known.
    pub wasted: f32,
    /// What the last one ran, and where it led.
    pub effect: u64,
}

impl Yield {
    /// `weight` is how much the try says about the next one.
    pub(super) fn add(&mut self, gain: f32, weight: f32, is_wasted: bool) {
        const KEPT: f32 = 0.95;
        // Tries fade only while they gain, so that a long list is given up for good.
        self.tries = self.tries * if gain > 0.0 { KEPT } else { 1.0 } + weight;
        self.gain = self.gain * KEPT + gain * weight;
        self.wasted = self.wasted * KEPT + f32::from(is_wasted) * weight;
    }
}

impl Control {
    pub(crate) fn new(screen: &Screen, scene: &Scene, one: Move) -> Self {
        let is_area = matches!(one.kind, Kind::Onward | Kind::Backward | Kind::ToEnd);
        let face = one.widget.filter(|_| !is_area).map(|index| Face::of(screen, index));
        let label = if one.kind == Kind::Drawer { "drawer" } else { "" }.to_owned();
        let face = face.unwrap_or_else(|| Face {
            label,
            is_overlaid: look::overlay(screen).is_some(),
            ..Face::default()
        });
        let cost = match one.kind {
            Kind::Send | Kind::SendByEnter | Kind::SendByBack | Kind::Spoil => {
                scene.fields.len().min(8) as u8 + 1
            }
            Kind::Rotate | Kind::Leave | Kind::Pull => 2,
            Kind::Destroy | Kind::Kill | Kind::Race => 3,
            Kind::ToEnd | Kind::Gather => 4,
            _ => 1,
        };
        Self {
            kind: one.kind,
            family: one.family,
            area: scene.area,
            role: Role::of(&face.label, &face.id),
            is_distinct: one.kind == Kind::Tap
                && (!face.is_row && !face.is_overlaid
                    || one.widget.is_some_and(|it| look::is_command(screen, it))),
            face,
            is_on: one.widget.is_some_and(|index| look::is_on(screen, index)),
            is_trivial: one.widget.is_some_and(|index| {
                let widget = &screen.widgets[index];
                let is_androids = look::is_icon(screen, index)
                    || look::is_command(screen, index)
                    || widget.can(Ability::Edit)
                    || widget.class.contains("Spinner");
                look::is_in_picker(screen, index) || one.kind == Kind::LongPress && is_androids
            }),
            is_invited: match one.kind {
                Kind::Wait => {
                    screen.widgets.iter().any(|it| it.id == "snackbar_text" || it.class == "ProgressBar")
                }
                Kind::SwipeLeft | Kind::SwipeRight | Kind::Pull => {
                    one.widget.is_some() || look::surface(screen).is_some() || look::heading(screen).is_some()
                }
                Kind::DoubleTap | Kind::TwoFingers => one.widget == look::surface(screen),
                _ => false,
            },
            cost,
            tries: 0,
            tried_at: 0,
            deaths: 0,
            misses: 0,
            gain: 0.0,
            accepted: 0,
            stirs: false,
            pages: false,
            exit: None,
            warmth: 0.0,
            lure: 1.0,
        }
    }

    /// Whether the analysis sees much behind it that has not run, or a way to the wanted crash.
    pub(super) fn is_promising(&self) -> bool {
        self.lure > 1.05
    }
}

impl Atlas {
    /// Notes what is on the screen, and returns the controls that are new.
    pub(super) fn see(&mut self, screen: &Screen, scene: &Scene) -> Vec<Key> {
        let view = self.views.entry(scene.view).or_default();
        view.seen_at = self.clock;
        view.controls = scene.moves.iter().map(|one| one.key).collect();
        let is_new = |one: &&Move| match self.controls.entry(one.key) {
            Entry::Vacant(entry) => {
                entry.insert(Control::new(screen, scene, **one));
                true
            }
            Entry::Occupied(_) => false,
        };
        scene.moves.iter().filter(is_new).map(|one| one.key).collect()
    }

    /// Notes that `control` led from one view to another, or to the app's end.
    pub(super) fn link(&mut self, from: Key, control: Key, to: Key) {
        let ways = &mut self.views.entry(from).or_default().ways;
        let is_first = ways.iter().all(|way| way.control != control);
        if !ways.iter().any(|way| way.control == control && way.to == to) {
            ways.push(Way { control, to, chance: if is_first { 1.0 } else { 0.4 } });
        }
        for way in ways.iter_mut().filter(|way| way.control == control) {
            way.chance = (way.chance + f32::from(way.to == to)) / 2.0;
        }
        ways.retain(|way| way.chance >= MIN_CHANCE);
    }

    /// Takes in another instance's atlas. Of two records of one thing, the better informed one stays.
    pub(crate) fn merge(&mut self, other: Self) {
        fn join<K: std::hash::Hash + Eq, V>(own: &mut Map<K, V>, other: Map<K, V>, both: impl Fn(&mut V, V)) {
            for (key, theirs) in other {
                match own.entry(key) {
                    Entry::Occupied(mut ours) => both(ours.get_mut(), theirs),
                    Entry::Vacant(entry) => _ = entry.insert(theirs),
                }
            }
        }
        let more_tried = |ours: &mut Yield, theirs: Yield| {
            if theirs.tries > ours.tries {
                *ours = theirs;
            }
        };
        self.clock = self.clock.max(other.clock);
        self.stretches = self.stretches.max(other.stretches);
        self.episodes = self.episodes.max(other.episodes);
        join(&mut self.families, other.families, more_tried);
        join(&mut self.kinds, other.kinds, more_tried);
        join(&mut self.dry_spells, other.dry_spells, |ours, theirs| *ours = theirs.min(*ours));
        join(&mut self.controls, other.controls, |ours, theirs| {
            if (theirs.deaths, theirs.tries) > (ours.deaths, ours.tries) {
                *ours = theirs;
            }
        });
        join(&mut self.views, other.views, |ours, mut theirs| {
            theirs.ways.retain(|way| ours.ways.iter().all(|known| known.control != way.control));
            ours.ways.extend(theirs.ways);
            ours.seen_at = ours.seen_at.max(theirs.seen_at);
        });
    }

    pub(crate) fn trim(&mut self) {
        let ages = self.views.values().map(|view| view.seen_at);
        if let Some(oldest) = ages.sorted_unstable().rev().nth(MAX_VIEWS) {
            self.views.retain(|_, view| view.seen_at > oldest);
            let shown: rustc_hash::FxHashSet<_> =
                self.views.values().flat_map(|view| &view.controls).collect();
            self.controls.retain(|key, control| shown.contains(key) || control.deaths > 0);
        }
    }
}
