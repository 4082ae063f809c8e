//! What steers an exploration, and what it leaves beside its findings.

use drover_testing::{Site, site};
use serde_json::Value;

use crate::app;

const PASSWORD: &str = "tr0ub4dor";
const LOG_IN: &str = "launch\ntype-secret password into hint=Password\ntap text=\"Log in\"\n";

fn explore(flags: &str) -> String {
    format!("run explore --apk '{}' --seed 1 --jobs 1 --json {flags}", app("club.apk"))
}

fn exceptions(ran: &Value) -> Vec<&str> {
    let findings = ran["findings"].as_array().unwrap().iter();
    let mut names: Vec<_> =
        findings.filter_map(|finding| finding["exception"].as_str()?.rsplit('.').next()).collect();
    names.sort_unstable();
    names
}

pub(crate) fn file(site: &Site, ran: &Value, name: &str) -> String {
    site.read(format!("drover-store/campaigns/{}/files/{name}", ran["campaign"].as_str().unwrap()))
}

#[test]
fn it_logs_in_keeps_off_what_is_blocked_and_leaks_no_secret() {
    let mut site = site!();
    site.write("login.txt", LOG_IN);
    site.write("block.txt", "text~delete\r\nactivity=Club$Vouchers\r\nactivity=Guests\r\nid=misspelt\r\n");
    let command = explore("--events 120 --login login.txt --block block.txt");
    site.run(&command).exits(2).says("DROVER_SECRET_PASSWORD is not set");

    site.set("DROVER_SECRET_PASSWORD", PASSWORD).set("DROVER_LOG", "drover_app=trace");
    let ran = site.run(&command).exits(1);
    assert!(!ran.stderr.contains(PASSWORD) && ran.stderr.contains("Renew ***"));
    let ran = ran.json();
    assert_eq!(exceptions(&ran), ["IllegalStateException"]);
    assert_eq!(ran["findings"][0]["confirmed"]["failed"], 10);
    assert!(ran["unmatched_block_rules"].as_str().unwrap().contains("id=misspelt"));
    assert!(!ran["unmatched_block_rules"].as_str().unwrap().contains("delete"));
    assert!(file(&site, &ran, "test_suite.txt").contains("input text \"$DROVER_SECRET_PASSWORD\"\n"));
    site.shell(&format!("grep -rqi {PASSWORD} drover-store")).exits(1);
    site.shell("find drover-store -name '*.png' | grep .").exits(1);
}

#[test]
fn instances_find_what_is_behind_a_constant_and_a_bad_value_and_show_their_way() {
    let site = site!();
    let ran = site.run(&explore("--events 300 --instances 2 --no-triage")).exits(1).json();
    assert_eq!(exceptions(&ran), ["ArithmeticException", "IllegalArgumentException"]);
    let suite = file(&site, &ran, "instance-2/test_suite.txt");
    assert!(suite.starts_with("pm clear org.club\nam start -n org.club/org.club.Club\n"), "{suite}");
    assert!(file(&site, &ran, "methods.txt").contains("org.club.Club$Guests.onCreate("));

    let [coverage, map] = &ran["charts"].as_array().unwrap()[..] else { panic!("{ran}") };
    let last = coverage["curves"]["curves"][0]["points"].as_array().unwrap().last().unwrap();
    assert_eq!((&last[0], &last[1]), (&ran["tests"], &ran["covered_methods"]));
    let nodes = map["map"]["nodes"].as_array().unwrap();
    assert_eq!((nodes.len(), &nodes[0]["label"]), (3, &"Club".into()));
    assert_eq!(nodes.iter().filter(|node| node["has_failed"] == true).count(), 2);
}

#[test]
fn a_faulty_list_or_script_is_refused_with_its_line() {
    let site = site!();
    site.write("block.txt", "text=OK\nDelete account\n");
    site.run(&explore("--block block.txt")).exits(2).says("block.txt").says("line 2");
    site.write("login.txt", "launch\ntap text=Enter\n");
    site.run(&explore("--login login.txt"))
        .exits(2)
        .says("line 2 of the log-in script")
        .says("hint=Password");
}
