//! `coord status`.

use anyhow::Result;

use super::context::Context;
use crate::view::campaign::CampaignSummary;
use crate::view::overview::Overview;

#[derive(clap::Args)]
pub(super) struct Status {
    campaign: Option<String>,
}

impl Status {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let store = context.existing_store().await?;
        match self.campaign {
            Some(id) => context.answer(&CampaignSummary::read(&store, &id).await?),
            None => context.answer(&Overview::read(&store).await?),
        }
    }
}
