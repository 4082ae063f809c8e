//! `coord report`.

use std::path::PathBuf;

use anyhow::Result;

use super::context::Context;
use crate::pages::Folder;

#[derive(clap::Args)]
pub(super) struct Report {
    /// [default: all, with every finding]
    campaign: Option<String>,

    /// The folder to write: a new one, an empty one, or an earlier report
    #[arg(short, long, value_name = "DIR", default_value = "drover-report")]
    output: PathBuf,
}

impl Report {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let store = context.existing_store().await?;
        let index = Folder::check(&self.output)?.fill(&store, self.campaign.as_deref()).await?;
        context.answer_with(&serde_json::json!({ "index": index }), index.display())
    }
}
