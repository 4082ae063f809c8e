//! The workers that are alive, and the units that they hold on lease.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use drover_common::campaign::Campaign;
use drover_common::message::{HEARTBEAT, Presence, WorkerId};
use drover_common::target::Description;
use drover_common::unit::UnitId;

use crate::cluster::WorkerStatus;

pub(super) struct Roster {
    pub(super) members: BTreeMap<WorkerId, Member>,
    pub(super) lease: Duration,
    /// The time for which the queue has been seen to work. Leases run on it.
    pub(super) clock: Duration,
    last_echo: Instant,
}

#[derive(Default)]
pub(super) struct Member {
    pub(super) presence: Presence,
    pub(super) last_seen: Duration,
    holds: HashMap<UnitId, Hold>,
    busy: usize,
    pub(super) units_done: u64,
}

#[derive(Default)]
pub(super) struct Hold {
    /// When the unit was sent, or last named in a heartbeat.
    pub(super) last_seen: Duration,
    pub(super) has_slot: bool,
    pub(super) is_suspect: bool,
    pub(super) kind: String,
    pub(super) targets: Vec<String>,
}

impl Roster {
    pub(super) fn new(lease: Duration) -> Self {
        Self { members: BTreeMap::new(), lease, clock: Duration::ZERO, last_echo: Instant::now() }
    }

    /// Advances the clock, and returns the workers whose lease has run out.
    pub(super) fn echo(&mut self) -> Vec<WorkerId> {
        let passed = std::mem::replace(&mut self.last_echo, Instant::now()).elapsed();
        self.clock += passed.min(HEARTBEAT);
        let silent = self.members.iter().filter(|(_, member)| self.clock > member.last_seen + self.lease);
        silent.map(|(id, _)| id.clone()).collect()
    }

    pub(super) fn slots(&self) -> usize {
        self.members.values().map(|member| member.presence.slots).sum()
    }

    pub(super) fn free_slots(&self) -> usize {
        self.members.values().map(Member::free_slots).sum()
    }

    pub(super) fn status(&self) -> Vec<WorkerStatus> {
        let status = |(id, member): (&WorkerId, &Member)| WorkerStatus {
            id: id.clone(),
            slots: member.presence.slots,
            busy: member.busy,
            units_done: member.units_done,
            draining: member.presence.draining,
            offers: member.presence.offers.clone(),
            builds: member.presence.builds.clone(),
            quarantined: member.presence.quarantined.clone(),
        };
        self.members.iter().map(status).collect()
    }
}

impl Member {
    pub(super) fn free_slots(&self) -> usize {
        if self.presence.draining { 0 } else { self.presence.slots.saturating_sub(self.busy) }
    }

    /// What the target `name` would be for this campaign, if this worker can offer it.
    pub(super) fn target<'a>(&'a self, campaign: &'a Campaign, name: &str) -> Option<&'a Description> {
        let Presence { builds, quarantined, .. } = &self.presence;
        let build =
            || campaign.builds.iter().find(|build| build.name == name && builds.allows(&build.branch));
        let own = self.own_target(campaign, name);
        own.or_else(|| Some(&build()?.description)).filter(|_| !quarantined.contains_key(name))
    }

    /// One that it was started with, and has described as it runs there.
    pub(super) fn own_target(&self, campaign: &Campaign, name: &str) -> Option<&Description> {
        self.presence.offers.get(&campaign.kind)?.targets.get(name)
    }

    pub(super) fn has_engine(&self, campaign: &Campaign) -> bool {
        self.presence
            .offers
            .get(&campaign.kind)
            .is_some_and(|offer| offer.engine_version == campaign.engine_version)
    }

    pub(super) fn needs_alone(&self, kind: &str, target: &str) -> bool {
        self.presence.offers.get(kind).is_some_and(|offer| offer.exclusive.contains(target))
    }

    /// Whether a unit of this kind could start on the target beside those that are running.
    pub(super) fn has_room(&self, kind: &str, target: &String) -> bool {
        let kinds = self.presence.offers.keys();
        let is_in_use_by = |user: &String| {
            self.holds
                .values()
                .any(|hold| hold.has_slot && hold.kind == *user && hold.targets.contains(target))
        };
        !kinds
            .filter(|user| self.needs_alone(kind, target) || self.needs_alone(user, target))
            .any(is_in_use_by)
    }

    pub(super) fn hold(&mut self, unit: UnitId, hold: Hold) {
        self.release(&unit);
        self.busy += usize::from(hold.has_slot);
        self.holds.insert(unit, hold);
    }

    pub(super) fn release(&mut self, unit: &UnitId) {
        self.free_slot(unit);
        self.holds.remove(unit);
    }

    pub(super) fn free_slot(&mut self, unit: &UnitId) {
        if let Some(hold) = self.holds.get_mut(unit) {
            self.busy -= usize::from(std::mem::take(&mut hold.has_slot));
        }
    }

    /// Returns false if the unit is not on the books.
    pub(super) fn renew(&mut self, unit: &UnitId, now: Duration) -> bool {
        self.holds.get_mut(unit).map(|hold| hold.last_seen = now).is_some()
    }

    pub(super) fn holds(&self) -> &HashMap<UnitId, Hold> {
        &self.holds
    }
}
