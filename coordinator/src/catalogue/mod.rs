//! Every finding of a store: the state of one log, to which any process may append.

mod edit;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use drover_common::campaign::CampaignId;
use drover_common::finding::{Finding, FindingId, Findings, OccurrenceId};
use drover_common::refuse;
use drover_common::store::{Log, Logged, Store};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use edit::Edit;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    findings: BTreeMap<FindingId, Arc<Finding>>,
    /// By signature.
    groups: BTreeMap<String, Group>,
    /// The signature of each occurrence that no longer has its failure's own.
    moved: BTreeMap<OccurrenceId, String>,
    redirects: BTreeMap<FindingId, FindingId>,
    /// The number of each campaign's latest batch.
    applied: BTreeMap<CampaignId, u64>,
}

/// The occurrences that have one signature. A finding is a set of groups, so a merge can be undone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Group {
    finding: FindingId,
    counts: BTreeMap<CampaignId, u64>,
    /// A user split it off, so triage may not merge it back.
    apart: bool,
}

/// One entry of the catalogue's log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    /// The campaign that decided on it, and a number that grows with each of its batches, so that a
    /// batch which is appended twice counts once. `None` for a user's edits.
    pub source: Option<(CampaignId, u64)>,
    pub edits: Vec<Edit>,
}

impl Logged for Catalogue {
    type Entry = Batch;

    fn apply(&mut self, batch: Batch) {
        if !self.has(&batch) {
            self.applied.extend(batch.source);
            batch.edits.iter().for_each(|edit| self.edit(edit));
        }
    }
}

impl Catalogue {
    pub async fn open(store: &Store) -> Result<Log<Self>> {
        Log::open(store, "catalogue").await
    }

    pub async fn read(store: &Store) -> Result<Self> {
        Ok(Self::open(store).await?.into_state())
    }

    /// Edits apply to any state, so a writer that loses the race just goes next.
    pub async fn append(log: &mut Log<Self>, batch: &Batch) -> Result<()> {
        while !log.state().has(batch) && !log.append(batch.clone()).await? {
            log.catch_up().await?;
        }
        Ok(())
    }

    fn has(&self, batch: &Batch) -> bool {
        let Some((campaign, number)) = &batch.source else { return false };
        self.applied.get(campaign).is_some_and(|latest| latest >= number)
    }

    /// Follows the redirects of merged findings.
    pub fn get(&self, id: &str) -> Option<&Finding> {
        let mut id = id;
        while let Some(next) = self.redirects.get(id) {
            id = next;
        }
        self.findings.get(id).map(Arc::as_ref)
    }

    /// The finding that a user means by an id, or by the start of one.
    pub fn find(&self, typed: &str) -> Result<&Finding> {
        let prefix = typed.trim().to_lowercase();
        let ids = self.findings.keys().chain(self.redirects.keys()).filter(|id| id.starts_with(&prefix));
        let matches: Vec<_> = ids.filter_map(|id| self.get(id)).unique_by(|finding| &finding.id).collect();
        match matches[..] {
            [finding] if !prefix.is_empty() => Ok(finding),
            [] | [_] => refuse!("there is no finding {typed}; `coord findings` lists them"),
            _ => {
                refuse!("{typed} could be {}", matches.iter().take(5).map(|finding| &finding.id).join(" or "))
            }
        }
    }

    /// Those of one campaign or of all: unknown ones first, and then the most frequent.
    pub fn list(&self, campaign: Option<&str>) -> Vec<&Finding> {
        let count = |finding: &Finding| finding.count_in(campaign);
        let hit = self.all().filter(|finding| count(finding) > 0);
        hit.sorted_by_cached_key(|finding| (finding.known.is_some(), std::cmp::Reverse(count(finding))))
            .collect()
    }

    /// The findings that were made, changed or merged away since `earlier`, of which this is a clone.
    pub fn changed_since(&self, earlier: &Self) -> BTreeSet<FindingId> {
        let is_same = |id: &FindingId| match (self.findings.get(id), earlier.findings.get(id)) {
            (Some(now), Some(then)) => Arc::ptr_eq(now, then),
            _ => false,
        };
        self.findings.keys().chain(earlier.findings.keys()).filter(|id| !is_same(id)).cloned().collect()
    }

    /// The ids that lead to the findings of a campaign, merged ones included.
    pub fn ids_in(&self, campaign: &str) -> BTreeSet<FindingId> {
        let is_hit =
            |id: &&FindingId| self.get(id).is_some_and(|finding| finding.counts.contains_key(campaign));
        self.findings.keys().chain(self.redirects.keys()).filter(is_hit).cloned().collect()
    }
}

impl Findings for Catalogue {
    fn all(&self) -> Box<dyn Iterator<Item = &Finding> + '_> {
        Box::new(self.findings.values().map(Arc::as_ref))
    }

    fn with_signature(&self, signature: &str) -> Option<&Finding> {
        self.get(&self.groups.get(signature)?.finding)
    }
}
