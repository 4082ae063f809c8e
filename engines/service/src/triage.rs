//! Confirms a failure with no probes in the process, and cuts its calls and their arguments down.

use std::time::Duration;

use anyhow::Result;
use drover_common::blob::Blobs;
use drover_common::engine::Stop;
use drover_common::finding::{Analysis, Runs};
use drover_common::outcome::Failure;
use drover_common::reduce::{Stride, sweep, thin};
use drover_common::wire::{self, Payload};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::bug::{Recording, Sighting, Symptom};
use crate::phone::Session;
use crate::value::{Call, Form, Path, Value};

/// Each trial restarts the process, which takes a phone half a minute.
const MAX_TRIALS: u32 = 100;
const CONFIRMATIONS: u32 = 3;
/// How long a failure on one of the service's own threads is waited for: in a cut, and where a miss costs more.
const SETTLE: Duration = Duration::from_millis(200);
const SETTLE_FULLY: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub(crate) struct Triaged {
    /// It differs from the failure's if that had named the wrong call.
    pub signature: String,
    pub analysis: Analysis,
}

pub(crate) struct Trials<'a> {
    session: &'a mut Session,
    stop: &'a Stop,
    /// Says whether a failure is the one that is looked for.
    is_wanted: &'a dyn Fn(&Sighting) -> bool,
    is_fresh: bool,
    left: u32,
}

impl<'a> Trials<'a> {
    pub(crate) fn new(
        session: &'a mut Session,
        stop: &'a Stop,
        is_wanted: &'a dyn Fn(&Sighting) -> bool,
    ) -> Result<Self> {
        session.set_traced(false)?;
        Ok(Self { session, stop, is_wanted, is_fresh: false, left: MAX_TRIALS })
    }

    fn run(&mut self, calls: &[Call], settle: Duration) -> Result<Option<Sighting>> {
        if !self.is_fresh {
            self.session.freshen()?;
        }
        let mut made = calls.iter().map(|call| self.session.call(call).map(|(_, sighting)| sighting));
        let sighting = match made.find_map(Result::transpose).transpose()? {
            None => self.session.settle(settle)?,
            sighting => sighting,
        };
        self.is_fresh = sighting.is_some();
        let sighting = sighting.filter(self.is_wanted);
        Ok(sighting.map(|sighting| Sighting { calls: calls.to_vec(), ..sighting }))
    }

    fn still_fails(&mut self, calls: &[Call], best: &mut Sighting) -> Result<bool> {
        if self.left == 0 || calls.is_empty() || self.stop.is_wrapping_up() || self.session.is_lost {
            return Ok(false);
        }
        self.left -= 1;
        Ok(self.run(calls, SETTLE)?.map(|sighting| *best = sighting).is_some())
    }

    /// The fewest calls that still fail, or `None` if not even all of them do.
    pub(crate) fn fewest_calls(&mut self, calls: &[Call]) -> Result<Option<Sighting>> {
        // Most failures need only the last call, and nearly all only the last few.
        let lengths = [1, 16, 256].into_iter().filter(|length| *length < calls.len());
        let mut tails = lengths.map(|length| (length, SETTLE)).chain([(calls.len(), SETTLE_FULLY)]);
        let found =
            tails.find_map(|(length, settle)| self.run(&calls[calls.len() - length..], settle).transpose());
        let Some(mut best) = found.transpose()? else { return Ok(None) };
        // Whole methods go first, since there are few of them.
        let calls = best.calls.clone();
        let mut methods = calls.iter().map(|call| call.member.clone()).unique().collect_vec();
        thin(&mut methods, |kept| {
            let calls = calls.iter().filter(|call| kept.contains(&call.member)).cloned().collect_vec();
            self.still_fails(&calls, &mut best)
        })?;
        thin(&mut best.calls.clone(), |calls| self.still_fails(calls, &mut best))?;
        Ok(Some(best))
    }

    fn simplify(&mut self, best: &mut Sighting) -> Result<()> {
        let apply = |calls: &Vec<Call>, cuts: &[(usize, Path, Form)]| {
            let ((index, path, form), mut calls) = (&cuts[0], calls.clone());
            calls[*index].at(path).form = form.clone();
            Some(calls)
        };
        let mut calls = best.calls.clone();
        // A cut that has failed once is not tried again after another has succeeded.
        let mut tried = Vec::new();
        let mut keeps = |calls: &Vec<Call>| {
            let is_new = !tried.contains(calls);
            tried.push(calls.clone());
            Ok(is_new && self.still_fails(calls, best)?)
        };
        while sweep(&mut calls, Stride::One, |calls| cuts(calls), apply, &mut keeps)? {}
        Ok(())
    }
}

/// The last is tried first, so whole values come after their parts.
fn cuts(calls: &[Call]) -> Vec<(usize, Path, Form)> {
    let values = calls
        .iter()
        .enumerate()
        .flat_map(|(index, call)| call.values().into_iter().map(move |at| (index, at)));
    let cuts = values.flat_map(|(index, (path, value))| {
        simpler(value).into_iter().map(move |form| (index, path.clone(), form))
    });
    cuts.collect_vec().into_iter().rev().collect()
}

/// The simplest first.
fn simpler(value: &Value) -> Vec<Form> {
    fn shorter<T: Clone>(parts: &[T]) -> Vec<Vec<T>> {
        let half = parts.len() / 2;
        let mut shorter = vec![Vec::new(), parts[..half].to_vec(), parts[half..].to_vec()];
        shorter.extend(
            (0..parts.len()).filter(|_| parts.len() <= 6).map(|at| [&parts[..at], &parts[at + 1..]].concat()),
        );
        shorter.retain(|left| left.len() < parts.len());
        shorter
    }
    let forms = match &value.form {
        Form::Number(primitive, bits) if *bits != 0 => vec![primitive.with_bits(0)],
        Form::Text(text) => {
            let halves = shorter(&text.chars().collect_vec()).into_iter().take(3);
            halves.map(|chars| Form::Text(chars.into_iter().collect())).collect()
        }
        Form::Array(of, items) => {
            shorter(items).into_iter().map(|items| Form::Array(of.clone(), items)).collect()
        }
        Form::Object(steps) => shorter(&steps[1..])
            .into_iter()
            .map(|setters| Form::Object([&steps[..1], &setters].concat()))
            .collect(),
        Form::Earlier(_, otherwise) => vec![otherwise.form.clone()],
        _ => Vec::new(),
    };
    forms.into_iter().unique().collect()
}

pub(crate) fn analyse(
    session: &mut Session,
    failure: &Failure,
    blobs: &dyn Blobs,
    stop: &Stop,
) -> Result<Triaged> {
    let Recording { service, calls, reboots } = failure.replay.read()?;
    let calls: Vec<Call> = wire::decode(&blobs.get(&calls)?)?;
    let died = Sighting { symptom: Symptom::Death, log: String::new(), calls: calls.clone() }.title(&service)
        == failure.title;
    let is_wanted = |sighting: &Sighting| match sighting.symptom {
        Symptom::Reboot => reboots,
        Symptom::Death => died,
        _ => sighting.title(&service) == failure.title,
    };
    let mut trials = Trials::new(session, stop, &is_wanted)?;
    let mut analysis = Analysis {
        title: failure.title.clone(),
        confirmed: Runs { failed: 0, of: 1 },
        culprits: Vec::new(),
        facts: vec![("service".to_owned(), service.clone())],
        reduced_size: None,
        files: Default::default(),
        detail: Payload::default(),
    };
    let Some(mut best) = trials.fewest_calls(&calls)? else {
        analysis.facts.push(("untraced".to_owned(), "its calls do not fail again".to_owned()));
        return Ok(Triaged { signature: failure.signature.clone(), analysis });
    };
    trials.simplify(&mut best)?;
    analysis.confirmed.of = CONFIRMATIONS;
    for _ in 0..CONFIRMATIONS {
        analysis.confirmed.failed += u32::from(trials.run(&best.calls, SETTLE_FULLY)?.is_some());
    }
    let reduced = best.failure(String::new(), session, blobs)?;
    analysis.title = reduced.title;
    analysis.culprits = best.calls.iter().map(|call| format!("{service}.{}", call.name())).unique().collect();
    analysis.facts.extend(session.service.interface.clone().map(|name| ("interface".to_owned(), name)));
    analysis.facts.push(("calls".to_owned(), format!("{} of {}", best.calls.len(), calls.len())));
    analysis.reduced_size = Some(best.calls.iter().map(|call| call.to_string().len() as u64).sum());
    analysis.files = best.files("reduced", session, blobs)?;
    Ok(Triaged { signature: reduced.signature, analysis })
}
