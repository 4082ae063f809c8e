//! Registered builds, and their way to workers.

use std::fs;

use drover_testing::wait_until;

use crate::cluster::Cluster;
use crate::{assert_each_counted_once, column, toy_site};

#[test]
fn folders_archives_and_trees_are_registered_in_order() {
    let site = toy_site();
    for build in ["tree/dev/WW10", "tree/dev/WW9", "tree/stable/WW9", "packed/jdk"] {
        site.write(format!("{build}/toy"), build);
    }
    site.shell("tar czf nightly-7.tar.gz packed; ln -s WW10 tree/dev/latest").exits(0);
    for path in ["tree", "tree", "nightly-7.tar.gz --branch nightly", "toy --name mine", "toy --name mine"] {
        site.run(&format!("builds add {path}")).exits(0);
    }
    let builds = site.json("builds list");
    let rows = builds
        .as_array()
        .unwrap()
        .iter()
        .map(|build| format!("{} {} {}", build["branch"], build["order"], build["name"]));
    let expected =
        ["dev 1 dev-WW9", "dev 2 dev-WW10", "main 1 mine", "nightly 1 nightly-7", "stable 1 stable-WW9"];
    assert_eq!(rows.map(|row| row.replace('"', "")).collect::<Vec<_>>(), expected);
    site.run("builds add packed/jdk --name mine").exits(2).says("builds never change");
    site.run("builds add tmp").exits(2).says("found no VM");
    site.write("cut.tgz", &fs::read(site.path("nightly-7.tar.gz")).unwrap()[..60]);
    site.run("builds add cut.tgz").exits(2).says("cannot unpack");
    assert_eq!(site.json("builds list"), builds);
}

#[test]
fn an_archive_writes_nothing_outside_its_folder() {
    let site = toy_site();
    site.write("outside/kept", "as it was");
    site.write("source/toy", "1.0");
    site.write("source/payload", "changed");
    let outside = site.path("outside").display().to_string();
    let script = format!(
        "cd source; ln -s {outside} link
        tar cPf ../dots.tar toy payload --transform 's,payload,../../outside/kept,'
        tar cPf ../absolute.tar toy payload --transform 's,payload,{outside}/kept,'
        tar cf ../through.tar toy link payload --transform 's,payload,link/kept,'
        tar cf ../leak.tar toy link"
    );
    site.shell(&script).exits(0);
    for archive in ["dots", "absolute", "through"] {
        site.run(&format!("builds add {archive}.tar")).exits(2).says("cannot unpack");
    }
    assert_eq!(site.read("outside/kept"), "as it was");

    site.run("builds add leak.tar").exits(0);
    site.shell("DROVER_CACHE=cache $COORD run sleep --vm leak --tests 1; test ! -e cache/build-*/link")
        .exits(0);
}

#[test]
fn a_build_reaches_only_the_workers_that_allow_it_and_only_whole() {
    let mut cluster = Cluster::new();
    let cache = cluster.site.path("cache");
    cluster.site.set("DROVER_CACHE", cache);
    cluster.site.run("builds add toy --name b1 --branch dev").exits(0);
    let _others = [cluster.lead(""), cluster.toy_worker(1), cluster.worker("--vm toy --allow-builds stable")];
    cluster.wait_for_workers(2);
    cluster.submit("fetched", "--vm b1 --tests 4");
    cluster.wait_until_waiting("fetched", "the build b1 allowed");

    let blob = cluster.site.shell("ls drover-store/blobs/*/*").stdout.trim().to_owned();
    let whole = fs::read(cluster.site.path(&blob)).unwrap();
    cluster.site.write(&blob, &whole[1..]);
    cluster.site.set("PATH", "/nowhere");
    let _without_a_jdk = cluster.worker("--allow-builds dev");
    wait_until("the refusal", || cluster.site.run("status").stdout.contains("does not match its digest"));
    cluster.site.write(&blob, whole);
    assert_each_counted_once(&cluster.end_of("fetched"), 4);
    assert_eq!(column(&cluster.site.json("builds list"), "name"), ["b1"]);
}
