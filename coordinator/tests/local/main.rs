//! `coord` on one machine, with a real JDK. The drills cover the machinery more cheaply.

mod files;

use std::fs;
use std::path::Path;

use drover_testing::{Signal, Site, site, wait_until};

#[test]
fn a_campaign_runs_and_is_remembered() {
    let site = site!();
    let ran = site.run("run java --tests 8 --seed 1 --jobs 1 --name first --no-triage --json").json();
    assert_eq!((&ran["state"], &ran["tests"], &ran["discarded"]), (&"finished".into(), &8.into(), &0.into()));
    assert!(ran["compiled_methods"].as_u64() > Some(0) && ran["compiled_bytes"].as_u64() > Some(0));
    assert_eq!(site.json("status first"), ran);
    assert_eq!(site.json("findings"), ran["findings"]);
}

/// How many processes work below the site's folder for temporary files.
fn vms(site: &Site) -> usize {
    let work = site.path("tmp");
    let is_ours =
        |process: &Path| fs::read_link(process.join("cwd")).is_ok_and(|folder| folder.starts_with(&work));
    fs::read_dir("/proc").unwrap().flatten().filter(|entry| is_ours(&entry.path())).count()
}

#[test]
fn no_vm_outlives_ctrl_c_or_kill() {
    let site = site!();
    for (signal, exit) in [(Signal::INT, 130), (Signal::KILL, 137)] {
        let mut running = site.start("run java --name endless --jobs 1");
        wait_until("a VM", || vms(&site) > 0);
        running.signal(signal);
        running.wait().exits(exit);
        wait_until("the VMs' end", || vms(&site) == 0);
    }
}

#[test]
fn doctor_proves_the_jdk_or_says_what_is_missing() {
    let mut site = site!();
    site.run("doctor").exits(0).says("a pass, a mismatch and a crash are each detected");
    site.set("PATH", site.path("tmp"));
    site.run("doctor").exits(2).says("there is no `java` on PATH");
    assert!(!site.path("drover-store").exists());
    site.run("run java").exits(2).says("there is no `java` on PATH");
    site.run("run java --vm nowhere").exits(2).says("there is no VM at nowhere");
    site.run("status").exits(0).says("No campaigns");
}
