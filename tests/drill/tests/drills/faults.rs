//! One fault at a time.

use std::fs;

use drover_testing::{Signal, wait_until};

use crate::cluster::{Cluster, SHORT_LEASE};
use crate::{Journal, assert_each_counted_once, column, has_results, status_when, toy_site};

/// JetStream takes the late ack of a worker that has lost its lease, so the store must decide.
#[test]
fn a_unit_that_a_frozen_worker_also_finishes_counts_once() {
    let cluster = Cluster::new();
    let (_coordinator, mut frozen) = (cluster.lead(SHORT_LEASE), cluster.toy_worker(2));
    cluster.submit("twice", "--tests 8 --each 1s --bugs a --no-triage --journal journal");
    wait_until("two units", || Journal::of(&cluster.site).running("test") == 2);
    frozen.signal(Signal::STOP);
    cluster.wait_for_workers(0);
    let _other = cluster.toy_worker(2);
    status_when(&cluster.site, "twice", |status| status["tests"].as_u64() >= Some(2));
    frozen.signal(Signal::CONT);
    let status = cluster.end_of("twice");
    assert_each_counted_once(&status, 8);
    assert_eq!(column(&status["findings"], "count"), ["8"]);
    assert!(Journal::of(&cluster.site).started("test") > 8);
}

/// JetStream has no dead-letter queue.
#[test]
fn a_unit_that_keeps_killing_workers_is_set_aside_and_shown() {
    let cluster = Cluster::new();
    let (_coordinator, mut worker) = (cluster.lead("--lease 2s"), cluster.toy_worker(1));
    let mut waiting = cluster.site.start("submit sleep --name poisoned --tests 6 --kill-at 3 --wait");
    wait_until("the end", || {
        if !worker.is_alive() {
            worker = cluster.site.start("worker --vm toy --slots 1");
        }
        !waiting.is_alive()
    });
    waiting.wait().exits(3).says("1 unit set aside").says("workers died while they ran it");
    let status = cluster.site.json("status poisoned");
    assert_eq!((&status["tests"], &status["sum"]), (&5.into(), &12.into()));
}

/// ractor's default supervisor would stop with its first child.
#[test]
fn a_slot_that_panics_is_started_again() {
    let status = toy_site().run("run sleep --tests 6 --panic-at 2 --jobs 1 --json").exits(3).json();
    assert_eq!((&status["tests"], &status["sum"]), (&5.into(), &13.into()));
    assert!(column(&status["set_aside"], "why")[0].contains("the engine panicked"));
}

#[test]
fn a_broken_target_is_quarantined_until_a_probe_passes() {
    let cluster = Cluster::new();
    let broken = cluster.site.write("toy/broken", "");
    let _processes = [cluster.lead(""), cluster.toy_worker(2)];
    cluster.submit("mended", "--tests 10");
    cluster.wait_until_waiting("mended", "a target in quarantine (toy: it is broken)");
    wait_until("the worker's status", || cluster.site.run("status").stdout.contains("toy is quarantined"));
    fs::remove_file(broken).unwrap();
    assert_each_counted_once(&cluster.end_of("mended"), 10);
}

#[test]
fn a_worker_with_a_full_disk_costs_no_unit() {
    let cluster = Cluster::new();
    let full = cluster.site.write("toy/full", "");
    let (coordinator, _worker) = (cluster.lead(""), cluster.toy_worker(1));
    cluster.submit("cramped", "--tests 2");
    cluster.wait_until_waiting("cramped", "room on the disk");
    wait_until("more failures than a unit may have", || {
        coordinator.log().matches("tried again").count() >= 4
    });
    fs::remove_file(full).unwrap();
    assert_each_counted_once(&cluster.end_of("cramped"), 2);
}

#[test]
fn a_new_coordinator_finds_the_results_and_the_units_that_are_out() {
    let mut cluster = Cluster::new();
    let (coordinator, _worker) = (cluster.lead(""), cluster.toy_worker(4));
    cluster.submit("orphan", "--tests 4 --each 1s --bugs a,b --no-triage --journal journal");
    wait_until("four units", || Journal::of(&cluster.site).started("test") == 4);
    drop(coordinator);
    let results = cluster.site.path("drover-store/campaigns/orphan/results");
    wait_until("their results", || fs::read_dir(&results).is_ok_and(|results| results.count() == 4));
    cluster.nats.wipe();
    let _coordinator = cluster.lead("");
    assert_each_counted_once(&cluster.end_of("orphan"), 4);
    assert_eq!(Journal::of(&cluster.site).started("test"), 4);
}

#[test]
fn a_standby_takes_over_and_the_old_leader_corrupts_nothing() {
    let cluster = Cluster::new();
    let (mut first, _worker) = (cluster.lead(SHORT_LEASE), cluster.toy_worker(4));
    let mut second = cluster.serve(SHORT_LEASE);
    second.wait_for("standing by");
    cluster.submit("contested", "--tests 200 --each 100ms --bugs a,-,b,- --no-triage");
    status_when(&cluster.site, "contested", has_results);
    first.signal(Signal::STOP);
    second.wait_for("took up a campaign");
    first.signal(Signal::CONT);
    first.wait_for("starting again from the store");
    let status = cluster.end_of("contested");
    assert_each_counted_once(&status, 200);
    assert_eq!(column(&status["findings"], "count"), ["50", "50"]);
    second.signal(Signal::TERM);
    second.wait().exits(0);
    cluster.site.run("submit sleep --tests 1 --wait").exits(0);
}

#[test]
fn a_campaign_that_cannot_be_read_stops_no_other() {
    let mut cluster = Cluster::new();
    cluster.submit("garbled", "");
    cluster.site.write("drover-store/submissions/garbled", "not MessagePack");
    cluster.site.set("DRILL_VERSION", "2");
    cluster.submit("newer", "");
    cluster.site.set("DRILL_VERSION", "1");
    let (mut coordinator, _worker) = (cluster.lead(""), cluster.toy_worker(1));
    coordinator.wait_for("refused a campaign");
    cluster.site.run("submit sleep --tests 1 --wait").exits(0);
    cluster
        .site
        .run("status")
        .exits(0)
        .says("left out a campaign")
        .says("needs version 2 of the sleep engine");
}
