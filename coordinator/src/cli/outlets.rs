//! How a process that runs campaigns tells the outside world about them.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use drover_common::store::Store;
use tokio::sync::watch;

use crate::hooks::{Hooks, NoHooks};
use crate::http;

#[derive(Clone, clap::Args)]
pub(super) struct Outlets {}

impl Outlets {
    /// Comes first, so that bad flags leave no campaign behind.
    pub(super) fn check(&self, _address: Option<SocketAddr>) -> Result<()> {
        Ok(())
    }

    pub(super) fn hooks(&self, _store: &Store) -> Result<Arc<dyn Hooks>> {
        Ok(Arc::new(NoHooks))
    }

    /// For `run` and `resume`.
    pub(super) async fn listen(
        &self,
        address: Option<SocketAddr>,
        _store: &Store,
        is_ready: watch::Receiver<bool>,
    ) -> Result<()> {
        http::listen(address, http::probes(is_ready)).await
    }

    /// For `serve`.
    pub(super) async fn serve(
        &self,
        address: Option<SocketAddr>,
        store: &Store,
        is_ready: watch::Receiver<bool>,
    ) -> Result<()> {
        self.listen(address, store, is_ready).await
    }
}
