//! `coord prune`.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use drover_common::refuse;

use super::context::Context;
use crate::prune::Pruning;

/// Blobs are uploaded before the record that names them, and clocks differ.
const YOUNGEST: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(clap::Args)]
pub(super) struct Prune {
    /// Leave alone what was written within this time, which is at least a day
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "30days")]
    older_than: Duration,

    /// Only say how much would be deleted
    #[arg(long)]
    dry_run: bool,
}

impl Prune {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        if self.older_than < YOUNGEST {
            refuse!(
                "--older-than is at least 1day, since a younger file may be part of an upload in progress"
            );
        }
        let cutoff = SystemTime::now().checked_sub(self.older_than).unwrap_or(SystemTime::UNIX_EPOCH);
        let store = context.existing_store().await?;
        context.answer(&Pruning { store: &store, cutoff, dry_run: self.dry_run }.run().await?)
    }
}
