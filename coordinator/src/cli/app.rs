//! `coord app`: the app engine's stages as commands of their own.

use std::fmt::Display;

use anyhow::Result;
use drover_common::engine::Stop;
use serde::Serialize;

use super::context::Context;
use super::signals::Signals;
use super::{Exit, blocking};

#[derive(clap::Subcommand)]
pub(super) enum App {
    /// Summarise an app's graph, export it, or list the callbacks that a crash needs
    Analyze(drover_analysis::commands::Analyze),
    /// Tell which of a fuzzer's runs reproduced a crash, when, and through which callbacks
    Check(drover_analysis::commands::Check),
    /// List the crashes, hangs and stack traces in a log
    Crashes(drover_app::Crashes),
    /// Write a signed APK in which the callbacks that a crash does not need do nothing
    Instrument(drover_analysis::commands::Instrument),
    /// Run a script on a fresh install of an app. Exits 1 if the app crashes or hangs
    Replay(drover_app::Replay),
    /// Show the steps that are understood from a bug report, as text that can be edited and passed back
    Steps(drover_app::Steps),
}

impl App {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Analyze(analyze) => answer(context, move || analyze.run()).await,
            Self::Check(check) => answer(context, move || check.run()).await,
            Self::Crashes(crashes) => answer(context, move || crashes.run()).await,
            Self::Instrument(instrument) => answer(context, move || instrument.run()).await,
            Self::Replay(replay) => self::replay(context, replay).await,
            Self::Steps(steps) => answer(context, move || steps.run()).await,
        }
    }
}

/// For a command that finds no bugs.
async fn answer<T>(context: &Context, command: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Exit>
where
    T: Serialize + Display + Send + 'static,
{
    context.answer(&blocking(command).await?)?;
    Ok(Exit::Clean)
}

async fn replay(context: &Context, replay: drover_app::Replay) -> Result<Exit> {
    // After Ctrl-C, a phone is still put back as it was.
    let (signals, stop) = (Signals::catch()?, Stop::default());
    let interrupted = stop.clone();
    tokio::spawn(async move {
        signals.stop().await;
        interrupted.cancel();
    });
    let replayed = blocking(move || replay.run(&stop)).await?;
    context.answer(&replayed)?;
    Ok(if replayed.runs.failed > 0 { Exit::Findings } else { Exit::Clean })
}
