//! Files that are named by their content.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// The SHA-256 of some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(#[serde(with = "serde_bytes")] [u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The first 48 bits in hex: enough to tell apart the things in one store.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// A folder of blobs, by relative path. Files that end in `.sh` are executable.
pub type Files = BTreeMap<String, Digest>;

/// An engine's view of the store. Calls block.
pub trait Blobs: Send + Sync {
    fn put(&self, bytes: &[u8]) -> Result<Digest>;
    fn get(&self, digest: &Digest) -> Result<Vec<u8>>;
}

/// Blobs that last as long as the process, for stages that run without a store.
#[derive(Default)]
pub struct MemoryBlobs(Mutex<HashMap<Digest, Vec<u8>>>);

impl Blobs for MemoryBlobs {
    fn put(&self, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of(bytes);
        self.0.lock().expect("no panic under this lock").insert(digest, bytes.to_vec());
        Ok(digest)
    }

    fn get(&self, digest: &Digest) -> Result<Vec<u8>> {
        let blobs = self.0.lock().expect("no panic under this lock");
        blobs.get(digest).cloned().with_context(|| format!("no blob {digest}"))
    }
}
