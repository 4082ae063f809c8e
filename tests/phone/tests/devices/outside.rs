//! Monkey, Ape, Fastbot2, Stoat and a tool of the user's own, on emulators.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use drover_testing::{Site, eventually};
use itertools::Itertools;
use serde_json::Value;

use crate::{app, in_lab, journal};

/// Takes the options of Stoat's `run_stoat_testing.rb`, and like it must see no other `adb`.
const RUBY: &str = r#"#!/bin/sh -e
[ -f "$1" ] && [ "$(basename "$1")" = run_stoat_testing.rb ] && [ $$ = 1 ]
shift
while [ $# -gt 0 ]; do
    case $1=$2 in
        --app_dir=/*.apk) apk=$2 ;;
        --real_device_serial=*) serial=$2 ;;
        --stoat_port=[0-9]* | --model_time=[0-9]*s | --mcmc_time=[0-9]*s) ;;
        --disable_auto_install=*) break ;;
        *) echo "invalid option: $1"; exit 1 ;;
    esac
    shift 2
done
mkdir "${apk%.apk}-output" && echo model > "${apk%.apk}-output/FSM.txt"
adb -s "$serial" shell monkey -p "$(aapt dump badging "$apk" | head -1 | cut -d "'" -f 2)" 1
"#;

fn with_two_apps(site: &mut Site) {
    site.shell(&format!(
        "mkdir apps; cp '{}' apps/shop-1.apk; cp '{}'/* apps",
        app("sample.apk"),
        app("probe")
    ))
    .exits(0);
}

/// The files in each instance's folder, by the folder's name up to the serial number.
fn layout(site: &Site, ran: &Value) -> BTreeMap<String, Vec<String>> {
    let files = site.path(format!("drover-store/campaigns/{}/files", ran["campaign"].as_str().unwrap()));
    let names = |folder: std::path::PathBuf| {
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap())
    };
    let instance = |name: String| {
        let (start, rest) = name.split_once(".emulator-").unwrap();
        let (port, date) = rest.split_once(".base#").unwrap();
        assert!(port.parse::<u16>().is_ok() && date.len() == "2026-01-05-10-00-00".len(), "{name}");
        (start.to_owned(), names(files.join(&name)).sorted().join(" "))
    };
    names(files.clone()).map(instance).into_group_map().into_iter().collect()
}

fn assert_layout(site: &Site, ran: &Value, tool: &str, own_files: &[&str]) {
    let common =
        ["logcat.log".to_owned(), format!("{tool}.log"), format!("{tool}_testing_time_on_emulator.txt")];
    let files = common.iter().map(String::as_str).chain(own_files.iter().copied()).sorted().join(" ");
    let expected = [("base.apk", "drover.probe"), ("shop-1.apk", "drover.sample")]
        .map(|(apk, package)| (format!("{apk}.{tool}.result"), vec![files.replace("PACKAGE", package); 2]));
    assert_eq!(layout(site, ran), expected.into());
}

/// Neither the trace that was only logged nor the other process's crash is among them.
fn findings(ran: &Value) -> Vec<String> {
    let findings = ran["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| format!("{} x{}", finding["title"].as_str().unwrap(), finding["count"]))
        .sorted()
        .collect()
}

#[test]
fn two_instances_on_each_of_two_apps_give_themis_layout_and_findings() {
    in_lab(|site| {
        with_two_apps(site);
        for file in [
            "ape.jar",
            "monkeyq.jar",
            "framework.jar",
            "fastbot-thirdpart.jar",
            "libs/x86_64/libfastbot_native.so",
            "bin/run_stoat_testing.rb",
        ] {
            site.write(format!("tools/{file}"), "stand-in");
        }
        std::fs::set_permissions(site.write("bin/ruby", RUBY), std::fs::Permissions::from_mode(0o755))
            .unwrap();
        let path = format!("{}:{}", site.path("bin").display(), std::env::var("PATH").unwrap());
        site.set("PATH", path);
        let own = "'sh -c \"adb shell monkey -p $0 -s {seed} 1 && echo {seconds} > {out}/told\" {package}'";
        let own = format!("strategy: mine\ncommand: {own}");
        for (tool, keys, own_files) in [
            ("monkey", "strategy: monkey", &[][..]),
            ("ape", "strategy: ape\ntool: tools", &["sata-PACKAGE-ape-sata-running-minutes-10.tar"]),
            ("fastbot", "strategy: Fastbot2\ntool: tools", &["crash-dump.log"]),
            ("stoat", "strategy: stoat\ntool: tools", &["app-output.tar"]),
            ("mine", &own, &["told"]),
        ] {
            site.write(
                "campaign.yaml",
                format!(
                    "kind: explore\napk: apps\ndevice: avd:base\ninstances: 2\nfor: 10m\njobs: 4\n{keys}"
                ),
            );
            let ran = site.run("run -f campaign.yaml --json").exits(1).json();
            assert_layout(site, &ran, tool, own_files);
            let crash = "IllegalStateException in Cart.pay x2";
            assert_eq!(findings(&ran), [format!("drover.probe: {crash}"), format!("drover.sample: {crash}")]);
            assert_eq!(ran["tests"], 8);
            site.shell("rm -r drover-store phones").exits(0);
        }
    });
}

#[test]
fn instances_that_queue_each_get_the_whole_time() {
    in_lab(|site| {
        with_two_apps(site);
        site.write("phones/endless", "");
        let command = "run explore --apk apps --strategy monkey --device avd:base --instances 2 --for 1s --jobs 2 --json";
        assert_layout(site, &site.run(command).json(), "monkey", &[]);
    });
}

#[test]
fn a_killed_emulator_is_restarted_and_its_instance_goes_on() {
    in_lab(|site| {
        let endless = site.write("phones/endless", "");
        let command = format!(
            "run explore --apk '{}' --strategy monkey --device avd:base --for 1h --json",
            app("sample.apk")
        );
        let running = site.start(&command);
        let has_logged = |port: &u16| {
            journal(site, *port)
                .split_once("com.android.launcher3, PID")
                .is_some_and(|(_, later)| later.matches("logcat").count() > 3)
        };
        let port = eventually("a crash in the log", || (5555..5570).find(has_logged));
        std::fs::remove_file(endless).unwrap();
        site.shell(&format!("kill -s KILL $(cat phones/{port}/pid)")).exits(0);
        let ran = running.wait().exits(1).says("trying again").json();
        assert_eq!(findings(&ran), ["drover.sample: IllegalStateException in Cart.pay x2"]);
        assert_eq!(layout(site, &ran)["sample.apk.monkey.result"].len(), 1);
    });
}

#[test]
fn a_tool_that_cannot_run_is_refused_with_the_reason() {
    in_lab(|site| {
        let run =
            |flags: &str| site.run(&format!("run explore --apk '{}' {flags}", app("sample.apk"))).exits(2);
        run("--strategy monkey").says("needs real Android");
        run("--strategy ape --device avd:base").says("--tool");
        run("--strategy ape --device avd:base --tool .").says("ape.jar");
        run("--strategy gorilla").says("--command");
        run("--strategy mine --device avd:base --command 'fuzz {app}'").says("{app}");
        run("--strategy mine --device avd:base --command no-such-tool").says("not found");
        run("--strategy monkey --device avd:other").says("has [base]");
    });
}
