//! How far the explorers of one app have come: its activities, its methods and the map of its screens.

use std::collections::{BTreeMap, BTreeSet};

use drover_android::ui::Screen;
use drover_common::chart::{Curve, Edge, Map, Node};
use serde::{Deserialize, Serialize};

use crate::script::Step;
use crate::strategy::look;

/// Every checkpoint carries the map.
const MAX_SCREENS: usize = 400;
const MAX_LINKS: usize = 1000;

/// An activity, or a dialog or a menu with its title.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place(String, Option<String>);

impl Place {
    /// `None` outside the app.
    pub(super) fn of(screen: &Screen) -> Option<Self> {
        let activity = screen.activity.as_ref().filter(|_| !screen.is_foreign)?;
        Some(Self(activity.clone(), look::overlay(screen).map(look::gist)))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Reach {
    pub activities: BTreeSet<String>,
    /// Those of the app's own code, as the device numbers them, each with the event that first ran it.
    pub methods: BTreeMap<u32, u64>,
    /// In the order in which they were found, each with whether the app has crashed there.
    screens: Vec<(Place, bool)>,
    links: BTreeMap<(usize, usize), String>,
}

impl Reach {
    fn screen(&mut self, place: &Place) -> Option<usize> {
        self.screens.iter().position(|(known, _)| known == place).or_else(|| {
            (self.screens.len() < MAX_SCREENS).then(|| self.screens.push((place.clone(), false)))?;
            Some(self.screens.len() - 1)
        })
    }

    fn link(&mut self, from: Option<usize>, to: Option<usize>, label: impl FnOnce() -> String) {
        if let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to && self.links.len() < MAX_LINKS)
        {
            self.links.entry((from, to)).or_insert_with(label);
        }
    }

    pub(super) fn walk(&mut self, from: Option<&Place>, step: &Step, to: Option<&Place>) {
        if from != to {
            let [from, to] = [from, to].map(|place| self.screen(place?));
            self.link(from, to, || step.to_string());
        }
    }

    pub(super) fn fail(&mut self, place: &Place) {
        if let Some(index) = self.screen(place) {
            self.screens[index].1 = true;
        }
    }

    /// Takes in a stretch of `events` that came after `start` others, and draws its part of the curve.
    pub(crate) fn extend(&mut self, stretch: Self, start: u64, events: u64, curve: &mut Curve) {
        self.activities.extend(stretch.activities);
        let mut methods: Vec<_> = stretch.methods.into_iter().collect();
        methods.sort_by_key(|(_, event)| *event);
        for (method, event) in methods {
            self.methods.entry(method).or_insert(start + event);
            curve.push(start + event, self.methods.len() as u64);
        }
        curve.push(start + events, self.methods.len() as u64);
        let indices: Vec<_> = stretch.screens.iter().map(|(place, _)| self.screen(place)).collect();
        stretch.screens.iter().filter(|(_, has_failed)| *has_failed).for_each(|(place, _)| self.fail(place));
        for ((from, to), label) in stretch.links {
            self.link(indices[from], indices[to], || label);
        }
    }

    pub(crate) fn map(&self, package: &str) -> Map {
        let node = |(Place(activity, title), has_failed): &(Place, bool)| {
            let class = activity.rsplit('.').next().unwrap_or_default().to_owned();
            let (label, note) = match title.as_deref() {
                None => (class, String::new()),
                Some("") => ("Menu".to_owned(), class),
                Some(title) => (title.to_owned(), class),
            };
            Node { label, note, has_failed: *has_failed }
        };
        let edge = |(&(from, to), label): (_, &String)| Edge { from, to, label: label.clone() };
        Map {
            title: format!("Screens of {package}"),
            nodes: self.screens.iter().map(node).collect(),
            edges: self.links.iter().map(edge).collect(),
        }
    }
}
