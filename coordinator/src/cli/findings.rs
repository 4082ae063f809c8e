//! `coord findings`, `coord show` and `coord compare`.

use anyhow::Result;

use super::context::Context;
use crate::catalogue::Catalogue;
use crate::compare::Comparison;
use crate::record::CampaignView;
use crate::view::campaign::CampaignSummary;
use crate::view::finding::{self, FindingSummary};
use crate::view::report::FindingReport;

#[derive(clap::Args)]
pub(super) struct List {
    campaign: Option<String>,
}

impl List {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let store = context.existing_store().await?;
        let findings = match self.campaign {
            Some(id) => CampaignSummary::read(&store, &id).await?.findings,
            None => FindingSummary::all(&store, &Catalogue::read(&store).await?),
        };
        let text = if findings.is_empty() { "No findings.".to_owned() } else { finding::table(&findings) };
        context.answer_with(&findings, text)
    }
}

#[derive(clap::Args)]
pub(super) struct Show {
    /// Its id, or the start of it
    finding: String,
}

impl Show {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let store = context.existing_store().await?;
        let (catalogue, builds) = tokio::try_join!(Catalogue::read(&store), store.builds())?;
        context.answer(&FindingReport::read(&store, catalogue.find(&self.finding)?, &builds).await?)
    }
}

#[derive(clap::Args)]
pub(super) struct Compare {
    /// The earlier campaign
    old: String,
    /// The later campaign. Only one that was run with --rerun can show a finding to be fixed
    new: String,
}

impl Compare {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let store = context.existing_store().await?;
        let (old, new) =
            tokio::try_join!(CampaignView::open(&store, &self.old), CampaignView::open(&store, &self.new))?;
        context.answer(&Comparison::of(&store, &old, &new, &Catalogue::read(&store).await?))
    }
}
