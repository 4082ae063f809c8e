//! Takes in the mail of workers, and repairs whatever it shows to have been lost.

use drover_common::message::{Event, Mail, Order, Presence, WorkerId};
use drover_common::unit::UnitId;
use itertools::Itertools;

use super::Scheduler;
use super::active::Active;
use super::roster::Hold;
use super::units::Place;

impl Scheduler {
    pub(super) fn read(&mut self, mail: Mail) {
        match mail {
            Mail::News { worker, events } => events.into_iter().for_each(|event| self.hear(&worker, event)),
            Mail::Echo => {
                for worker in self.roster.echo() {
                    tracing::warn!(worker, "a worker has gone silent; its units go to others");
                    self.dismiss(&worker, true);
                }
            }
        }
    }

    fn hear(&mut self, worker: &WorkerId, event: Event) {
        let member = self.roster.members.get_mut(worker);
        match event {
            Event::Present(presence) => self.reconcile(worker, presence),
            Event::Left => {
                tracing::info!(worker, "a worker has left");
                self.dismiss(worker, false);
            }
            Event::Ran(unit) => {
                member.into_iter().for_each(|member| member.free_slot(&unit));
                if let Some(campaign) = self.campaign_leasing(&unit, worker) {
                    campaign.units.move_to(unit.number, Place::Storing);
                }
            }
            // Welcome even from a worker that has lost its lease, since it is the store's one result.
            Event::Stored { unit, report } => {
                let mut campaign = self.campaigns.get_mut(&unit.campaign);
                if let Some(member) = member {
                    member.release(&unit);
                    member.units_done += 1;
                    campaign.iter_mut().for_each(|campaign| campaign.note_cpu(member, &report));
                }
                if let Some(campaign) = campaign {
                    campaign.fold(unit.number, report, &mut self.books.view);
                }
            }
            Event::Failed { unit, fault } => {
                member.into_iter().for_each(|member| member.release(&unit));
                if self.campaign_leasing(&unit, worker).is_some() {
                    let campaign = self.campaigns.get_mut(&unit.campaign).expect("just seen");
                    campaign.failed(unit.number, fault, &self.roster, &mut self.books.view);
                }
            }
        }
    }

    /// The unit's campaign, if its books say that this worker has the unit.
    fn campaign_leasing(&mut self, unit: &UnitId, worker: &str) -> Option<&mut Active> {
        let campaign = self.campaigns.get_mut(&unit.campaign)?;
        campaign.units.get(unit.number)?.is_with(worker).then_some(campaign)
    }

    fn reconcile(&mut self, worker: &WorkerId, mut presence: Presence) {
        let (now, lease) = (self.roster.clock, self.roster.lease);
        if !self.roster.members.contains_key(worker) {
            tracing::info!(worker, slots = presence.slots, "a worker has joined");
        }
        let member = self.roster.members.entry(worker.clone()).or_default();
        if presence.serial < member.presence.serial {
            return;
        }
        let held = std::mem::take(&mut presence.held);
        (member.presence, member.last_seen) = (presence, now);

        let mut orders = Vec::new();
        for unit in held {
            if !member.renew(&unit, now) {
                member.hold(unit.clone(), Hold { last_seen: now, has_slot: true, ..Hold::default() });
            }
            let campaign =
                self.campaigns.get_mut(&unit.campaign).filter(|campaign| campaign.ending.is_none());
            let Some((open, campaign)) = campaign.and_then(|campaign| {
                let open = campaign.units.get(unit.number)?;
                Some(((open.place(), open.work.lane, open.is_with(worker)), campaign))
            }) else {
                orders.push(Order::Cancel(unit));
                continue;
            };
            match open {
                // An earlier coordinator sent it, or the worker is back from the dead.
                (Place::Ready | Place::Missing, ..) => campaign.lease(unit.number, worker, member, now),
                (_, _, false) => orders.push(Order::Cancel(unit)),
                (_, lane, true) if campaign.is_over(lane) => orders.push(Order::WrapUp(unit)),
                _ => {}
            }
        }

        let unnamed = member.holds().iter().filter(|(_, hold)| now > hold.last_seen + lease);
        let unnamed = unnamed.map(|(unit, _)| unit.clone()).collect_vec();
        unnamed.iter().for_each(|unit| member.release(unit));
        self.lose(&unnamed, worker, false);
        orders.into_iter().for_each(|order| self.send(worker.clone(), order));
    }

    fn dismiss(&mut self, worker: &WorkerId, has_died: bool) {
        let Some(member) = self.roster.members.remove(worker) else { return };
        self.lose(&member.holds().keys().cloned().collect_vec(), worker, has_died);
    }

    fn lose(&mut self, units: &[UnitId], worker: &str, with_the_worker: bool) {
        for (id, campaign) in &mut self.campaigns {
            let numbers = units.iter().filter(|unit| unit.campaign == *id).map(|unit| unit.number);
            let is_leased =
                |number: &u64| campaign.units.get(*number).is_some_and(|unit| unit.is_with(worker));
            campaign.lost(numbers.filter(is_leased).collect(), with_the_worker);
        }
    }
}
