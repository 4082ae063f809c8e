//! The queue of a cluster: one JetStream work-queue stream, with a subject and a consumer per mailbox.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::{self, stream};
use async_nats::{ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use percent_encoding::percent_decode_str;
use tokio::sync::{mpsc, watch};

use super::{MAX_MESSAGE, Queue, Receipt};
use crate::fault::Fault;
use crate::refuse;

/// The store is the record, so old mail is worthless; this also empties the mailboxes of dead workers.
const KEEP_FOR: Duration = Duration::from_secs(120);
const RETRY_AFTER: Duration = Duration::from_millis(250);
/// For a server that was started at the same moment, and short enough for a mistyped address.
const START_PATIENCE: Duration = Duration::from_secs(5);

/// How to reach NATS.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "NATS, which only serve, worker and doctor connect to")]
pub struct NatsAccess {
    /// The server, as nats://[USER:PASSWORD@ or TOKEN@]HOST:PORT or tls://...; commas separate several
    #[arg(long = "nats", env = "DROVER_NATS", hide_env_values = true, value_name = "URL", global = true)]
    pub url: Option<String>,

    /// A credentials file, with a JWT and an NKey seed
    #[arg(long, env = "DROVER_NATS_CREDS", value_name = "FILE", global = true)]
    #[arg(hide_short_help = true)]
    pub nats_creds: Option<PathBuf>,

    /// Require TLS, and trust this certificate authority
    #[arg(long, env = "DROVER_NATS_CA", value_name = "FILE", global = true)]
    #[arg(hide_short_help = true)]
    pub nats_ca: Option<PathBuf>,

    /// A client certificate
    #[arg(long, env = "DROVER_NATS_CERT", value_name = "FILE", requires = "nats_key", global = true)]
    #[arg(hide_short_help = true)]
    pub nats_cert: Option<PathBuf>,

    /// The client certificate's key
    #[arg(long, env = "DROVER_NATS_KEY", value_name = "FILE", requires = "nats_cert", global = true)]
    #[arg(hide_short_help = true)]
    pub nats_key: Option<PathBuf>,
}

impl NatsAccess {
    pub fn at(url: &str) -> Self {
        Self { url: Some(url.to_owned()), nats_creds: None, nats_ca: None, nats_cert: None, nats_key: None }
    }

    pub fn require(&self) -> Result<&str> {
        let Some(urls) = &self.url else { refuse!("name the NATS server with --nats or DROVER_NATS") };
        Ok(urls)
    }

    /// The servers without their credentials, which the library would put in its logs, and the options.
    async fn split(&self) -> Result<(Vec<ServerAddr>, ConnectOptions)> {
        let mut options = ConnectOptions::new();
        let mut servers = Vec::new();
        for url in self.require()?.split(',') {
            let Ok(server) = url.trim().parse::<ServerAddr>() else {
                refuse!("--nats takes URLs such as nats://HOST:4222");
            };
            let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            options = match (server.username(), server.password()) {
                (Some(user), Some(password)) => options.user_and_password(decode(user), decode(password)),
                (Some(token), None) => options.token(decode(token)),
                (None, _) => options,
            };
            let mut bare = server.into_inner();
            _ = (bare.set_username(""), bare.set_password(None));
            servers.push(ServerAddr::from_url(bare)?);
        }
        if let Some(file) = &self.nats_creds {
            let unreadable = |error| Fault::BadInput(format!("cannot use {}: {error}", file.display()));
            options = options.credentials_file(file).await.map_err(unreadable)?;
        }
        if let Some(authority) = &self.nats_ca {
            options = options.add_root_certificates(authority.clone()).require_tls(true);
        }
        if let (Some(certificate), Some(key)) = (&self.nats_cert, &self.nats_key) {
            options = options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
        }
        Ok((servers, options))
    }
}

#[derive(Clone)]
pub struct NatsQueue {
    jetstream: jetstream::Context,
    cluster: String,
    ack_wait: Duration,
    /// Changes with each new connection, after which the server may have forgotten everything.
    connections: Arc<watch::Sender<()>>,
}

impl NatsQueue {
    /// Clusters with different names share a server without meeting.
    pub async fn connect(access: &NatsAccess, cluster: &str, ack_wait: Duration) -> Result<Self> {
        let (servers, options) = access.split().await?;
        let connections = Arc::new(watch::Sender::new(()));
        let reconnections = connections.clone();
        let options = options
            .name("drover")
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|attempts| RETRY_AFTER * attempts.min(4) as u32)
            .event_callback(move |event| {
                match event {
                    Event::Connected => reconnections.send_replace(()),
                    Event::Disconnected => tracing::warn!("lost the connection to NATS; reconnecting"),
                    Event::ServerError(error) => tracing::warn!(%error, "NATS reports an error"),
                    _ => {}
                }
                async {}
            });
        let (started, server) = (Instant::now(), format!("{}:{}", servers[0].host(), servers[0].port()));
        let client = loop {
            match options.clone().connect(&servers).await {
                Ok(client) => break client,
                Err(error) if error.kind() == ConnectErrorKind::Io && started.elapsed() < START_PATIENCE => {
                    tokio::time::sleep(RETRY_AFTER).await;
                }
                Err(error) => bail!("cannot connect to NATS at {server}: {error}"),
            }
        };
        let mut jetstream = jetstream::new(client);
        jetstream.set_timeout(Duration::from_secs(2));
        let queue = Self { jetstream, cluster: cluster.to_owned(), ack_wait, connections };
        queue.stream().await.context("cannot make a JetStream stream; does nats-server run with -js?")?;
        Ok(queue)
    }

    fn subject(&self, mailbox: &str) -> String {
        format!("drover.{}.{mailbox}", self.cluster)
    }

    async fn stream(&self) -> Result<stream::Stream> {
        let config = stream::Config {
            name: format!("drover-{}", self.cluster),
            subjects: vec![self.subject("*")],
            retention: stream::RetentionPolicy::WorkQueue,
            max_age: KEEP_FOR,
            ..Default::default()
        };
        Ok(self.jetstream.get_or_create_stream(config).await?)
    }

    /// Passes on messages until the consumer fails or the connection is a new one.
    async fn pull(&self, mailbox: &str, reader: &mpsc::Sender<(Bytes, Receipt)>) -> Result<()> {
        let mut connections = self.connections.subscribe();
        let config = pull::Config {
            durable_name: Some(mailbox.to_owned()),
            filter_subject: self.subject(mailbox),
            ack_wait: self.ack_wait,
            // A worker holds one unacknowledged message for each of its slots.
            max_ack_pending: -1,
            inactive_threshold: KEEP_FOR,
            ..Default::default()
        };
        let consumer = self.stream().await?.get_or_create_consumer(mailbox, config).await?;
        let mut messages = consumer
            .stream()
            .heartbeat(Duration::from_secs(2))
            .expires(Duration::from_secs(10))
            .messages()
            .await?;
        loop {
            let message = tokio::select! {
                message = messages.next() => message.context("the consumer ended")??,
                _ = connections.changed() => return Ok(()),
            };
            let (message, acker) = message.split();
            // An ack that gets lost only makes the message come again.
            let receipt = Receipt(async move { _ = acker.ack().await }.boxed());
            if reader.send((message.payload, receipt)).await.is_err() {
                return Ok(());
            }
        }
    }
}

#[async_trait]
impl Queue for NatsQueue {
    async fn send(&self, mailbox: &str, message: Bytes) -> Result<()> {
        ensure!(message.len() <= MAX_MESSAGE, "a message of {} bytes is too large", message.len());
        // No Nats-Msg-Id: JetStream would swallow the second order to run a unit that was lost.
        let publish = async || self.jetstream.publish(self.subject(mailbox), message.clone()).await?.await;
        if let Err(error) = publish().await {
            if error.kind() != jetstream::context::PublishErrorKind::StreamNotFound {
                return Err(error.into());
            }
            self.stream().await?;
            publish().await?;
        }
        Ok(())
    }

    fn receive(&self, mailbox: &str) -> BoxStream<'static, (Bytes, Receipt)> {
        let (reader, mut received) = mpsc::channel(64);
        let (queue, mailbox) = (self.clone(), mailbox.to_owned());
        tokio::spawn(async move {
            let pulling = async {
                loop {
                    if let Err(error) = queue.pull(&mailbox, &reader).await {
                        tracing::debug!(%error, mailbox, "reading the mailbox again");
                        tokio::time::sleep(RETRY_AFTER).await;
                    }
                }
            };
            tokio::select! {
                () = reader.closed() => {}
                () = pulling => {}
            }
        });
        futures::stream::poll_fn(move |context| received.poll_recv(context)).boxed()
    }

    fn is_connected(&self) -> bool {
        self.jetstream.client().connection_state() == async_nats::connection::State::Connected
    }
}
