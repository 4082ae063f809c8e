//! How failures, triage and users change the catalogue. An edit that no longer fits does nothing.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use drover_common::blob::Digest;
use drover_common::campaign::CampaignId;
use drover_common::finding::{
    Change, Finding, FindingId, Findings, MAX_SAMPLES, OccurrenceId, Retest, Sample,
};
use drover_common::outcome::Failure;
use serde::{Deserialize, Serialize};

use super::{Catalogue, Group};

const ID_DIGITS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Occurred {
        engine: String,
        occurrence: OccurrenceId,
        failure: Failure,
    },
    Triaged(Change),
    /// The campaign is over, so only its samples can be regrouped again.
    Closed(CampaignId),
    Merge {
        finding: FindingId,
        into: FindingId,
    },
    /// Each signature of which a sample is kept becomes a finding of its own.
    SplitSignatures(FindingId),
    /// These samples become one new finding.
    SplitSamples {
        finding: FindingId,
        samples: Vec<OccurrenceId>,
    },
    Known {
        finding: FindingId,
        link: Option<String>,
    },
}

impl Catalogue {
    pub fn edit(&mut self, edit: &Edit) {
        self.try_edit(edit);
    }

    fn try_edit(&mut self, edit: &Edit) -> Option<()> {
        match edit {
            Edit::Occurred { engine, occurrence, failure } => {
                let sample =
                    Sample { occurrence: occurrence.clone(), failure: failure.clone(), analysis: None };
                self.admit(engine, &failure.signature, sample);
            }
            Edit::Triaged(change) => self.change(change)?,
            Edit::Closed(campaign) => {
                let samples = self.findings.values().flat_map(|finding| &finding.samples);
                let kept: HashSet<_> = samples.map(|sample| &sample.occurrence).collect();
                self.moved
                    .retain(|occurrence, _| occurrence.campaign != *campaign || kept.contains(occurrence));
            }
            Edit::Merge { finding, into } => self.merge(&self.id_of(finding)?, &self.id_of(into)?),
            Edit::SplitSignatures(finding) => self.split_signatures(&self.id_of(finding)?),
            Edit::SplitSamples { finding, samples } => self.split_samples(&self.id_of(finding)?, samples)?,
            Edit::Known { finding, link } => self.finding_mut(&self.id_of(finding)?).known = link.clone(),
        }
        Some(())
    }

    fn change(&mut self, change: &Change) -> Option<()> {
        match change {
            Change::Regroup { occurrence, failure, signature } => {
                self.regroup(occurrence, failure, signature)?;
            }
            Change::Merge { signature, into } => {
                let (finding, into) = (self.with_signature(signature)?, self.with_signature(into)?);
                let is_apart =
                    |finding: &Finding| finding.signatures.iter().any(|key| self.groups[key].apart);
                if !(is_apart(finding) && is_apart(into)) {
                    self.merge(&finding.id.clone(), &into.id.clone());
                }
            }
            Change::Analyse { occurrence, failure, analysis } => {
                let id = self.groups.get(self.signature_of(occurrence, failure))?.finding.clone();
                let analysis = Some(analysis.clone());
                self.keep(&id, Sample { occurrence: occurrence.clone(), failure: failure.clone(), analysis });
            }
            Change::Tried { signature, build, result } => {
                let id = self.with_signature(signature)?.id.clone();
                let builds = &mut self.finding_mut(&id).builds;
                if !matches!(result, Retest::NotTested { .. }) || !builds.contains_key(build) {
                    builds.insert(build.clone(), result.clone());
                }
            }
            // It is about one campaign, whose own record keeps it.
            Change::Reran { .. } => {}
        }
        Some(())
    }

    /// Counts an occurrence under a signature, whose finding is made if there is none.
    fn admit(&mut self, engine: &str, signature: &str, sample: Sample) -> FindingId {
        if !self.groups.contains_key(signature) {
            let finding = self.create(engine, signature);
            self.groups
                .insert(signature.to_owned(), Group { finding, counts: BTreeMap::new(), apart: false });
        }
        let group = self.groups.get_mut(signature).expect("just made");
        *group.counts.entry(sample.occurrence.campaign.clone()).or_default() += 1;
        let id = group.finding.clone();
        self.keep(&id, sample);
        id
    }

    /// Ids come from signatures, so that the order in which writers append does not change them.
    fn create(&mut self, engine: &str, signature: &str) -> FindingId {
        let mut ids = (0..).map(|n| Digest::of(format!("{n} {signature}")).short()[..ID_DIGITS].to_owned());
        let is_free = |id: &String| !self.findings.contains_key(id) && !self.redirects.contains_key(id);
        let id = ids.find(is_free).expect("an endless supply");
        let finding = Finding {
            id: id.clone(),
            engine: engine.to_owned(),
            signatures: BTreeSet::from([signature.to_owned()]),
            counts: BTreeMap::new(),
            samples: Vec::new(),
            builds: BTreeMap::new(),
            known: None,
        };
        self.findings.insert(id.clone(), Arc::new(finding));
        id
    }

    fn keep(&mut self, id: &str, sample: Sample) {
        let samples = &mut self.finding_mut(id).samples;
        match samples.iter_mut().find(|kept| kept.occurrence == sample.occurrence) {
            Some(kept) => *kept = sample,
            None => samples.push(sample),
        }
        self.tidy(id);
    }

    fn regroup(&mut self, occurrence: &OccurrenceId, failure: &Failure, signature: &str) -> Option<()> {
        let old_signature = self.signature_of(occurrence, failure).to_owned();
        let old = self.groups.get_mut(&old_signature).filter(|_| old_signature != signature)?;
        let count = old.counts.get_mut(&occurrence.campaign)?;
        *count -= 1;
        old.counts.retain(|_, count| *count > 0);
        let from = self.findings[&old.finding].clone();

        let kept = from.samples.iter().find(|sample| sample.occurrence == *occurrence).cloned();
        let bare = || Sample { occurrence: occurrence.clone(), failure: failure.clone(), analysis: None };
        self.moved.insert(occurrence.clone(), signature.to_owned());
        let to = self.admit(&from.engine, signature, kept.unwrap_or_else(bare));
        self.tidy(&from.id);
        if self.findings[&from.id].counts.is_empty() {
            self.groups.retain(|_, group| group.finding != from.id);
            self.retire(&from.id, &to);
        }
        Some(())
    }

    fn merge(&mut self, id: &str, into: &str) {
        if id == into {
            return;
        }
        let gone = self.retire(id, into);
        for signature in &gone.signatures {
            into.clone_into(&mut self.groups.get_mut(signature).expect("a signature has a group").finding);
        }
        let finding = self.finding_mut(into);
        finding.signatures.extend(gone.signatures);
        let is_new =
            |sample: &Sample| finding.samples.iter().all(|kept| kept.occurrence != sample.occurrence);
        let samples: Vec<_> = gone.samples.into_iter().filter(is_new).collect();
        finding.samples.extend(samples);
        for (build, result) in gone.builds {
            // One program that fails on a build outweighs any that pass.
            if matches!(result, Retest::Fails(_))
                || matches!(finding.builds.get(&build), None | Some(Retest::NotTested { .. }))
            {
                finding.builds.insert(build, result);
            }
        }
        self.tidy(into);
    }

    fn retire(&mut self, id: &str, heir: &str) -> Finding {
        let gone = Arc::unwrap_or_clone(self.findings.remove(id).expect("a live finding"));
        self.redirects.insert(id.to_owned(), heir.to_owned());
        let known = &mut self.finding_mut(heir).known;
        *known = known.take().or_else(|| gone.known.clone());
        gone
    }

    fn split_signatures(&mut self, id: &str) {
        let whole = self.findings[id].clone();
        let mut parts = BTreeMap::<String, Vec<Sample>>::new();
        for sample in &whole.samples {
            let signature = self.signature_of(&sample.occurrence, &sample.failure);
            parts.entry(signature.to_owned()).or_default().push(sample.clone());
        }
        let staying = self.signature_of(&whole.best().occurrence, &whole.best().failure).to_owned();
        for (signature, samples) in parts.into_iter().filter(|(signature, _)| *signature != staying) {
            let part = self.create(&whole.engine, &signature);
            self.groups.get_mut(&signature).expect("a signature has a group").finding.clone_from(&part);
            self.finding_mut(id).signatures.remove(&signature);
            self.finding_mut(&part).samples = samples;
            self.tidy(&part);
            self.set_apart(&part);
            self.set_apart(id);
        }
        self.tidy(id);
    }

    fn split_samples(&mut self, id: &str, chosen: &[OccurrenceId]) -> Option<()> {
        let OccurrenceId { campaign, unit, index } = chosen.first()?;
        let signature = format!("split from {id} at {campaign}/{unit}/{index}");
        self.set_apart(id);
        let whole = self.findings[id].clone();
        for sample in whole.samples.iter().filter(|sample| chosen.contains(&sample.occurrence)) {
            self.regroup(&sample.occurrence, &sample.failure, &signature);
        }
        self.groups.get_mut(&signature)?.apart = true;
        Some(())
    }

    /// The table of builds goes too: nobody knows which part it was about.
    fn set_apart(&mut self, id: &str) {
        self.groups.values_mut().filter(|group| group.finding == id).for_each(|group| group.apart = true);
        self.finding_mut(id).builds.clear();
    }

    /// Brings a finding's counts and samples in line with its groups.
    fn tidy(&mut self, id: &str) {
        let mut finding = Arc::unwrap_or_clone(self.findings.remove(id).expect("a live finding"));
        finding.counts.clear();
        for (campaign, count) in
            finding.signatures.iter().flat_map(|signature| &self.groups[signature].counts)
        {
            *finding.counts.entry(campaign.clone()).or_default() += count;
        }
        let signature = |sample: &Sample| self.signature_of(&sample.occurrence, &sample.failure).to_owned();
        let (mut own, mut departed): (Vec<_>, Vec<_>) =
            finding.samples.drain(..).partition(|sample| finding.signatures.contains(&signature(sample)));
        if own.is_empty() {
            // The occurrences that remain were not kept, so one that has left stands in for them.
            own.extend(departed.pop().map(|sample| Sample { analysis: None, ..sample }));
        }
        own.sort_by_key(|sample| {
            let size = sample.analysis.as_ref().map(|analysis| analysis.reduced_size.unwrap_or(u64::MAX));
            (size.is_none(), size, sample.failure.files.is_empty())
        });
        while own.len() > MAX_SAMPLES {
            // Each signature keeps a sample for as long as it can, without which it cannot be split off.
            let has_better_twin =
                |&at: &usize| own[..at].iter().any(|other| signature(other) == signature(&own[at]));
            own.remove((0..own.len()).rfind(has_better_twin).unwrap_or(MAX_SAMPLES));
        }
        finding.samples = own;
        self.findings.insert(id.to_owned(), Arc::new(finding));
    }

    fn signature_of<'a>(&'a self, occurrence: &OccurrenceId, failure: &'a Failure) -> &'a str {
        self.moved.get(occurrence).unwrap_or(&failure.signature)
    }

    fn id_of(&self, id: &str) -> Option<FindingId> {
        Some(self.get(id)?.id.clone())
    }

    fn finding_mut(&mut self, id: &str) -> &mut Finding {
        Arc::make_mut(self.findings.get_mut(id).expect("a live finding"))
    }
}
