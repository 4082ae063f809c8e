//! The dashboards and alert rules.

use drover_testing::{Site, checkout, eventually, site};
use regex::Regex;
use serde_json::Value;

use crate::pods::search_path;
use crate::web;

fn read(path: &str) -> String {
    std::fs::read_to_string(checkout(path)).unwrap()
}

/// Every query of every panel and alert, as Grafana and Prometheus would ask it about `campaign`.
pub(crate) fn queries(campaign: &str) -> Vec<String> {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let mut queries = Vec::new();
    for file in std::fs::read_dir(checkout("grafana/dashboards")).unwrap() {
        let dashboard: Value = serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        for target in list(&dashboard["panels"]).iter().flat_map(|panel| list(&panel["targets"])) {
            let query = target["expr"].as_str().unwrap();
            queries.push(query.replace("$__rate_interval", "30m").replace("$campaign", campaign));
        }
    }
    // A rule has data only while it fires. With `bool`, it answers 0 or 1 if all its series are there.
    let threshold = Regex::new(r" (==|>) ([\d.]+)$").unwrap();
    let alerts: Value = serde_saphyr::from_str(&read("grafana/alerts.yaml")).unwrap();
    for rule in list(&alerts["groups"]).iter().flat_map(|group| list(&group["rules"])) {
        queries.push(threshold.replace(rule["expr"].as_str().unwrap(), " $1 bool $2").into());
    }
    queries
}

/// Waits until a query has a number, and returns the largest.
#[track_caller]
pub(crate) fn ask(prometheus: &str, query: &str) -> f64 {
    let url = url::Url::parse_with_params(&format!("http://{prometheus}/api/v1/query"), [("query", query)])
        .unwrap();
    eventually(query, || {
        let answer = web::get(url.as_str()).json();
        let values =
            answer["data"]["result"].as_array()?.iter().filter_map(|series| series["value"][1].as_str());
        values.filter_map(|value| value.parse().ok()).filter(|value: &f64| value.is_finite()).reduce(f64::max)
    })
}

/// Checks what a process exposes against Prometheus's conventions and against the docs.
pub(crate) fn check_metrics(site: &Site, address: &str) {
    let metrics = web::get(&format!("http://{address}/metrics")).text;
    site.write("metrics", &metrics);
    site.shell("promtool check metrics < metrics").exits(0);
    let docs = read("docs/metrics.md");
    for line in metrics.lines().filter_map(|line| line.strip_prefix("# HELP ")) {
        let (name, help) = line.split_once(' ').unwrap();
        assert!(
            docs.contains(&format!("`{name}`")) || help.starts_with("The engine's"),
            "the docs lack {name}"
        );
    }
}

#[test]
fn alerts_fire_when_they_should_and_only_then() {
    let mut site = site!();
    site.set("PATH", search_path()).set("CHECKOUT", checkout(""));
    site.shell("promtool test rules \"$CHECKOUT/grafana/alerts.test.yaml\"").exits(0).says("SUCCESS");
    site.shell("promtool check config --syntax-only \"$CHECKOUT/k8s/parts/monitoring/scrape.yaml\"").exits(0);
}
