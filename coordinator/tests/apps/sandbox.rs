//! An app tries to reach a folder, two servers and two processes that the test has set up for it.

use std::io::ErrorKind::WouldBlock;
use std::net::{TcpListener, UdpSocket};

use drover_testing::{Ran, Running, Site, site};

use crate::{app, texts};

const ESCAPES: &str = "read list write delete chmod tcp udp signal spawn environment worker arguments";

/// Runs `coord` through `wrapper`, and tells the app its process id.
fn attempt(site: &Site, wrapper: &str, attempts: &str, targets: &str) -> Ran {
    site.write("script.txt", "launch");
    site.write(
        "files/targets",
        format!("attempts={attempts}\nhome={}\n{targets}", site.path("home").display()),
    );
    let replay = format!("app replay script.txt --json --files files --apk '{}'", app("escape.apk"));
    site.shell(&format!(
        "echo worker=$$ >> files/targets; export WORKER_SECRET=1; exec {wrapper} \"$COORD\" {replay}"
    ))
}

fn holds(wrapper: &str) {
    let site = site!();
    site.write("home/secret", "secret");
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let mut bystander = Running::start(site.command("sleep").arg("600"));
    let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
    let targets = format!("tcp={tcp_port}\nudp={udp_port}\nbystander={}\n", bystander.pid());

    let ended = attempt(&site, wrapper, &format!("own {ESCAPES}"), &targets).exits(0).json();
    let failures = ESCAPES.split(' ').map(|escape| format!("{escape}-failed"));
    assert_eq!(texts(&ended), std::iter::once("own-worked".to_owned()).chain(failures).collect::<Vec<_>>());
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    assert_eq!(
        (tcp.accept().unwrap_err().kind(), udp.recv(&mut [0]).unwrap_err().kind()),
        (WouldBlock, WouldBlock)
    );
    assert!(bystander.is_alive() && !site.path("home/written").exists());
    assert_eq!(site.read("home/secret"), "secret");
}

#[test]
fn an_app_stays_inside() {
    holds("");
}

#[test]
fn an_app_stays_inside_for_a_user_who_is_not_root() {
    holds("unshare --map-user=1000 --map-group=1000");
}

#[test]
fn an_app_stays_inside_for_root_with_user_namespaces_forbidden() {
    // The limit is that of the test's own namespace.
    holds("unshare --map-root-user sh -ec 'echo 0 > /proc/sys/user/max_user_namespaces; exec \"$@\"' sh");
}

#[test]
fn memory_and_disk_are_bounded() {
    let site = site!();
    attempt(&site, "", "disk", "").exits(3).says("more than 512 MiB of disk");
    attempt(&site, "", "memory", "").exits(3).says("more than 1.5 GiB of memory");
}
