//! HTTP for tests that block.

use std::sync::LazyLock;

use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use tokio::runtime::Runtime;

pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
pub(crate) static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    Client::builder().no_proxy().redirect(Policy::none()).pool_max_idle_per_host(0).build().unwrap()
});

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
}

/// `None` if nothing listens.
pub(crate) fn send(request: RequestBuilder) -> Option<Answer> {
    RUNTIME.block_on(async {
        let answer = request.send().await.ok()?;
        let (status, headers) = (answer.status().as_u16(), answer.headers().clone());
        Some(Answer { status, headers, text: String::from_utf8_lossy(&answer.bytes().await.ok()?).into() })
    })
}

pub(crate) fn is_up(url: &str) -> bool {
    send(CLIENT.get(url)).is_some_and(|answer| answer.status == 200)
}

#[track_caller]
pub(crate) fn get(url: &str) -> Answer {
    send(CLIENT.get(url)).unwrap_or_else(|| panic!("nothing answers at {url}"))
}

impl Answer {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }
}
