//! Emulators that a worker boots, and the replay of the JVM device's findings on them.

use drover_testing::{Nats, Site};

use crate::{app, in_lab};

fn verdict(site: &Site, ran: &serde_json::Value) -> String {
    let shown = site.json(&format!("show {}", ran["findings"][0]["id"].as_str().unwrap()));
    let fact = shown["facts"].as_array().unwrap().iter().find(|fact| fact[0] == "On real Android");
    fact.unwrap_or_else(|| panic!("{shown}"))[1].as_str().unwrap().to_owned()
}

#[test]
fn a_finding_of_the_jvm_device_is_replayed_on_an_emulator_of_the_cluster() {
    in_lab(|site| {
        site.run("doctor --device avd:other").exits(2).says("no AVD named other");
        let nats = Nats::start();
        site.use_nats(&nats);
        let _coordinator = site.start("serve");
        let _worker = site.start("worker --slots 1 --device jvm --device avd:base");
        let command =
            format!("submit explore --apk '{}' --events 60 --seed 1 --wait --json", app("sample.apk"));
        let ran = site.run(&command).exits(1).json();
        assert_eq!(verdict(site, &ran), "held in 3 of 3 runs on the emulator Stand-in, Android 14 (API 34)");
    });
}
