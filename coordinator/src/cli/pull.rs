//! `coord pull`.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use drover_common::fault::Fault;
use drover_common::refuse;

use super::context::Context;
use crate::catalogue::Catalogue;
use crate::record::CampaignView;
use crate::tarball;

#[derive(clap::Args)]
pub(super) struct Pull {
    #[arg(value_name = "FINDING|CAMPAIGN")]
    what: String,

    /// The file to write [default: the id, with .tgz]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Pull {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let store = context.existing_store().await?;
        let (catalogue, builds, campaigns) =
            tokio::try_join!(Catalogue::read(&store), store.builds(), store.campaign_ids())?;
        let (id, bytes) = if campaigns.contains(&self.what) {
            let view = CampaignView::open(&store, &self.what).await?;
            (&self.what, tarball::of_campaign(&store, &view, &catalogue, &builds).await?)
        } else {
            let finding =
                catalogue.find(&self.what).with_context(|| format!("{} is no campaign", self.what))?;
            (&finding.id, tarball::of_finding(&store, finding, &builds).await?)
        };
        let file = self.output.unwrap_or_else(|| format!("{id}.tgz").into());
        write_whole(&file, &bytes)?;
        context.answer_with(&serde_json::json!({ "id": id, "file": file }), file.display())
    }
}

/// A failure leaves what was there before.
pub(super) fn write_whole(file: &Path, bytes: &[u8]) -> Result<()> {
    if file.exists() && !file.is_file() {
        refuse!("-o takes the name of a file, and {} is not one", file.display());
    }
    let unwritable = || format!("cannot write {}", file.display());
    let file = std::path::absolute(file)?;
    let draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(file.parent().unwrap_or(&file));
    let mut draft = draft.map_err(|error| Fault::BadInput(format!("{}: {}", unwritable(), error.kind())))?;
    draft.as_file_mut().write_all(bytes).with_context(unwritable)?;
    draft.persist(&file).with_context(unwritable)?;
    Ok(())
}
