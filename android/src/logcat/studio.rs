//! The JSON that Android Studio saves as a `.logcat` file.

use std::fmt::Write;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    logcat_messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    header: Header,
    message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    log_level: String,
    pid: u32,
    tid: u32,
    #[serde(default)]
    process_name: String,
    tag: String,
    timestamp: Timestamp,
}

#[derive(Deserialize)]
struct Timestamp {
    seconds: u64,
    nanos: u32,
}

/// The same log in Studio's text format; `None` if `log` is no such file.
pub(super) fn as_text(log: &str) -> Option<String> {
    let saved: Saved = serde_json::from_str(log).ok()?;
    let mut text = String::new();
    for Message { header, message } in saved.logcat_messages {
        let Header { log_level, pid, tid, process_name, tag, timestamp: Timestamp { seconds, nanos } } =
            header;
        let level = log_level.get(..1)?;
        for line in message.lines() {
            writeln!(text, "{seconds}.{nanos:09} {pid}-{tid}/{process_name} {level}/{tag}: {line}").ok()?;
        }
    }
    Some(text)
}
