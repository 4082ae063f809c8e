//! A cluster for a test to use, and what its users see of it.

use drover_testing::{Nats, Running, Signal, Site, eventually, wait_until};
use serde_json::Value;

use crate::{Journal, assert_each_counted_once, column, has_results, status_when, toy_site};

/// For tests that wait for a lease to end.
pub(crate) const SHORT_LEASE: &str = "--lease 3s";

pub(crate) struct Cluster {
    pub(crate) site: Site,
    pub(crate) nats: Nats,
}

impl Cluster {
    /// With a folder as its store, and no process yet but NATS.
    pub(crate) fn new() -> Self {
        let (mut site, nats) = (toy_site(), Nats::start());
        site.use_nats(&nats);
        Self { site, nats }
    }

    pub(crate) fn serve(&self, flags: &str) -> Running {
        self.site.start(&format!("serve --listen 127.0.0.1:0 {flags}"))
    }

    pub(crate) fn lead(&self, flags: &str) -> Running {
        let mut coordinator = self.serve(flags);
        coordinator.wait_for("leading");
        coordinator
    }

    pub(crate) fn worker(&self, flags: &str) -> Running {
        let mut worker = self.site.start(&format!("worker {flags}"));
        worker.wait_for("started");
        worker
    }

    pub(crate) fn toy_worker(&self, slots: usize) -> Running {
        self.worker(&format!("--vm toy --slots {slots}"))
    }

    pub(crate) fn submit(&self, name: &str, flags: &str) {
        assert_eq!(
            self.site.run(&format!("submit sleep --name {name} {flags}")).exits(0).stdout.trim(),
            name
        );
    }

    #[track_caller]
    pub(crate) fn end_of(&self, campaign: &str) -> Value {
        status_when(&self.site, campaign, |status| {
            status["state"] != "queued" && status["state"] != "running"
        })
    }

    #[track_caller]
    pub(crate) fn wait_until_waiting(&self, campaign: &str, reason: &str) {
        status_when(&self.site, campaign, |status| {
            status["waiting_for"].as_str().is_some_and(|text| text.contains(reason))
        });
    }

    pub(crate) fn wait_for_workers(&self, count: usize) {
        wait_until("workers", || self.site.json("status")["workers"].as_array().unwrap().len() == count);
    }
}

#[test]
fn a_submitted_campaign_ends_as_a_local_one_does() {
    let cluster = Cluster::new();
    let _processes = [cluster.lead(""), cluster.toy_worker(2), cluster.toy_worker(2)];
    let campaign = "sleep --tests 60 --bugs a,-,b,-,a,- --name same --json";
    let local = cluster.site.run(&format!("run {campaign} --store elsewhere")).exits(1).json();
    let remote = cluster.site.run(&format!("submit {campaign} --wait")).exits(1).json();
    assert_each_counted_once(&remote, 60);
    for field in ["id", "count", "reduced"] {
        assert_eq!(column(&remote["findings"], field), column(&local["findings"], field));
    }
    let again = cluster.site.run(&format!("submit {campaign} --wait")).exits(1).says("Attaching to same");
    assert_eq!(again.json(), remote);
    cluster.site.run("submit sleep --tests 3 --wait").exits(0).says("No findings");
    cluster.site.run("status").exits(0).says("with 2 workers").says("toy (1.0, 64-bit)");
}

#[test]
fn submit_refuses_a_bad_campaign_before_it_has_an_id() {
    let site = toy_site();
    site.run("submit java --programs nowhere").exits(2).says("nowhere");
    site.run("submit java --vm /opt/jdk").exits(2).says("coord builds add");
    site.run("submit sleep --name ../up").exits(2).says("cannot name a campaign");
    site.run("submit sleep --priority 0").exits(2);
    site.run("status").exits(0).says("No campaigns");
}

#[test]
fn status_says_what_a_campaign_waits_for() {
    let mut cluster = Cluster::new();
    cluster.submit("patient", "--tests 4 --vm rare");
    cluster.wait_until_waiting("patient", "a coordinator");
    let _coordinator = cluster.lead("");
    cluster.site.set("DRILL_VERSION", "2");
    let _newer = cluster.worker("--vm rare=toy");
    cluster.site.set("DRILL_VERSION", "1");
    cluster.wait_for_workers(1);
    cluster.wait_until_waiting("patient", "version 1 of the sleep engine");
    let _other = cluster.toy_worker(1);
    status_when(&cluster.site, "patient", |status| status["waiting_for"] == "a worker with the target rare");
    assert_eq!(cluster.site.json("status patient")["tests"], 0);
    let _right = cluster.worker("--vm rare=toy");
    assert_each_counted_once(&cluster.end_of("patient"), 4);
}

#[test]
fn cancel_stops_the_units_that_are_running() {
    let cluster = Cluster::new();
    let _processes = [cluster.lead(""), cluster.toy_worker(2)];
    let waiting = cluster.site.start("submit sleep --name long --each 1h --journal journal --wait");
    wait_until("two units", || Journal::of(&cluster.site).running("test") == 2);
    cluster.submit("next", "--tests 2");
    cluster.wait_until_waiting("next", "a free slot");
    cluster.site.run("cancel long").exits(0).says("long is cancelled");
    waiting.wait().exits(0).says("cancelled");
    assert_each_counted_once(&cluster.end_of("next"), 2);
    wait_until("their end", || Journal::of(&cluster.site).running("test") == 0);
    cluster.site.run("resume long").exits(2).says("for good");
}

#[test]
fn a_campaign_can_be_cancelled_with_no_coordinator() {
    let cluster = Cluster::new();
    cluster.submit("unwanted", "");
    cluster.site.run("cancel unwanted").exits(0).says("cancelled");
    let _processes = [cluster.lead(""), cluster.toy_worker(1)];
    cluster.site.run("submit sleep --tests 1 --wait").exits(0);
    assert_eq!(cluster.site.json("status unwanted")["tests"], 0);
}

#[test]
fn sigterm_lets_a_worker_finish_its_units() {
    let cluster = Cluster::new();
    let (_coordinator, mut worker) = (cluster.lead(""), cluster.worker("--vm toy --slots 2 --drain-for 5m"));
    cluster.submit("drained", "--each 2s --journal journal");
    wait_until("two units", || Journal::of(&cluster.site).running("test") == 2);
    worker.signal(Signal::TERM);
    worker.wait().exits(0);
    let started = Journal::of(&cluster.site).started("test");
    status_when(&cluster.site, "drained", |status| status["tests"] == started);
    cluster.wait_for_workers(0);
}

/// An actor hears no request to stop while its handler runs, so the unit itself must be told.
#[test]
fn a_unit_that_outlasts_the_drain_goes_to_another_worker() {
    let cluster = Cluster::new();
    let (_coordinator, mut first) = (cluster.lead("--lease 1h"), cluster.worker("--vm toy --drain-for 0s"));
    cluster.submit("slow", "--tests 1 --each 1h --journal journal");
    wait_until("the unit", || Journal::of(&cluster.site).running("test") == 1);
    let second = cluster.toy_worker(1);
    first.signal(Signal::TERM);
    first.wait().exits(0);
    wait_until("the unit again", || Journal::of(&cluster.site).running(&second.pid().to_string()) == 1);
}

#[test]
fn status_shows_the_rate_and_the_time_left() {
    let cluster = Cluster::new();
    let _processes = [cluster.lead(""), cluster.toy_worker(1)];
    cluster.submit("timed", "--each 50ms --for 2h");
    let is_under_way =
        |status: &Value| has_results(status) && status["tests_per_second"].as_f64() > Some(0.0);
    let left = status_when(&cluster.site, "timed", is_under_way)["seconds_left"].as_f64().unwrap();
    assert!((6000.0..=7200.0).contains(&left), "{left}");
    eventually("a busy worker", || cluster.site.run("status").stdout.find("1 of 1"));
}
