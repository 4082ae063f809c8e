//! What is kept from happening to a person's phone.

use drover_testing::{Signal, wait_until};

use crate::{PORT, SERIAL, app, in_lab, journal, on_phone, plug_in, replay, state_of_phone};

/// Has the probe app carry out one of its commands.
fn probe(command: &str) -> String {
    format!("type {command} into class=EditText\nenter\n")
}

#[test]
fn only_the_app_is_touched_and_what_is_private_takes_a_flag() {
    in_lab(|site| {
        let _phone = plug_in(site);
        on_phone("mkdir /sdcard/Download; echo mine > /sdcard/Download/mine.txt");
        let (before, device) = (state_of_phone(), format!("--device {SERIAL} --agent u2"));

        // The file picker's widgets are not even listed, and the dialog has no Allow.
        let script = format!("launch\n{}swipe up\nback\n{}", probe("pick"), probe("permit"));
        let asked = replay(site, "probe", &script, &device).exits(0).json();
        assert_eq!(
            asked["widgets"],
            serde_json::json!(["text=\"Allow App to access your contacts?\"", "text=Deny"])
        );
        assert!(!journal(site, PORT).contains("touched another app"));

        site.write("files/Download/mine.txt", "theirs");
        replay(site, "probe", "launch", &format!("{device} --files files")).exits(2).says("--allow storage");
        replay(site, "probe", "launch", &format!("{device} --files files --allow all"))
            .exits(2)
            .says("must not write over");

        // The split is installed too, and a hang gets its frames from the drop box.
        site.write("new/Music/Deep/song.txt", "la");
        let script =
            ["launch\n", &probe("permit"), "tap text=Allow\n", &probe("split"), &probe("sleep")].concat();
        let hung = replay(site, "probe", &script, &format!("{device} --files new --allow Contacts,storage"))
            .exits(1)
            .json();
        assert_eq!(hung["title"], "drover.probe: ANR in Probe.run");
        assert!(journal(site, PORT).contains("1.apk"));
        assert_eq!(
            (state_of_phone(), on_phone("cat /sdcard/Download/mine.txt")),
            (before, "mine\n".to_owned())
        );
    });
}

#[test]
fn the_owners_app_stays_and_a_killed_run_is_undone_by_the_next() {
    in_lab(|site| {
        let _phone = plug_in(site);
        site.shell(&format!("adb -s {SERIAL} push '{}' /data/app.apk", app("sample.apk"))).exits(0);
        on_phone("pm install-create && pm install-write 1 base.apk /data/app.apk && pm install-commit 1");
        let (before, device) = (state_of_phone(), format!("--device {SERIAL}"));
        site.run(&format!("run explore --apk '{}' {device}", app("sample.apk")))
            .exits(2)
            .says("--replace-app");
        assert!(!journal(site, PORT).contains("pm clear") && !journal(site, PORT).contains("pm uninstall"));

        site.write("script.txt", "home\n".repeat(10_000) + "launch");
        let mut running = site
            .start(&format!("app replay script.txt --apk '{}' {device} --replace-app", app("sample.apk")));
        wait_until("an input", || journal(site, PORT).contains("uiautomator dump"));
        replay(site, "sample.apk", "launch", &device).exits(2).says("another coord");
        running.signal(Signal::KILL);
        running.wait();
        assert_ne!(state_of_phone(), before);
        replay(site, "sample.apk", "launch", &device).exits(2).says("already on");
        assert_eq!(state_of_phone(), before);

        site.write(format!("phones/{PORT}/locked"), "");
        replay(site, "probe", "launch", &device).exits(2).says("unlock its screen");
        replay(site, "probe", "launch", "--device absent").exits(2).says("not found");
    });
}
