//! The log on stderr.

use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;

use super::context::remark;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

/// A server tells what it does, and a command at the terminal only what goes wrong.
pub(super) fn init(format: LogFormat, is_server: bool) {
    let default = if is_server { "drover=info" } else { "drover=warn,drover_http=info" };
    let filter = EnvFilter::try_from_env("DROVER_LOG").unwrap_or_else(|_| default.into());
    // At its finest level the NATS client logs what it sends, credentials included.
    let filter = filter.add_directive("async_nats=off".parse().expect("a valid directive"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    let log = log.log_internal_errors(false);
    match format {
        LogFormat::Text => log.with_target(false).with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}

/// The error that ends the process.
pub(super) fn last_words(format: LogFormat, error: &str) {
    match format {
        LogFormat::Text => remark(format_args!("error: {error}")),
        LogFormat::Json => tracing::error!("{error}"),
    }
}
