//! A numbered log of decisions, and the state that they add up to.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::wire;

/// A reader fetches at most this many entries after the snapshot: one second at S3's 30 ms each.
const SNAPSHOT_EVERY: u64 = 32;

/// State that is a pure function of a log's entries.
pub trait Logged: Default + Serialize + DeserializeOwned {
    type Entry: Serialize + DeserializeOwned;

    fn apply(&mut self, entry: Self::Entry);
}

#[derive(Default, Serialize, Deserialize)]
struct Snapshot<S> {
    entries: u64,
    state: S,
}

/// Whoever creates the next entry has fenced out every other writer. That holds only as long as no
/// entry is deleted while the log may still have a writer.
pub struct Log<S> {
    store: Store,
    folder: String,
    head: Snapshot<S>,
}

impl<S: Logged> Log<S> {
    pub async fn open(store: &Store, folder: &str) -> Result<Self> {
        let head = store.get_record(&format!("{folder}/snapshot")).await?.unwrap_or_default();
        let mut log = Self { store: store.clone(), folder: folder.to_owned(), head };
        log.catch_up().await?;
        Ok(log)
    }

    pub fn state(&self) -> &S {
        &self.head.state
    }

    pub fn into_state(self) -> S {
        self.head.state
    }

    /// How many entries the state holds.
    pub fn entries(&self) -> u64 {
        self.head.entries
    }

    /// Takes in what others have appended, and says whether there was any.
    pub async fn catch_up(&mut self) -> Result<bool> {
        let before = self.head.entries;
        while let Some(entry) = self.store.get_record(&self.next_key()).await? {
            self.advance(entry);
        }
        Ok(self.head.entries > before)
    }

    /// Returns false, and changes nothing, if another writer got there first.
    pub async fn append(&mut self, entry: S::Entry) -> Result<bool> {
        if !self.store.create_or_match(&self.next_key(), wire::encode(&entry)).await? {
            return Ok(false);
        }
        self.advance(entry);
        if self.head.entries.is_multiple_of(SNAPSHOT_EVERY) {
            self.snapshot().await?;
        }
        Ok(true)
    }

    /// A late snapshot may replace a newer one, which costs readers only time.
    pub async fn snapshot(&mut self) -> Result<()> {
        self.store.put(&format!("{}/snapshot", self.folder), wire::encode(&self.head)).await
    }

    fn advance(&mut self, entry: S::Entry) {
        self.head.state.apply(entry);
        self.head.entries += 1;
    }

    fn next_key(&self) -> String {
        format!("{}/log/{:012}", self.folder, self.head.entries)
    }
}
