//! The flags that every command takes, and the store, queue and output that they stand for.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use drover_common::engine::Engines;
use drover_common::queue::{NatsAccess, NatsQueue, Post};
use drover_common::store::{DEFAULT_STORE, Store, StoreAccess};
use serde::Serialize;

use super::logs::LogFormat;
use super::outlets::Outlets;
use crate::hooks::Hooks;

/// A process that runs campaigns sits out an outage of the store this long.
const LONG_OUTAGE: Duration = Duration::from_secs(15 * 60);
/// Heartbeats find lost work sooner, so a message that comes again is only a second line of defence.
pub(super) const ACK_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "For every command")]
pub(super) struct Globals {
    /// A folder, or a URL that starts with s3://, gs:// or az://
    #[arg(long, env = "DROVER_STORE", value_name = "DIR|URL", default_value = DEFAULT_STORE, global = true)]
    #[arg(hide_env_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    store: String,

    /// Print one JSON value
    #[arg(long, global = true)]
    json: bool,

    /// Without keys in the environment, ask the cloud's metadata service for the store's credentials
    #[arg(long, env = "DROVER_INSTANCE_CREDENTIALS", global = true, hide_short_help = true)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    instance_credentials: bool,

    /// The format of the log on stderr. DROVER_LOG filters it, as in DROVER_LOG=debug
    #[arg(long, env = "DROVER_LOG_FORMAT", value_name = "FORMAT", default_value = "text", global = true)]
    #[arg(hide_short_help = true)]
    pub(super) log_format: LogFormat,

    #[command(flatten)]
    pub(super) nats: NatsAccess,

    #[command(flatten)]
    pub(super) outlets: Outlets,
}

#[derive(Clone)]
pub(super) struct Context {
    pub(super) globals: Globals,
    pub(super) store: StoreAccess,
    pub(super) engines: Engines,
    /// For a command that is a step of another, whose result it must not precede.
    pub(super) is_muted: bool,
}

impl Context {
    pub(super) fn new(globals: Globals, environment: BTreeMap<String, String>, engines: Engines) -> Self {
        let instance_credentials = globals.instance_credentials;
        let store = StoreAccess { environment, instance_credentials, ..StoreAccess::at(&globals.store) };
        Self { globals, store, engines, is_muted: false }
    }

    pub(super) async fn existing_store(&self) -> Result<Store> {
        Store::open(&self.store).await
    }

    /// Made if it is missing. A wrong address fails at once, but later outages are waited out.
    pub(super) async fn working_store(&self) -> Result<Store> {
        Ok(patient(Store::open_or_create(&self.store).await?))
    }

    /// A cluster is all the processes that share a store, so its mailboxes are named after that.
    pub(super) async fn cluster_post(&self, store: &Store) -> Result<Post> {
        Ok(Post::new(NatsQueue::connect(&self.globals.nats, store.id(), ACK_WAIT).await?, store.clone()))
    }

    pub(super) fn hooks(&self, store: &Store) -> Result<Arc<dyn Hooks>> {
        self.globals.outlets.hooks(store)
    }

    pub(super) fn wants_json(&self) -> bool {
        self.globals.json
    }

    /// Prints a command's result.
    pub(super) fn answer(&self, result: &(impl Serialize + Display)) -> Result<()> {
        self.answer_with(result, result)
    }

    pub(super) fn answer_with(&self, json: &impl Serialize, text: impl Display) -> Result<()> {
        if self.is_muted {
            return Ok(());
        }
        if self.wants_json() {
            return print(&(serde_json::to_string_pretty(json)? + "\n"));
        }
        print(&(crate::view::text::printable(text.to_string().trim_end()) + "\n"))
    }
}

pub(super) fn patient(store: Store) -> Store {
    store.with_patience(LONG_OUTAGE)
}

pub(super) fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // As with `| head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot print the result"),
    }
}

/// A remark for the person at the terminal. A closed stderr must not end a campaign.
pub(super) fn remark(text: impl Display) {
    _ = writeln!(std::io::stderr(), "{}", crate::view::text::printable(&text.to_string()));
}
