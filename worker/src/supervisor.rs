//! Hands orders to slots, stores what they report, and restarts those that fail.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use drover_common::engine::Stop;
use drover_common::fault::Fault;
use drover_common::message::{Event, HEARTBEAT, Order, Presence};
use drover_common::outcome::Report;
use drover_common::queue::Receipt;
use drover_common::unit::UnitId;
use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};

use crate::back_off;
use crate::metrics::METRICS;
use crate::outbox::Outbox;
use crate::quarantine::Quarantine;
use crate::slot::{Ending, Job, Slot, Workshop};

pub(crate) enum Message {
    Order(Order, Receipt),
    /// The slot with this index is free again.
    Ended(usize, Ending),
    Stored(UnitId, Result<Report, Fault>),
    Restart(usize),
    Beat,
    Drain,
    CancelAll,
}

pub(crate) struct Supervisor {
    pub(crate) workshop: Arc<Workshop>,
    pub(crate) outbox: Outbox,
}

#[derive(Default)]
pub(crate) struct State {
    slots: Vec<Seat>,
    /// Every unit from its order to its ack.
    held: HashMap<UnitId, (Stop, Receipt)>,
    /// Units for which no slot is free, because one went down after the coordinator had counted it.
    waiting: VecDeque<Job>,
    quarantine: Quarantine,
    draining: bool,
    announcements: u64,
}

#[derive(Default)]
struct Seat {
    /// `None` while it waits for its restart.
    actor: Option<ActorRef<Job>>,
    job: Option<Job>,
    /// The targets of its last unit, for which it has warm VMs.
    warm: Vec<String>,
    failures: u32,
}

impl Seat {
    fn is_idle(&self) -> bool {
        self.actor.is_some() && self.job.is_none()
    }

    fn start(&mut self, job: Job) {
        if let Job::Unit { work, .. } = &job {
            self.warm.clone_from(&work.targets);
        }
        self.job = Some(job.clone());
        // If the actor has just failed, its supervision event fails the job.
        if let Some(actor) = &self.actor {
            _ = actor.cast(job);
        }
    }
}

impl Supervisor {
    async fn start_slot(
        &self,
        myself: &ActorRef<Message>,
        index: usize,
    ) -> Result<ActorRef<Job>, ActorProcessingErr> {
        let slot = Slot { index, workshop: self.workshop.clone(), supervisor: myself.clone() };
        Ok(Actor::spawn_linked(None, slot, (), myself.get_cell()).await?.0)
    }

    fn take_order(&self, state: &mut State, order: Order, receipt: Receipt) {
        match order {
            // A long unit's order comes again for as long as it is not acknowledged.
            Order::Run { unit, .. } if state.held.contains_key(&unit) => return,
            Order::Run { unit, work } => {
                let stop = Stop::default();
                state.held.insert(unit.clone(), (stop.clone(), receipt));
                return state.waiting.push_back(Job::Unit { unit, work, stop });
            }
            Order::WrapUp(unit) => _ = state.held.get(&unit).map(|(stop, _)| stop.wrap_up()),
            Order::Cancel(unit) => _ = state.held.get(&unit).map(|(stop, _)| stop.cancel()),
        }
        tokio::spawn(receipt.ack());
    }

    fn end_job(&self, myself: &ActorRef<Message>, state: &mut State, index: usize, ending: Ending) {
        match (state.slots[index].job.take(), ending.result) {
            (Some(Job::Unit { unit, .. }), Ok(report)) => {
                self.outbox.send(Event::Ran(unit.clone()));
                let (workshop, myself) = (self.workshop.clone(), myself.clone());
                tokio::spawn(async move {
                    let stored = workshop.store_result(&unit, report).await.map_err(Fault::from);
                    _ = myself.cast(Message::Stored(unit, stored));
                });
            }
            (Some(Job::Unit { unit, .. }), Err(fault)) => {
                if let Fault::BrokenTarget { name, problem } = &fault {
                    tracing::info!(name, problem, "quarantined a target");
                    state.quarantine.admit(name, &ending.kind, problem.clone());
                }
                // First, so that the coordinator does not send the unit straight back.
                self.announce(state);
                self.release(state, unit, Err(fault));
            }
            (Some(Job::Probe { target, .. }), Ok(_)) => {
                tracing::info!(name = target, "a quarantined target works again");
                state.quarantine.release(&target);
                METRICS.show_target(&target, true);
            }
            (Some(Job::Probe { target, kind }), Err(fault)) => {
                let problem = match fault {
                    Fault::BrokenTarget { problem, .. } => problem,
                    other => other.to_string(),
                };
                state.quarantine.admit(&target, &kind, problem);
            }
            (None, _) => {}
        }
    }

    fn release(&self, state: &mut State, unit: UnitId, result: Result<Report, Fault>) {
        if let Some((_, receipt)) = state.held.remove(&unit) {
            tokio::spawn(receipt.ack());
        }
        self.outbox.send(match result {
            Ok(report) => Event::Stored { unit, report },
            Err(fault) => Event::Failed { unit, fault },
        });
    }

    fn announce(&self, state: &mut State) {
        state.announcements += 1;
        let count = |test: fn(&Seat) -> bool| state.slots.iter().filter(|seat| test(seat)).count();
        let (up, idle) = (count(|seat| seat.actor.is_some()), count(Seat::is_idle));
        let presence = Presence {
            serial: state.announcements,
            slots: up - count(|seat| matches!(seat.job, Some(Job::Probe { .. }))),
            draining: state.draining,
            offers: self.workshop.targets.offers.clone(),
            builds: self.workshop.targets.builds.clone(),
            quarantined: state.quarantine.problems(),
            held: state.held.keys().cloned().collect(),
        };
        METRICS.show(&presence, [("busy", up - idle), ("idle", idle), ("down", state.slots.len() - up)]);
        self.outbox.send(Event::Present(presence));
    }

    /// Puts idle slots to work, or winds the worker down.
    fn proceed(&self, myself: &ActorRef<Message>, state: &mut State) {
        while let Some(job) = state.waiting.pop_front() {
            let Job::Unit { unit, work, stop } = &job else { continue };
            if state.draining || stop.check().is_err() {
                self.release(state, unit.clone(), Err(Fault::Cancelled));
                continue;
            }
            let idle = state.slots.iter_mut().filter(|seat| seat.is_idle());
            match idle.min_by_key(|seat| (seat.warm != work.targets, !seat.warm.is_empty())) {
                Some(seat) => seat.start(job),
                None => return state.waiting.push_front(job),
            }
        }
        if state.draining && state.held.is_empty() {
            myself.stop(None);
        }
    }

    /// Probes go before units, or a busy worker would never get its target back.
    fn probe(&self, state: &mut State) {
        if let Some(seat) = state.slots.iter_mut().find(|seat| seat.is_idle())
            && let Some((target, kind)) = state.quarantine.start_probe()
        {
            seat.start(Job::Probe { target, kind });
        }
    }
}

impl Actor for Supervisor {
    type Msg = Message;
    type State = State;
    type Arguments = usize;

    async fn pre_start(&self, myself: ActorRef<Message>, slots: usize) -> Result<State, ActorProcessingErr> {
        let mut state = State::default();
        for index in 0..slots {
            state.slots.push(Seat { actor: Some(self.start_slot(&myself, index).await?), ..Seat::default() });
        }
        _ = myself.cast(Message::Beat);
        Ok(state)
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        match message {
            Message::Order(order, receipt) => self.take_order(state, order, receipt),
            Message::Ended(index, ending) => {
                state.slots[index].failures = 0;
                self.end_job(&myself, state, index, ending);
                self.probe(state);
            }
            Message::Stored(unit, result) => self.release(state, unit, result),
            Message::Restart(index) => {
                state.slots[index].actor = Some(self.start_slot(&myself, index).await?);
                METRICS.slot_restarts.inc();
                self.announce(state);
            }
            Message::Beat => {
                self.probe(state);
                self.announce(state);
                myself.send_after(HEARTBEAT, || Message::Beat);
            }
            Message::Drain => {
                state.draining = true;
                self.announce(state);
            }
            Message::CancelAll => state.held.values().for_each(|(stop, _)| stop.cancel()),
        }
        self.proceed(&myself, state);
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Message>,
        event: SupervisionEvent,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let SupervisionEvent::ActorFailed(failed, error) = event else { return Ok(()) };
        let is_failed =
            |seat: &Seat| seat.actor.as_ref().is_some_and(|actor| actor.get_id() == failed.get_id());
        let Some(index) = state.slots.iter().position(is_failed) else { return Ok(()) };
        let seat = &mut state.slots[index];
        (seat.actor, seat.warm) = (None, Vec::new());
        seat.failures += 1;
        let pause = back_off(seat.failures);
        tracing::info!(slot = index, %error, ?pause, "restarting a slot");
        myself.send_after(pause, move || Message::Restart(index));
        let ending = Ending { kind: String::new(), result: Err(Fault::Machinery(error.to_string())) };
        self.end_job(&myself, state, index, ending);
        self.proceed(&myself, state);
        Ok(())
    }

    async fn post_stop(&self, _: ActorRef<Message>, state: &mut State) -> Result<(), ActorProcessingErr> {
        self.outbox.send(Event::Left);
        let actors = state.slots.iter().filter_map(|seat| seat.actor.as_ref());
        futures::future::join_all(actors.map(|actor| actor.stop_and_wait(None, None))).await;
        Ok(())
    }
}
