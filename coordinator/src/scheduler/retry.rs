//! What becomes of a unit that failed, or whose worker went silent.

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::unit::{Lane, Work};

use super::Errand;
use super::active::Active;
use super::roster::Roster;
use super::units::{Place, Unit};
use crate::catalogue::Catalogue;
use crate::metrics::METRICS;
use crate::record::{SetAside, State};

/// A unit is set aside once it has failed this often, each time in a slot that was then started afresh.
const MAX_FAILURES: u32 = 3;
/// How long a unit waits for another worker than those on which it failed.
const AVOID_FOR: Duration = Duration::from_secs(30);
/// A unit that was on two workers when they vanished gets a worker without other suspects. Two more
/// deaths are then its own doing, where workers do not die by accident.
const SUSPECT_DEATHS: u32 = 2;
const GUILTY_DEATHS: u32 = 4;
/// Even if accidents cut short every other run, one unit in a million meets this many in a row.
const MAX_DEATHS: u32 = 20;
const DEATHS_REMEMBERED_FOR: Duration = Duration::from_secs(3600);
/// After this many fuzz units are set aside with no result between them, more would fare no better.
const MAX_SET_ASIDE_IN_A_ROW: u32 = 3;

#[derive(Default)]
pub(super) struct Troubles {
    /// For each worker that died, its units that have not been finished since. If there are none, it
    /// was an accident.
    deaths: VecDeque<(Instant, BTreeSet<u64>)>,
    set_aside_in_a_row: u32,
    /// A worker whose disk was full, if no unit has been finished since.
    pub(super) full_disk: Option<String>,
}

impl Troubles {
    pub(super) fn finished(&mut self, unit: u64) {
        self.deaths.iter_mut().for_each(|(_, suspects)| _ = suspects.remove(&unit));
        (self.set_aside_in_a_row, self.full_disk) = (0, None);
    }

    fn worker_died(&mut self, suspects: BTreeSet<u64>) {
        self.deaths.retain(|(when, _)| when.elapsed() < DEATHS_REMEMBERED_FOR);
        self.deaths.push_back((Instant::now(), suspects));
    }

    /// The more accidents there are, as on spot machines, the less a death says about a unit.
    fn deaths_allowed(&self) -> u32 {
        let accidents = self.deaths.iter().filter(|(_, suspects)| suspects.is_empty()).count();
        MAX_DEATHS.min(GUILTY_DEATHS + 2 * accidents as u32)
    }
}

impl Unit {
    pub(super) fn is_suspect(&self) -> bool {
        self.deaths >= SUSPECT_DEATHS
    }

    pub(super) fn avoids(&self, worker: &String) -> bool {
        self.failed_on.contains(worker) && self.since.elapsed() < AVOID_FOR
    }
}

impl Active {
    /// Takes in that the worker which has the unit could not run it.
    pub(super) fn failed(&mut self, number: u64, fault: Fault, roster: &Roster, findings: &mut Catalogue) {
        let is_local = self.is_local();
        let Some(unit) = self.units.get_mut(number) else { return };
        match fault {
            Fault::Cancelled => {}
            Fault::BadInput(_) if unit.work.lane == Lane::Fuzz => self.end(State::Failed, Some(fault)),
            _ if fault.is_full_disk() && is_local => self.end(State::Failed, Some(fault)),
            // The unit is not to blame, and the worker's slots back off.
            _ if fault.is_full_disk() => {
                self.troubles.full_disk.clone_from(&unit.worker);
                self.try_elsewhere(number, &fault, roster);
            }
            Fault::BadInput(why) => return self.set_aside(number, why, findings),
            _ => {
                unit.failures += 1;
                if unit.failures >= MAX_FAILURES {
                    return self.set_aside(number, fault.to_string(), findings);
                }
                self.try_elsewhere(number, &fault, roster);
            }
        }
        self.units.move_to(number, Place::Ready);
    }

    fn try_elsewhere(&mut self, number: u64, fault: &Fault, roster: &Roster) {
        METRICS.retries.with_label_values(&["fault"]).inc();
        tracing::info!(unit = %self.unit_id(number), %fault, "a unit will be tried again");
        let unit = self.units.get(number).expect("an open unit");
        let failed_on: Vec<_> = unit.failed_on.iter().chain(&unit.worker).cloned().collect();
        let mut others = roster.members.iter().filter(|(id, _)| !failed_on.contains(id));
        let has_others = others.any(|(_, member)| self.can_run(member, &unit.work.targets));
        self.units.get_mut(number).expect("just seen").failed_on =
            if has_others { failed_on } else { Vec::new() };
    }

    /// Takes in that these units' leases on one worker have ended with no word of them.
    pub(super) fn lost(&mut self, numbers: BTreeSet<u64>, with_their_worker: bool) {
        let reason = if with_their_worker { "worker_lost" } else { "message_lost" };
        for &number in &numbers {
            METRICS.retries.with_label_values(&[reason]).inc();
            self.units.get_mut(number).expect("an open unit").deaths += u32::from(with_their_worker);
            self.units.move_to(number, Place::Missing);
            self.errands.push(Errand::LookFor(self.unit_id(number)));
        }
        if with_their_worker && !numbers.is_empty() {
            self.troubles.worker_died(numbers);
        }
    }

    pub(super) fn looked_for(&mut self, number: u64, report: Option<Report>, findings: &mut Catalogue) {
        match (report, self.units.get(number).filter(|unit| unit.place() == Place::Missing)) {
            (Some(report), _) => self.fold(number, report, findings),
            (None, Some(unit)) if unit.deaths >= self.troubles.deaths_allowed() => {
                self.set_aside(number, format!("{} workers died while they ran it", unit.deaths), findings);
            }
            (None, Some(_)) => self.units.move_to(number, Place::Ready),
            (None, None) => {}
        }
    }

    fn set_aside(&mut self, number: u64, why: String, findings: &mut Catalogue) {
        let Some(work) = self.units.get(number).map(|unit| unit.work.clone()) else { return };
        if self.ending.is_some() {
            return self.units.move_to(number, Place::Ready);
        }
        self.abandon(number, &why, findings);
        self.note_set_aside(number, &work, why);
    }

    pub(super) fn note_set_aside(&mut self, unit: u64, work: &Work, why: String) {
        tracing::info!(unit = %self.unit_id(unit), why, "set a unit aside");
        METRICS.set_aside.inc();
        self.troubles.set_aside_in_a_row += u32::from(work.lane == Lane::Fuzz);
        if self.troubles.set_aside_in_a_row >= MAX_SET_ASIDE_IN_A_ROW {
            self.end(State::Failed, Some(Fault::Machinery(why.clone())));
        }
        self.pending.set_aside.push(SetAside { unit, lane: work.lane, stage: work.stage.clone(), why });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_deaths_that_no_unit_can_have_caused_buy_patience() {
        let mut troubles = Troubles::default();
        troubles.worker_died([1, 2].into());
        troubles.finished(2);
        assert_eq!(troubles.deaths_allowed(), GUILTY_DEATHS, "unit 1 may be the killer");
        troubles.finished(1);
        assert_eq!(troubles.deaths_allowed(), GUILTY_DEATHS + 2);
        for unit in 3..100 {
            troubles.worker_died([unit].into());
            troubles.finished(unit);
        }
        assert_eq!(troubles.deaths_allowed(), MAX_DEATHS);
    }
}
