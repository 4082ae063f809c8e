//! A campaign's open units, and where each of them is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Instant;

use drover_common::message::WorkerId;
use drover_common::unit::{Lane, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// Planned, but not in the log yet. Were it run now, a crash could give its number to other work.
    Staged,
    Ready,
    Running,
    /// Its worker is storing its result.
    Storing,
    /// The store is being searched for its result.
    Missing,
}

pub(super) struct Unit {
    pub(super) work: Work,
    place: Place,
    /// When it came to its place.
    pub(super) since: Instant,
    /// The worker that has it, or had it last.
    pub(super) worker: Option<WorkerId>,
    pub(super) failures: u32,
    /// How many workers vanished while they had it.
    pub(super) deaths: u32,
    /// Workers on which it failed, while there are others to try.
    pub(super) failed_on: Vec<WorkerId>,
}

impl Unit {
    pub(super) fn place(&self) -> Place {
        self.place
    }

    pub(super) fn is_with(&self, worker: &str) -> bool {
        matches!(self.place, Place::Running | Place::Storing) && self.worker.as_deref() == Some(worker)
    }
}

/// What ready units have in common if the same workers can run them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Need {
    pub(super) lane: Lane,
    pub(super) targets: Vec<String>,
    pub(super) optional: bool,
}

#[derive(Default)]
pub(super) struct Units {
    all: BTreeMap<u64, Unit>,
    ready: HashMap<Need, BTreeSet<u64>>,
    counts: HashMap<(Lane, Place), usize>,
}

impl Units {
    pub(super) fn insert(&mut self, number: u64, work: Work, place: Place) {
        let unit = Unit {
            work,
            place,
            since: Instant::now(),
            worker: None,
            failures: 0,
            deaths: 0,
            failed_on: Vec::new(),
        };
        self.enter(number, unit);
    }

    pub(super) fn remove(&mut self, number: u64) -> Option<Unit> {
        let unit = self.all.remove(&number)?;
        *self.counts.entry((unit.work.lane, unit.place)).or_default() -= 1;
        if unit.place == Place::Ready {
            self.ready.retain(|_, numbers| !(numbers.remove(&number) && numbers.is_empty()));
        }
        Some(unit)
    }

    pub(super) fn move_to(&mut self, number: u64, place: Place) {
        if let Some(unit) = self.remove(number) {
            self.enter(number, Unit { place, since: Instant::now(), ..unit });
        }
    }

    fn enter(&mut self, number: u64, unit: Unit) {
        let Work { lane, targets, optional, .. } = &unit.work;
        *self.counts.entry((*lane, unit.place)).or_default() += 1;
        if unit.place == Place::Ready {
            let need = Need { lane: *lane, targets: targets.clone(), optional: *optional };
            self.ready.entry(need).or_default().insert(number);
        }
        self.all.insert(number, unit);
    }

    pub(super) fn get(&self, number: u64) -> Option<&Unit> {
        self.all.get(&number)
    }

    pub(super) fn get_mut(&mut self, number: u64) -> Option<&mut Unit> {
        self.all.get_mut(&number)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, &Unit)> {
        self.all.iter().map(|(number, unit)| (*number, unit))
    }

    pub(super) fn ready(&self) -> &HashMap<Need, BTreeSet<u64>> {
        &self.ready
    }

    pub(super) fn count(&self, lane: Lane, place: Place) -> usize {
        self.counts.get(&(lane, place)).copied().unwrap_or(0)
    }

    pub(super) fn in_lane(&self, lane: Lane) -> usize {
        self.counts.iter().filter(|((other, _), _)| *other == lane).map(|(_, count)| count).sum()
    }

    pub(super) fn in_place(&self, place: Place) -> usize {
        self.count(Lane::Fuzz, place) + self.count(Lane::Triage, place)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}
