//! Which unit runs where, and when.

use drover_testing::wait_until;

use crate::cluster::Cluster;
use crate::{Journal, assert_each_counted_once, column, has_results, status_when, toy_site};

#[test]
fn a_small_campaign_is_not_stuck_behind_a_billion_tests() {
    let cluster = Cluster::new();
    let _processes = [cluster.lead(""), cluster.toy_worker(2)];
    cluster.submit("huge", "--tests 1000000000 --each 50ms --priority 5");
    status_when(&cluster.site, "huge", has_results);
    assert_each_counted_once(&cluster.site.json("submit sleep --tests 6 --each 50ms --wait"), 6);
    assert_eq!(cluster.site.json("status huge")["state"], "running");
}

#[test]
fn campaigns_share_slots_by_priority() {
    let cluster = Cluster::new();
    cluster.submit("low", "--vm low --each 300ms --journal journal");
    cluster.submit("high", "--vm high --each 300ms --journal journal --priority 3");
    let _processes = [cluster.lead(""), cluster.worker("--vm low=toy --vm high=toy --slots 16")];
    wait_until("many units", || Journal::of(&cluster.site).started("test") >= 300);
    let journal = Journal::of(&cluster.site);
    let ratio = journal.started("high") as f64 / journal.started("low") as f64;
    assert!((1.7..4.5).contains(&ratio), "{ratio}");
}

#[test]
fn a_matrix_goes_to_the_workers_that_have_each_target() {
    let cluster = Cluster::new();
    let (old, new) = (cluster.worker("--vm old=toy --slots 3"), cluster.worker("--vm new=toy --slots 1"));
    let _coordinator = cluster.lead("");
    let status = cluster.site.json("submit sleep --vm old --vm new --tests 20 --journal journal --wait");
    assert_eq!((&status["tests"], &status["sum"]), (&40.into(), &380.into()));
    let journal = Journal::of(&cluster.site);
    assert_eq!(journal.started(&format!("old {}", old.pid())), journal.started("old"));
    assert_eq!(journal.started(&format!("new {}", new.pid())), journal.started("new"));
}

/// A pull consumer prefetches 200 messages and an actor's mailbox has no bound, so either could hoard work.
#[test]
fn a_worker_takes_no_more_than_its_slots_and_leaves_the_rest_to_latecomers() {
    let cluster = Cluster::new();
    let _processes = [cluster.lead(""), cluster.toy_worker(1)];
    cluster.submit("spread", "--tests 3 --each 1h --journal journal");
    wait_until("a unit", || Journal::of(&cluster.site).running("test") == 1);
    let late = cluster.toy_worker(2);
    wait_until("the others", || Journal::of(&cluster.site).running(&late.pid().to_string()) == 2);
}

#[test]
fn a_campaign_keeps_to_one_version_of_a_target() {
    let cluster = Cluster::new();
    cluster.site.write("upgraded/toy", "2.0");
    let _processes = [cluster.lead(""), cluster.toy_worker(1)];
    cluster.submit("pinned", "--each 50ms --journal journal");
    status_when(&cluster.site, "pinned", has_results);
    let upgraded = cluster.worker("--vm toy=upgraded");
    cluster.wait_for_workers(2);
    let so_far = Journal::of(&cluster.site).started("test");
    wait_until("more units", || Journal::of(&cluster.site).started("test") > so_far + 10);
    assert_eq!(Journal::of(&cluster.site).started(&upgraded.pid().to_string()), 0);
    cluster.site.run("status pinned").says("toy (1.0)");
}

#[test]
fn triage_runs_on_a_cpu_like_the_one_that_failed() {
    let cluster = Cluster::new();
    cluster.site.write("wide/toy", "1.0 avx512f");
    cluster.site.write("toy/fixed-vectors", "");
    let (_coordinator, narrow, _wide) =
        (cluster.lead(""), cluster.toy_worker(4), cluster.worker("--vm toy=wide --slots 1"));
    cluster.wait_for_workers(2);
    let ran = cluster
        .site
        .run("submit sleep --tests 30 --each 100ms --bugs vectors --journal journal --wait --json");
    assert_eq!(column(&ran.exits(1).json()["findings"], "culprits"), [r#"["avx512f"]"#]);
    assert_eq!(Journal::of(&cluster.site).started(&format!("analyse toy {}", narrow.pid())), 0);
}

#[test]
fn a_target_that_is_needed_alone_runs_one_unit_at_a_time() {
    let site = toy_site();
    site.write("phone/toy", "1.0");
    site.write("phone/exclusive", "");
    let status = site.json("run sleep --vm toy --vm phone --tests 8 --each 200ms --jobs 4 --journal journal");
    assert_eq!(status["tests"], 16);
    assert_eq!(Journal::of(&site).most_at_once("phone"), 1);
    assert!(Journal::of(&site).most_at_once("toy") > 1);
}

#[test]
fn triage_has_a_quarter_of_the_slots_until_the_fuzzing_ends() {
    let site = toy_site();
    let _running = site.start("run sleep --each 100ms --triage-each 1h --bugs a --jobs 8 --journal journal");
    wait_until("triage", || Journal::of(&site).running("analyse") >= 2);
    let so_far = Journal::of(&site).started("test");
    wait_until("more fuzzing", || Journal::of(&site).started("test") > so_far + 50);
    assert_eq!(Journal::of(&site).most_at_once("analyse"), 2);

    let site = toy_site();
    let _running = site.start("run sleep --tests 8 --triage-each 1h --bugs a --jobs 8 --journal journal");
    wait_until("triage on every slot", || Journal::of(&site).running("analyse") == 8);
}

#[test]
fn on_one_slot_triage_has_a_quarter_of_the_time() {
    let site = toy_site();
    let _running =
        site.start("run sleep --each 100ms --triage-each 400ms --bugs a --jobs 1 --journal journal");
    wait_until("triage", || Journal::of(&site).started("analyse") >= 4);
    let journal = Journal::of(&site);
    // Twelve tests pay for each analysis but the first; a busy machine stretches the short ones more.
    assert!(journal.started("test") >= 3 * (journal.started("analyse") - 1), "{}", journal.0);
}

#[test]
fn time_limits_end_each_lane() {
    let site = toy_site();
    let ran = site.run("run sleep --each 100ms --bugs a --triage-each 1h --for 1s --triage-for 1s --json");
    assert_eq!(ran.exits(1).json()["state"], "finished");
    site.run("run sleep --tests 2 --bugs b --no-triage").exits(1).says("untriaged");
}
