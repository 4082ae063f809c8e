//! How a process that runs campaigns tells the outside world about them.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use drover_common::store::Store;
use itertools::Itertools;
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::context::Context;
use crate::hooks::Hooks;
use crate::http;
use crate::notify::NotifyFlags;
use crate::pages::{self, Guard};

const USUAL_PORT: u16 = 9180;

#[derive(Clone, clap::Args)]
pub(super) struct Outlets {
    /// The secret that readers of the pages must give. Any address but loopback needs one
    #[arg(long, env = "DROVER_TOKEN", hide_env_values = true, global = true, hide_short_help = true)]
    #[arg(help_heading = "For every command")]
    token: Option<String>,

    #[command(flatten)]
    notify: NotifyFlags,
}

impl Outlets {
    /// Comes first, so that bad flags leave no campaign behind.
    pub(super) fn check(&self, address: Option<SocketAddr>) -> Result<()> {
        address.map(|address| Guard::new(address, self.token.as_deref())).transpose()?;
        self.notify.check()
    }

    pub(super) fn hooks(&self, store: &Store) -> Result<Arc<dyn Hooks>> {
        self.notify.hooks(store)
    }

    /// For `run` and `resume`, which listen only if they are asked to.
    pub(super) async fn listen(
        &self,
        address: Option<SocketAddr>,
        store: &Store,
        is_ready: watch::Receiver<bool>,
    ) -> Result<()> {
        let Some(at) = address else { return Ok(()) };
        http::listen(address, self.routes(at, store, is_ready)?).await
    }

    /// For `serve`. The usual port may be that of another coordinator, which is no reason to stop.
    pub(super) async fn serve(
        &self,
        address: Option<SocketAddr>,
        store: &Store,
        is_ready: watch::Receiver<bool>,
    ) -> Result<()> {
        if address.is_some() {
            return self.listen(address, store, is_ready).await;
        }
        let choices = [USUAL_PORT, 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        http::serve(TcpListener::bind(&choices[..]).await?, self.routes(choices[0], store, is_ready)?)
    }

    fn routes(&self, address: SocketAddr, store: &Store, is_ready: watch::Receiver<bool>) -> Result<Router> {
        Ok(http::probes(is_ready).merge(pages::routes(store, Guard::new(address, self.token.as_deref())?)))
    }
}

/// `coord notify`.
pub(super) async fn try_out(context: &Context) -> Result<()> {
    let sent = context.globals.outlets.notify.try_out().await?;
    let text = format!("Sent a test by {}.", sent.iter().join(" and by "));
    context.answer_with(&serde_json::json!({ "sent": sent }), text)
}
