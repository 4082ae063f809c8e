//! Operating Drover: its pages, notifications, weekly runs, pruning, monitoring and manifests.

mod browser;
mod history;
mod kubernetes;
mod mail_sink;
mod monitoring;
mod notifications;
mod pages;
mod pods;
mod prune;
mod web;
mod weekly;

use std::net::Ipv4Addr;

use drover_testing::{Site, checkout};

/// A loopback address on which every port is free.
fn own_host() -> Ipv4Addr {
    Ipv4Addr::new(127, rand::random_range(1..255), rand::random(), rand::random_range(1..255))
}

/// Copies programs that show known HotSpot bugs into the site's folder `programs`.
fn add_programs(site: &Site, bugs: &[&str]) {
    for bug in bugs {
        for file in std::fs::read_dir(checkout("tests/data/hotspot-bugs").join(bug)).unwrap() {
            let file = file.unwrap();
            let copy = site.path("programs").join(bug).join(file.file_name());
            site.write(copy, std::fs::read(file.path()).unwrap());
        }
    }
}

/// One field of each object in a JSON list.
fn each<'a>(list: &'a serde_json::Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}
