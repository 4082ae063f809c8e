//! The store's browsable folders: each finding's, kept in step with the catalogue, and a campaign's files.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;
use drover_common::blob::{Digest, Files};
use drover_common::exhibits::Exhibits;
use drover_common::finding::{Finding, FindingId};
use drover_common::store::{PARALLEL_REQUESTS, Store};
use drover_common::target::Build;
use drover_common::wire;
use futures::{StreamExt, TryStreamExt};

use crate::catalogue::Catalogue;
use crate::view::markdown;
use crate::view::report::FindingReport;

pub(crate) const REPORT: &str = "report.md";
/// Says what the folder holds, so that only what differs is written.
const MANIFEST: &str = ".manifest";
const PARALLEL_FOLDERS: usize = 8;

pub(crate) fn key(finding: &str) -> String {
    format!("findings/{finding}")
}

/// The best sample's files, overlaid by those of its analysis. Paths that could leave a folder are left out.
pub(crate) fn files(finding: &Finding) -> Files {
    let best = finding.best();
    let all = best.failure.files.iter().chain(best.analysis.iter().flat_map(|analysis| &analysis.files));
    let usable = all.filter(|(path, _)| is_plain(path) && ![REPORT, MANIFEST].contains(&path.as_str()));
    usable.map(|(path, digest)| (path.clone(), *digest)).collect()
}

fn is_plain(path: &str) -> bool {
    !path.contains(char::is_control) && path.split('/').all(|part| !["", ".", ".."].contains(&part))
}

pub(crate) fn exhibits_key(campaign: &str) -> String {
    format!("campaigns/{campaign}/files")
}

/// A campaign's files, each with its parts.
pub(crate) fn exhibited(exhibits: &Exhibits) -> impl Iterator<Item = (&str, &[Digest])> {
    exhibits.files.iter().map(|(path, parts)| (path.as_str(), &parts[..])).filter(|(path, _)| is_plain(path))
}

pub(crate) async fn joined(store: &Store, parts: &[Digest]) -> Result<Vec<u8>> {
    let parts = futures::stream::iter(parts.to_vec()).map(|part| async move { store.blob(&part).await });
    Ok(parts.buffered(PARALLEL_REQUESTS).try_collect::<Vec<_>>().await?.concat())
}

pub(crate) async fn write_exhibits(store: &Store, campaign: &str, exhibits: &Exhibits) -> Result<()> {
    for (path, parts) in exhibited(exhibits).collect::<Vec<_>>() {
        store.put(&format!("{}/{path}", exhibits_key(campaign)), joined(store, parts).await?).await?;
    }
    Ok(())
}

pub(crate) fn mode(path: &str) -> u32 {
    if path.ends_with(".sh") { 0o755 } else { 0o644 }
}

pub(crate) async fn keep(
    store: &Store,
    catalogue: &Catalogue,
    ids: &BTreeSet<FindingId>,
    builds: &[Build],
) -> Result<()> {
    let each = |id: FindingId| async move {
        match catalogue.get(&id).filter(|finding| finding.id == id) {
            Some(finding) => update(store, finding, builds).await,
            None => remove(store, &id).await,
        }
    };
    futures::stream::iter(ids.clone()).map(each).buffer_unordered(PARALLEL_FOLDERS).try_collect().await
}

async fn update(store: &Store, finding: &Finding, builds: &[Build]) -> Result<()> {
    let key_of = |path: &str| format!("{}/{path}", key(&finding.id));
    let report = markdown::finding(&FindingReport::read(store, finding, builds).await?);
    let mut wanted = files(finding);
    wanted.insert(REPORT.to_owned(), Digest::of(&report));
    let present: Files = store.get_record(&key_of(MANIFEST)).await?.unwrap_or_default();

    for path in present.keys().filter(|path| !wanted.contains_key(*path)) {
        store.delete(&key_of(path)).await?;
    }
    for (path, digest) in wanted.iter().filter(|(path, digest)| present.get(*path) != Some(digest)) {
        let bytes = if path == REPORT { report.clone().into() } else { store.blob(digest).await? };
        store.put(&key_of(path), bytes).await?;
        if let Some(file) = store.path_of(&key_of(path)).filter(|_| mode(path) & 0o111 != 0) {
            // Some shared folders have no modes, and `sh run.sh` works there too.
            _ = tokio::fs::set_permissions(file, Permissions::from_mode(mode(path))).await;
        }
    }
    if present != wanted {
        store.put(&key_of(MANIFEST), wire::encode(&wanted)).await?;
    }
    Ok(())
}

/// Only what Drover put there goes: a user may have been working in the folder.
async fn remove(store: &Store, id: &str) -> Result<()> {
    let key_of = |path: &str| format!("{}/{path}", key(id));
    let Some(present) = store.get_record::<Files>(&key_of(MANIFEST)).await? else { return Ok(()) };
    for path in present.keys().map(String::as_str).chain([MANIFEST]) {
        store.delete(&key_of(path)).await?;
    }
    if let Some(folder) = store.path_of(&key(id)) {
        let inside = present.keys().flat_map(|path| std::path::Path::new(path).ancestors().skip(1));
        for subfolder in inside.collect::<BTreeSet<_>>().into_iter().rev() {
            _ = tokio::fs::remove_dir(folder.join(subfolder)).await;
        }
    }
    Ok(())
}
