//! Notices on their way, as a log in the store. Each is posted once and tried until it is delivered, by one process
//! at a time. Only a process that dies between a delivery and its entry makes a double, which has the same id.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use drover_common::store::{Log, Logged, Store};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, Notify, OnceCell};

use super::notice::Notice;
use super::{Channel, Medium};
use crate::metrics::METRICS;

const LOOK_EVERY: Duration = Duration::from_secs(5);
/// A mail takes under ten exchanges with its server, each with a timeout of 20 seconds.
const CLAIM_FOR: Duration = Duration::from_secs(200);
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60 * 60);
/// About a week, at the longest pause.
const MAX_FAILURES: u32 = 180;

type Key = (Medium, String);

#[derive(Default, Serialize, Deserialize)]
struct Letters {
    waiting: BTreeMap<Key, Letter>,
    closed: BTreeSet<Key>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Letter {
    notice: Notice,
    due: Timestamp,
    failures: u32,
}

#[derive(Serialize, Deserialize)]
enum Entry {
    Post(Medium, Letter),
    /// The nonce tells apart two claims that are otherwise the same, so that only one is appended.
    Claim {
        key: Key,
        until: Timestamp,
        nonce: u64,
    },
    Fail {
        key: Key,
        retry: Timestamp,
    },
    Close(Key),
}

impl Logged for Letters {
    type Entry = Entry;

    fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Post(medium, letter) => {
                _ = self.waiting.insert((medium, letter.notice.id.clone()), letter);
            }
            Entry::Claim { key, until, .. } => {
                _ = self.waiting.entry(key).and_modify(|letter| letter.due = until);
            }
            Entry::Fail { key, retry } => {
                self.waiting
                    .entry(key)
                    .and_modify(|letter| (letter.due, letter.failures) = (retry, letter.failures + 1));
            }
            Entry::Close(key) => {
                self.waiting.remove(&key);
                self.closed.insert(key);
            }
        }
    }
}

pub(super) struct Outbox {
    store: Store,
    log: OnceCell<Mutex<Log<Letters>>>,
    channels: Vec<Box<dyn Channel>>,
    /// Held through a round of deliveries, so that a flush also waits for the one in flight.
    round: Mutex<()>,
    has_news: Notify,
}

impl Outbox {
    pub(super) fn start(store: &Store, channels: Vec<Box<dyn Channel>>) -> Arc<Self> {
        let (log, round, has_news) = Default::default();
        let outbox = Arc::new(Self { store: store.clone(), log, channels, round, has_news });
        let courier = outbox.clone();
        tokio::spawn(async move {
            loop {
                if let Err(error) = courier.flush().await {
                    tracing::warn!("cannot look for notifications to send: {error:#}");
                }
                _ = tokio::time::timeout(LOOK_EVERY, courier.has_news.notified()).await;
            }
        });
        outbox
    }

    /// Does nothing for a medium that this process lacks, or that has had the notice.
    pub(super) async fn post(&self, notice: &Notice, media: &[Medium]) -> Result<()> {
        for medium in
            self.channels.iter().map(|channel| channel.medium()).filter(|medium| media.contains(medium))
        {
            let key = (medium, notice.id.clone());
            self.decide(|letters| {
                let is_new = !letters.waiting.contains_key(&key) && !letters.closed.contains(&key);
                let letter = || Letter { notice: notice.clone(), due: Timestamp::now(), failures: 0 };
                is_new.then(|| (Entry::Post(medium, letter()), ()))
            })
            .await?;
        }
        self.has_news.notify_one();
        Ok(())
    }

    /// Delivers what is due, through each channel until it fails. Only the store's errors are returned.
    pub(super) async fn flush(&self) -> Result<()> {
        let _round = self.round.lock().await;
        for channel in &self.channels {
            while self.deliver_next(&**channel).await? {}
        }
        Ok(())
    }

    async fn deliver_next(&self, channel: &dyn Channel) -> Result<bool> {
        let medium = channel.medium();
        let claimed = self.decide(|letters| {
            let now = Timestamp::now();
            let due = letters.waiting.iter().filter(|((own, _), letter)| *own == medium && letter.due <= now);
            let (key, letter) = due.min_by_key(|(_, letter)| letter.due)?;
            let claim = Entry::Claim { key: key.clone(), until: now + CLAIM_FOR, nonce: rand::random() };
            Some((claim, (key.clone(), letter.clone())))
        });
        let Some((key, Letter { notice, failures, .. })) = claimed.await? else { return Ok(false) };
        let delivery = channel.deliver(&notice).await;
        let outcome = if delivery.is_ok() { "sent" } else { "failed" };
        METRICS.notifications.with_label_values(&[&medium.to_string(), outcome]).inc();
        let is_over = delivery.is_ok() || failures + 1 >= MAX_FAILURES;
        let retry =
            Timestamp::now() + LONGEST_PAUSE.min(FIRST_PAUSE.saturating_mul(2u32.saturating_pow(failures)));
        let entry =
            || if is_over { Entry::Close(key.clone()) } else { Entry::Fail { key: key.clone(), retry } };
        self.decide(|_| Some((entry(), ()))).await?;
        match &delivery {
            Ok(()) => tracing::info!(%medium, subject = notice.subject, "sent a notification"),
            Err(error) if is_over => {
                tracing::error!(notice = notice.id, "gave up on a notification: {error:#}");
            }
            Err(error) => {
                tracing::warn!(notice = notice.id, "{error:#}; it is kept in the store, to be tried again");
            }
        }
        Ok(delivery.is_ok())
    }

    /// Appends the entry that `decision` makes of the latest state, if any, and returns what came with it.
    async fn decide<T>(&self, decision: impl Fn(&Letters) -> Option<(Entry, T)>) -> Result<Option<T>> {
        let open = || async { Log::open(&self.store, "outbox").await.map(Mutex::new) };
        let mut log = self.log.get_or_try_init(open).await?.lock().await;
        loop {
            log.catch_up().await?;
            let Some((entry, result)) = decision(log.state()) else { return Ok(None) };
            if log.append(entry).await? {
                return Ok(Some(result));
            }
        }
    }
}
