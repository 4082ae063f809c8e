//! What a notification says.

use anyhow::Result;
use drover_common::store::Store;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::review::Review;
use crate::view::report::FindingReport;
use crate::view::text::{one_line, printable};

const SUBJECT_CHARS: usize = 160;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Notice {
    /// The same for each attempt to tell of one event, and different for all other events of all stores.
    pub(super) id: String,
    pub(super) subject: String,
    pub(super) link: Option<String>,
    pub(super) body: String,
    /// An object for programs, with the `event` and what it is about.
    pub(super) facts: Value,
}

impl Notice {
    fn new(id: String, subject: &str, body: &str, facts: Value, pages: Option<&Url>, page: &str) -> Self {
        Self {
            id,
            subject: one_line(subject).chars().take(SUBJECT_CHARS).collect(),
            link: pages.map(|pages| format!("{}/{page}", pages.as_str().trim_end_matches('/'))),
            body: printable(body),
            facts,
        }
    }

    /// A campaign that has failed may be resumed, and then has another end to tell of.
    pub(super) fn of_campaign(review: &Review, pages: Option<&Url>) -> Result<Self> {
        let (campaign, state) = (&review.summary.campaign, review.summary.state);
        let id = format!("{state}.{campaign}.{}", review.summary.store.id());
        let facts = json!({ "event": "campaign_ended", "campaign": serde_json::to_value(review)? });
        Ok(Self::new(
            id,
            &review.headline(),
            &review.to_string(),
            facts,
            pages,
            &format!("campaigns/{campaign}.html"),
        ))
    }

    pub(super) fn of_finding(store: &Store, report: &FindingReport, pages: Option<&Url>) -> Result<Self> {
        let finding = &report.summary;
        let id = format!("finding.{}.{}", finding.id, store.id());
        let subject = format!("New {} {}: {}", finding.kind, finding.id, finding.title);
        let facts = json!({ "event": "finding_new", "finding": serde_json::to_value(finding)? });
        Ok(Self::new(
            id,
            &subject,
            &report.to_string(),
            facts,
            pages,
            &format!("findings/{}.html", finding.id),
        ))
    }

    pub(super) fn test(pages: Option<&Url>) -> Self {
        let (id, body) =
            (format!("test.{:x}", rand::random::<u64>()), "`coord notify` sent this. Notifications work.");
        Self::new(id, "A test", body, json!({ "event": "test" }), pages, "")
    }
}
