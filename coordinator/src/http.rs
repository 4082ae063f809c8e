//! What `--listen` serves: metrics, health and readiness.

use std::net::SocketAddr;

use anyhow::Result;
use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use drover_common::fault::Fault;
use prometheus::{TEXT_FORMAT, TextEncoder};
use tokio::net::TcpListener;
use tokio::sync::watch;

/// The routes that every long-running command has.
pub(crate) fn probes(is_ready: watch::Receiver<bool>) -> Router {
    let readiness = async move || match *is_ready.borrow() {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    };
    let metrics = async || {
        let text = TextEncoder.encode_to_string(&prometheus::gather()).expect("valid metrics encode");
        ([(header::CONTENT_TYPE, TEXT_FORMAT)], text)
    };
    Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
}

/// Serves until the process ends, if there is an address.
pub(crate) async fn listen(address: Option<SocketAddr>, routes: Router) -> Result<()> {
    let Some(address) = address else { return Ok(()) };
    let refusal = |error| Fault::BadInput(format!("cannot listen on {address}: {error}"));
    serve(TcpListener::bind(address).await.map_err(refusal)?, routes)
}

pub(crate) fn serve(listener: TcpListener, routes: Router) -> Result<()> {
    tracing::info!(target: "drover_http", "listening on http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}
