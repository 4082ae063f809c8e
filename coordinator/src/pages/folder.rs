//! The pages as a folder of files, which need no server.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use drover_common::refuse;
use drover_common::store::{PARALLEL_REQUESTS, Store};
use futures::{StreamExt, TryStreamExt, stream};

use super::findings::Filter;
use super::mirror::Mirror;
use super::site::{ASSETS, INDEX, Site};
use crate::record::CampaignView;

/// Marks a folder whose files a report may replace.
const STAMP: &str = ".drover-report";

pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn check(path: &Path) -> Result<Self> {
        match fs::read_dir(path).map(|mut entries| entries.next().is_none()) {
            Ok(is_empty) if is_empty || path.join(STAMP).exists() => {}
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Ok(_) => {
                refuse!("{} holds other files than a report: name a new or empty folder", path.display())
            }
            Err(error) => refuse!("cannot write a report to {}: {}", path.display(), error.kind()),
        }
        Ok(Self(path.to_owned()))
    }

    /// Returns the first page.
    pub(crate) async fn fill(&self, store: &Store, campaign: Option<&str>) -> Result<PathBuf> {
        let only = match campaign {
            Some(id) => Some(CampaignView::open(store, id).await?),
            None => None,
        };
        let mirror = Mirror::open(store).await?;
        let site = &Site::new(&mirror, false, only.as_ref());
        for (path, text) in [(STAMP, "1\n")].into_iter().chain(ASSETS) {
            self.write(path, text.as_bytes())?;
        }
        let make = async |path: String| {
            let bytes = site.file(&path, &Filter::default()).await?;
            self.write(&path, &bytes.with_context(|| format!("nothing is at {path}"))?)
        };
        stream::iter(site.paths()).map(make).buffer_unordered(PARALLEL_REQUESTS).try_collect::<()>().await?;
        Ok(self.0.join(INDEX))
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let file = self.0.join(path);
        let folder = file.parent().expect("a file lies in a folder");
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&file, bytes));
        written.with_context(|| format!("cannot write {}", file.display()))
    }
}
