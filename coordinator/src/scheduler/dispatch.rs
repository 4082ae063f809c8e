//! Decides which unit a free slot gets.

use std::time::Duration;

use drover_common::message::{HEARTBEAT, Order};
use drover_common::target::Description;
use drover_common::unit::Lane;

use super::active::{Active, SUSPECT_DEATHS};
use super::roster::{Hold, Member};
use super::units::Place;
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
                let bids = self
                    .campaigns
                    .values_mut()
                    .filter_map(|bidder| Some((bidder.next_for(worker, member)?, bidder)));
                if let Some((number, campaign)) =
                    bids.min_by(|(_, a), (_, b)| a.served().total_cmp(&b.served()))
                {
                    campaign.lease(number, worker, member, self.roster.clock);
                    let work = campaign.units.get(number).expect("just leased").work.clone();
                    campaign.errands.push(Errand::Send(
                        worker.clone(),
                        Order::Run { unit: campaign.unit_id(number), work },
                    ));
                    has_started_one = true;
                }
            }
        }
    }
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

    fn next_for(&self, worker: &String, member: &Member) -> Option<u64> {
        let fits = |number: &&u64| {
            let unit = self.units.get(**number).expect("a ready unit is open");
            let has_suspect = || member.holds().values().any(|hold| hold.is_suspect);
            !(unit.avoid.contains(worker) || unit.deaths >= SUSPECT_DEATHS && has_suspect())
        };
        let oldest = |lane| {
            let ready =
                self.units.ready().iter().filter(|(need, _)| need.lane == lane && !self.is_over(lane));
            let runnable = ready.filter(|(need, _)| self.can_run(member, &need.targets));
            runnable.filter_map(|(_, numbers)| numbers.iter().find(fits)).min().copied()
        };
        let next = || {
            self.has_room_for_triage().then(|| oldest(Lane::Triage)).flatten().or_else(|| oldest(Lane::Fuzz))
        };
        self.ending.is_none().then(next).flatten()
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
        member.hold(id, Hold { last_seen: now, has_slot: true, is_suspect: unit.deaths >= SUSPECT_DEATHS });
    }
}
