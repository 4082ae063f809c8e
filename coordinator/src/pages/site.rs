//! Which file is at which path.

use anyhow::Result;
use askama::Template;
use drover_common::finding::Finding;
use drover_common::target::Build;
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::campaigns::{CampaignPage, CampaignsPage, WorkersPage};
use super::finding::{self, FindingPage};
use super::findings::{Filter, FindingsPage};
use super::frame::Frame;
use super::mirror::Mirror;
use crate::record::CampaignView;
use crate::{folder, junit, tarball};

pub(super) const INDEX: &str = "index.html";
pub(super) const ASSETS: [(&str, &str); 3] = [
    ("style.css", include_str!("../../templates/style.css")),
    ("script.js", include_str!("../../templates/script.js")),
    ("icon.svg", include_str!("../../templates/icon.svg")),
];

pub(super) struct Site<'a> {
    pub(super) mirror: &'a Mirror,
    /// If not, it is a folder of files: nothing changes, and no query can be answered.
    pub(super) is_served: bool,
    /// The one campaign that it is about, if it is not about all.
    pub(super) only: Option<&'a CampaignView>,
    builds: OnceCell<Vec<Build>>,
}

impl<'a> Site<'a> {
    pub(super) fn new(mirror: &'a Mirror, is_served: bool, only: Option<&'a CampaignView>) -> Self {
        Self { mirror, is_served, only, builds: OnceCell::new() }
    }

    /// The latest first.
    pub(super) fn campaigns(&self) -> Vec<&'a CampaignView> {
        let all = self.mirror.campaigns.values().filter(|view| self.has_campaign(view.id()));
        all.sorted_by_key(|view| view.submission.created).rev().collect()
    }

    pub(super) fn has_campaign(&self, id: &str) -> bool {
        self.only.is_none_or(|only| only.id() == id)
    }

    pub(super) fn findings(&self) -> Vec<&'a Finding> {
        let catalogue = self.mirror.catalogue();
        let Some(only) = self.only else { return catalogue.list(None) };
        let review = self.mirror.review(only);
        let listed = review.groups().into_iter().flat_map(|(_, findings)| findings);
        listed.filter_map(|finding| catalogue.get(&finding.id)).collect()
    }

    /// Of every file that is linked to, but for the assets.
    pub(super) fn paths(&self) -> Vec<String> {
        let mut paths = vec![INDEX.to_owned(), "findings.html".to_owned()];
        for view in self.campaigns() {
            paths.extend(["html", "tgz", "xml"].map(|ending| format!("campaigns/{}.{ending}", view.id())));
            let files = folder::exhibited(&view.record().exhibits);
            paths.extend(
                files.map(|(path, _)| format!("campaigns/{}/{}", view.id(), finding::published(path))),
            );
        }
        for found in self.findings() {
            paths.extend(["html", "tgz"].map(|ending| format!("findings/{}.{ending}", found.id)));
            paths.extend(
                finding::files(found).iter().map(|file| format!("findings/{}/{}", found.id, file.published)),
            );
        }
        paths
    }

    pub(super) async fn file(&self, path: &str, filter: &Filter) -> Result<Option<Vec<u8>>> {
        let frame = Frame::at(path, Some(self));
        let page = match (path, path.split_once('/'), self.only) {
            (_, Some(("campaigns", name)), _) => return self.campaign_file(frame, name).await,
            (_, Some(("findings", name)), _) => return self.finding_file(frame, name).await,
            (INDEX, _, Some(only)) => CampaignPage::of(frame, self, only).render()?,
            (INDEX, _, None) => CampaignsPage::of(frame, self, filter).render()?,
            ("findings.html", ..) => FindingsPage::of(frame, self, filter).render()?,
            ("workers.html", ..) => WorkersPage::of(frame, self).render()?,
            _ => return Ok(None),
        };
        Ok(Some(page.into()))
    }

    async fn campaign_file(&self, frame: Frame, name: &str) -> Result<Option<Vec<u8>>> {
        if let Some((id, published)) = name.split_once('/') {
            return self.exhibit(id, published).await;
        }
        let (mirror, (id, ending)) = (self.mirror, name.rsplit_once('.').unwrap_or_default());
        let Some(view) = mirror.campaigns.get(id) else { return Ok(None) };
        Ok(Some(match ending {
            "html" => CampaignPage::of(frame, self, view).render()?.into(),
            "xml" => junit::render(&mirror.review(view))?.into(),
            "tgz" => {
                tarball::of_campaign(&mirror.store, view, mirror.catalogue(), self.builds().await?).await?
            }
            _ => return Ok(None),
        }))
    }

    async fn exhibit(&self, campaign: &str, published: &str) -> Result<Option<Vec<u8>>> {
        let Some(view) = self.mirror.campaigns.get(campaign) else { return Ok(None) };
        let file = folder::exhibited(&view.record().exhibits)
            .find(|(path, _)| finding::published(path) == published);
        let Some((_, parts)) = file else { return Ok(None) };
        folder::joined(&self.mirror.store, parts).await.map(Some)
    }

    async fn finding_file(&self, frame: Frame, name: &str) -> Result<Option<Vec<u8>>> {
        let (store, (id, rest)) = (&self.mirror.store, name.split_at(name.find(['.', '/']).unwrap_or(0)));
        let Some(found) = self.mirror.catalogue().get(id) else { return Ok(None) };
        Ok(Some(match rest {
            ".html" => FindingPage::read(frame, self, found).await?.render()?.into(),
            ".tgz" => tarball::of_finding(store, found, self.builds().await?).await?,
            _ => match finding::files(found)
                .iter()
                .find(|file| rest.strip_prefix('/') == Some(&file.published))
            {
                Some(file) => store.blob(&file.digest).await?.into(),
                None => return Ok(None),
            },
        }))
    }

    pub(super) async fn builds(&self) -> Result<&[Build]> {
        Ok(self.builds.get_or_try_init(|| self.mirror.store.builds()).await?)
    }
}
