//! What became of one campaign's findings in another.

use std::fmt;

use anyhow::Result;
use drover_analysis::runs::{self, LOGCAT, Run, TRIAL, Wanted};
use drover_analysis::{Statistics, Trial};
use drover_common::campaign::CampaignId;
use drover_common::finding::{Finding, Retest};
use drover_common::store::Store;
use itertools::Itertools;
use serde::Serialize;

use crate::catalogue::Catalogue;
use crate::folder;
use crate::record::CampaignView;
use crate::view::finding::{self, FindingSummary};
use crate::view::text::indented;

#[derive(Default, Serialize)]
pub struct Comparison {
    pub old_campaign: CampaignId,
    pub new_campaign: CampaignId,
    pub new: Vec<FindingSummary>,
    /// Their programs were run again on each of the new campaign's targets, and passed.
    pub fixed: Vec<FindingSummary>,
    pub persisting: Vec<FindingSummary>,
    /// Not hit again, and not shown to pass either.
    pub not_retested: Vec<FindingSummary>,
    /// For campaigns on apps, each of whose instances is one trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statistics: Option<Statistics>,
}

/// What a campaign says about a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    Hit,
    FailsAgain,
    Passes,
    /// It was to be run again, but some target could not.
    Untested,
    None,
}

fn evidence(view: &CampaignView, catalogue: &Catalogue, finding: &Finding) -> Evidence {
    let is_about = |id: &str| catalogue.get(id).is_some_and(|found| found.id == finding.id);
    let results = view.record().reruns.iter().filter(|rerun| is_about(&rerun.finding));
    let results = results.map(|rerun| &rerun.result).collect_vec();
    if results.iter().any(|result| matches!(result, Retest::Fails(_))) {
        Evidence::FailsAgain
    } else if finding.counts.contains_key(view.id()) {
        Evidence::Hit
    } else if results.is_empty() {
        Evidence::None
    } else if results.iter().all(|result| matches!(result, Retest::Passes { .. })) {
        Evidence::Passes
    } else {
        Evidence::Untested
    }
}

impl Comparison {
    pub fn of(store: &Store, old: &CampaignView, new: &CampaignView, catalogue: &Catalogue) -> Self {
        use Evidence::{FailsAgain, Hit, None, Passes, Untested};
        let mut comparison =
            Self { old_campaign: old.id().into(), new_campaign: new.id().into(), ..Self::default() };
        for finding in catalogue.list(Option::None) {
            let (list, counted_in) =
                match (evidence(old, catalogue, finding), evidence(new, catalogue, finding)) {
                    (Hit | FailsAgain | Untested, Hit | FailsAgain) | (None, FailsAgain) => {
                        (&mut comparison.persisting, new)
                    }
                    (Passes, Hit | FailsAgain) | (None, Hit) => (&mut comparison.new, new),
                    (Hit | FailsAgain | Untested, Passes) => (&mut comparison.fixed, old),
                    (Hit | FailsAgain | Untested, Untested | None) => (&mut comparison.not_retested, old),
                    (Passes | None, Passes | Untested | None) => continue,
                };
            list.push(FindingSummary::of(store, finding, Some(counted_in.id())));
        }
        comparison
    }
}

/// One for each instance of a campaign on apps; none for other kinds.
pub(crate) async fn trials(store: &Store, view: &CampaignView, wanted: &Wanted) -> Result<Vec<Trial>> {
    let files = || folder::exhibited(&view.record().exhibits);
    let text =
        async |parts| anyhow::Ok(String::from_utf8_lossy(&folder::joined(store, parts).await?).into_owned());
    let mut trials = Vec::new();
    for (run, log) in files().filter_map(|(path, parts)| Some((path.strip_suffix(LOGCAT)?, parts))) {
        let mut tool_logs = Vec::new();
        for (_, parts) in files().filter(|(path, _)| path.strip_prefix(run).is_some_and(runs::is_tool_log)) {
            tool_logs.push(text(parts).await?);
        }
        trials.push(Run::of(&text(log).await?, runs::events_in(&tool_logs), wanted).trial);
    }
    for (_, parts) in files().filter(|(path, _)| path.ends_with(TRIAL)) {
        trials.push(runs::trial_of(&text(parts).await?)?);
    }
    Ok(trials)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "From {} to {}\n", self.old_campaign, self.new_campaign)?;
        let unsure = Some(("Not hit again, and not shown to pass (--rerun tests them)", &self.not_retested));
        let sure = [("New", &self.new), ("Fixed", &self.fixed), ("Persisting", &self.persisting)];
        for (heading, findings) in sure.into_iter().chain(unsure.filter(|(_, findings)| !findings.is_empty()))
        {
            let table = if findings.is_empty() { String::new() } else { finding::table(findings) };
            writeln!(f, "{heading}: {}\n{}", findings.len(), indented(&table))?;
        }
        self.statistics.iter().try_for_each(|statistics| write!(f, "{statistics}"))
    }
}
