//! Findings as .tgz files that need nothing of Drover.

use anyhow::Result;
use drover_common::finding::Finding;
use drover_common::store::{PARALLEL_REQUESTS, Store};
use drover_common::target::Build;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt};

use crate::catalogue::Catalogue;
use crate::folder::{self, REPORT};
use crate::record::CampaignView;
use crate::view::campaign::CampaignSummary;
use crate::view::markdown;
use crate::view::report::FindingReport;

/// One folder, named after the finding.
pub async fn of_finding(store: &Store, finding: &Finding, builds: &[Build]) -> Result<Vec<u8>> {
    let mut tarball = Tarball::new();
    for (path, bytes) in contents(store, finding, builds).await? {
        tarball.add(&path, &bytes)?;
    }
    tarball.finish()
}

/// One folder, named after the campaign, with a report, its files and a folder for each finding.
pub async fn of_campaign(
    store: &Store,
    view: &CampaignView,
    catalogue: &Catalogue,
    builds: &[Build],
) -> Result<Vec<u8>> {
    let mut tarball = Tarball::new();
    let report = markdown::campaign(&CampaignSummary::of(store, view, catalogue));
    tarball.add(&format!("{}/{REPORT}", view.id()), report.as_bytes())?;
    for (path, parts) in folder::exhibited(&view.record().exhibits).collect::<Vec<_>>() {
        tarball.add(&format!("{}/files/{path}", view.id()), &folder::joined(store, parts).await?)?;
    }
    let folders: Vec<_> =
        view.findings(catalogue).into_iter().map(|finding| contents(store, finding, builds)).collect();
    let mut folders = futures::stream::iter(folders).buffered(PARALLEL_REQUESTS / 4);
    while let Some(files) = folders.try_next().await? {
        for (path, bytes) in files {
            tarball.add(&format!("{}/{path}", view.id()), &bytes)?;
        }
    }
    tarball.finish()
}

async fn contents(store: &Store, finding: &Finding, builds: &[Build]) -> Result<Vec<(String, Vec<u8>)>> {
    let files = folder::files(finding);
    let blobs = try_join_all(files.values().map(|digest| store.blob(digest))).await?;
    let report = markdown::finding(&FindingReport::read(store, finding, builds).await?);
    let files =
        files.into_keys().zip(blobs.into_iter().map(Vec::from)).chain([(REPORT.to_owned(), report.into())]);
    Ok(files.map(|(path, bytes)| (format!("{}/{path}", finding.id), bytes)).collect())
}

struct Tarball(tar::Builder<GzEncoder<Vec<u8>>>);

impl Tarball {
    fn new() -> Self {
        Self(tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default())))
    }

    fn add(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(folder::mode(path));
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(jiff::Timestamp::now().as_second().try_into()?);
        Ok(self.0.append_data(&mut header, path, bytes)?)
    }

    fn finish(self) -> Result<Vec<u8>> {
        Ok(self.0.into_inner()?.finish()?)
    }
}
