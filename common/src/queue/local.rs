//! The queue of `coord run`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, ensure};
use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{MAX_MESSAGE, Queue, Receipt};

pub struct LocalQueue {
    mailboxes: Mutex<HashMap<String, Mailbox>>,
    ack_wait: Duration,
}

#[derive(Clone)]
struct Mailbox {
    sender: UnboundedSender<Bytes>,
    receiver: Arc<tokio::sync::Mutex<UnboundedReceiver<Bytes>>>,
}

impl LocalQueue {
    /// A message comes again `ack_wait` after each delivery, until it is acknowledged.
    pub fn new(ack_wait: Duration) -> Self {
        Self { mailboxes: Mutex::default(), ack_wait }
    }

    fn mailbox(&self, name: &str) -> Mailbox {
        let mut mailboxes = self.mailboxes.lock().expect("no panic under this lock");
        let mailbox = mailboxes.entry(name.to_owned()).or_insert_with(|| {
            let (sender, receiver) = unbounded_channel();
            Mailbox { sender, receiver: Arc::new(receiver.into()) }
        });
        mailbox.clone()
    }
}

#[async_trait]
impl Queue for LocalQueue {
    async fn send(&self, mailbox: &str, message: Bytes) -> Result<()> {
        ensure!(message.len() <= MAX_MESSAGE, "a message of {} bytes is too large", message.len());
        Ok(self.mailbox(mailbox).sender.send(message)?)
    }

    fn receive(&self, mailbox: &str) -> BoxStream<'static, (Bytes, Receipt)> {
        let ack_wait = self.ack_wait;
        futures::stream::unfold(self.mailbox(mailbox), move |mailbox| async move {
            let message = mailbox.receiver.lock().await.recv().await?;
            let (sender, again) = (mailbox.sender.clone(), message.clone());
            let redelivery = tokio::spawn(async move {
                tokio::time::sleep(ack_wait).await;
                sender.send(again)
            });
            Some(((message, Receipt(async move { redelivery.abort() }.boxed())), mailbox))
        })
        .boxed()
    }

    fn is_connected(&self) -> bool {
        true
    }
}
