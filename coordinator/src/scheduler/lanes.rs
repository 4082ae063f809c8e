//! A campaign's two lanes: how far ahead each is planned, and when its time is over.

use std::time::{Duration, Instant};

use drover_common::fault::Fault;
use drover_common::message::Order;
use drover_common::unit::Lane;
use itertools::Itertools;

use super::Scheduler;
use super::active::Active;
use super::roster::Roster;
use super::units::{Need, Place};
use crate::catalogue::Catalogue;
use crate::record::State;

const LANES: [Lane; 2] = [Lane::Fuzz, Lane::Triage];
/// How many units may pile up for targets that are scarce, so that the others still get work.
const MAX_BACKLOG: usize = 1000;
/// How long a unit has to report once its lane's time is over.
const WRAP_UP_GRACE: Duration = Duration::from_secs(60);
/// How long `coord run` waits for a target that has worked before, such as a device that restarts.
const QUARANTINE_PATIENCE: Duration = Duration::from_secs(120);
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
            Lane::Fuzz => limits.fuzz_for,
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

    /// Notes which ready units no worker can run, and gives up on those that need not or cannot wait.
    fn find_blocked(&mut self, roster: &Roster, findings: &mut Catalogue) {
        let is_met = |need: &Need| roster.members.values().any(|member| self.can_run(member, &need.targets));
        let since = |need: &Need| self.blocked.get(need).copied().unwrap_or_else(Instant::now);
        let unmet = self.units.ready().keys().filter(|need| !is_met(need));
        self.blocked = unmet.map(|need| (need.clone(), since(need))).collect();

        let mut reasons = Vec::new();
        for (need, since) in self.blocked.clone() {
            let (wanted, broken) = self.explain(&need, roster);
            let is_hopeless =
                !roster.members.is_empty() && (self.is_local() || since.elapsed() > roster.lease);
            let can_skip = need.optional || self.is_local() && need.lane == Lane::Triage && broken.is_none();
            if is_hopeless && can_skip {
                let why = broken.map_or_else(|| format!("there is no {wanted}"), |fault| fault.to_string());
                for number in self.units.ready()[&need].clone() {
                    self.abandon(number, &why, findings);
                }
                continue;
            }
            reasons.push(match &broken {
                Some(fault) => format!("a target in quarantine ({fault})"),
                None => format!("a {wanted}"),
            });
            let may_recover =
                broken.is_some() && self.progress.units_done > 0 && since.elapsed() < QUARANTINE_PATIENCE;
            if is_hopeless && self.is_local() && !may_recover {
                self.end(
                    State::Failed,
                    broken.or_else(|| Some(Fault::BadInput(format!("there is no {wanted}")))),
                );
            }
        }
        if reasons.is_empty() && self.units.in_place(Place::Running) == 0 && roster.free_slots() == 0 {
            reasons.push("a free slot".to_owned());
        }
        self.progress.waiting =
            (!reasons.is_empty()).then(|| reasons.into_iter().sorted().dedup().join("; "));
    }

    /// The kind of worker that would meet a need, and the fault of a target that would but for its quarantine.
    fn explain(&self, need: &Need, roster: &Roster) -> (String, Option<Fault>) {
        let campaign = self.campaign();
        let presences = roster.members.values().map(|member| &member.presence);
        let mut quarantined = presences.flat_map(|presence| &presence.quarantined);
        let broken = quarantined.find(|(name, _)| need.targets.contains(name));
        let broken = broken
            .map(|(name, problem)| Fault::BrokenTarget { name: name.clone(), problem: problem.clone() });

        let targets = need.targets.iter().map(|name| match self.progress.pins.get(name) {
            Some(pin) => format!("the target {name} ({})", pin.version),
            None if campaign.builds.iter().any(|build| build.name == *name) => {
                format!("the build {name} allowed")
            }
            None => format!("the target {name}"),
        });
        let has_engine = roster.members.values().any(|member| member.has_engine(campaign));
        let engine = (!has_engine)
            .then(|| format!("version {} of the {} engine", campaign.engine_version, campaign.kind));
        (format!("worker with {}", targets.chain(engine).join(" and ")), broken)
    }
}
