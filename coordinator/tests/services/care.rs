use std::fs;

use crate::{FIRST, SECOND, data, replay, titles, with_phones};

#[test]
fn a_reboot_is_confirmed_on_its_own_device_and_tried_on_no_other() {
    with_phones(2, &[], |site| {
        let flags =
            "--service hazards --method reset --method complain --islands 1 --generations 4 --epoch 1";
        let summary = site
            .run(&format!("run service --device {FIRST} --device {SECOND} {flags} --json"))
            .exits(1)
            .json();
        let expected = [
            "hazards logs a fatal error, Hazards: Impossible state",
            "the device reboots after hazards.reset",
        ];
        assert_eq!(titles(&summary), expected);
        assert_eq!(summary["stopped_after_reboots"], "hazards.reset");
        assert!(data(FIRST, "reboots").exists() != data(SECOND, "reboots").exists());
        let mut findings = summary["findings"].as_array().unwrap().clone();
        findings.sort_by_key(|finding| finding["title"].to_string());
        assert_eq!(replay(&site, &findings[0], FIRST), "complain(4712)\n");
        assert_eq!(replay(&site, &findings[1], FIRST), "reset(4713)\n");
    });
}

#[test]
fn a_low_battery_pauses_a_wipe_is_skipped_and_a_hang_is_found() {
    with_phones(1, &[], |site| {
        let run = format!("run service --device {FIRST} --service hazards --no-triage --json");
        fs::write(data(FIRST, "battery"), "39").unwrap();
        let mut campaign = site.start(&format!("{run} --black-box --generations 1 --seed 1"));
        campaign.wait_for("pauses until its battery, at 39%, has 40%");
        fs::write(data(FIRST, "battery"), "40").unwrap();
        assert_eq!(campaign.wait().exits(0).json()["skipped_as_hazards"], "hazards.wipeData");
        assert!(!data(FIRST, "wiped").exists());

        let summary = site
            .run(&format!("{run} --method stall --method wipeData --calls 6 --call-limit 4s --seed 1"))
            .exits(1)
            .json();
        assert_eq!(titles(&summary), ["hazards hangs in stall"]);
        assert!(data(FIRST, "wiped").exists());
    });
}
