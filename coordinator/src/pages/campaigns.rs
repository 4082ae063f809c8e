//! The pages of campaigns and workers.

use askama::Template;
use drover_common::chart::Chart;

use super::finding::published;
use super::findings::{Filter, Pager, Row};
use super::frame::{Frame, moment, number};
use super::map::Drawing;
use super::plot::Plot;
use super::site::Site;
use crate::catalogue::Catalogue;
use crate::cluster::ClusterStatus;
use crate::record::CampaignView;
use crate::review::{Fate, Review};
use crate::view::campaign::CampaignSummary;
use crate::view::overview::targets;
use crate::view::text::{command, counted, time};

/// Each row takes a pass over all findings.
const CAMPAIGNS_PER_PAGE: usize = 25;
/// How many findings of a group, and units set aside, a campaign's page lists.
const LISTED: usize = 100;

#[derive(Template)]
#[template(path = "campaigns.html")]
pub(super) struct CampaignsPage<'a> {
    frame: Frame,
    rows: Vec<CampaignRow<'a>>,
    pager: Pager,
}

struct CampaignRow<'a> {
    view: &'a CampaignView,
    /// Without its findings.
    summary: CampaignSummary,
    findings: u64,
}

impl<'a> CampaignsPage<'a> {
    pub(super) fn of(frame: Frame, site: &Site<'a>, filter: &Filter) -> Self {
        let (mirror, mut campaigns) = (site.mirror, site.campaigns());
        campaigns.sort_by_key(|view| view.state().has_ended());
        let pager =
            Pager::new(filter, campaigns.len(), if site.is_served { CAMPAIGNS_PER_PAGE } else { usize::MAX });
        let row = |view: &&'a CampaignView| CampaignRow {
            view,
            summary: CampaignSummary::of(&mirror.store, view, &Catalogue::default())
                .in_cluster(mirror.cluster.as_ref()),
            findings: view.findings(mirror.catalogue()).len() as u64,
        };
        Self { frame, rows: campaigns[pager.shown.clone()].iter().map(row).collect(), pager }
    }
}

#[derive(Template)]
#[template(path = "campaign.html")]
pub(super) struct CampaignPage<'a> {
    frame: Frame,
    view: &'a CampaignView,
    review: Review,
    has_baseline_page: bool,
}

struct Group {
    fate: Fate,
    rows: Vec<Row>,
    count: u64,
}

impl<'a> CampaignPage<'a> {
    pub(super) fn of(frame: Frame, site: &Site, view: &'a CampaignView) -> Self {
        let review = site.mirror.review(view);
        Self {
            frame,
            view,
            has_baseline_page: review.baseline().is_some_and(|id| site.has_campaign(id)),
            review,
        }
    }

    fn resume_command(&self) -> String {
        command(&self.review.summary.store, &format!("resume {}", self.view.id()))
    }

    /// The campaign that has hit the findings of a group.
    fn counted_in(&self, fate: Fate) -> &str {
        let is_past = matches!(fate, Fate::Fixed | Fate::NotRetested);
        self.review.baseline().filter(|_| is_past).unwrap_or(self.view.id())
    }

    /// What a weekly run has not come to yet is left out while it goes on.
    fn groups(&self) -> Vec<Group> {
        let groups = self.review.groups().into_iter();
        let groups = groups.filter(|(fate, _)| *fate != Fate::NotRetested || self.view.state().has_ended());
        groups
            .map(|(fate, findings)| Group {
                fate,
                rows: findings.iter().take(LISTED).cloned().map(Row::plain).collect(),
                count: findings.len() as u64,
            })
            .collect()
    }
}

#[derive(Template)]
#[template(path = "workers.html")]
pub(super) struct WorkersPage<'a> {
    frame: Frame,
    cluster: Option<&'a ClusterStatus>,
    load: String,
}

impl<'a> WorkersPage<'a> {
    pub(super) fn of(frame: Frame, site: &Site<'a>) -> Self {
        let cluster = site.mirror.cluster.as_ref();
        let workers = || cluster.iter().flat_map(|cluster| &cluster.workers);
        let (busy, slots) = workers().fold((0, 0), |(busy, slots), one| (busy + one.busy, slots + one.slots));
        let (members, slots) = (counted(workers().count() as u64, "worker"), counted(slots as u64, "slot"));
        Self { frame, cluster, load: format!("{members}, with {} of {slots} busy", number(busy as u64)) }
    }
}
