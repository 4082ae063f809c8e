//! `coord app`: the app engine's stages as commands of their own.

use anyhow::Result;

use super::context::Context;
use super::{Exit, blocking};

#[derive(clap::Subcommand)]
pub(super) enum App {
    /// Run a script on a fresh install of an app. Exits 1 if the app crashes or hangs
    Replay(drover_app::Replay),
}

impl App {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let Self::Replay(replay) = self;
        let replayed = blocking(move || replay.run()).await?;
        context.answer(&replayed)?;
        Ok(if replayed.runs.failed > 0 { Exit::Findings } else { Exit::Clean })
    }
}
