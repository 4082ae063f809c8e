//! Mailpit, a real SMTP server that keeps what it gets.

use std::net::Ipv4Addr;

use drover_testing::{Running, Site, tool, wait_until};
use serde_json::Value;

use crate::{each, web};

pub(crate) struct MailSink {
    api: String,
    _server: Running,
}

impl MailSink {
    pub(crate) const PORT: u16 = 2525;

    pub(crate) fn start(site: &Site, host: Ipv4Addr, flags: &[&str]) -> Self {
        let mut command = site.command(tool("operate").join("bin/mailpit"));
        command.args(["--disable-version-check", "--smtp-disable-rdns"]).args(flags);
        command.args([format!("--smtp={host}:{}", Self::PORT), format!("--listen={host}:8025")]);
        let sink = Self { api: format!("http://{host}:8025/api/v1"), _server: Running::start(&command) };
        let takes_mail = || std::net::TcpStream::connect((host, Self::PORT)).is_ok();
        wait_until("Mailpit", || web::is_up(&format!("{}/messages", sink.api)) && takes_mail());
        sink
    }

    /// The oldest first.
    pub(crate) fn messages(&self) -> Vec<Value> {
        let list = web::get(&format!("{}/messages", self.api)).json();
        let read = |id| web::get(&format!("{}/message/{id}", self.api)).json();
        each(&list["messages"], "ID").into_iter().rev().map(read).collect()
    }

    pub(crate) fn subjects(&self) -> Vec<String> {
        self.messages().iter().map(|message| message["Subject"].as_str().unwrap().to_owned()).collect()
    }
}
