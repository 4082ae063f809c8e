//! A worker: a supervisor that takes the coordinator's orders, and the slot actors that run them.

mod metrics;
mod outbox;
mod quarantine;
mod slot;
mod supervisor;
mod targets;
mod work_dir;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use drover_common::engine::Engines;
use drover_common::message::WorkerId;
use drover_common::queue::Post;
use drover_common::store::Store;
use futures::StreamExt;
use ractor::{Actor, ActorRef};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinHandle};
use tokio::time::timeout;

use crate::outbox::Outbox;
use crate::slot::Workshop;
use crate::supervisor::{Message, Supervisor};
pub use crate::targets::Targets;
pub use crate::work_dir::WorkDir;

#[cfg(panic = "abort")]
compile_error!("a slot that panics is started again, which needs panic = \"unwind\"");

/// How long cancelled units, and then the last messages, are waited for.
const LAST_WORDS: Duration = Duration::from_secs(3);

pub struct Setup {
    pub engines: Engines,
    pub store: Store,
    pub post: Post,
    pub targets: Targets,
    pub slots: usize,
    pub work_dir: WorkDir,
    /// Kept at whether the queue took the worker's latest message.
    pub is_ready: watch::Sender<bool>,
}

pub struct Worker {
    id: WorkerId,
    supervisor: ActorRef<Message>,
    supervising: JoinHandle<()>,
    listening: AbortHandle,
    sending: JoinHandle<()>,
    _work_dir: WorkDir,
}

impl Worker {
    pub async fn start(setup: Setup) -> Result<Self> {
        let Setup { engines, store, post, targets, slots, work_dir, is_ready } = setup;
        let id = new_id();
        let workshop = Arc::new(Workshop::new(engines, store, targets, work_dir.path()));
        let (outbox, sending) = Outbox::open(post.clone(), id.clone(), is_ready);
        let (supervisor, supervising) = Actor::spawn(None, Supervisor { workshop, outbox }, slots).await?;
        let (mut orders, recipient) = (post.receive(&id), supervisor.clone());
        let listening = tokio::spawn(async move {
            while let Some((order, receipt)) = orders.next().await {
                _ = recipient.cast(Message::Order(order, receipt));
            }
        });
        let listening = listening.abort_handle();
        Ok(Self { id, supervisor, supervising, listening, sending, _work_dir: work_dir })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Takes no more units, finishes those that it has until `patience` ends, and hands back the rest.
    pub async fn drain(mut self, patience: impl Future<Output = ()>) {
        _ = self.supervisor.cast(Message::Drain);
        tokio::select! {
            _ = &mut self.supervising => {}
            () = patience => {
                _ = self.supervisor.cast(Message::CancelAll);
                if timeout(LAST_WORDS, &mut self.supervising).await.is_err() {
                    self.supervisor.kill();
                }
            }
        }
        self.listening.abort();
        _ = timeout(LAST_WORDS, &mut self.sending).await;
        self.sending.abort();
    }
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// New at each start, and fit to name a mailbox.
fn new_id() -> WorkerId {
    let host = host_name().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("{host}-{:08x}", rand::random::<u32>())
}

/// Doubles with each failure in a row, from a quarter of a second to about a minute.
fn back_off(failures: u32) -> Duration {
    Duration::from_millis(250) * 2u32.pow(failures.saturating_sub(1).min(8))
}
