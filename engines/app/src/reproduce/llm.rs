//! Asks the user's language model for a report's steps, in the app's own labels.

use std::time::Duration;

use anyhow::{Context, Result};
use drover_analysis::Label;
use drover_common::refuse;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::report::BugReport;

const TIME_LIMIT: Duration = Duration::from_secs(180);
/// Some 2,000 tokens.
const MAX_LABELS: usize = 500;
const TASK: &str = "Turn the bug report into the steps that make the Android app crash, from a fresh install, with the app \
    already open. Add the steps that the reporter left out. Name widgets by the app's own labels. Answer with one step a \
    line and nothing else. The steps are: tap \"LABEL\", long-press \"LABEL\", double-tap \"LABEL\", turn-on \"LABEL\", \
    turn-off \"LABEL\", type \"TEXT\" into \"LABEL\", swipe up|down|left|right, menu, enter, back, rotate, home, restart, wait.";

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "language-model")]
pub(super) struct Llm {
    /// An OpenAI-compatible endpoint, such as http://localhost:11434/v1, which gets the report and the app's labels
    /// and proposes steps. Its key is $DROVER_LLM_KEY
    #[arg(long, value_name = "URL", requires = "report")]
    pub llm: Option<reqwest::Url>,

    /// The model to ask there
    #[arg(long, value_name = "NAME", requires = "llm")]
    llm_model: Option<String>,
}

impl Llm {
    /// `None` if there is no endpoint, or its answer has no step. Blocks.
    pub(super) fn propose(&self, report: &str, labels: &[Label]) -> Result<Option<BugReport>> {
        let Some(base) = &self.llm else { return Ok(None) };
        let labels =
            labels.iter().map(|label| &label.text).filter(|text| (1..60).contains(&text.len())).unique();
        let question =
            format!("The app's labels:\n{}\n\nThe report:\n{report}", labels.take(MAX_LABELS).join("\n"));
        let messages =
            json!([{ "role": "system", "content": TASK }, { "role": "user", "content": question }]);
        let mut body = json!({ "messages": messages });
        if let Some(model) = &self.llm_model {
            body["model"] = model.as_str().into();
        }
        let mut url = base.clone();
        url.set_path(&format!(
            "{}/chat/completions",
            base.path().trim_end_matches('/').trim_end_matches("/chat/completions")
        ));
        let answer = match tokio::runtime::Handle::current().block_on(ask(url, &body)) {
            Ok(answer) => answer,
            Err(error) => refuse!("--llm: {} gave no steps: {error:#}", base.host_str().unwrap_or("it")),
        };
        Ok(Some(BugReport::of_loose_listing(&answer)).filter(|proposal| !proposal.instructions.is_empty()))
    }
}

async fn ask(url: reqwest::Url, body: &Value) -> Result<String> {
    // A redirect would take the report to a place that the user did not name.
    let client =
        reqwest::Client::builder().timeout(TIME_LIMIT).redirect(reqwest::redirect::Policy::none()).build()?;
    let mut request = client.post(url).header("content-type", "application/json").body(body.to_string());
    if let Ok(key) = std::env::var("DROVER_LLM_KEY") {
        request = request.bearer_auth(key);
    }
    let reply = async { request.send().await?.error_for_status()?.bytes().await };
    let reply: Value = serde_json::from_slice(&reply.await.map_err(reqwest::Error::without_url)?)?;
    Ok(reply["choices"][0]["message"]["content"].as_str().context("its answer has no message")?.to_owned())
}
