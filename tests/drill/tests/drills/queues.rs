//! One contract for both queues, and what only NATS can get wrong.

use std::time::Duration;

use drover_common::queue::{LocalQueue, MAX_MESSAGE, NatsAccess, NatsQueue, Post, Queue};
use drover_common::store::{Store, StoreAccess};
use drover_common::wire;
use drover_testing::Nats;
use futures::{Stream, StreamExt};
use serde_json::json;

use crate::cluster::Cluster;
use crate::toy_site;

const NEVER: Duration = Duration::from_secs(3600);

async fn connect(nats: &Nats, cluster: &str, ack_wait: Duration) -> NatsQueue {
    NatsQueue::connect(&NatsAccess::at(&nats.url()), cluster, ack_wait).await.unwrap()
}

async fn next<T>(stream: &mut (impl Stream<Item = T> + Unpin)) -> T {
    tokio::time::timeout(Duration::from_secs(120), stream.next()).await.expect("a message").unwrap()
}

macro_rules! contract {
    ($($clause:ident: $ack_wait:expr,)*) => {$(
        mod $clause {
            use super::*;

            #[tokio::test]
            async fn in_process() {
                $clause(LocalQueue::new($ack_wait)).await;
            }

            #[tokio::test]
            async fn on_nats() {
                let nats = Nats::start();
                $clause(connect(&nats, "test", $ack_wait).await).await;
            }
        }
    )*};
}

contract! {
    messages_wait_for_their_reader_and_keep_their_order: NEVER,
    mailboxes_with_like_names_stay_apart: NEVER,
    the_same_message_can_be_sent_again_at_once: NEVER,
    a_message_comes_again_until_it_is_acknowledged: Duration::from_millis(200),
    a_message_past_the_limit_goes_through_the_store: NEVER,
}

/// More than a pull consumer prefetches, and than a consumer lets go unacknowledged by default.
async fn messages_wait_for_their_reader_and_keep_their_order(queue: impl Queue) {
    for number in 0..1100 {
        queue.send("reader", number.to_string().into()).await.unwrap();
    }
    let mut messages = queue.receive("reader");
    for number in 0..1100 {
        assert_eq!(next(&mut messages).await.0, number.to_string());
    }
}

/// A work-queue stream refuses consumers whose filters overlap.
async fn mailboxes_with_like_names_stay_apart(queue: impl Queue) {
    let names = ["host", "host-1", "host-10"];
    let mut readers = names.map(|name| queue.receive(name));
    for name in names.iter().rev() {
        queue.send(name, (*name).into()).await.unwrap();
    }
    for (name, reader) in names.iter().zip(&mut readers) {
        assert_eq!(next(reader).await.0, *name);
    }
}

/// JetStream would drop the second if both had the same message id.
async fn the_same_message_can_be_sent_again_at_once(queue: impl Queue) {
    let mut messages = queue.receive("reader");
    for _ in 0..2 {
        queue.send("reader", "run unit 7".into()).await.unwrap();
        next(&mut messages).await.1.ack().await;
    }
}

/// A limit on deliveries would leave the message in the stream, with nobody to see it.
async fn a_message_comes_again_until_it_is_acknowledged(queue: impl Queue) {
    queue.send("reader", "taken".into()).await.unwrap();
    queue.send("reader", "ignored".into()).await.unwrap();
    let (mut messages, mut ignored_in_a_row) = (queue.receive("reader"), 0);
    while ignored_in_a_row < 6 {
        let (message, receipt) = next(&mut messages).await;
        ignored_in_a_row += 1;
        if message == "taken" {
            receipt.ack().await;
            ignored_in_a_row = 0;
        }
    }
}

async fn a_message_past_the_limit_goes_through_the_store(queue: impl Queue + 'static) {
    queue.send("raw", vec![0; MAX_MESSAGE].into()).await.unwrap();
    queue.send("raw", vec![0; MAX_MESSAGE + 1].into()).await.unwrap_err();
    let site = toy_site();
    let store = Store::open_or_create(&StoreAccess::at(site.path("store").to_str().unwrap())).await.unwrap();
    let (post, large) = (Post::new(queue, store), "x".repeat(3 << 20));
    post.send("reader", &large).await.unwrap();
    assert!(next(&mut post.receive::<String>("reader")).await.0 == large);
}

/// Without a second await, a publish succeeds as soon as the client has buffered it.
#[tokio::test]
async fn a_send_fails_unless_the_server_has_the_message() {
    let mut nats = Nats::start();
    let queue = connect(&nats, "test", NEVER).await;
    nats.stop();
    queue.send("reader", "lost".into()).await.unwrap_err();
}

#[tokio::test]
async fn a_reader_outlasts_a_server_that_forgets_everything() {
    let mut nats = Nats::start();
    let queue = connect(&nats, "test", NEVER).await;
    let mut messages = queue.receive("reader");
    queue.send("reader", "before".into()).await.unwrap();
    assert_eq!(next(&mut messages).await.0, "before");
    nats.wipe();
    while queue.send("reader", "after".into()).await.is_err() {}
    assert_eq!(next(&mut messages).await.0, "after");
}

#[tokio::test]
async fn two_clusters_share_a_server_without_meeting() {
    let nats = Nats::start();
    let (one, other) = (connect(&nats, "one", NEVER).await, connect(&nats, "other", NEVER).await);
    one.send("reader", "for one".into()).await.unwrap();
    other.send("reader", "for the other".into()).await.unwrap();
    assert_eq!(next(&mut other.receive("reader")).await.0, "for the other");
}

#[tokio::test]
async fn malformed_and_newer_messages_are_logged_and_stop_nothing() {
    let cluster = Cluster::new();
    let (mut coordinator, mut worker) = (cluster.lead(""), cluster.toy_worker(1));
    let worker_id = worker.wait_for("started worker=").split('"').nth(1).unwrap().to_owned();
    let store =
        Store::open(&StoreAccess::at(cluster.site.path("drover-store").to_str().unwrap())).await.unwrap();
    let queue = connect(&cluster.nats, store.id(), NEVER).await;
    let unknown_variant = json!({ "version": 1, "body": { "Inline": "Dance" } });
    let messages = [
        b"\xc1 no MessagePack".to_vec(),
        wire::encode(&unknown_variant),
        wire::encode(&json!({ "version": 2 })),
    ];
    for (mailbox, process) in [("coordinator", &mut coordinator), (&worker_id, &mut worker)] {
        for message in &messages {
            queue.send(mailbox, message.clone().into()).await.unwrap();
        }
        process.wait_for("refused a message: it has version 2");
        assert_eq!(process.log().matches("refused a message: it is malformed").count(), 2);
    }
    cluster.site.run("submit sleep --tests 1 --wait").exits(0);
}
