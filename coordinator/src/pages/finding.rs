//! A finding's page, and the files that it links to.

use anyhow::Result;
use askama::Template;
use drover_common::blob::Digest;
use drover_common::finding::{FailureKind, Finding};
use itertools::Itertools;

use super::frame::{Frame, number};
use super::listing::Listing;
use super::site::Site;
use crate::folder;
use crate::view::report::FindingReport;

/// The start of a crash log has the signal and the frames.
const LOG_LINES: usize = 60;

pub(super) struct File {
    path: String,
    pub(super) published: String,
    pub(super) digest: Digest,
}

/// Ends in .txt or .png, so that no browser runs what a tested program wrote.
pub(super) fn published(path: &str) -> String {
    if path.ends_with(".txt") || path.ends_with(".png") { path.to_owned() } else { format!("{path}.txt") }
}

pub(super) fn files(finding: &Finding) -> Vec<File> {
    let is_hidden = |path: &str| path.split('/').any(|part| part.starts_with('.'));
    let file = |(path, digest): (String, Digest)| File { published: published(&path), path, digest };
    folder::files(finding).into_iter().filter(|(path, _)| !is_hidden(path)).map(file).collect()
}

#[derive(Template)]
#[template(path = "finding.html")]
pub(super) struct FindingPage {
    frame: Frame,
    report: FindingReport,
    /// Where the bug is tracked, if that is a web page.
    link: Option<String>,
    /// The test, and what went wrong.
    listings: Vec<Listing>,
    /// The crash log, and the VM's description.
    appendix: Vec<Listing>,
    files: Vec<File>,
    /// Each with its occurrences, and whether the site has its page. The latest first.
    campaigns: Vec<(String, u64, bool)>,
}

impl FindingPage {
    pub(super) async fn read(frame: Frame, site: &Site<'_>, finding: &Finding) -> Result<Self> {
        let (store, files) = (&site.mirror.store, files(finding));
        let report = FindingReport::read(store, finding, site.builds().await?).await?;
        let excerpts = report.excerpts.iter().map(|(path, text)| Listing::of(path, text));
        let (mut appendix, mut listings): (Vec<_>, Vec<_>) =
            excerpts.partition(|listing| listing.title.ends_with("vm.txt"));
        // A reduced case's files sort after the original's.
        let log = files.iter().rfind(|file| file.path.ends_with(".log"));
        if let Some(log) = log {
            let text =
                String::from_utf8_lossy(&store.blob(&log.digest).await?).lines().take(LOG_LINES).join("\n");
            appendix.insert(0, Listing::of(&format!("The start of {}", log.path), &text));
        }
        // What a crashing VM prints is the start of its log.
        let is_in_log = report.summary.kind == FailureKind::Crash && log.is_some();
        listings.extend(report.difference.as_deref().filter(|_| !is_in_log).map(Listing::of_difference));

        let started = |id: &str| site.mirror.campaigns.get(id).map(|view| view.submission.created);
        let campaigns = finding.counts.iter().sorted_by_key(|(id, _)| started(id)).rev();
        let campaigns = campaigns.map(|(id, count)| (id.clone(), *count, site.has_campaign(id))).collect();
        let link =
            finding.known.clone().filter(|link| link.starts_with("https://") || link.starts_with("http://"));
        Ok(Self { frame, report, link, listings, appendix, files, campaigns })
    }
}
