//! Named mailboxes, in this process or on NATS JetStream.

mod local;
mod nats;
mod post;

use anyhow::Result;
use async_trait::async_trait;
use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::BoxStream;

pub use local::LocalQueue;
pub use nats::{NatsAccess, NatsQueue};
pub use post::Post;

/// The largest message that a queue carries. NATS stops at 1 MiB, headers included.
pub const MAX_MESSAGE: usize = 512 * 1024;

/// Each mailbox has one reader at a time, who gets its messages in the order in which they were sent.
#[async_trait]
pub trait Queue: Send + Sync {
    /// Returns once the queue has the message.
    async fn send(&self, mailbox: &str, message: Bytes) -> Result<()>;

    /// The messages of a mailbox, those sent before this call included. The stream outlasts outages.
    fn receive(&self, mailbox: &str) -> BoxStream<'static, (Bytes, Receipt)>;

    fn is_connected(&self) -> bool;
}

/// A message comes again unless its receipt is acknowledged.
pub struct Receipt(BoxFuture<'static, ()>);

impl Receipt {
    pub async fn ack(self) {
        self.0.await;
    }
}
