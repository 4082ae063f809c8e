//! `coord run` when something gets in its way.

use drover_testing::{Signal, wait_until};

use crate::{Journal, assert_each_counted_once, column, has_results, status_when, toy_site};

#[test]
fn neither_ctrl_c_nor_kill_loses_or_doubles_a_unit() {
    let site = toy_site();
    let mut running = site.start("run sleep --name often --tests 300 --each 20ms --bugs a,-,- --jobs 2");
    let mut tests = 0;
    for (signal, exit) in [(Signal::INT, 130), (Signal::KILL, 137), (Signal::TERM, 130), (Signal::KILL, 137)]
    {
        status_when(&site, "often", |status| status["tests"].as_u64() > Some(tests));
        running.signal(signal);
        running.wait().exits(exit);
        site.run("status often").says("interrupted").says("`coord resume often` goes on");
        tests = site.json("status often")["tests"].as_u64().unwrap();
        running = site.start("resume often --jobs 1 --json");
    }
    drop(running);
    let status = site.run("resume often --jobs 8 --json").exits(1).json();
    assert_each_counted_once(&status, 300);
    assert_eq!(column(&status["findings"], "count"), ["100"]);
    assert_eq!(std::fs::read_dir(site.path("tmp")).unwrap().count(), 0, "work folders are left");
}

#[test]
fn a_finished_unit_is_not_run_again_after_a_kill() {
    let site = toy_site();
    let running = site.start("run sleep --name once --tests 20 --each 100ms --jobs 1 --journal journal");
    let results = site.path("drover-store/campaigns/once/results/000000000004");
    wait_until("five results", || results.exists());
    drop(running);
    assert_each_counted_once(&site.json("resume once"), 20);
    // Only the unit on the slot, and one whose result was being written, can have been cut short.
    assert!(Journal::of(&site).started("test") <= 22);
}

#[test]
fn the_same_name_attaches_and_takes_over_when_the_first_process_dies() {
    let site = toy_site();
    let mut first = site.start("run sleep --name shared --tests 100 --each 50ms --jobs 1");
    status_when(&site, "shared", has_results);
    first.signal(Signal::STOP);
    let mut second = site.start("run sleep --name shared --jobs 8 --json");
    second.wait_for("Attaching to shared");
    drop(first);
    assert_each_counted_once(&second.wait().exits(0).json(), 100);
}

#[test]
fn cancel_ends_a_run_in_another_process() {
    let site = toy_site();
    let running = site.start("run sleep --name endless --each 50ms");
    status_when(&site, "endless", has_results);
    site.run("cancel endless").exits(0);
    running.wait().says("cancelled");
}

#[test]
fn two_runs_share_one_store() {
    let site = toy_site();
    let runs = [(); 2].map(|()| site.start("run sleep --tests 40 --each 20ms --bugs a,b"));
    _ = runs.map(|running| running.wait().exits(1));
    assert_eq!(column(&site.json("findings"), "count"), ["40", "40"]);
}

#[test]
fn a_full_disk_gets_one_message_and_loses_nothing() {
    let site = toy_site();
    let script = r#"
        mkdir drover-store
        mount -t tmpfs -o size=4m none drover-store
        $COORD run sleep --name cramped --tests 100 --each 50ms --jobs 1 2> said > /dev/null &
        until [ -e drover-store/campaigns/cramped/results/000000000003 ]; do sleep 0.05; done
        while kill -0 $! 2> /dev/null; do cat /dev/zero >> drover-store/filler 2> /dev/null || sleep 0.1; done
        wait $! || echo $? > status
        rm drover-store/filler
        $COORD resume cramped --jobs 8 --json"#;
    site.write("script", script);
    assert_each_counted_once(
        &site.shell("unshare --map-root-user --mount sh -e script").exits(0).json(),
        100,
    );
    let said = site.read("said");
    assert_eq!((site.read("status").trim(), said.matches("error:").count()), ("3", 1), "{said}");
    assert!(said.contains("the disk is full") && said.contains("`coord resume cramped` goes on"), "{said}");
}

#[test]
fn a_target_that_never_worked_fails_the_run_until_it_is_mended() {
    let site = toy_site();
    let broken = site.write("toy/broken", "");
    site.run("run sleep --name early --tests 5").exits(3).says("toy: it is broken");
    std::fs::remove_file(broken).unwrap();
    assert_each_counted_once(&site.json("resume early"), 5);
}

#[test]
fn a_terminal_gets_a_bar_and_a_pipe_gets_lines() {
    let mut site = toy_site();
    site.set("TERM", "xterm");
    let campaign = "run sleep --tests 30 --each 100ms --jobs 1 --bugs a --no-triage";
    let drawn = site.shell(&format!("script -qec 'stty cols 120; $COORD {campaign}' /dev/null")).exits(1);
    drawn.says("█").says("/s, 1 finding").says("Found ");
    let piped = site.run(campaign).exits(1);
    assert!(piped.stderr.contains("/s, 1 finding") && !piped.stderr.contains('\x1b'), "{piped}");
    assert!(piped.stdout.contains("Start with `coord show "), "{piped}");
}

#[test]
fn a_store_from_a_newer_release_is_left_alone() {
    let site = toy_site();
    site.run("status").exits(2).says("there is no store");
    site.write("drover-store/format.json", r#"{"format": 2, "id": "x"}"#);
    site.run("run sleep --tests 1").exits(2).says("has format 2");
    assert_eq!(std::fs::read_dir(site.path("drover-store")).unwrap().count(), 1);
}
