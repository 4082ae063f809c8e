//! The record of everything, in a folder or an object store.

mod backend;
mod builds;
mod inventory;
mod log;
mod records;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use futures::TryStreamExt;
use object_store::path::Path as Key;
use object_store::{Error, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode};
use prometheus::{IntCounterVec, register_int_counter_vec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{refuse, wire};

pub use backend::StoreAccess;
pub use builds::StoredBuild;
pub use inventory::Item;
pub use log::{Log, Logged};
pub use records::{BlockingBlobs, check_name};

pub const DEFAULT_STORE: &str = "./drover-store";

/// Enough for a hiccup, and short enough for a person who has mistyped the address.
const PATIENCE: Duration = Duration::from_secs(3);
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

const FORMAT_VERSION: u32 = 1;
const FORMAT_KEY: &str = "format.json";

/// How many requests one reader of many records keeps in flight.
pub const PARALLEL_REQUESTS: usize = 32;

static REQUESTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    register_int_counter_vec!("drover_store_requests_total", "Requests to the store", &["operation"])
        .expect("a valid metric")
});
static ERRORS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Requests to the store that failed";
    register_int_counter_vec!("drover_store_errors_total", help, &["operation"]).expect("a valid metric")
});

/// A record that trying again will not make readable.
#[derive(Debug, thiserror::Error)]
#[error("{0} is damaged, or from a newer release")]
pub struct Unreadable(String);

#[derive(Serialize, Deserialize)]
struct Format {
    format: u32,
    id: String,
}

/// Keys are relative paths with `/`. Clones are cheap.
#[derive(Clone)]
pub struct Store {
    objects: Arc<dyn ObjectStore>,
    address: Arc<str>,
    folder: Option<Arc<Path>>,
    id: Arc<str>,
    patience: Duration,
    is_away: Arc<AtomicBool>,
}

impl Store {
    fn new(objects: impl ObjectStore, address: Arc<str>, folder: Option<Arc<Path>>) -> Self {
        Self {
            objects: Arc::new(objects),
            address,
            folder,
            id: "".into(),
            patience: PATIENCE,
            is_away: Arc::default(),
        }
    }

    /// Sets how long each request is repeated while a remote store does not answer.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Opens a store that exists.
    pub async fn open(access: &StoreAccess) -> Result<Self> {
        let mut store = backend::connect(access)?;
        let Some(bytes) = store.get(FORMAT_KEY).await? else { return Err(access.missing().into()) };
        let Ok(Format { format, id }) = serde_json::from_slice(&bytes) else {
            refuse!("{} is not the stamp of a Drover store", store.address_of(FORMAT_KEY));
        };
        if format > FORMAT_VERSION {
            refuse!(
                "the store {store} has format {format}, and this release reads {FORMAT_VERSION}: upgrade it"
            );
        }
        store.id = id.into();
        Ok(store)
    }

    pub async fn open_or_create(access: &StoreAccess) -> Result<Self> {
        access.create_folder()?;
        let format = Format { format: FORMAT_VERSION, id: hex::encode(rand::random::<[u8; 6]>()) };
        let (store, stamp) = (backend::connect(access)?, serde_json::to_vec(&format)?);
        // Some S3 servers ignore the condition, and would let a unit count twice.
        if store.create(FORMAT_KEY, stamp.clone()).await? && store.create(FORMAT_KEY, stamp).await? {
            refuse!(
                "{store} overwrites a key when told not to; Drover needs a server with conditional writes"
            );
        }
        Self::open(access).await
    }

    /// Tells this store from all others, under whatever address it is reached.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// A path or URL for people.
    pub fn address_of(&self, key: &str) -> String {
        format!("{}/{key}", self.address)
    }

    /// Where a key lies, if the store is a folder.
    pub fn path_of(&self, key: &str) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(key))
    }

    pub async fn get(&self, key: &str) -> Result<Option<Bytes>> {
        let key = &Key::parse(key)?;
        let get = || async move {
            match async { self.objects.get(key).await?.bytes().await }.await {
                Err(Error::NotFound { .. }) => Ok(None),
                answer => answer.map(Some),
            }
        };
        self.request("read", get).await
    }

    pub async fn put(&self, key: &str, bytes: impl Into<Bytes>) -> Result<()> {
        let (key, bytes) = (&Key::parse(key)?, bytes.into());
        self.request("write", || self.objects.put(key, bytes.clone().into())).await.map(drop)
    }

    /// Writes only if the key is free, and says whether it was. A request that had to be repeated may
    /// find its own first attempt in the way.
    pub async fn create(&self, key: &str, bytes: impl Into<Bytes>) -> Result<bool> {
        let (key, bytes) = (&Key::parse(key)?, &bytes.into());
        let create = || async move {
            match self.objects.put_opts(key, bytes.clone().into(), PutMode::Create.into()).await {
                Err(Error::AlreadyExists { .. }) => Ok(false),
                answer => answer.map(|_| true),
            }
        };
        self.request("write", create).await
    }

    /// Like [`Self::create`], but also true if the key holds these very bytes.
    pub async fn create_or_match(&self, key: &str, bytes: impl Into<Bytes>) -> Result<bool> {
        let bytes = bytes.into();
        Ok(self.create(key, bytes.clone()).await? || self.get(key).await? == Some(bytes))
    }

    pub async fn delete(&self, key: &str) -> Result<()> {
        let key = &Key::parse(key)?;
        let delete = || async move {
            match self.objects.delete(key).await {
                Err(Error::NotFound { .. }) => Ok(()),
                answer => answer,
            }
        };
        self.request("delete", delete).await
    }

    /// The keys below a folder, relative to it, in no order.
    pub async fn list(&self, folder: &str) -> Result<Vec<String>> {
        let (prefix, start) = (Key::parse(folder)?, folder.len() + 1);
        let relative = move |object: ObjectMeta| object.location.as_ref()[start..].to_owned();
        self.request("list", || self.objects.list(Some(&prefix)).map_ok(relative).try_collect()).await
    }

    pub async fn get_record<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.get(key).await?.map(|bytes| self.decode(key, &bytes)).transpose()
    }

    fn decode<T: DeserializeOwned>(&self, key: &str, bytes: &[u8]) -> Result<T> {
        wire::decode(bytes).with_context(|| Unreadable(self.address_of(key)))
    }

    /// Repeats a request while a remote store gives no proper answer.
    async fn request<T, F>(&self, operation: &str, send: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            REQUESTS.with_label_values(&[operation]).inc();
            let answer = send().await;
            ERRORS.with_label_values(&[operation]).inc_by(answer.is_err().into());
            match answer {
                Err(error @ Error::Generic { .. })
                    if self.folder.is_none() && started.elapsed() < self.patience =>
                {
                    // Once is normal: MinIO closes the connection on which it has refused a write.
                    if pause > FIRST_PAUSE && !self.is_away.swap(true, Ordering::Relaxed) {
                        tracing::info!(%error, "the store does not answer; trying again");
                    }
                    tokio::time::sleep(pause.mul_f64(rand::random_range(0.5..1.0))).await;
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
                // The library's messages already hold their causes, which a chain would repeat.
                Err(Error::Generic { source, .. }) => bail!("cannot {operation} the store {self}: {source}"),
                Err(error) => bail!("cannot {operation} the store {self}: {error}"),
                Ok(answer) => {
                    self.is_away.store(false, Ordering::Relaxed);
                    return Ok(answer);
                }
            }
        }
    }
}

impl std::fmt::Display for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.address)
    }
}
