//! Notices as JSON for a URL. The URL is often the secret, so no message shows more than its host.

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use drover_common::refuse;
use itertools::Itertools;
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use url::Url;

use super::notice::Notice;
use super::{Channel, Medium, TIMEOUT};

pub(super) struct Webhook {
    client: reqwest::Client,
    url: Url,
}

impl Webhook {
    pub(super) fn new(url: &str) -> Result<Self> {
        let Some(url) = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme())) else {
            refuse!("--webhook takes a URL that starts with https:// or http://");
        };
        // A redirect would send findings to a place that the user never named.
        Ok(Self {
            client: reqwest::Client::builder().timeout(TIMEOUT).redirect(Policy::none()).build()?,
            url,
        })
    }
}

#[async_trait]
impl Channel for Webhook {
    fn medium(&self) -> Medium {
        Medium::Webhook
    }

    async fn deliver(&self, notice: &Notice) -> Result<()> {
        let mut body = notice.facts.clone();
        body["id"] = notice.id.clone().into();
        body["url"] = notice.link.clone().into();
        body["text"] = [chat_text(&notice.subject)].iter().chain(&notice.link).join("\n").into();
        let host = self.url.host_str().unwrap_or_default();
        let request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        let answer = request.body(body.to_string()).send().await.map_err(reqwest::Error::without_url);
        let status = answer.with_context(|| format!("cannot reach the webhook at {host}"))?.status();
        ensure!(status.is_success(), "the webhook at {host} answers {status}");
        Ok(())
    }
}

/// Chats show `text`. A finding's title must make no link there, and call nobody.
fn chat_text(text: &str) -> String {
    let plain = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("`{}`", plain.replace('`', "'"))
}
