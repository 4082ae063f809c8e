use drover_android::testing::{signal_adbd, with_device};
use drover_testing::checkout;

use crate::{fuzz, pull_only_finding, site};

#[test]
fn several_slots_share_a_device_and_its_findings_replay_there() {
    with_device(&[], |device| {
        let (site, serial) = (site(), device.serial());
        site.run(&format!("run java --device {serial} --mode aot --programs bugs --no-triage")).exits(1);
        pull_only_finding(&site);
        site.shell(&format!("pulled/run.sh --device {serial}")).exits(1).says("FAILED");

        let summary = fuzz(&site, 24, &format!("--device {serial} --jobs 2"));
        assert!(summary["compiled_methods"].as_u64() > Some(0), "{summary}");
    });
}

#[test]
fn a_device_that_goes_away_is_no_finding() {
    with_device(&[], |device| {
        let site = site();
        let mut campaign =
            site.start(&format!("run java --device {} --mode interpreter --for 10m", device.serial()));
        campaign.wait_for(" tests, ");
        signal_adbd("KILL");
        campaign.wait().exits(3).says("coord resume");
        assert_eq!(site.json("findings"), serde_json::json!([]));
    });
}

#[test]
fn an_app_is_installed_run_and_compiled_from_its_profile() {
    let site = site();
    let set_up = "cp -r $0 phone; mkdir phone/state; javac --release 8 -d classes phone/framework/*/*/*.java
        art/art dx --dex --output=phone/state/framework.dex classes";
    site.shell(&set_up.replace("$0", checkout("tests/data/package-manager").to_str().unwrap())).exits(0);
    let campaign = "$COORD run java --device $ANDROID_SERIAL --mode apk --apk-runs 2 --tests 4 --seed 1 --no-triage --json";
    let with_device = checkout("scripts/with-device");
    let script = format!("DROVER_DEVICE_BIN=$PWD/phone/bin {} sh -c '{campaign}'", with_device.display());
    assert_eq!(site.shell(&script).exits(0).json()["tests"], 4);

    let log = site.read("phone/state/log");
    let steps: Vec<_> = log.lines().map(|line| line.split(' ').nth(1).unwrap()).collect();
    assert_eq!(steps, ["install", "instrument", "compile", "of", "instrument", "uninstall"], "{log}");
    assert!(!log.contains("profile of 0 bytes"), "{log}");
}
