//! Which failures are analysed, and which finding each then belongs to.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use anyhow::Result;
use drover_common::finding::{
    Analysis, Change, FailureKind, Finding, FindingId, Findings, MAX_SAMPLES, OccurrenceId,
};
use drover_common::outcome::Failure;
use drover_common::unit::Work;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Brief;
use super::builds::Comparison;
use crate::case::Replay;
use crate::engine::KIND;
use crate::task::{Known, Task};
use crate::triage::{Bucket, Miss, Traits};

/// How many generated failures with one signature may wait for triage. More are only counted.
const BACKLOG: usize = 128;
/// Each costs a failure up to a few VM starts, and a reduction costs some hundred.
const BUCKETS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct FollowUps {
    waiting: VecDeque<(OccurrenceId, Failure)>,
    waived: BTreeSet<Miss>,
}

/// How many generated programs of a bug are reduced before the rest are only sampled. Only a wrong result needs a
/// second, to tell its signs from chance: a stack names a crash, and reducing a hang takes minutes.
fn reductions(kind: FailureKind) -> usize {
    if kind == FailureKind::Mismatch { 2 } else { 1 }
}

fn analysed(finding: &Finding) -> usize {
    finding.samples.iter().filter(|sample| sample.analysis.is_some()).count()
}

/// The most frequent first.
fn own_findings<'a>(brief: &Brief, findings: &'a dyn Findings) -> impl Iterator<Item = &'a Finding> {
    let own = findings.all().filter(|finding| finding.engine == KIND);
    own.sorted_by_cached_key(|finding| {
        Reverse((finding.counts.get(&brief.campaign.id).copied(), finding.count()))
    })
}

impl FollowUps {
    fn waiting_under(&self, signature: &str) -> usize {
        self.waiting.iter().filter(|(_, failure)| failure.signature == signature).count()
    }

    pub(super) fn admit(&mut self, brief: &Brief, occurrences: &[OccurrenceId], failures: &[Failure]) {
        for (occurrence, failure) in occurrences.iter().zip(failures) {
            let is_whole = !failure.files.is_empty();
            if is_whole
                && !brief.campaign.limits.no_triage
                && self.waiting_under(&failure.signature) < BACKLOG
            {
                self.waiting.push_back((occurrence.clone(), failure.clone()));
            }
        }
    }

    pub(super) fn known(&self, brief: &Brief, findings: &dyn Findings) -> Known {
        let hit: Vec<_> = own_findings(brief, findings)
            .take_while(|finding| finding.counts.contains_key(&brief.campaign.id))
            .collect();
        let has_enough = |finding: &Finding, signature: &str| match Replay::of(&finding.best().failure) {
            Some(replay) if !replay.symptom.has_stack() && !brief.campaign.limits.no_triage => {
                self.waiting_under(signature) >= BACKLOG
            }
            _ => finding.samples.len() >= MAX_SAMPLES,
        };
        let signatures = hit
            .iter()
            .flat_map(|finding| finding.signatures.iter().filter(|signature| has_enough(finding, signature)));
        let buckets = hit
            .iter()
            .filter(|finding| analysed(finding) >= reductions(finding.best().failure.kind))
            .filter_map(|finding| Bucket::of(finding, &self.waived));
        Known { signatures: signatures.cloned().collect(), buckets: buckets.take(BUCKETS).collect() }
    }

    pub(super) fn next(&mut self, brief: &Brief, findings: &dyn Findings) -> Option<Work> {
        while let Some((occurrence, failure)) = self.take_rarest() {
            let Some(replay) = Replay::of(&failure) else { continue };
            // People expect each of their own programs back reduced.
            let quota = if replay.seed.is_some() { reductions(failure.kind) } else { MAX_SAMPLES };
            let is_done = findings.with_signature(&failure.signature).is_some_and(|finding| {
                let mut samples = finding.samples.iter().filter(|sample| sample.analysis.is_some());
                replay.symptom.has_stack() && analysed(finding) >= quota
                    || samples.any(|sample| {
                        Replay::of(&sample.failure).is_some_and(|other| other.case == replay.case)
                    })
            });
            if !is_done {
                let full = own_findings(brief, findings)
                    .filter(|finding| analysed(finding) >= quota)
                    .filter_map(|finding| Bucket::of(finding, &self.waived));
                let buckets = full.take(BUCKETS).filter(|bucket| !bucket.draws(&failure.test)).collect();
                return Some(
                    brief.work(&failure.target.clone(), &Task::Analyse { occurrence, failure, buckets }),
                );
            }
        }
        None
    }

    /// A failure that missed a bucket and was still that bug widens it. So a bug's misses are as few as its signs.
    pub(super) fn waive(&mut self, misses: Vec<Miss>, settled: &Settled) {
        self.waived.extend(misses.into_iter().filter(|(finding, _)| settled.twin.as_ref() == Some(finding)));
    }

    /// A flood of one kind of failure must not keep the only one of another waiting.
    fn take_rarest(&mut self) -> Option<(OccurrenceId, Failure)> {
        let counts = self.waiting.iter().counts_by(|(_, failure)| &failure.signature);
        let index = self.waiting.iter().position_min_by_key(|(_, failure)| counts[&failure.signature])?;
        self.waiting.remove(index)
    }
}

pub(super) struct Settled {
    pub changes: Vec<Change>,
    pub comparison: Comparison,
    twin: Option<FindingId>,
}

/// Gives an analysed failure that has no stack a signature of its own, and joins that to the finding most like it.
pub(super) fn settle(
    occurrence: OccurrenceId,
    failure: Failure,
    analysis: Analysis,
    findings: &dyn Findings,
) -> Result<Settled> {
    let (replay, traits): (Replay, Traits) = (failure.replay.read()?, analysis.detail.read()?);
    let (mut changes, mut signature) = (Vec::new(), failure.signature.clone());
    let is_stackless = !replay.symptom.has_stack();
    if is_stackless && replay.seed.is_some() {
        signature = format!("{} | {} | case {}", replay.symptom.what, replay.family, replay.case.short());
        changes.push(Change::Regroup {
            occurrence: occurrence.clone(),
            failure: failure.clone(),
            signature: signature.clone(),
        });
    }
    changes.push(Change::Analyse { occurrence: occurrence.clone(), failure: failure.clone(), analysis });

    let others = findings
        .all()
        .filter(|finding| is_stackless && finding.engine == KIND && !finding.signatures.contains(&signature));
    let likeness =
        |finding: &Finding| Traits::all_of(finding).filter_map(|other| traits.likeness(&other)).max();
    let twin = others
        .filter_map(|finding| Some((likeness(finding)?, finding)))
        .max_by_key(|(likeness, _)| *likeness);
    let mut comparison = Comparison::new(occurrence, failure, signature.clone(), traits.suspect.clone());
    if let Some((likeness, finding)) = twin {
        changes
            .extend(finding.signatures.first().map(|into| Change::Merge { signature, into: into.clone() }));
        comparison.joins(finding, likeness.is_certain());
    } else if let Some(finding) = findings.with_signature(&signature).filter(|_| !is_stackless) {
        comparison.joins(finding, true);
    }
    Ok(Settled { changes, comparison, twin: twin.map(|(_, finding)| finding.id.clone()) })
}
