//! Decides whether a crash is the one that was reported.

use std::collections::HashMap;

use anyhow::Result;
use drover_android::bug::{Bug, Likeness, likeness};
use drover_android::ui::Screen;
use drover_common::engine::Stop;

use super::Goal;
use super::write_up::{Done, Reproduction};
use crate::report::matching::{FAIR, Use, Wish};
use crate::report::{BugReport, Value, Verb};
use crate::script::{Action, Plain, Step};
use crate::session::Session;
use crate::strategy::look::Role;
use crate::triage;

/// In events. A crash that has been rejected this often is not looked at again in a stretch.
const BUDGET: usize = 1500;
const MAX_CHECKS: u32 = 2;

pub(crate) struct Judge<'a> {
    goal: &'a Goal,
    package: &'a str,
    stop: &'a Stop,
    checks: HashMap<String, u32>,
    /// What it has sent to tell crashes apart, which is a part of the search.
    pub events: u64,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(goal: &'a Goal, package: &'a str, stop: &'a Stop) -> Self {
        Self { goal, package, stop, checks: HashMap::new(), events: 0 }
    }

    /// `followed` is how many of the report's steps have been carried out at some time.
    pub(crate) fn try_on(
        &mut self,
        session: &mut Session,
        bug: &Bug,
        steps: &[Step],
        followed: usize,
    ) -> Result<Option<Reproduction>> {
        let likeness =
            self.goal.trace.as_ref().map_or(Likeness::Possible, |trace| likeness(trace, bug, self.package));
        let (report, checks) =
            (self.goal.report.as_ref(), self.checks.entry(bug.signature.clone()).or_default());
        let needs_steps = report.filter(|_| likeness == Likeness::Possible);
        let is_hopeless = |report: &BugReport| {
            self.goal.proposal.is_none() && 2 * (followed + 1) < report.instructions.len()
                || *checks == MAX_CHECKS
        };
        if likeness == Likeness::Other || needs_steps.is_some_and(is_hopeless) {
            return Ok(None);
        }
        *checks += 1;
        let Some(report) = report else {
            return Ok(Some(Reproduction { bug: bug.clone(), done: Vec::new() }));
        };
        let before = session.events();
        let short = triage::minimise(session, steps, &bug.signature, self.package, self.stop, BUDGET)?;
        let done = match &short {
            Some(short) => attribute(report, &short.steps, &short.screens),
            None => attribute(report, steps, &vec![Screen::default(); steps.len()]),
        };
        if needs_steps.is_some() {
            self.events += session.events() - before;
            if short.is_none() || !follows(report, &done) {
                return Ok(None);
            }
        }
        Ok(Some(Reproduction { bug: bug.clone(), done }))
    }
}

/// Pairs a script's steps with the report's, in order, so that they fit best.
fn attribute(report: &BugReport, steps: &[Step], screens: &[Screen]) -> Vec<Done> {
    let wishes: Vec<_> = report.instructions.iter().map(Wish::new).collect();
    let mut done: Vec<_> = steps.iter().zip(screens).map(|(step, screen)| Done::new(step, screen)).collect();
    let fit = |one: &Done, wish: &Wish| match (&one.step.action, &wish.instruction.verb) {
        (Action::Touch(..), Verb::Select) if one.face.is_row => 0.5,
        (Action::Touch(touch, _), _) => wish.fit(&one.face, Use::Touch(*touch)),
        (Action::Type { .. }, _) => wish
            .fit(&one.face, Use::Type)
            .max(if matches!(wish.instruction.verb, Verb::Type(_)) { FAIR } else { 0.0 }),
        (Action::Swipe(..), Verb::Swipe(_))
        | (Action::Wait(_), Verb::Wait)
        | (Action::Plain(Plain::Menu), Verb::Menu)
        | (Action::Plain(Plain::Enter), Verb::Enter)
        | (Action::Plain(Plain::Back), Verb::Back)
        | (Action::Plain(Plain::Rotate), Verb::Rotate)
        | (Action::Plain(Plain::Home), Verb::Home)
        | (Action::Plain(Plain::Kill), Verb::Restart) => 0.5,
        _ => 0.0,
    };
    let fits: Vec<Vec<_>> =
        done.iter().map(|one| wishes.iter().map(|wish| fit(one, wish)).collect()).collect();
    // The most that the first i steps and the first j wishes can score.
    let mut best = vec![vec![0.0_f32; wishes.len() + 1]; done.len() + 1];
    for (i, j) in itertools::iproduct!(0..done.len(), 0..wishes.len()) {
        let paired = if fits[i][j] >= FAIR { best[i][j] + 0.5 + fits[i][j] } else { 0.0 };
        best[i + 1][j + 1] = paired.max(best[i][j + 1]).max(best[i + 1][j]);
    }
    let (mut i, mut j) = (done.len(), wishes.len());
    while i > 0 && j > 0 {
        if fits[i - 1][j - 1] >= FAIR && best[i][j] == best[i - 1][j - 1] + 0.5 + fits[i - 1][j - 1] {
            (i, j) = (i - 1, j - 1);
            let has_value = match (&done[i].step.action, &wishes[j].instruction.verb) {
                (Action::Type { text, .. }, Verb::Type(Value::Text(value))) => {
                    text == value && !text.is_empty()
                }
                _ => false,
            };
            let is_named = has_value || wishes[j].fit_of_name(&done[i].face) >= 0.6;
            (done[i].source, done[i].is_named) = (Some(j), is_named);
        } else if best[i][j] == best[i - 1][j] {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    done
}

/// Whether a minimal script is mostly the report's steps and what they need.
fn follows(report: &BugReport, done: &[Done]) -> bool {
    let selects = report.instructions.iter().any(|instruction| instruction.verb == Verb::Select);
    // These only get a person from one step to the next.
    let is_connective = |one: &Done| match &one.step.action {
        Action::Touch(..) if selects && one.face.is_row => true,
        Action::Touch(_, widgets) => {
            widgets.len() == 1 && Role::of(&one.face.label, &one.face.id) != Role::Other
        }
        Action::Plain(plain) => matches!(plain, Plain::Launch | Plain::Menu | Plain::Back | Plain::Enter),
        _ => true,
    };
    let Some(last) = done.iter().rposition(|one| one.source.is_some()) else { return false };
    let (steps, matched) =
        (report.instructions.len(), done.iter().filter(|one| one.source.is_some()).count());
    let strangers =
        |steps: &[Done]| steps.iter().filter(|one| one.source.is_none() && !is_connective(one)).count();
    let reaches_the_end = done[last].source >= Some(steps.saturating_sub(if steps > 2 { 2 } else { 1 }));
    // Keys, and taps on "any item", fit every app.
    let has_names = report.instructions.iter().any(|instruction| Wish::new(instruction).has_name());
    let is_about_this_app = done.iter().any(|one| one.is_named) || !has_names;
    2 * matched >= steps
        && reaches_the_end
        && is_about_this_app
        && strangers(&done[..last]) <= matched + 1
        && strangers(&done[last..]) == 0
}

#[cfg(test)]
mod tests {
    use drover_android::ui::Widget;

    use super::*;
    use crate::script::Script;

    fn is_followed(report: &str, script: &str) -> bool {
        let button = |text: &str| Widget { text: text.into(), abilities: 1, ..Widget::default() };
        let screen =
            Screen { widgets: ["Orders", "Print", "Export", "OK"].map(button).into(), ..Screen::default() };
        let (report, steps) = (BugReport::read(report).unwrap(), Script::parse(script).unwrap().steps);
        follows(&report, &attribute(&report, &steps, &vec![screen; steps.len()]))
    }

    #[test]
    fn without_a_trace_the_script_must_be_the_reports() {
        let report = "1. Open orders\n2. Rotate\n3. Tap print";
        assert!(is_followed(report, "launch\ntap text=OK\ntap text=Orders\ntap text=Print\ntap text=OK"));
        assert!(!is_followed(report, "launch\ntap text=Orders\ntap text=Export"));
        assert!(!is_followed(report, "launch\ntap text=Print\nrotate\ntap text=Orders"));
        assert!(!is_followed(report, "launch\ntap text=Orders\ntap text=Print\ntap text=Export"));
        assert!(!is_followed("Tap playlist. Rotate.", "launch\nrotate"));
    }
}
