//! `coord service`: the service engine's stages as commands of their own.

use anyhow::Result;

use super::blocking;
use super::context::Context;
use super::pull::write_whole;

#[derive(clap::Subcommand)]
pub(super) enum Service {
    /// List a device's system services, with their interfaces, methods and processes
    List(drover_service::List),
}

impl Service {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let Self::List(list) = self;
        let file = list.chizpurfle.clone();
        let listing = blocking(move || list.run()).await?;
        if let Some(file) = file {
            write_whole(&file, &serde_json::to_vec_pretty(&listing.for_chizpurfle())?)?;
        }
        context.answer(&listing)
    }
}
