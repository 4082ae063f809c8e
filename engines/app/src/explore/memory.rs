//! What the instances on one app pass on to each other, and to their own next stretch.

use std::collections::BTreeSet;

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::wire;
use serde::{Deserialize, Serialize};

use crate::strategy::Lessons;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    pub seen: Seen,
    pub lessons: Lessons,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Seen {
    pub methods: BTreeSet<u32>,
    pub activities: BTreeSet<String>,
    pub signatures: BTreeSet<String>,
}

impl Memory {
    /// All that is in any of these.
    pub(super) fn recall(memories: &[Digest], blobs: &dyn Blobs) -> Result<Self> {
        let mut all = Self::default();
        for digest in memories {
            let Self { seen, lessons } = wire::decode(&blobs.get(digest)?)?;
            all.seen.methods.extend(seen.methods);
            all.seen.activities.extend(seen.activities);
            all.seen.signatures.extend(seen.signatures);
            all.lessons.merge(lessons);
        }
        Ok(all)
    }

    pub(super) fn store(&self, blobs: &dyn Blobs) -> Result<Digest> {
        blobs.put(&wire::encode(self))
    }
}
