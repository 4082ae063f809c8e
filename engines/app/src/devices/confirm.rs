//! Replays what the jvm device found on a real Android, and has the finding say whether it held.

use std::collections::VecDeque;

use anyhow::Result;
use drover_android::phone::End;
use drover_common::engine::{Lease, Planner};
use drover_common::exhibits::Exhibits;
use drover_common::fault::Fault;
use drover_common::finding::{Analysis, Change, Findings, OccurrenceId, Runs};
use drover_common::outcome::{Failure, Report};
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use serde::{Deserialize, Serialize};

use super::{Bench, Choice, Place};
use crate::bug::{Bug, Recording};
use crate::script::{Action, Plain, Script, Step};
use crate::session::{Missing, Session};

const LABEL: &str = "On real Android";
const RUNS: u32 = 3;

/// A unit that replays one minimised script. Its report's detail is the analysis with the verdict.
#[derive(Serialize, Deserialize)]
pub(crate) struct Confirmation {
    occurrence: OccurrenceId,
    failure: Failure,
    analysis: Analysis,
}

impl Confirmation {
    pub(crate) const STAGE: &str = "replay";

    pub(crate) fn run(mut self, bench: &mut Bench, choice: &Choice, lease: &Lease) -> Result<Report> {
        let Recording { subject, particulars } = self.analysis.detail.read()?;
        let steps = Script::parse(&particulars.script)?.steps;
        let place = Place::of(&lease.targets[0].location)?;
        let tried = bench.with_phone(place, choice, &subject, lease.blobs, lease.stop, |phone| {
            let mut session = Session::new(phone, &subject.files, lease.blobs, lease.stop)?;
            self.judge(&mut session, &steps, &subject.app.package, &particulars.exception)
        });
        let (verdict, trace) = tried.or_else(|error| match error.downcast()? {
            Fault::BadInput(why) => anyhow::Ok((format!("not tried: {why}"), None)),
            fault => Err(fault.into()),
        })?;
        if let Some(trace) = trace {
            self.analysis
                .files
                .insert("reduced/real-trace.txt".to_owned(), lease.blobs.put(trace.as_bytes())?);
        }
        note(&mut self.analysis, verdict);
        Ok(Report { detail: Payload::of(&self.analysis), ..Report::default() })
    }

    /// The verdict in words, and the trace that it rests on.
    fn judge(
        &self,
        session: &mut Session,
        steps: &[Step],
        package: &str,
        exception: &str,
    ) -> Result<(String, Option<String>)> {
        // The JDK's frames and messages are not Android's, and a phone's log may lack a hang's frames.
        let is_same = |bug: &Bug| {
            let tells_no_place = !bug.trace.frames().any(|frame| frame.is_apps_own());
            bug.signature == self.failure.signature
                || tells_no_place && bug.trace.root().exception == exception
        };
        let (mut bugs, mut missed) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let played = session.play(steps, Missing::Stop, |_| Ok(()))?;
            bugs.extend(played.end.as_ref().and_then(|end: &End| Bug::of(end, package)));
            missed.extend(played.missed);
        }
        let (device, runs) = (
            session.device(),
            Runs { failed: bugs.iter().filter(|bug| is_same(bug)).count() as u32, of: RUNS },
        );
        let shown = bugs.iter().find(|bug| is_same(bug)).or(bugs.first());
        let verdict = match (shown, missed.first()) {
            _ if runs.failed > 0 => format!("held in {runs} on the {device}"),
            (Some(other), _) => {
                format!("did not hold on the {device}, which gave another failure: {}", other.title)
            }
            (None, Some(step)) if missed.len() == RUNS as usize => {
                format!(
                    "could not be told on the {device}: step {}, `{}`, finds no such widget",
                    step + 1,
                    steps[*step]
                )
            }
            (None, _) if steps.iter().any(|step| step.action == Action::Plain(Plain::DestroyActivities)) => {
                format!(
                    "could not be told on the {device}: adb can destroy activities only with their process"
                )
            }
            (None, _) => format!("did not hold in {RUNS} runs on the {device}"),
        };
        Ok((verdict, shown.map(|bug| format!("Device: {device}\n{}", bug.trace))))
    }

    fn into_change(self) -> Change {
        Change::Analyse { occurrence: self.occurrence, failure: self.failure, analysis: self.analysis }
    }
}

fn note(analysis: &mut Analysis, verdict: String) {
    analysis.facts.retain(|(label, _)| label != LABEL);
    analysis.facts.push((LABEL.to_owned(), verdict));
}

/// Follows each script that the inner planner has had minimised with a [`Confirmation`].
pub(crate) struct Confirming<P> {
    inner: P,
    target: Option<String>,
    waiting: VecDeque<Confirmation>,
}

impl<P: Planner> Confirming<P> {
    pub(crate) fn new(
        choice: &Choice,
        checkpoint: Option<&Payload>,
        inner: impl FnOnce(Option<&Payload>) -> Result<P>,
    ) -> Result<Self> {
        let (inners, waiting) = checkpoint.map(Payload::read::<(Payload, _)>).transpose()?.unzip();
        Ok(Self {
            inner: inner(inners.as_ref())?,
            target: choice.confirm_on.clone(),
            waiting: waiting.unwrap_or_default(),
        })
    }
}

impl<P: Planner> Planner for Confirming<P> {
    fn plan(&mut self, lane: Lane, findings: &dyn Findings) -> Option<Work> {
        self.inner.plan(lane, findings).or_else(|| {
            let task = Payload::of(&self.waiting.pop_front_if(|_| lane == Lane::Triage)?);
            let targets = Vec::from_iter(self.target.clone());
            Some(Work { lane, stage: Confirmation::STAGE.to_owned(), targets, optional: true, task })
        })
    }

    fn fold(
        &mut self,
        work: &Work,
        report: &Report,
        occurrences: &[OccurrenceId],
        findings: &dyn Findings,
    ) -> Result<Vec<Change>> {
        if work.stage == Confirmation::STAGE {
            return Ok(vec![
                Confirmation { analysis: report.detail.read()?, ..work.task.read()? }.into_change(),
            ]);
        }
        let mut changes = self.inner.fold(work, report, occurrences, findings)?;
        for change in changes.iter_mut().filter(|_| self.target.is_some()) {
            if let Change::Analyse { occurrence, failure, analysis } = change
                && analysis.reduced_size.is_some()
            {
                note(analysis, "not tried".to_owned());
                let (occurrence, failure, analysis) = (occurrence.clone(), failure.clone(), analysis.clone());
                self.waiting.push_back(Confirmation { occurrence, failure, analysis });
            }
        }
        Ok(changes)
    }

    fn abandon(&mut self, work: &Work, why: &str) -> Result<Vec<Change>> {
        if work.stage != Confirmation::STAGE {
            return self.inner.abandon(work, why);
        }
        let mut confirmation: Confirmation = work.task.read()?;
        note(&mut confirmation.analysis, format!("not tried: {why}"));
        Ok(vec![confirmation.into_change()])
    }

    fn total_tests(&self) -> Option<u64> {
        self.inner.total_tests()
    }

    fn distinct_counts(&self) -> Vec<(&'static str, u64)> {
        self.inner.distinct_counts()
    }

    fn exhibits(&self) -> Exhibits {
        self.inner.exhibits()
    }

    fn complaint(&self) -> Option<String> {
        self.inner.complaint()
    }

    fn checkpoint(&self) -> Payload {
        Payload::of(&(self.inner.checkpoint(), &self.waiting))
    }
}
