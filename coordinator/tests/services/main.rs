//! `coord run service` on stand-in phones: the agent's DEX on a real ART, behind the real adb server and adbd.

mod care;
mod cluster;
mod discovery;
mod tracing;

use std::path::{Path, PathBuf};
use std::process::Command;

use drover_android::testing::with_device;
use drover_testing::{Site, checkout, site, tool};
use serde_json::Value;

const FIRST: &str = "127.0.0.1:5601";
const SECOND: &str = "127.0.0.1:5602";

/// Runs the calling test in a private network that has this many phones.
fn with_phones(count: u8, settings: &[(&str, &Path)], body: impl FnOnce(Site)) {
    with_device(settings, |_| {
        let phones =
            Command::new(checkout("scripts/with-phones")).args([&count.to_string(), "true"]).status();
        assert!(phones.unwrap().success());
        let mut site = site!();
        site.set("DROVER_DEXER", tool("art").join("vm/framework/dx.jar"));
        body(site);
    });
}

/// A file in a phone's `/data`.
fn data(serial: &str, name: &str) -> PathBuf {
    let home = PathBuf::from(std::env::var_os("DROVER_DEVICE_HOME").unwrap());
    home.join("phones").join(serial.rsplit(':').next().unwrap()).join(name)
}

fn titles(summary: &Value) -> Vec<&str> {
    let mut titles: Vec<_> = summary["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["title"].as_str().unwrap())
        .collect();
    titles.sort_unstable();
    titles
}

/// Unpacks a finding's tarball and runs its replay, which must fail. Returns the reduced calls.
#[track_caller]
fn replay(site: &Site, finding: &Value, serial: &str) -> String {
    let id = finding["id"].as_str().unwrap();
    site.shell(&format!("$COORD pull {id} && tar -xzf {id}.tgz && {id}/replay.sh {serial}"))
        .exits(1)
        .says("FAILED");
    site.read(format!("{id}/reduced/calls.txt"))
}
