use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use drover_common::finding::FailureKind::Crash;
use drover_common::wire::Payload;
use drover_coordinator::record::State;
use drover_testing::{Nats, Signal, site, wait_until};
use serde_json::Value;
use tokio::net::TcpListener;

use crate::history::History;
use crate::mail_sink::MailSink;
use crate::web::RUNTIME;
use crate::{each, own_host};

/// A webhook that answers its first `refusals` calls with an error. Returns its URL, and all that it was sent.
fn webhook(refusals: usize) -> (String, impl Fn() -> Value) {
    let calls = Arc::new(Mutex::new(Vec::<Value>::new()));
    let kept = calls.clone();
    let take = async move |body: String| {
        let mut calls = kept.lock().unwrap();
        calls.push(serde_json::from_str(&body).unwrap());
        if calls.len() > refusals { StatusCode::OK } else { StatusCode::BAD_GATEWAY }
    };
    let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}/secret-path", listener.local_addr().unwrap());
    RUNTIME.spawn(axum::serve(listener, Router::new().fallback(take)).into_future());
    (url, move || calls.lock().unwrap().clone().into())
}

#[test]
fn each_event_is_told_once_through_outages_and_restarts() {
    let (mut site, nats, host) = (site!(), Nats::start(), own_host());
    let (url, calls) = webhook(1);
    site.use_nats(&nats).set("DROVER_WEBHOOK", &url).set("DROVER_URL", "https://drover.example.com/pages/");
    site.set("DROVER_SMTP", format!("smtp://{host}:{}", MailSink::PORT));
    site.set("DROVER_MAIL_TO", "a@example.com, \"Team, VM\" <b@example.com>");

    // With no worker, the campaign stays open.
    site.run("submit java --tests 8 --name open").exits(0);
    let history = History::of(&site);
    let title = "SIGSEGV <!channel> in größe\r\nBcc: c@example.com";
    history.campaign("past", State::Finished, Payload::default());
    history.hit("past", [history.failure(Crash, "old", &[])]);
    history.hit("open", ["old", title].map(|title| history.failure(Crash, title, &[])));

    let mut first = site.start("serve --lease 2s");
    first.wait_for("cannot send mail through");
    first.wait_for("answers 502");
    let sink = MailSink::start(&site, host, &[]);
    let mut second = site.start("serve --lease 2s");
    second.wait_for("standing by");
    let sent = || (first.log() + &second.log()).matches("sent a notification").count();
    wait_until("both retries", || sent() == 2);
    assert!(!first.log().contains("secret-path"));

    first.signal(Signal::TERM);
    first.wait().exits(0);
    second.wait_for("took up a campaign");
    site.run("cancel open").exits(0);
    wait_until("the campaign's notices", || sink.subjects().len() >= 2 && each(&calls(), "event").len() >= 3);

    let (messages, calls) = (sink.messages(), calls());
    let id = calls[0]["finding"]["id"].as_str().unwrap();
    let subject = format!("[Drover] New crash {id}: SIGSEGV <!channel> in größe Bcc: c@example.com");
    assert_eq!(sink.subjects(), [&subject, "[Drover] open (cancelled): 2 findings"]);
    assert_eq!(each(&messages[0]["To"], "Address"), ["a@example.com", "b@example.com"]);
    assert!(each(&messages[0]["Bcc"], "Address").is_empty());
    assert!(
        messages[1]["Text"]
            .as_str()
            .unwrap()
            .starts_with("https://drover.example.com/pages/campaigns/open.html")
    );

    assert_eq!(each(&calls, "event"), ["finding_new", "finding_new", "campaign_ended"]);
    assert_eq!(calls[0], calls[1], "a retry is the same notice");
    assert_eq!(calls[1]["finding"]["title"], title);
    assert!(calls[1]["text"].as_str().unwrap().contains("&lt;!channel&gt;"));
    assert_eq!(calls[2]["campaign"]["state"], "cancelled");
}

#[test]
fn a_password_goes_only_over_tls() {
    let (mut site, plain, secure) = (site!(), own_host(), own_host());
    site.shell(&format!(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate \
         -subj /CN=mail -addext subjectAltName=IP:{secure} -addext basicConstraints=CA:FALSE"
    ))
    .exits(0);
    site.write("users", "drover:pass/word\n");
    site.set("SSL_CERT_FILE", site.path("certificate")).set("DROVER_MAIL_TO", "a@example.com");
    let notify =
        |host| site.run(&format!("notify --smtp smtp://drover:pass%2Fword@{host}:{}", MailSink::PORT));

    let sink = MailSink::start(&site, plain, &["--smtp-auth-accept-any", "--smtp-auth-allow-insecure"]);
    assert!(!notify(plain).exits(3).says("STARTTLS").stderr.contains("pass%2F"));
    assert!(sink.subjects().is_empty());

    let flags = ["--smtp-tls-cert=certificate", "--smtp-tls-key=key", "--smtp-auth-file=users"];
    let sink = MailSink::start(&site, secure, &flags);
    notify(secure).exits(0).says("Sent a test by mail.");
    assert_eq!(sink.subjects(), ["[Drover] A test"]);
}

#[test]
fn half_a_setting_is_refused_before_a_campaign_starts() {
    let site = site!();
    site.run("notify").exits(2).says("nobody to notify");
    site.run("run java --mail-to a@example.com").exits(2).says("both --smtp");
    site.run("run java --mail-to a@example.com --smtp no-url").exits(2).says("--smtp takes smtp://");
    site.run("run java --webhook no-url").exits(2).says("--webhook takes a URL");
    assert!(!site.path("drover-store").exists());
}
