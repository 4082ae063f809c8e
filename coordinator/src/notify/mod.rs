//! Tells people, by mail and webhook, of each campaign that ends and each new finding.

mod mail;
mod notice;
mod outbox;
mod webhook;

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use drover_common::finding::Finding;
use drover_common::refuse;
use drover_common::store::Store;
use serde::{Deserialize, Serialize};
use url::Url;

use self::mail::{MailFlags, Mailer};
use self::notice::Notice;
use self::outbox::Outbox;
use self::webhook::Webhook;
use crate::hooks::{Hooks, NoHooks};
use crate::record::{CampaignView, State};
use crate::review::Review;
use crate::view::report::FindingReport;
use crate::weekly::Run;

/// How long a server may take over one notice.
const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Notifications, which run, resume, weekly and serve send")]
pub(crate) struct NotifyFlags {
    #[command(flatten)]
    mail: MailFlags,

    /// POST each notification here, as JSON
    #[arg(long, env = "DROVER_WEBHOOK", hide_env_values = true, value_name = "URL", global = true)]
    #[arg(hide_short_help = true)]
    webhook: Option<String>,

    /// What to tell of
    #[arg(long, env = "DROVER_NOTIFY_ON", value_name = "EVENT", value_delimiter = ',', global = true)]
    #[arg(default_value = "campaigns,findings", ignore_case = true, hide_short_help = true)]
    notify_on: Vec<Topic>,

    /// Where readers reach the pages, for links in notifications
    #[arg(long, env = "DROVER_URL", value_name = "URL", global = true, hide_short_help = true)]
    pages_url: Option<Url>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Topic {
    Campaigns,
    Findings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Medium {
    Mail,
    Webhook,
}

#[async_trait]
trait Channel: Send + Sync {
    fn medium(&self) -> Medium;

    /// Its errors hold no secret.
    async fn deliver(&self, notice: &Notice) -> Result<()>;
}

impl NotifyFlags {
    fn channels(&self) -> Result<Vec<Box<dyn Channel>>> {
        let mut channels: Vec<Box<dyn Channel>> = Vec::new();
        if let Some(mailer) = Mailer::new(&self.mail)? {
            channels.push(Box::new(mailer));
        }
        if let Some(url) = &self.webhook {
            channels.push(Box::new(Webhook::new(url)?));
        }
        Ok(channels)
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.channels().map(drop)
    }

    /// Also starts to deliver what earlier processes could not.
    pub(crate) fn hooks(&self, store: &Store) -> Result<Arc<dyn Hooks>> {
        let channels = self.channels()?;
        if channels.is_empty() {
            return Ok(Arc::new(NoHooks));
        }
        Ok(Arc::new(Notifier {
            flags: self.clone(),
            store: store.clone(),
            outbox: Outbox::start(store, channels),
        }))
    }

    /// Sends a test message through each channel, and returns their kinds.
    pub(crate) async fn try_out(&self) -> Result<Vec<Medium>> {
        let channels = self.channels()?;
        if channels.is_empty() {
            refuse!("there is nobody to notify: give --smtp with --mail-to, or --webhook");
        }
        for channel in &channels {
            channel.deliver(&Notice::test(self.pages_url.as_ref())).await?;
        }
        Ok(channels.iter().map(|channel| channel.medium()).collect())
    }
}

struct Notifier {
    flags: NotifyFlags,
    store: Store,
    outbox: Arc<Outbox>,
}

impl Notifier {
    async fn post_campaign(&self, campaign: &str) -> Result<()> {
        let review = Review::read(&self.store, campaign).await?;
        // Whoever interrupted it knows, and it will go on.
        if !review.summary.state.has_ended() || review.summary.state == State::Interrupted {
            return Ok(());
        }
        let notice = Notice::of_campaign(&review, self.flags.pages_url.as_ref())?;
        self.outbox.post(&notice, &[Medium::Mail, Medium::Webhook]).await
    }

    async fn post_finding(&self, finding: &Finding) -> Result<()> {
        for campaign in finding.counts.keys() {
            // That campaign's own notice has told of it.
            if CampaignView::open(&self.store, campaign).await?.state().is_final() {
                return Ok(());
            }
        }
        let report = FindingReport::read(&self.store, finding, &self.store.builds().await?).await?;
        let notice = Notice::of_finding(&self.store, &report, self.flags.pages_url.as_ref())?;
        // A weekly run is read in one mail, at its end.
        let is_weekly = finding.counts.keys().all(|campaign| Run::parse(campaign).is_some());
        self.outbox
            .post(&notice, if is_weekly { &[Medium::Webhook] } else { &[Medium::Mail, Medium::Webhook] })
            .await
    }
}

/// Trouble here must not stop the campaigns, so it is only logged.
#[async_trait]
impl Hooks for Notifier {
    async fn campaign_ended(&self, campaign: &str) {
        let is_wanted = self.flags.notify_on.contains(&Topic::Campaigns);
        let posted = if is_wanted { self.post_campaign(campaign).await } else { Ok(()) };
        // The process may be about to end.
        if let Err(error) = posted.and(self.outbox.flush().await) {
            tracing::error!(campaign, "cannot tell of a campaign's end: {error:#}");
        }
    }

    async fn finding_settled(&self, finding: &Finding) {
        let is_wanted = self.flags.notify_on.contains(&Topic::Findings) && finding.known.is_none();
        if is_wanted && let Err(error) = self.post_finding(finding).await {
            tracing::error!(finding = finding.id, "cannot tell of a finding: {error:#}");
        }
    }
}
