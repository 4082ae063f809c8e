//! What an app finds on the device, on each Android version.

use drover_testing::site;

use crate::{replay, texts};

/// A line that starts with `>` is a command for the probe app.
fn script(lines: &str) -> String {
    let step = |line: &str| match line.trim().strip_prefix("> ") {
        Some(command) => format!("type {command} into hint=Command\nenter\n"),
        None => format!("{line}\n"),
    };
    lines.split(';').map(step).collect()
}

fn behaves_like_a_phone(sdk: u32) {
    let site = site!();
    site.write("files/Download/mine.txt", "my file");
    let (steps, seen): (Vec<_>, Vec<_>) = [
        ("launch; > ask; back", "result 7 42"),
        ("> market", "ActivityNotFoundException"),
        ("> pick; tap text=mine.txt", "my file"),
        ("> contacts", "SecurityException"),
        ("> permit; tap text=Allow; > contacts", "3 contacts"),
        ("> photos", "3 photos"),
        ("> service", "service ended"),
        ("> fetch", "UnknownHostException"),
        ("> split", "Extra"),
        ("> absent", "ClassNotFoundException"),
        ("> slow; wait 11m", "slept 10"),
        ("> later; wait 2m", "job"),
        ("wait 1h", "alarm"),
        ("> turned; rotate", "restored turned 640"),
        ("rotate", "restored nothing 360"),
        ("> destroyed; home; destroy-activities; launch", "restored destroyed 360"),
        ("> key", "AES"),
        ("> tally", "tally 11"),
        ("> tally", "tally 12"),
        ("> killed; home; kill; launch", "restored killed 360"),
        ("> tally", "tally 11"),
    ]
    .into_iter()
    .unzip();
    // The second run shows that a reset leaves nothing behind.
    let flags = format!("--sdk {sdk} --files files --times 2");
    assert_eq!(texts(&replay(&site, "probe", &script(&steps.join(";")), &flags).exits(0).json()), seen);
}

#[test]
fn android_9_behaves_like_a_phone() {
    behaves_like_a_phone(28);
}

#[test]
fn android_14_behaves_like_a_phone() {
    behaves_like_a_phone(34);
}

#[test]
fn a_main_thread_that_waits_too_long_is_a_hang() {
    let ended = replay(&site!(), "probe", &script("launch; > sleep"), "").exits(1).json();
    assert_eq!((&ended["kind"], &ended["title"]), (&"hang".into(), &"drover.probe: ANR in Probe.run".into()));
}
