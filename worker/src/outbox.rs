//! Carries a worker's events to the coordinator, in order and in batches, through any outage.

use std::time::Duration;

use drover_common::message::{COORDINATOR, Event, Mail, WorkerId};
use drover_common::queue::Post;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

const RETRY_AFTER: Duration = Duration::from_millis(250);

pub(crate) struct Outbox(mpsc::UnboundedSender<Event>);

impl Outbox {
    /// Keeps `connected` at whether the latest batch got through. The task ends once the outbox is
    /// dropped and empty.
    pub(crate) fn open(
        post: Post,
        worker: WorkerId,
        connected: watch::Sender<bool>,
    ) -> (Self, JoinHandle<()>) {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let task = tokio::spawn(async move {
            let mut events = Vec::new();
            while !events.is_empty() || receiver.recv_many(&mut events, usize::MAX).await > 0 {
                let mail = Mail::News { worker: worker.clone(), events: events.clone() };
                let sent = post.send(COORDINATOR, &mail).await;
                let was_connected = connected.send_replace(sent.is_ok());
                let Err(error) = sent else {
                    events.clear();
                    continue;
                };
                if was_connected {
                    tracing::warn!("cannot reach the queue, and will keep trying: {error:#}");
                }
                tokio::time::sleep(RETRY_AFTER).await;
                events.extend(std::iter::from_fn(|| receiver.try_recv().ok()));
                drop_stale_heartbeats(&mut events);
            }
        });
        (Self(sender), task)
    }

    pub(crate) fn send(&self, event: Event) {
        // The task is gone only once the worker has stopped waiting for it.
        _ = self.0.send(event);
    }
}

fn drop_stale_heartbeats(events: &mut Vec<Event>) {
    let is_heartbeat = |event: &Event| matches!(event, Event::Present(_));
    let latest = events.split_off(events.iter().rposition(is_heartbeat).unwrap_or(0));
    events.retain(|event| !is_heartbeat(event));
    events.extend(latest);
}
