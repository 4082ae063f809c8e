//! Apps over adb, through a real adb server and adbd, with the stand-ins of this package behind them.

mod care;
mod emulators;
mod logs;
mod outside;
mod phones;

use std::process::Command;

use drover_android::testing::with_device;
use drover_testing::{Ran, Running, Site, site, tool};

const PORT: u16 = 5601;
const SERIAL: &str = "127.0.0.1:5601";

/// A site in a network of its own, with the stand-in for `emulator` in its SDK.
fn in_lab(body: impl FnOnce(&mut Site)) {
    with_device(&[], |_| {
        let mut site = site!("phone-coord");
        std::fs::create_dir_all(site.path("sdk/emulator")).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_phone"), site.path("sdk/emulator/emulator")).unwrap();
        let (sdk, phones) = (site.path("sdk"), site.path("phones"));
        site.set("ANDROID_HOME", sdk).set("PHONE_HOME", phones);
        site.set("DROVER_U2_JAR", tool("u2").join("uiautomator2/assets/u2.jar"));
        site.set("DROVER_TOOLS", tool("android").parent().unwrap());
        site.set("DROVER_ADBD_PID", std::env::var("DROVER_ADBD_PID").unwrap());
        // Tests have the same serial numbers, in different networks.
        let locks = site.path("tmp");
        site.set("XDG_RUNTIME_DIR", locks);
        body(&mut site);
    });
}

fn plug_in(site: &Site) -> Running {
    let mut phone =
        Running::start(site.command(env!("CARGO_BIN_EXE_phone")).args(["serve", &PORT.to_string()]));
    phone.wait_for("adbd is up");
    site.shell(&format!("adb -s {SERIAL} wait-for-device")).exits(0);
    phone
}

fn on_phone(script: &str) -> String {
    let output = Command::new("adb").args(["-s", SERIAL, "shell", script]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// All that a run could leave behind.
fn state_of_phone() -> String {
    on_phone("settings list system; pm list packages -u drover; find /data/local/tmp /sdcard | sort")
}

/// Every command that the phone at an adbd's port has been given.
fn journal(site: &Site, port: u16) -> String {
    std::fs::read_to_string(site.path(format!("phones/{port}/journal"))).unwrap_or_default()
}

fn app(name: &str) -> String {
    tool("apps").join(name).display().to_string()
}

fn replay(site: &Site, name: &str, script: &str, flags: &str) -> Ran {
    site.write("script.txt", script);
    site.run(&format!("app replay script.txt --json --apk '{}' {flags}", app(name)))
}
