//! `coord run java` on a real ART: on this host, and behind the real adb server and adbd.

mod builds;
mod devices;
mod memory;
mod modes;
mod triage;

use std::os::unix::fs::symlink;

use drover_testing::{Site, checkout, site, tool};
use serde_json::Value;

/// A folder that has our ART as `art`, one whose compiler has a seeded crash as `faulty`, and real bugs in `bugs`.
fn site() -> Site {
    let mut site = site!();
    symlink(tool("art").join("vm"), site.path("art")).unwrap();
    site.set("DROVER_TOOLS", tool("art").parent().unwrap());
    // A device has no dexer of its own.
    site.set("DROVER_DEXER", tool("art").join("vm/framework/dx.jar"));
    symlink(tool("art-faulty"), site.path("faulty")).unwrap();
    symlink(checkout("tests/data/art-bugs"), site.path("bugs")).unwrap();
    site
}

/// Runs generated programs, of which this ART's own bugs fail about one in fifteen, and returns the summary.
#[track_caller]
fn fuzz(site: &Site, tests: u64, flags: &str) -> Value {
    let ran = site
        .shell(&format!("$COORD run java --json --no-triage --seed 1 --tests {tests} {flags} || [ $? = 1 ]"));
    let summary = ran.exits(0).json();
    assert_eq!((&summary["tests"], &summary["discarded"]), (&tests.into(), &0.into()), "{summary}");
    let findings = site.json(&format!("findings {}", summary["campaign"]));
    let failures: u64 =
        findings.as_array().unwrap().iter().map(|finding| finding["count"].as_u64().unwrap()).sum();
    assert!(failures <= 1 + tests / 4, "{findings}");
    summary
}

/// The store's only finding, whose tarball is unpacked into `pulled`.
#[track_caller]
fn pull_only_finding(site: &Site) -> Value {
    let findings = site.json("findings");
    let [finding] = &findings.as_array().unwrap()[..] else { panic!("{findings}") };
    site.run(&format!("pull {} -o pulled.tgz", finding["id"])).exits(0);
    site.shell("mkdir pulled && tar -xzf pulled.tgz -C pulled --strip-components 1").exits(0);
    finding.clone()
}
