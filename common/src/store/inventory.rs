//! What takes up the store's room, and since when.

use std::time::SystemTime;

use anyhow::Result;
use futures::TryStreamExt;
use object_store::ObjectMeta;
use object_store::path::Path as Key;

use super::Store;

pub struct Item {
    pub key: String,
    pub bytes: u64,
    pub written: SystemTime,
}

impl Store {
    /// All that is below a folder, in no order.
    pub async fn inventory(&self, folder: &str) -> Result<Vec<Item>> {
        let prefix = Key::parse(folder)?;
        let item = |object: ObjectMeta| Item {
            key: object.location.into(),
            bytes: object.size,
            written: object.last_modified.into(),
        };
        self.request("list", || self.objects.list(Some(&prefix)).map_ok(item).try_collect()).await
    }
}
