//! What a campaign means to its reader: its figures and, for a weekly run, what has changed since the last.
//! The mail, the JUnit file, the campaign's page and `coord weekly` all tell this.

use std::fmt;

use anyhow::Result;
use drover_common::store::Store;
use serde::Serialize;

use crate::catalogue::Catalogue;
use crate::compare::Comparison;
use crate::record::{CampaignView, State};
use crate::view::campaign::CampaignSummary;
use crate::view::finding::{self, FindingSummary};
use crate::view::text::{columns, counted, indented, time};
use crate::weekly::{self, Run};

/// How many findings of a group the text lists.
const LISTED: usize = 50;

#[derive(Serialize)]
pub(crate) struct Review {
    #[serde(flatten)]
    pub(crate) summary: CampaignSummary,
    pub(crate) targets: Vec<String>,
    /// For a weekly run. The first of a series has no `old_campaign`, and all its findings are new.
    pub(crate) comparison: Option<Comparison>,
}

/// What has become of a finding.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum Fate {
    /// In a campaign that is compared with none.
    Found,
    New,
    Fixed,
    Persisting,
    #[strum(serialize = "Not retested")]
    NotRetested,
}

impl Review {
    pub(crate) async fn read(store: &Store, campaign: &str) -> Result<Self> {
        let view = CampaignView::open(store, campaign).await?;
        let (baseline, catalogue) =
            tokio::try_join!(weekly::baseline(store, campaign), Catalogue::read(store))?;
        Ok(Self::of(store, &view, baseline.as_ref(), &catalogue))
    }

    pub(crate) fn of(
        store: &Store,
        view: &CampaignView,
        baseline: Option<&CampaignView>,
        catalogue: &Catalogue,
    ) -> Self {
        let summary = CampaignSummary::of(store, view, catalogue);
        let comparison = Run::parse(view.id()).map(|_| match baseline {
            Some(baseline) => Comparison::of(store, baseline, view, catalogue),
            None => Comparison {
                new_campaign: view.id().into(),
                new: summary.findings.clone(),
                ..Comparison::default()
            },
        });
        Self { summary, targets: view.submission.targets.clone(), comparison }
    }

    pub(crate) fn baseline(&self) -> Option<&str> {
        self.comparison.as_ref().map(|comparison| &*comparison.old_campaign).filter(|id| !id.is_empty())
    }

    /// The groups that are not empty.
    pub(crate) fn groups(&self) -> Vec<(Fate, &[FindingSummary])> {
        let mut groups: Vec<(_, &[_])> = match &self.comparison {
            None => vec![(Fate::Found, &self.summary.findings)],
            Some(Comparison { new, fixed, persisting, not_retested, .. }) => vec![
                (Fate::New, new),
                (Fate::Fixed, fixed),
                (Fate::Persisting, persisting),
                (Fate::NotRetested, not_retested),
            ],
        };
        groups.retain(|(_, findings)| !findings.is_empty());
        groups
    }

    /// Such as "1 new, 2 fixed, 1 persisting".
    pub(crate) fn upshot(&self) -> String {
        let Some(Comparison { new, fixed, persisting, not_retested, .. }) = &self.comparison else {
            return counted(self.summary.findings.len() as u64, "finding");
        };
        let sure = format!("{} new, {} fixed, {} persisting", new.len(), fixed.len(), persisting.len());
        if not_retested.is_empty() { sure } else { format!("{sure}, {} not retested", not_retested.len()) }
    }

    pub(crate) fn headline(&self) -> String {
        let CampaignSummary { campaign, state, .. } = &self.summary;
        let mishap = if *state == State::Finished { String::new() } else { format!(" ({state})") };
        format!("{campaign}{mishap}: {}", self.upshot())
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let set_aside = Some(self.summary.set_aside.len() as u64).filter(|count| *count > 0);
        let own = [
            // On a cluster the facts say it, with the versions.
            ("on", self.summary.versions.is_empty().then(|| self.targets.join(", "))),
            ("compared with", self.baseline().map(str::to_owned)),
            ("time", Some(time(self.summary.elapsed_seconds))),
            ("set aside", set_aside.map(|count| counted(count, "unit"))),
        ];
        let own = own.into_iter().filter_map(|(label, value)| Some([label.to_owned(), value?]));
        writeln!(f, "{}\n{}", self.headline(), indented(&columns(own.chain(self.summary.facts()))))?;
        for (fate, findings) in self.groups() {
            let (listed, rest) = findings.split_at(findings.len().min(LISTED));
            write!(f, "{fate}:\n{}", indented(&finding::table(listed)))?;
            if !rest.is_empty() {
                writeln!(f, "  and {} more", rest.len())?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
