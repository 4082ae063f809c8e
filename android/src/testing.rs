//! A stand-in device for the tests of every crate.

use std::path::Path;
use std::process::Command;

use crate::Device;

/// Runs the calling test again, alone, inside `scripts/with-device`, where `body` gets the device.
/// `settings` is the environment for that script.
pub fn with_device(settings: &[(&str, &Path)], body: impl FnOnce(Device)) {
    if std::env::var_os("DROVER_ADBD_PID").is_some() {
        return body(Device::new(&std::env::var("ANDROID_SERIAL").unwrap()).unwrap());
    }
    let thread = std::thread::current();
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/with-device"))
        .envs(settings.iter().copied())
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", thread.name().expect("a test's thread has its name")])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}

/// Sends a signal, such as `KILL`, to the stand-in device's adbd.
pub fn signal_adbd(signal: &str) {
    let adbd = std::env::var("DROVER_ADBD_PID").expect("inside with_device");
    let sent = Command::new("sh").args(["-c", "kill -s $0 $1", signal, &adbd]).status().unwrap();
    assert!(sent.success());
}
