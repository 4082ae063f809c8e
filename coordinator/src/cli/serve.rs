//! `coord serve`.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use drover_common::message::HEARTBEAT;
use drover_common::refuse;
use tokio::sync::watch;

use super::context::Context;
use super::signals::Signals;
use crate::cluster::Term;
use crate::metrics::METRICS;
use crate::scheduler::{self, Scope, Setup};

/// How long the last commit may take. What it leaves out, the next coordinator finds in the store.
const LAST_COMMIT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Serve {
    /// Serve the pages, /metrics, /healthz and /readyz here [default: 127.0.0.1:9180, or else a free port]
    #[arg(long, env = "DROVER_LISTEN", value_name = "ADDR")]
    listen: Option<SocketAddr>,

    /// How long a silent worker keeps its units, and a silent coordinator its place
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "15s")]
    lease: Duration,
}

impl Serve {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        if self.lease < 2 * HEARTBEAT {
            refuse!("--lease is at least 2s, since workers report once a second");
        }
        context.globals.nats.require()?;
        context.globals.outlets.check(self.listen)?;
        let store = context.working_store().await?;
        let setup = Setup {
            engines: context.engines.clone(),
            post: context.cluster_post(&store).await?,
            scope: Scope::Cluster,
            lease: self.lease,
            hooks: context.hooks(&store)?,
            workers: watch::Sender::default(),
            store,
        };
        // A coordinator that stands by is ready too: it can answer for the store, and take over.
        let (probe, is_ready) = (setup.post.clone(), watch::Sender::new(true));
        context.globals.outlets.serve(self.listen, &setup.store, is_ready.subscribe()).await?;
        tokio::spawn(async move {
            loop {
                is_ready.send_replace(probe.is_connected());
                tokio::time::sleep(HEARTBEAT).await;
            }
        });

        let signals = Signals::catch()?;
        let overdue = async {
            signals.stop().await;
            tokio::time::sleep(LAST_COMMIT).await;
        };
        tokio::select! {
            () = coordinate(&setup, &signals) => tracing::info!("stopped"),
            () = overdue => tracing::warn!("stopped without an answer from the store"),
        }
        Ok(())
    }
}

async fn coordinate(setup: &Setup, signals: &Signals) {
    while !signals.is_stopping() {
        METRICS.stand_by();
        setup.workers.send_replace(Vec::new());
        if let Err(error) = lead(setup, signals).await {
            tracing::warn!("starting again from the store: {error:#}");
            tokio::time::sleep(HEARTBEAT).await;
        }
    }
}

async fn lead(setup: &Setup, signals: &Signals) -> Result<()> {
    let term = tokio::select! {
        term = Term::win(&setup.store, setup.lease) => term?,
        () = signals.stop() => return Ok(()),
    };
    tracing::info!(store = %setup.store, "leading");
    METRICS.leader.set(1);
    tokio::select! {
        scheduled = scheduler::schedule(setup.clone(), signals.stop()) => scheduled?,
        held = term.hold(setup.workers.subscribe()) => held?,
    }
    term.resign().await
}
