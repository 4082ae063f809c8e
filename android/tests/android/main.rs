//! Against Debian's real adb server and adbd, and its APK tools.

mod dumps;
mod logcat;

use std::process::Command;
use std::time::Duration;

use drover_android::testing::{signal_adbd, with_device};
use drover_android::{Device, apk};
use drover_common::engine::Stop;
use drover_common::fault::Fault;
use drover_common::process::{Ending, Finished};

const LONG: Duration = Duration::from_secs(60);

fn shell(device: &Device, script: &str, limit: Duration) -> anyhow::Result<Finished> {
    device.run(&["sh", "-c", script], limit, &Stop::default())
}

fn problem<T: std::fmt::Debug>(result: anyhow::Result<T>) -> String {
    match Fault::from(result.unwrap_err()) {
        Fault::BrokenTarget { problem, .. } => problem,
        other => panic!("not the device's fault: {other:?}"),
    }
}

fn eventually(condition: impl Fn() -> bool) {
    let deadline = std::time::Instant::now() + LONG;
    while !condition() {
        assert!(std::time::Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn commands_keep_their_words_outputs_and_status() {
    with_device(&[], |device| {
        let done = shell(&device, "printf out; echo err >&2; exit 7", LONG).unwrap();
        assert_eq!((done.ending, &*done.stdout, &*done.stderr), (Ending::Exited(7), "out", "err\n"));
        assert_eq!(shell(&device, "kill -SEGV $$", LONG).unwrap().ending, Ending::Signalled(11));
        assert_eq!(shell(&device, "kill -KILL $$", LONG).unwrap().ending, Ending::Signalled(9));
        assert_eq!(shell(&device, "no-such-command", LONG).unwrap().ending, Ending::Exited(127));

        let words = ["a b", "$(echo x)", "it's", "; echo y", "*", "", "\"\\", "naïve", "two\nlines", "!"];
        let printed = device.output(&[&["printf", "%s|"], &words[..]].concat(), &Stop::default()).unwrap();
        assert_eq!(printed, words.join("|") + "|");
        let long = device.output(&["echo", &"x".repeat(70_000)], &Stop::default());
        assert!(long.unwrap_err().to_string().contains("too long"));
    });
}

#[test]
fn spinning_sleeping_and_cancelled_commands_are_ended_on_the_device() {
    with_device(&[], |device| {
        let short = Duration::from_millis(300);
        assert_eq!(shell(&device, "while :; do :; done", short).unwrap().ending, Ending::OverLimit);
        let slept = shell(&device, "echo $$; exec sleep 600", short).unwrap();
        assert_eq!(slept.ending, Ending::OverLimit);
        let status = format!("/proc/{}/status", slept.stdout.trim());
        eventually(|| !std::fs::read_to_string(&status).is_ok_and(|text| text.contains("sleeping")));

        let stop = Stop::default();
        stop.cancel();
        assert_eq!(Fault::from(device.run(&["sleep", "600"], LONG, &stop).unwrap_err()), Fault::Cancelled);
    });
}

#[test]
fn several_slots_move_files_through_folders_of_their_own() {
    with_device(&[], |device| {
        let slot = |number: u8| {
            let stop = Stop::default();
            let folder = device.folder(&stop).unwrap();
            let (path, bytes) = (format!("{}/a b/file", folder.path()), vec![number; 300_000]);
            device.push(&path, &bytes, &stop).unwrap();
            assert_eq!(device.pull(&path, &stop).unwrap(), bytes);
            drop(folder);
            assert!(problem(device.pull(&path, &stop)).contains("No such file"));
        };
        std::thread::scope(|scope| (0..4).for_each(|number| drop(scope.spawn(move || slot(number)))));
    });
}

#[test]
fn a_device_that_is_unknown_frozen_or_gone_is_a_broken_target() {
    with_device(&[], |device| {
        assert!(problem(shell(&Device::new("absent").unwrap(), "true", LONG)).contains("not found"));

        signal_adbd("STOP");
        let hurried = device.clone().with_patience(Duration::from_secs(1));
        assert!(problem(shell(&hurried, "true", LONG)).contains("no answer"));
        assert!(problem(hurried.pull("/etc/hostname", &Stop::default())).contains("no answer"));
        signal_adbd("CONT");

        let adbd = std::env::var("DROVER_ADBD_PID").unwrap();
        assert!(
            problem(shell(&device, &format!("sleep 0.2; kill -KILL {adbd}; sleep 600"), LONG))
                .contains("lost")
        );
        problem(shell(&device, "true", LONG));

        assert!(Command::new("adb").arg("kill-server").status().unwrap().success());
        eventually(|| problem(shell(&device, "true", LONG)).contains("adb start-server"));
    });
}

#[test]
fn a_built_apk_satisfies_apksigner_and_aapt2() {
    let manifest = r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="a.b">
        <uses-sdk android:minSdkVersion="24"/><application android:label="Example"/></manifest>"#;
    let file = tempfile::NamedTempFile::with_suffix(".apk").unwrap();
    std::fs::write(&file, apk::build(manifest, b"dex\n035\0", &Stop::default()).unwrap()).unwrap();

    let verified = Command::new("apksigner").arg("verify").arg(file.path()).output().unwrap();
    assert!(verified.status.success(), "{verified:?}");
    let badging = Command::new("aapt2").args(["dump", "badging"]).arg(file.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&badging.stdout).contains("package: name='a.b'"), "{badging:?}");

    let error = apk::build("<manifest", b"", &Stop::default()).unwrap_err();
    assert!(error.to_string().contains("AndroidManifest.xml:1"), "{error}");
}
