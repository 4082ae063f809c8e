//! Sends a strategy's steps to the app, within the user's rules, and keeps the books.

use std::time::Duration;

use anyhow::Result;
use drover_android::phone::{End, Observation};
use drover_common::outcome::Tally;
use drover_common::refuse;
use itertools::Itertools;

use super::memory::Seen;
use super::reach::Place;
use super::rules::BlockList;
use super::suite::Suite;
use super::trial::Trial;
use crate::bug::Bug;
use crate::knowledge::Knowledge;
use crate::reproduce::{Judge, Reproduction};
use crate::script::{self, Action, Script, Selector, Step};
use crate::session::Session;
use crate::strategy::look::fingerprint;
use crate::strategy::{Death, Outcome, Strategy};
use crate::task::{Explored, Settings, Subject};

/// After so many events outside the app, it is installed afresh.
const MAX_AWAY: usize = 20;
/// An app is given up after so many installs in a row in which it did not stay in front.
const MAX_VAIN_INSTALLS: usize = 3;

pub(super) struct Found {
    pub bug: Bug,
    pub steps: Vec<Step>,
    pub event: u64,
}

pub(super) struct Walk<'a, 'b> {
    session: &'a mut Session<'b>,
    strategy: Box<dyn Strategy + 'a>,
    seen: &'a mut Seen,
    knowledge: &'a Knowledge,
    package: &'a str,
    device: &'a str,
    /// What follows each install: a launch, or the user's log-in.
    opening: Script,
    blocked: BlockList,
    /// Since the last install; none if another is due.
    steps: Vec<Step>,
    away: usize,
    vain_installs: usize,
    pub explored: Explored,
    tally: Tally,
    found: Vec<Found>,
    is_unjudged: bool,
    suite: Suite<'a>,
    trial: Trial,
}

/// What a walk leaves.
pub(super) struct Walked {
    pub explored: Explored,
    pub tally: Tally,
    pub found: Vec<Found>,
    pub suite: String,
    pub trial: Trial,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub(super) fn new(
        session: &'a mut Session<'b>,
        strategy: Box<dyn Strategy + 'a>,
        seen: &'a mut Seen,
        knowledge: &'a Knowledge,
        subject: &'a Subject,
        settings: &'a Settings,
    ) -> Result<Self> {
        let package = &subject.app.package;
        Ok(Self {
            session,
            strategy,
            seen,
            knowledge,
            package,
            device: &settings.device,
            opening: Script::parse(settings.login.as_deref().unwrap_or("launch"))?,
            blocked: BlockList::parse(&settings.block)?,
            steps: Vec::new(),
            away: 0,
            vain_installs: 0,
            explored: Explored::default(),
            tally: Tally::default(),
            found: Vec::new(),
            is_unjudged: false,
            trial: Trial::start(),
            suite: Suite::new(package, knowledge.launcher.as_deref()),
        })
    }

    pub(super) fn end(mut self) -> Walked {
        self.explored.matched_rules = self.blocked.matched;
        self.explored.followed = self.strategy.followed();
        let Self { explored, tally, found, suite, trial, .. } = self;
        Walked { explored, tally, found, suite: suite.text, trial }
    }

    /// Sends one event, unless the strategy asks for a fresh install.
    pub(super) fn advance(&mut self) -> Result<()> {
        if self.steps.is_empty() {
            self.install()?;
        }
        let Some(step) = self.next_step()? else {
            self.steps.clear();
            return Ok(());
        };
        let from = Place::of(self.session.screen());
        self.suite.add(&step.action, self.session.screen());
        let observation = self.session.step(&step)?.unwrap_or_default();
        let to = Place::of(self.session.screen());
        self.explored.events += 1;
        self.explored.reach.walk(from.as_ref(), &step, to.as_ref());
        self.away = if to.is_some() { 0 } else { self.away + 1 };
        if to.is_some() && self.steps.len() + 1 >= self.opening.steps.len() {
            self.vain_installs = 0;
        }

        let mut outcome = self.take_in(&observation);
        let activity = self.session.screen().activity.as_deref().and_then(|name| name.rsplit('.').next());
        tracing::trace!(
            "event {}: {step} -> {} +{}",
            self.explored.events,
            activity.unwrap_or("-"),
            outcome.own_methods
        );
        self.steps.push(step);
        self.trial.count(outcome.effect != 0 || self.session.has_changed());
        match observation.end.filter(|end| *end != End::Exit) {
            Some(end) => outcome.death = Some(self.bury(&end, from.as_ref())),
            None => self.tally.tests += 1,
        }
        self.strategy.observe(&outcome);
        if self.away >= MAX_AWAY {
            self.steps.clear();
        }
        Ok(())
    }

    /// Shows the judge the crash of the last event, if there was one. The walk is over once one meets the goal.
    pub(super) fn submit_to(&mut self, judge: &mut Judge) -> Result<Option<Reproduction>> {
        let Some(found) = self.found.last().filter(|_| std::mem::take(&mut self.is_unjudged)) else {
            return Ok(None);
        };
        let reproduction =
            judge.try_on(self.session, &found.bug, &found.steps, self.strategy.followed().len())?;
        let events = std::mem::take(&mut judge.events);
        self.explored.events += events;
        self.tally.tests += events;
        self.explored.is_over |= reproduction.is_some();
        self.trial.crashed = reproduction.is_some();
        Ok(reproduction)
    }

    fn install(&mut self) -> Result<()> {
        if self.vain_installs == MAX_VAIN_INSTALLS {
            refuse!(
                "{} leaves the screen whenever it is launched, so there is nothing to explore",
                self.package
            );
        }
        self.session.reset()?;
        self.suite.reinstall();
        self.strategy.restart();
        (self.away, self.vain_installs) = (0, self.vain_installs + 1);
        Ok(())
    }

    fn next_step(&mut self) -> Result<Option<Step>> {
        let screen = self.session.screen();
        if let Some(step) = self.opening.steps.get(self.steps.len()) {
            if !step.action.fits(screen) {
                refuse!(
                    "{}: line {} of the log-in script, `{step}`, finds no such widget. The screen has:\n  {}",
                    self.package,
                    self.opening.lines[self.steps.len()],
                    Selector::all(screen).iter().format("\n  ")
                );
            }
            return Ok(Some(step.clone()));
        }
        let step = self.strategy.choose(&self.blocked.censor(screen));
        let is_forbidden = |step: &Step| self.blocked.forbids(&step.action, screen);
        Ok(step
            .map(|step| if is_forbidden(&step) { Action::Wait(Duration::from_secs(1)).into() } else { step }))
    }

    fn take_in(&mut self, observation: &Observation) -> Outcome<'a> {
        let mut outcome = Outcome { has_switched: !observation.shown.is_empty(), ..Outcome::default() };
        for activity in &observation.shown {
            outcome.is_new_activity |= self.seen.activities.insert(activity.clone());
        }
        self.explored.reach.activities.extend(observation.shown.iter().cloned());
        for (number, method) in
            observation.covered.iter().filter_map(|it| Some((*it, self.knowledge.method(*it)?)))
        {
            let is_new = self.seen.methods.insert(number);
            if is_new {
                outcome.new_methods.push(&method.name);
            }
            if method.is_own {
                outcome.effect = outcome.effect.wrapping_add(fingerprint(number));
                outcome.distance = outcome.distance.into_iter().chain(method.distance).min();
                outcome.own_methods += usize::from(is_new);
                self.explored.reach.methods.extend(is_new.then_some((number, self.explored.events)));
            }
        }
        outcome
    }

    fn bury(&mut self, end: &End, place: Option<&Place>) -> Death {
        let steps = std::mem::take(&mut self.steps);
        self.explored.is_over = self.vain_installs == MAX_VAIN_INSTALLS;
        if let End::Discard { cause, detail } = end {
            tracing::debug!("discarded ({cause}): {detail}after these steps:\n{}", script::print(&steps));
            self.tally.discard(cause);
            let why = detail.lines().next().unwrap_or_default();
            let complaint =
                format!("{} cannot start on the {} device ({cause}): {why}", self.package, self.device);
            self.explored.complaint = self.explored.is_over.then_some(complaint);
            return Death::Known;
        }
        self.tally.tests += 1;
        let Some(bug) = Bug::of(end, self.package) else { return Death::Known };
        place.into_iter().for_each(|place| self.explored.reach.fail(place));
        let death =
            if self.seen.signatures.insert(bug.signature.clone()) { Death::New } else { Death::Known };
        self.found.push(Found { bug, steps, event: self.explored.events });
        self.is_unjudged = true;
        self.trial.crashed |= self.knowledge.goal.is_none();
        death
    }
}
