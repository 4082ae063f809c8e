//! A campaign's two lanes: how far ahead each is planned, and when its time is over.

use std::time::{Duration, Instant};

use drover_common::fault::Fault;
use drover_common::message::Order;
use drover_common::unit::Lane;
use itertools::Itertools;

use super::Scheduler;
use super::active::Active;
use super::roster::Roster;
use super::units::Place;
use crate::catalogue::Catalogue;
use crate::record::State;

const LANES: [Lane; 2] = [Lane::Fuzz, Lane::Triage];
/// How many units may pile up for targets that are scarce, so that the others still get work.
const MAX_BACKLOG: usize = 1000;
/// How long a unit has to report once its lane's time is over.
const WRAP_UP_GRACE: Duration = Duration::from_secs(60);
/// Campaigns are compared by the slot time that they had in about the last minute.
const USAGE_MEMORY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Lanes {
    lanes: [LaneState; 2],
    /// Slot-seconds, fading with time.
    pub(super) recent_usage: f64,
}

#[derive(Default)]
pub(super) struct LaneState {
    /// The planner has nothing more until a unit is closed.
    is_dry: bool,
    over_since: Option<Instant>,
    pub(super) slot_time: Duration,
    pub(super) units_started: u32,
}

impl Lanes {
    pub(super) fn planner_has_news(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.is_dry = false);
    }

    pub(super) fn is_dry(&self, lane: Lane) -> bool {
        self.of(lane).is_dry
    }

    pub(super) fn of(&self, lane: Lane) -> &LaneState {
        &self.lanes[lane as usize]
    }

    pub(super) fn of_mut(&mut self, lane: Lane) -> &mut LaneState {
        &mut self.lanes[lane as usize]
    }
}

impl Scheduler {
    pub(super) fn plan(&mut self) {
        let (slots, free) = (self.roster.slots(), self.roster.free_slots());
        for campaign in
            self.campaigns.values_mut().filter(|campaign| campaign.ending.is_none() && !self.is_stopping)
        {
            campaign.plan(slots, free, &self.books.view);
        }
    }
}

impl Active {
    pub(super) fn is_over(&self, lane: Lane) -> bool {
        let (limits, progress) = (&self.campaign().limits, &self.progress);
        let deadline = match lane {
            Lane::Fuzz => limits.fuzz_for.filter(|_| !self.planner.times_each_unit()),
            Lane::Triage if limits.no_triage => Some(Duration::ZERO),
            Lane::Triage => progress.fuzzed_for.zip(limits.triage_for).map(|(start, limit)| start + limit),
        };
        deadline.is_some_and(|deadline| progress.elapsed >= deadline)
    }

    /// Units that are planned and that some worker could start.
    pub(super) fn in_stock(&self, lane: Lane) -> usize {
        let runnable = self
            .units
            .ready()
            .iter()
            .filter(|(need, _)| need.lane == lane && !self.blocked.contains_key(need));
        runnable.map(|(_, numbers)| numbers.len()).sum::<usize>() + self.units.count(lane, Place::Staged)
    }

    fn plan(&mut self, slots: usize, free_slots: usize, findings: &Catalogue) {
        let is_spent = |this: &Self, lane| this.is_over(lane) || this.lanes.is_dry(lane);
        for lane in LANES {
            let staged = self.units.count(lane, Place::Staged);
            let waiting = staged + self.units.count(lane, Place::Ready);
            let wanted = match lane {
                // A slot that is still free can run none of the ready units.
                Lane::Fuzz if free_slots > 0 && staged == 0 => self.in_stock(lane) + 2 * slots,
                // One round for the slots to take while the next is being committed.
                Lane::Fuzz => (2 * slots).max(1),
                // The later triage is planned, the more it knows.
                Lane::Triage => 1 + free_slots + slots / 16,
            };
            let room = if slots == 0 { 1 } else { MAX_BACKLOG + 2 * slots }.saturating_sub(waiting);
            for _ in 0..wanted.saturating_sub(self.in_stock(lane)).min(room) {
                if is_spent(self, lane) {
                    break;
                }
                match self.ask(|planner| planner.plan(lane, findings)).flatten() {
                    Some(work) => {
                        self.units.insert(self.next_unit, work.clone(), Place::Staged);
                        self.pending.planned.push((self.next_unit, work));
                        self.next_unit += 1;
                    }
                    None => self.lanes.of_mut(lane).is_dry = true,
                }
            }
        }
        let has_fuzzed = is_spent(self, Lane::Fuzz) && self.units.in_lane(Lane::Fuzz) == 0;
        self.progress.fuzzed_for =
            has_fuzzed.then(|| self.progress.fuzzed_for.unwrap_or(self.progress.elapsed));
        if has_fuzzed && is_spent(self, Lane::Triage) && self.units.is_empty() {
            let complaint = self.ask(|planner| planner.complaint()).flatten();
            self.end(State::Finished, complaint.map(Fault::BadInput));
        }
    }

    pub(super) fn pass_time(&mut self, passed: Duration, roster: &Roster, findings: &mut Catalogue) {
        if self.ending.is_some() {
            return;
        }
        self.find_blocked(roster, findings);
        let running = self.units.in_place(Place::Running);
        let has_started = !self.progress.elapsed.is_zero() || self.progress.units_done > 0;
        if running > 0 || has_started && self.blocked.is_empty() {
            self.progress.elapsed += passed;
        }
        self.lanes.recent_usage *= 1.0 - passed.div_duration_f64(USAGE_MEMORY);
        self.lanes.recent_usage += running as f64 * passed.as_secs_f64();
        for lane in LANES {
            self.lanes.of_mut(lane).slot_time += passed * self.units.count(lane, Place::Running) as u32;
            if self.is_over(lane) {
                self.wind_down(lane, findings);
            }
        }
    }

    fn wind_down(&mut self, lane: Lane, findings: &mut Catalogue) {
        let is_news = self.lanes.of(lane).over_since.is_none();
        let is_late =
            self.lanes.of_mut(lane).over_since.get_or_insert_with(Instant::now).elapsed() > WRAP_UP_GRACE;
        let in_lane = self.units.iter().filter(|(_, unit)| unit.work.lane == lane);
        for (number, place) in in_lane.map(|(number, unit)| (number, unit.place())).collect_vec() {
            match place {
                Place::Running if is_news => self.tell_holder(number, Order::WrapUp),
                Place::Running if is_late => {
                    self.tell_holder(number, Order::Cancel);
                    self.abandon(number, "the time was over before it ended", findings);
                }
                Place::Ready => self.abandon(number, "the time was over before it started", findings),
                _ => {}
            }
        }
    }
}
