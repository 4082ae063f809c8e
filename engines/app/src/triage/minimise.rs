//! Finds the shortest script that still gives a bug.

use std::collections::HashSet;

use anyhow::Result;
use drover_android::phone::{End, Pace};
use drover_android::ui::Screen;
use drover_common::engine::Stop;
use drover_common::finding::FailureKind;
use drover_common::reduce::{self, Stride};

use super::walk::Walk;
use crate::bug::Bug;
use crate::script::{self, Action, Plain, Step};
use crate::session::{Missing, Session};

/// What a fresh install and a hang cost, in events.
const RESET_COST: usize = 5;
const HANG_COST: usize = 800;
/// A script that fails this often in a row is left unconfirmed.
pub(super) const FIRST_TRIES: u32 = 3;
/// Up to this length, dropping steps one by one is cheap enough.
const SHORT: usize = 8;

struct Trials<'a, 'b> {
    session: &'a mut Session<'b>,
    signature: &'a str,
    package: &'a str,
    stop: &'a Stop,
    budget: usize,
    spent: usize,
    /// The best script that has shown the bug, as it was carried out.
    best: Option<Witness>,
    /// Those that did not show it.
    failed: HashSet<String>,
}

#[derive(Clone)]
pub(crate) struct Witness {
    pub steps: Vec<Step>,
    /// The one that each step was done on.
    pub screens: Vec<Screen>,
    pub(super) bug: Bug,
}

/// The shortest script that was seen to give the bug within `budget` events; `None` if `steps` did not give it again.
pub(crate) fn minimise(
    session: &mut Session,
    steps: &[Step],
    signature: &str,
    package: &str,
    stop: &Stop,
    budget: usize,
) -> Result<Option<Witness>> {
    let mut trials = Trials::new(session, signature, package, stop, budget);
    trials.minimise(steps)?;
    Ok(trials.best)
}

impl<'a, 'b> Trials<'a, 'b> {
    fn new(
        session: &'a mut Session<'b>,
        signature: &'a str,
        package: &'a str,
        stop: &'a Stop,
        budget: usize,
    ) -> Self {
        Self { session, signature, package, stop, budget, spent: 0, best: None, failed: HashSet::new() }
    }

    fn shows_bug(&mut self, script: &[Step]) -> Result<bool> {
        self.stop.check()?;
        let mut screens = Vec::new();
        let played = self.session.play(script, Missing::Skip, |session| {
            screens.push(session.screen().clone());
            Ok(())
        })?;
        Ok(self.judge(played.steps, screens, played.end))
    }

    /// Keeps a run as the best if it ended in the bug.
    fn judge(&mut self, steps: Vec<Step>, screens: Vec<Screen>, end: Option<End>) -> bool {
        let bug = end.and_then(|end| Bug::of(&end, self.package));
        let hangs = bug.as_ref().is_some_and(|bug| bug.kind == FailureKind::Hang);
        self.spent += steps.len() + if hangs { HANG_COST } else { RESET_COST };
        let Some(bug) = bug.filter(|bug| bug.signature == self.signature) else { return false };
        self.best = Some(Witness { steps, screens, bug });
        true
    }

    fn can_afford_more(&self) -> bool {
        self.spent * self.session.slowness() < self.budget && !self.stop.is_wrapping_up()
    }

    fn keeps(&mut self, script: &[Step]) -> Result<bool> {
        let is_worth_it = self.can_afford_more() && self.may_work(script);
        let works = is_worth_it && self.shows_bug(script)?;
        self.failed.extend((is_worth_it && !works).then(|| script::print(script)));
        Ok(works)
    }

    /// Whether these steps of the walk and the way between them give the bug, in no more steps than the best.
    fn keeps_errands(&mut self, walk: &Walk, indices: &[usize]) -> Result<bool> {
        self.stop.check()?;
        if !self.can_afford_more() {
            return Ok(false);
        }
        let (mut errands, longest) = (walk.errands(indices), self.best().len());
        let (mut steps, mut screens, mut end) = (Vec::new(), Vec::new(), None);
        self.session.reset()?;
        while end.is_none()
            && steps.len() < longest
            && let Some(step) = errands.next(self.session.screen())
        {
            screens.push(self.session.screen().clone());
            end = self.session.step(&step)?.and_then(|seen| seen.end).filter(|end| *end != End::Exit);
            steps.push(step);
        }
        Ok(self.judge(steps, screens, end))
    }

    /// Most of a walk only gets about. Cutting a part out would leave the rest on the wrong screens, so the way is
    /// found anew. Says whether that made the script shorter.
    fn take_shortcuts(&mut self) -> Result<bool> {
        let Some(Witness { steps, screens, .. }) = &self.best else { return Ok(false) };
        let (walk, last) = (Walk::new(steps, screens), steps.len() - 1);
        let mut keeps = |errands: &[usize]| self.keeps_errands(&walk, &[errands, &[last]].concat());
        let (deeds, mut errands) = (walk.deeds(last), (0..last).collect());
        // The cause is usually in the last few steps.
        for tail in [0, 2, 6, 20, 60].into_iter().filter(|tail| *tail < deeds.len()).chain([deeds.len()]) {
            if keeps(&deeds[deeds.len() - tail..])? {
                errands = deeds[deeds.len() - tail..].to_vec();
                break;
            }
        }
        reduce::thin(&mut errands, keeps)?;
        Ok(self.best().len() <= last)
    }

    /// What the best script's own run tells about a variant, which spares most trials of a short one.
    fn may_work(&self, script: &[Step]) -> bool {
        let Some(Witness { steps, screens, .. }) = &self.best else { return false };
        let shared = script.iter().zip(steps).take_while(|(step, known)| step == known).count();
        let goes_on = script.get(shared).zip(screens.get(shared));
        let fits = goes_on.is_some_and(|(step, screen)| step.action.fits(screen));
        let launches = script.iter().find(|step| !matches!(step.action, Action::File { .. }));
        fits && launches.is_some_and(|step| step.action == Action::Plain(Plain::Launch))
            && !self.failed.contains(&script::print(script))
    }

    fn best(&self) -> Vec<Step> {
        self.best.as_ref().map(|best| best.steps.clone()).unwrap_or_default()
    }

    fn minimise(&mut self, original: &[Step]) -> Result<()> {
        for _ in 0..FIRST_TRIES {
            if self.shows_bug(original)? {
                break;
            }
        }
        while self.best().len() > SHORT && self.take_shortcuts()? {}
        while reduce::thin(&mut self.best(), |script| self.keeps(script))? || self.drop_a_pair()? {}
        let hurried = |script: &Vec<Step>| {
            (0..script.len()).filter(|index| script[*index].pace == Pace::Hurried).collect()
        };
        let calmed = |script: &Vec<Step>, indices: &[usize]| {
            let mut script = script.clone();
            indices.iter().for_each(|index| script[*index].pace = Pace::Settled);
            Some(script)
        };
        reduce::sweep(&mut self.best(), Stride::All, hurried, calmed, &mut |script| self.keeps(script))?;
        Ok(())
    }

    /// Going in and coming back can only be dropped together.
    fn drop_a_pair(&mut self) -> Result<bool> {
        let script = self.best();
        for start in 1..script.len().saturating_sub(2) {
            if self.keeps(&[&script[..start], &script[start + 2..]].concat())? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
