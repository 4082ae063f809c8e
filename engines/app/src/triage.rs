//! Turns an occurrence into a report: a minimal script, how often it works, and its steps in words and pictures.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use anyhow::Result;
use drover_android::phone::Pace;
use drover_android::ui::Screen;
use drover_common::blob::{Blobs, Files};
use drover_common::engine::{Lease, Stop};
use drover_common::finding::{Analysis, FailureKind, Runs};
use drover_common::outcome::Failure;
use drover_common::reduce::{self, Stride};
use drover_common::wire::Payload;

use crate::bug::{Bug, Recording};
use crate::script::{self, Action, Plain, Script, Step};
use crate::session::{Missing, Session};
use crate::strategy::likeness;

/// Minimising stops after this many events' worth of work: about a minute.
const BUDGET: usize = 8000;
/// What a fresh install and a hang cost, in events.
const RESET_COST: usize = 5;
const HANG_COST: usize = 800;
/// A script that fails this often in a row is left unconfirmed.
const FIRST_TRIES: u32 = 3;
const MAX_SCREENSHOTS: usize = 30;
const SHORT: usize = 20;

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
    bug: Bug,
}

pub(crate) fn analyse(
    session: &mut Session,
    failure: &Failure,
    recording: &Recording,
    lease: &Lease,
) -> Result<Analysis> {
    let original = Script::parse(&recording.particulars.script)?.steps;
    let Recording { subject, particulars } = recording;
    let mut trials = Trials::new(session, &failure.signature, &subject.app.package, lease.stop, BUDGET);
    trials.minimise(&original)?;
    let mut analysis = Analysis {
        title: failure.title.clone(),
        confirmed: Runs { failed: 0, of: FIRST_TRIES },
        culprits: Vec::new(),
        facts: vec![
            ("App".to_owned(), subject.app.package.clone()),
            ("Device".to_owned(), particulars.device.clone()),
        ],
        reduced_size: None,
        files: Files::new(),
        detail: failure.replay.clone(),
    };
    let Some(Witness { steps, bug, .. }) = trials.best.clone() else { return Ok(analysis) };

    let reduced = Recording::new(subject, &bug, &steps, &particulars.device);
    analysis.files = reduced.files("reduced", &bug, lease.blobs)?;
    let pictured = illustrate(trials.session, &steps, &[], &bug, lease.blobs)?;
    analysis.files.extend(pictured.into_iter().map(|(name, file)| (format!("reduced/{name}"), file)));
    // A hang takes seconds to see.
    analysis.confirmed.of = if bug.kind == FailureKind::Hang { 3 } else { 10 };
    for _ in 0..analysis.confirmed.of {
        analysis.confirmed.failed += u32::from(trials.shows_bug(&steps, Missing::Stop)?);
    }
    analysis.facts.push(("Steps".to_owned(), format!("{}, from {}", steps.len(), original.len())));
    analysis.reduced_size = Some(steps.len() as u64);
    analysis.detail = Payload::of(&reduced);
    Ok(analysis)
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

    fn shows_bug(&mut self, script: &[Step], missing: Missing) -> Result<bool> {
        self.stop.check()?;
        let mut screens = Vec::new();
        let played = self.session.play(script, missing, |session| {
            screens.push(session.screen().clone());
            Ok(())
        })?;
        let bug = played.end.and_then(|end| Bug::of(&end, self.package));
        let hangs = bug.as_ref().is_some_and(|bug| bug.kind == FailureKind::Hang);
        self.spent += played.steps.len() + if hangs { HANG_COST } else { RESET_COST };
        let Some(bug) = bug.filter(|bug| bug.signature == self.signature) else { return Ok(false) };
        self.best = Some(Witness { steps: played.steps, screens, bug });
        Ok(true)
    }

    fn keeps(&mut self, script: &[Step]) -> Result<bool> {
        let is_worth_it = self.spent * self.session.slowness() < self.budget
            && !self.stop.is_wrapping_up()
            && self.may_work(script);
        let works = is_worth_it && self.shows_bug(script, Missing::Skip)?;
        self.failed.extend((is_worth_it && !works).then(|| script::print(script)));
        Ok(works)
    }

    /// What the best script's own run tells about a variant, which spares most trials of a short one.
    fn may_work(&self, script: &[Step]) -> bool {
        let Some(Witness { steps, screens, .. }) = &self.best else { return false };
        let shared = script.iter().zip(steps).take_while(|(step, known)| step == known).count();
        let goes_on = script.get(shared).zip(screens.get(shared));
        // In a long walk, the steps that no longer fit are a welcome cut.
        let fits = goes_on.is_some_and(|(step, screen)| steps.len() > SHORT || step.action.fits(screen));
        let launches = script.iter().find(|step| !matches!(step.action, Action::File { .. }));
        fits && launches.is_some_and(|step| step.action == Action::Plain(Plain::Launch))
            && !self.failed.contains(&script::print(script))
    }

    fn best(&self) -> Vec<Step> {
        self.best.as_ref().map(|best| best.steps.clone()).unwrap_or_default()
    }

    fn minimise(&mut self, original: &[Step]) -> Result<()> {
        for _ in 0..FIRST_TRIES {
            if self.shows_bug(original, Missing::Skip)? {
                break;
            }
        }
        let screens: Vec<_> = self.best.iter().flat_map(|best| &best.screens).map(likeness).collect();
        // Most of a walk goes round in circles, so first try the direct way to its last few steps.
        let walk = self.best();
        for tail in [1, 3, 8, 25].into_iter().filter(|tail| *tail < walk.len()) {
            if self.keeps(&without_loops(&walk, &screens, walk.len() - tail))? {
                break;
            }
        }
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

/// Drops the steps before `end` that only led back to a screen that was seen before. `screens[i]` is before step i.
fn without_loops(steps: &[Step], screens: &[u64], end: usize) -> Vec<Step> {
    let last_visit: HashMap<_, _> = screens[..=end].iter().zip(0..).collect();
    let (mut kept, mut index) = (vec![steps[0].clone()], 1);
    while index <= end {
        index = last_visit[&screens[index]];
        kept.push(steps[index].clone());
        index += 1;
    }
    kept.extend_from_slice(&steps[index..]);
    kept
}

/// An app's labels and a reporter's words must not turn into Markdown.
pub(crate) fn plain_text(text: &str) -> String {
    text.chars().flat_map(|c| r"\`*_[]<>&".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// `steps.md`, with each step's note and the screen that it is done on.
pub(crate) fn illustrate(
    session: &mut Session,
    steps: &[Step],
    notes: &[Option<String>],
    bug: &Bug,
    blobs: &dyn Blobs,
) -> Result<Files> {
    let mut pictures = Vec::new();
    session.play(steps, Missing::Stop, |session| {
        let is_wanted =
            session.screen().activity.is_some() && pictures.len() + MAX_SCREENSHOTS >= steps.len();
        pictures.push(if is_wanted { session.screenshot()? } else { Vec::new() });
        Ok(())
    })?;
    pictures.resize(steps.len(), Vec::new());
    let (mut files, mut text) = (Files::new(), "Start from a fresh install.\n\n".to_owned());
    for ((number, step), picture) in (1..).zip(steps).zip(pictures) {
        writeln!(text, "{number}. {}", plain_text(&step.in_words()))?;
        if let Some(Some(note)) = notes.get(number - 1) {
            writeln!(text, "\n   {}", plain_text(note))?;
        }
        if !picture.is_empty() {
            writeln!(text, "\n   ![The screen before step {number}](step-{number:02}.png)\n")?;
            files.insert(format!("step-{number:02}.png"), blobs.put(&picture)?);
        }
    }
    text +=
        if bug.kind == FailureKind::Hang { "\nThe app stops responding.\n" } else { "\nThe app crashes.\n" };
    files.insert("steps.md".to_owned(), blobs.put(text.as_bytes())?);
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detours_are_cut_out_before_the_tail() {
        let steps = Script::parse("launch\nmenu\nback\nrotate\nhome\nenter").unwrap().steps;
        let kept = |end| script::print(&without_loops(&steps, &[0, 1, 2, 1, 3, 3], end));
        assert_eq!(kept(5), "launch\nrotate\nenter\n");
        assert_eq!(kept(3), "launch\nrotate\nhome\nenter\n");
    }
}
