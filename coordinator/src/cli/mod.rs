//! The command line. Each command has a file, with its flags and what it does.

mod app;
mod builds;
mod campaign;
mod campaign_file;
mod cancel;
mod context;
mod doctor;
mod findings;
mod follow;
mod logs;
mod mark;
mod outlets;
mod prune;
mod pull;
mod report;
mod run;
mod secrets;
mod serve;
mod service;
mod signals;
mod status;
mod submit;
mod weekly;
mod worker;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use drover_common::fault::Fault;

use self::context::{Context, Globals};
use crate::kind::{Kinds, Stage};
use crate::view::text::printable;

/// Finds bugs in Java VMs, Android apps and system services, on one machine or on a cluster
#[derive(Parser)]
#[command(name = "coord", version, max_term_width = 110)]
#[command(after_help = "Start with: coord run java --for 1m\n\
                        Exit status: 0 nothing found, 1 findings, 2 bad input, 3 the machinery failed")]
struct Cli<K: Kinds> {
    #[command(subcommand)]
    command: Command<K>,

    #[command(flatten)]
    globals: Globals,
}

#[derive(clap::Subcommand)]
enum Command<K: Kinds> {
    /// Run a campaign on this machine
    Run(run::Run<K>),
    /// Hand a campaign to a cluster
    Submit(submit::Submit<K>),
    /// Run this week's campaign on the newest build, and compare it with the last. --name names the series
    Weekly(weekly::Weekly<K>),
    /// Show the campaigns and workers, or one campaign
    Status(status::Status),
    /// End a campaign for good
    Cancel(cancel::Cancel),
    /// Go on with a campaign that was interrupted or has failed
    Resume(run::Resume),
    /// List the findings of the store, or of one campaign
    Findings(findings::List),
    /// Show one finding
    Show(findings::Show),
    /// Write a finding, or all those of a campaign, to a tarball
    Pull(pull::Pull),
    /// List the new, fixed and persisting findings of one campaign against another
    Compare(findings::Compare),
    /// Write the pages of a campaign, or of the whole store, to a folder
    Report(report::Report),
    /// Merge findings, split them, or mark them as known
    #[command(subcommand)]
    Mark(mark::Mark),
    /// Register VMs by name, so that every finding is tried on them
    #[command(subcommand)]
    Builds(builds::Builds),
    /// Coordinate a cluster
    Serve(serve::Serve),
    /// Work for a cluster
    Worker(worker::Work),
    /// Delete old working files. Findings and builds stay whole
    Prune(prune::Prune),
    /// Send a test notification; --help lists the settings
    Notify,
    /// Check that this machine can run campaigns
    Doctor(doctor::Doctor),
    /// Print a shell's completions
    #[command(
        after_help = "Example:\n  coord completions bash > ~/.local/share/bash-completion/completions/coord"
    )]
    Completions { shell: clap_complete::Shell },
    /// Run one stage of an app campaign
    #[command(subcommand)]
    App(app::App),
    /// Look at a device's system services
    #[command(subcommand)]
    Service(service::Service),
    #[command(flatten)]
    Stage(Stage),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Clean = 0,
    Findings = 1,
    BadInput = 2,
    Machinery = 3,
    /// As a shell reports Ctrl-C. A campaign that was cut short must not pass for a clean one.
    Interrupted = 130,
}

impl Exit {
    fn of(error: &anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(Fault::BadInput(_)) => Self::BadInput,
            _ => Self::Machinery,
        }
    }
}

/// The whole program, for the kinds of campaign `K`. Call it before any thread is started.
pub fn main<K: Kinds>() -> ExitCode {
    let Cli::<K> { command, globals } = Cli::parse();
    let credentials = secrets::take_from_environment(&Cli::<K>::command());
    // The libraries enable two providers between them, and TLS panics unless one is chosen.
    _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    logs::init(globals.log_format, matches!(command, Command::Serve(_) | Command::Worker(_)));

    let context = Context::new(globals, credentials, K::engines());
    let exit = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let exit = runtime.block_on(command.run(&context));
        runtime.shutdown_background();
        exit
    });
    let exit = exit.unwrap_or_else(|error| {
        logs::last_words(context.globals.log_format, &printable(&format!("{error:#}")));
        Exit::of(&error)
    });
    ExitCode::from(exit as u8)
}

impl<K: Kinds> Command<K> {
    async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Run(command) => return command.run(context).await,
            Self::Submit(command) => return command.run(context).await,
            Self::Weekly(command) => return command.run(context).await,
            Self::Resume(command) => return command.run(context).await,
            Self::App(command) => return command.run(context).await,
            Self::Doctor(command) => return command.run(context).await,
            Self::Status(command) => command.run(context).await?,
            Self::Cancel(command) => command.run(context).await?,
            Self::Findings(command) => command.run(context).await?,
            Self::Show(command) => command.run(context).await?,
            Self::Pull(command) => command.run(context).await?,
            Self::Compare(command) => command.run(context).await?,
            Self::Report(command) => command.run(context).await?,
            Self::Prune(command) => command.run(context).await?,
            Self::Notify => outlets::try_out(context).await?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::<K>::command(), "coord", &mut script);
                context::print(&String::from_utf8(script)?)?;
            }
            Self::Mark(command) => command.run(context).await?,
            Self::Builds(command) => command.run(context).await?,
            Self::Serve(command) => command.run(context).await?,
            Self::Worker(command) => command.run(context).await?,
            Self::Service(command) => command.run(context).await?,
            Self::Stage(stage) => context::print(&blocking(|| stage.run()).await?)?,
        }
        Ok(Exit::Clean)
    }
}

/// Runs engine code, which blocks, beside the runtime.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_flags_collide() {
        Cli::<crate::kind::Kind>::command().debug_assert();
    }
}
