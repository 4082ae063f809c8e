//! `coord run explore`, from an APK to a finding that replays.

use std::path::Path;

use drover_testing::site;

use crate::{app, replay};

#[test]
fn a_crash_becomes_one_finding_with_a_minimal_script_that_repeats_it() {
    let site = site!();
    let command = format!("run explore --apk '{}' --events 300 --seed 1 --jobs 1 --json", app("sample.apk"));
    let ran = site.run(&command).exits(1).json();
    let [finding] = &ran["findings"].as_array().unwrap()[..] else { panic!("{ran}") };
    assert_eq!(finding["exception"], "java.lang.NumberFormatException");
    assert!(finding["frames"].as_array().unwrap().contains(&"drover.sample.Shop$Order$1.onClick".into()));
    assert_eq!((&finding["confirmed"]["failed"], &finding["confirmed"]["of"]), (&10.into(), &10.into()));
    let steps: Vec<_> = finding["script"].as_str().unwrap().lines().skip(2).collect();
    assert!(
        matches!(steps[..], ["launch", "tap text=\"New order\"", typed, "tap text=Save"] if typed.ends_with("into hint=Amount")),
        "{steps:?}"
    );
    // The button that needs native code is no finding.
    assert!(ran["discarded"].as_u64() > Some(0) && ran["covered_methods"].as_u64() > Some(5), "{ran}");
    assert_eq!(ran["activities"], 2);

    let folder = Path::new(finding["folder"].as_str().unwrap());
    assert!(site.read(folder.join("reduced/steps.md")).contains("4. Tap \"Save\"."));
    assert!(std::fs::read(site.path(folder).join("reduced/step-04.png")).unwrap().starts_with(b"\x89PNG"));
    let run = site.path(folder).join("run.sh");
    site.shell(&format!("PATH=$(dirname \"$COORD\"):$PATH sh '{}'", run.display()))
        .exits(1)
        .says("NumberFormatException");

    let again = site.run(&format!("{command} --no-triage --store again")).exits(1).json();
    for figure in ["tests", "discarded", "covered_methods"] {
        assert_eq!(again[figure], ran[figure], "{figure}");
    }
    assert_eq!(again["findings"][0]["count"], finding["count"]);
}

#[test]
fn a_real_app_is_driven_through_its_screens() {
    let site = site!();
    let script = "launch\ntap text=App\ntap text=\"Alert Dialogs\"\ntap text=\"List dialog\"\nrotate\ntap text=\"Command two\"\n\
                  tap text=\"You selected: 1 , Command two\"";
    let ended = replay(&site, "api-demos.apk", script, "").exits(0).json();
    assert_eq!(ended["activity"], "io.appium.android.apis.app.AlertDialogSamples");
}

#[test]
fn what_cannot_run_is_refused_with_the_reason() {
    let site = site!();
    site.write("notes.apk", "not a zip");
    site.run("run explore --apk notes.apk").exits(2).says("notes.apk is not an APK");
    site.run("run explore").exits(2).says("--apk");
    site.run(&format!("run explore --apk '{}'", app("probe/extra.apk"))).exits(2).says("only a split");
    site.run(&format!("run explore --sdk 9 --apk '{}'", app("sample.apk"))).exits(2).says("no API level 9");
    replay(&site, "sample.apk", "launch\n\ntap text=Pay", "")
        .exits(2)
        .says("line 3")
        .says("text=\"New order\"");
}
