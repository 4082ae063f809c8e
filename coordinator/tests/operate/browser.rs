//! Headless Chromium, through WebDriver.

use std::path::Path;

use drover_testing::{Running, Site, eventually};
use serde_json::{Value, json};

use crate::web::{CLIENT, send};

pub(crate) struct Browser {
    session: String,
    _driver: Running,
}

impl Browser {
    /// Downloads go to the site's folder.
    pub(crate) fn start(site: &Site) -> Self {
        let mut driver = Running::start(site.command("sh").args(["-c", "exec chromedriver --port=0 >&2"]));
        let port = driver.wait_for("started successfully on port ");
        let sessions = format!("http://127.0.0.1:{}/session", port.trim_end_matches('.'));
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            // Chromium then ends with its driver.
            "--remote-debugging-pipe",
        ];
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let options = json!({ "args": flags, "prefs": { "download.default_directory": site.path("") } });
        let wishes = json!({ "goog:chromeOptions": options, "timeouts": { "implicit": 60_000 } });
        let session = post(&sessions, &json!({ "capabilities": { "alwaysMatch": wishes } }));
        Self { session: format!("{sessions}/{}", session["sessionId"].as_str().unwrap()), _driver: driver }
    }

    pub(crate) fn open(&self, url: &str) {
        self.command("url", &json!({ "url": url }));
    }

    pub(crate) fn open_file(&self, file: &Path) {
        self.open(url::Url::from_file_path(file).unwrap().as_str());
    }

    /// Clicks the link that holds these words.
    pub(crate) fn follow(&self, words: &str) {
        self.act("partial link text", words, "click", &json!({}));
    }

    pub(crate) fn click(&self, selector: &str) {
        self.act("css selector", selector, "click", &json!({}));
    }

    pub(crate) fn type_into(&self, selector: &str, text: &str) {
        self.act("css selector", selector, "value", &json!({ "text": text }));
    }

    pub(crate) fn evaluate(&self, expression: &str) -> Value {
        self.command("execute/sync", &json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// Waits until a reader can see these words.
    #[track_caller]
    pub(crate) fn sees(&self, words: &str) {
        eventually(&format!("{words:?} on the page"), || {
            self.evaluate("document.body?.innerText").as_str()?.contains(words).then_some(())
        });
    }

    /// A live page may replace the element between the two steps.
    fn act(&self, using: &str, value: &str, action: &str, body: &Value) {
        eventually(value, || {
            let found = self.command("element", &json!({ "using": using, "value": value }));
            let element = found.as_object()?.values().next()?.as_str()?;
            let request = CLIENT.post(format!("{}/element/{element}/{action}", self.session));
            let answer = send(request.body(body.to_string()))?;
            (!answer.text.contains("stale element")).then(|| answer.json())
        });
    }

    fn command(&self, name: &str, body: &Value) -> Value {
        post(&format!("{}/{name}", self.session), body)
    }
}

fn post(url: &str, body: &Value) -> Value {
    send(CLIENT.post(url).body(body.to_string())).expect("chromedriver answers").json()["value"].take()
}

impl Drop for Browser {
    fn drop(&mut self) {
        send(CLIENT.delete(&self.session));
    }
}
