//! The list of findings, with its filter and its pages.

use std::ops::Range;

use askama::Template;
use drover_common::finding::Finding;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::frame::{Frame, number};
use super::site::Site;
use crate::view::finding::FindingSummary;

const PER_PAGE: usize = 100;
const KINDS: [&str; 3] = ["crash", "hang", "mismatch"];
const STATES: [&str; 5] = ["reduced", "confirmed", "unconfirmed", "untriaged", "known"];

/// The query of a list. An empty field lets all through.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    /// Words that must all be in a finding's id, title, culprits or target.
    #[serde(skip_serializing_if = "String::is_empty")]
    q: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    state: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    campaign: String,
    /// From 1.
    page: usize,
}

impl Filter {
    fn admits(&self, finding: &FindingSummary, words: &[&str]) -> bool {
        let has_words = || {
            let own = [&finding.id, &finding.title, &finding.target].into_iter();
            let text = own.chain(&finding.culprits).join(" ").to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        (self.kind.is_empty() || self.kind == finding.kind.to_string())
            && (self.state.is_empty() || self.state == finding.standing())
            && (words.is_empty() || has_words())
    }
}

pub(super) struct Pager {
    pub(super) shown: Range<usize>,
    pub(super) total: usize,
    /// The queries of the neighbouring pages.
    pub(super) previous: Option<String>,
    pub(super) next: Option<String>,
}

impl Pager {
    pub(super) fn new(filter: &Filter, total: usize, per_page: usize) -> Self {
        let last = total.div_ceil(per_page).max(1);
        let page = filter.page.clamp(1, last);
        let query = |page| serde_urlencoded::to_string(Filter { page, ..filter.clone() }).ok();
        Self {
            shown: (page - 1) * per_page..total.min(page * per_page),
            total,
            previous: query(page - 1).filter(|_| page > 1),
            next: query(page + 1).filter(|_| page < last),
        }
    }
}

pub(super) struct Row {
    pub(super) finding: FindingSummary,
    /// For the script, which filters where there is no server.
    pub(super) campaigns: Option<String>,
}

impl Row {
    pub(super) fn plain(finding: FindingSummary) -> Self {
        Self { finding, campaigns: None }
    }
}

#[derive(Template)]
#[template(path = "findings.html")]
pub(super) struct FindingsPage<'a> {
    frame: Frame,
    filter: &'a Filter,
    campaigns: Vec<&'a str>,
    rows: Vec<Row>,
    /// In a folder of files, the rest of the list, which a browser need not lay out.
    reserve: Vec<Row>,
    pager: Pager,
}

impl<'a> FindingsPage<'a> {
    pub(super) fn of(frame: Frame, site: &Site<'a>, filter: &'a Filter) -> Self {
        let (mirror, query) = (site.mirror, filter.q.to_lowercase());
        let words = query.split_whitespace().collect_vec();
        let campaign = Some(&*filter.campaign).filter(|id| !id.is_empty());
        let findings = match campaign {
            Some(id) => {
                mirror.campaigns.get(id).map(|view| view.findings(mirror.catalogue())).unwrap_or_default()
            }
            None => site.findings(),
        };
        let row = |finding: &Finding| Row {
            finding: FindingSummary::of(&mirror.store, finding, campaign),
            campaigns: (!site.is_served).then(|| finding.counts.keys().join(" ")),
        };
        let mut rows =
            findings.into_iter().map(row).filter(|row| filter.admits(&row.finding, &words)).collect_vec();
        let pager = Pager::new(filter, rows.len(), PER_PAGE);
        let shown = rows.drain(pager.shown.clone()).collect();
        let campaigns = site.campaigns().into_iter().map(|view| view.id()).collect();
        Self {
            frame,
            filter,
            campaigns,
            rows: shown,
            reserve: if site.is_served { Vec::new() } else { rows },
            pager,
        }
    }
}
