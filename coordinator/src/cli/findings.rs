//! `coord findings`, `coord show` and `coord compare`.

use std::path::PathBuf;

use anyhow::Result;
use drover_analysis::Statistics;
use drover_analysis::runs::{self, Wanted};

use super::blocking;
use super::context::Context;
use crate::catalogue::Catalogue;
use crate::compare::{Comparison, trials};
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
    /// The earlier campaign, or a folder of runs on apps: a store, or what `coord app check` reads
    old: String,
    /// The later one. Only a campaign that was run with --rerun can show a finding to be fixed
    new: String,

    /// The crash that counts as a success in an outside fuzzer's runs [default: any that ends a process]
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// R8's or ProGuard's mapping.txt, if either the trace or the logs are obfuscated
    #[arg(long, value_name = "FILE", requires = "trace")]
    mapping: Option<PathBuf>,
}

impl Compare {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let wanted = Wanted::read(self.trace.as_deref(), self.mapping.as_deref())?;
        let folders = [&self.old, &self.new].map(PathBuf::from);
        if folders.iter().all(|folder| folder.is_dir()) {
            let [old, new] =
                blocking(move || Ok(folders.map(|folder| runs::trials_in(&folder, &wanted)))).await?;
            let statistics = Statistics::of(&old?, &new?).expect("a folder without a run is refused");
            return context
                .answer_with(&serde_json::json!({ "statistics": statistics }), statistics.to_string());
        }
        let store = context.existing_store().await?;
        let (old, new) =
            tokio::try_join!(CampaignView::open(&store, &self.old), CampaignView::open(&store, &self.new))?;
        let statistics =
            Statistics::of(&trials(&store, &old, &wanted).await?, &trials(&store, &new, &wanted).await?);
        context.answer(&Comparison {
            statistics,
            ..Comparison::of(&store, &old, &new, &Catalogue::read(&store).await?)
        })
    }
}
