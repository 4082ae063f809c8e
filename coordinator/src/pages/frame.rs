//! What all pages have around their content, and how they write figures.

use std::borrow::Borrow;

use askama::Template;
use indicatif::HumanCount;
use jiff::Timestamp;

use super::site::Site;

/// Nothing is loaded from elsewhere, and no script or style within a page takes effect.
pub(super) const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
                                 connect-src 'self'; form-action 'self'; base-uri 'none'";

pub(super) struct Frame {
    /// Leads from the page to the top of the site, wherever that is.
    pub(super) root: String,
    /// The path, the label, and whether the page is under it.
    pub(super) tabs: Vec<(&'static str, &'static str, bool)>,
    pub(super) store: String,
    pub(super) is_served: bool,
    pub(super) policy: &'static str,
}

impl Frame {
    /// With no site, it tells nothing about the store.
    pub(super) fn at(path: &str, site: Option<&Site>) -> Self {
        let is_served = site.is_none_or(|site| site.is_served);
        let first = if site.is_some_and(|site| site.only.is_some()) { "Campaign" } else { "Campaigns" };
        let (in_findings, in_workers) = (path.starts_with("findings"), path.starts_with("workers"));
        let mut tabs = vec![
            ("index.html", first, !in_findings && !in_workers),
            ("findings.html", "Findings", in_findings),
        ];
        tabs.extend(is_served.then_some(("workers.html", "Workers", in_workers)));
        let store = site.filter(|_| is_served).map(|site| site.mirror.store.to_string()).unwrap_or_default();
        Self { root: "../".repeat(path.matches('/').count()), tabs, store, is_served, policy: POLICY }
    }
}

/// A page that says why there is nothing else to see.
#[derive(Template)]
#[template(path = "message.html")]
pub(super) struct Message<'a> {
    pub(super) frame: Frame,
    pub(super) title: &'a str,
    pub(super) text: &'a str,
    pub(super) asks_for_token: bool,
}

/// Templates pass fields by reference, and other values as they are.
pub(super) fn number(count: impl Borrow<u64>) -> HumanCount {
    HumanCount(*count.borrow())
}

pub(super) fn moment(time: &Timestamp) -> String {
    time.strftime("%a %-d %b %Y, %H:%M UTC").to_string()
}
