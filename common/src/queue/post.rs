//! Typed, versioned messages of any size, over a queue.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use futures::StreamExt;
use futures::stream::BoxStream;
use prometheus::{IntCounterVec, register_int_counter_vec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{MAX_MESSAGE, Queue, Receipt};
use crate::blob::Digest;
use crate::store::Store;
use crate::wire;

const WIRE_VERSION: u32 = 1;

static MESSAGES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Queue messages, by what became of them";
    register_int_counter_vec!("drover_queue_messages_total", help, &["outcome"]).expect("a valid metric")
});

/// All that every version's messages have in common.
#[derive(Deserialize)]
struct Stamp {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    body: Body<T>,
}

#[derive(Serialize, Deserialize)]
enum Body<T> {
    Inline(T),
    /// Too large for the queue.
    Blob(Digest),
}

#[derive(Clone)]
pub struct Post {
    queue: Arc<dyn Queue>,
    store: Store,
}

impl Post {
    pub fn new(queue: impl Queue + 'static, store: Store) -> Self {
        for outcome in ["sent", "unsent", "received", "refused"] {
            MESSAGES.with_label_values(&[outcome]);
        }
        Self { queue: Arc::new(queue), store }
    }

    pub async fn send<T: Serialize>(&self, mailbox: &str, message: &T) -> Result<()> {
        let seal = |body: Body<&T>| wire::encode(&Envelope { version: WIRE_VERSION, body });
        let mut bytes = seal(Body::Inline(message));
        if bytes.len() > MAX_MESSAGE {
            bytes = seal(Body::Blob(self.store.put_blob(wire::encode(message)).await?));
        }
        let sent = self.queue.send(mailbox, bytes.into()).await;
        MESSAGES.with_label_values(&[if sent.is_ok() { "sent" } else { "unsent" }]).inc();
        sent
    }

    pub fn is_connected(&self) -> bool {
        self.queue.is_connected()
    }

    /// What cannot be read is logged and dropped.
    pub fn receive<T: DeserializeOwned + Send + 'static>(
        &self,
        mailbox: &str,
    ) -> BoxStream<'static, (T, Receipt)> {
        let store = self.store.clone();
        let opened = self.queue.receive(mailbox).filter_map(move |(bytes, receipt)| {
            let store = store.clone();
            async move {
                match open(&store, &bytes).await {
                    Ok(message) => {
                        MESSAGES.with_label_values(&["received"]).inc();
                        Some((message, receipt))
                    }
                    Err(error) => {
                        MESSAGES.with_label_values(&["refused"]).inc();
                        tracing::warn!("refused a message: {error:#}");
                        receipt.ack().await;
                        None
                    }
                }
            }
        });
        opened.boxed()
    }
}

async fn open<T: DeserializeOwned>(store: &Store, bytes: &[u8]) -> Result<T> {
    let Stamp { version } = wire::decode(bytes).context("it is malformed")?;
    ensure!(version == WIRE_VERSION, "it has version {version}, and this release speaks {WIRE_VERSION}");
    let digest = match wire::decode::<Envelope<T>>(bytes).context("it is malformed")?.body {
        Body::Inline(message) => return Ok(message),
        Body::Blob(digest) => digest,
    };
    wire::decode(&store.blob(&digest).await?).context("it is malformed")
}
