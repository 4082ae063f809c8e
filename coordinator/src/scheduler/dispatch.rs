//! Decides which unit a free slot gets.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use drover_common::campaign::CampaignId;
use drover_common::message::{HEARTBEAT, Order};
use drover_common::outcome::Report;
use drover_common::target::Description;
use drover_common::unit::Lane;
use itertools::Itertools;

use super::active::Active;
use super::roster::{Hold, Member};
use super::units::{Need, Place};
use super::{Errand, Scheduler};

/// While fuzzing goes on, triage gets one slot in this many.
const TRIAGE_SHARE: usize = 4;
/// What a unit that has only just started is expected to use, in slot-seconds.
const TYPICAL_UNIT: f64 = 5.0;

impl Scheduler {
    pub(super) fn dispatch(&mut self) {
        // A new coordinator first hears from the workers which units they still have.
        if self.is_stopping || !self.is_local() && self.roster.clock < 2 * HEARTBEAT {
            return;
        }
        // One unit per worker and round, so that a small campaign spreads over the machines.
        let mut has_started_one = true;
        while std::mem::take(&mut has_started_one) {
            for (worker, member) in
                self.roster.members.iter_mut().filter(|(_, member)| member.free_slots() > 0)
            {
                has_started_one |= fill_slot(&mut self.campaigns, worker, member, self.roster.clock);
            }
        }
    }
}

/// Returns false if no campaign has a unit for this worker.
fn fill_slot(
    campaigns: &mut BTreeMap<CampaignId, Active>,
    worker: &String,
    member: &mut Member,
    now: Duration,
) -> bool {
    // A campaign that waits to have a target alone keeps those behind it from sharing that for ever.
    let mut reserved = Vec::new();
    for campaign in campaigns.values_mut().sorted_by(|a, b| a.served().total_cmp(&b.served())) {
        let Some(number) = campaign.next_for(worker, member, &reserved) else {
            reserved.extend(campaign.wants_alone(member).cloned());
            continue;
        };
        campaign.lease(number, worker, member, now);
        let work = campaign.units.get(number).expect("just leased").work.clone();
        let order = Order::Run { unit: campaign.unit_id(number), work };
        campaign.errands.push(Errand::Send(worker.clone(), order));
        return true;
    }
    false
}

impl Active {
    /// The campaign that has been served least for its priority goes next.
    pub(super) fn served(&self) -> f64 {
        let usage = self.lanes.recent_usage + TYPICAL_UNIT * self.units.in_place(Place::Running) as f64;
        usage / f64::from(self.submission.priority)
    }

    pub(super) fn can_run(&self, member: &Member, targets: &[String]) -> bool {
        let is_same = |a: &Description, b: &Description| {
            (&a.family, &a.version, a.bits) == (&b.family, &b.version, b.bits)
        };
        let has = |name: &String| {
            let offered = member.target(self.campaign(), name);
            offered
                .is_some_and(|offered| self.progress.pins.get(name).is_none_or(|pin| is_same(pin, offered)))
        };
        member.has_engine(self.campaign()) && !member.presence.draining && targets.iter().all(has)
    }

    pub(super) fn note_cpu(&mut self, member: &Member, report: &Report) {
        let campaign = &self.submission.campaign;
        let targets =
            report.failures.iter().filter_map(|failure| member.own_target(campaign, &failure.target));
        self.failing_features.extend(targets.flat_map(|target| &target.cpu_features).cloned());
    }

    pub(super) fn has_failing_features(&self, member: &Member, targets: &[String]) -> bool {
        let mut own = targets.iter().filter_map(|name| member.own_target(self.campaign(), name));
        own.all(|target| target.cpu_features.is_superset(&self.failing_features))
    }

    /// What its ready units need, as far as this worker is the right one for them.
    fn needs_met_by<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = (&'a Need, &'a BTreeSet<u64>)> {
        self.units.ready().iter().filter(move |(need, _)| {
            let is_in_turn =
                !self.is_over(need.lane) && (need.lane == Lane::Fuzz || self.has_room_for_triage());
            let is_choice = need.lane == Lane::Fuzz
                || self.makes_do.contains(need)
                || self.has_failing_features(member, &need.targets);
            self.ending.is_none() && is_in_turn && is_choice && self.can_run(member, &need.targets)
        })
    }

    fn wants_alone<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = &'a String> {
        let targets = self.needs_met_by(member).flat_map(|(need, _)| &need.targets);
        targets.filter(|target| member.needs_alone(&self.campaign().kind, target))
    }

    /// Triage first, and then the oldest.
    fn next_for(&self, worker: &String, member: &Member, reserved: &[String]) -> Option<u64> {
        let is_free = |target| !reserved.contains(target) && member.has_room(&self.campaign().kind, target);
        let fits = |number: &&u64| {
            let unit = self.units.get(**number).expect("a ready unit is open");
            let has_suspect = || member.holds().values().any(|hold| hold.is_suspect);
            !(unit.avoids(worker) || unit.is_suspect() && has_suspect())
        };
        let startable = self.needs_met_by(member).filter(|(need, _)| need.targets.iter().all(is_free));
        let firsts = startable
            .filter_map(|(need, numbers)| Some((need.lane == Lane::Fuzz, *numbers.iter().find(fits)?)));
        firsts.min().map(|(_, number)| number)
    }

    fn has_room_for_triage(&self) -> bool {
        let [fuzzing, triaging] =
            [Lane::Fuzz, Lane::Triage].map(|lane| self.units.count(lane, Place::Running));
        let [fuzz_time, triage_time] = [Lane::Fuzz, Lane::Triage].map(|lane| self.lanes.of(lane).slot_time);
        let is_stuck =
            self.lanes.is_dry(Lane::Fuzz) || self.blocked.keys().any(|need| need.lane == Lane::Fuzz);
        let is_uncontested = self.is_over(Lane::Fuzz) || self.in_stock(Lane::Fuzz) == 0 && is_stuck;
        let fits_by_slots = (triaging + 1) * TRIAGE_SHARE <= fuzzing + triaging + 1;
        // With fewer than four slots the lanes take turns, and triage saves up for a unit like its last ones.
        let triage_time = triage_time + triage_time / self.lanes.of(Lane::Triage).units_started.max(1);
        let fits_by_time = triaging == 0 && triage_time * TRIAGE_SHARE as u32 <= fuzz_time + triage_time;
        is_uncontested || fits_by_slots || fits_by_time
    }

    /// Enters in the books that a worker has the unit.
    pub(super) fn lease(&mut self, number: u64, worker: &str, member: &mut Member, now: Duration) {
        let (id, is_local) = (self.unit_id(number), self.is_local());
        self.units.move_to(number, Place::Running);
        let unit = self.units.get_mut(number).expect("an open unit");
        unit.worker = Some(worker.to_owned());
        self.lanes.of_mut(unit.work.lane).units_started += 1;
        for name in unit.work.targets.iter().filter(|_| !is_local) {
            if let (false, Some(target)) =
                (self.progress.pins.contains_key(name), member.target(&self.submission.campaign, name))
            {
                self.progress.pins.insert(name.clone(), target.clone());
            }
        }
        let (kind, targets) = (self.submission.campaign.kind.clone(), unit.work.targets.clone());
        member
            .hold(id, Hold { last_seen: now, has_slot: true, is_suspect: unit.is_suspect(), kind, targets });
    }
}
