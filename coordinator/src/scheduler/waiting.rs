//! What a campaign's ready units wait for, and when waiting is no use.

use std::time::{Duration, Instant};

use drover_common::fault::Fault;
use drover_common::message::HEARTBEAT;
use drover_common::unit::Lane;
use itertools::Itertools;

use super::active::Active;
use super::roster::Roster;
use super::units::{Need, Place};
use crate::catalogue::Catalogue;
use crate::record::State;

/// How long `coord run` waits for a target that has worked before, such as a device that restarts.
const QUARANTINE_PATIENCE: Duration = Duration::from_secs(120);

impl Active {
    /// Notes which ready units no worker can run, and gives up on those that need not or cannot wait.
    pub(super) fn find_blocked(&mut self, roster: &Roster, findings: &mut Catalogue) {
        let is_met = |need: &Need| roster.members.values().any(|member| self.can_run(member, &need.targets));
        let since = |need: &Need| self.blocked.get(need).copied().unwrap_or_else(Instant::now);
        let unmet = self.units.ready().keys().filter(|need| !is_met(need));
        self.blocked = unmet.map(|need| (need.clone(), since(need))).collect();

        let has_no_choice = |need: &&Need| {
            let mut able = roster.members.values().filter(|member| self.can_run(member, &need.targets));
            need.lane == Lane::Triage && !able.any(|member| self.has_failing_features(member, &need.targets))
        };
        self.makes_do = self.units.ready().keys().filter(has_no_choice).cloned().collect();

        let mut reasons =
            Vec::from_iter(self.troubles.full_disk.iter().map(|id| format!("room on the disk of {id}")));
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
        if reasons.is_empty() && self.units.in_place(Place::Running) == 0 && self.is_kept_waiting() {
            reasons.push(
                if roster.free_slots() == 0 { "a free slot" } else { "its turn on a busy target" }.to_owned(),
            );
        }
        self.progress.waiting =
            (!reasons.is_empty()).then(|| reasons.into_iter().sorted().dedup().join("; "));
    }

    fn is_kept_waiting(&self) -> bool {
        self.units
            .iter()
            .any(|(_, unit)| unit.place() == Place::Ready && unit.since.elapsed() > 2 * HEARTBEAT)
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
