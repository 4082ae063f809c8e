use crate::{fuzz, site};

#[test]
fn every_mode_runs_compiled_code() {
    let site = site();
    for mode in ["jit", "aot", "speed-profile"] {
        let summary =
            fuzz(&site, 16, &format!("--vm art --mode {mode} --jobs 1 --vm-flag --inline-max-code-units=32"));
        assert!(summary["compiled_methods"].as_u64() > Some(16), "{summary}");
    }
}

#[test]
fn methods_are_replaced_on_the_stack() {
    let summary = fuzz(&site(), 8, "--vm art --vm-flag -Xdrover:osr");
    assert!(summary["osr_tests"].as_u64() >= Some(6), "{summary}");
}

#[test]
fn a_desktop_jvm_agrees_with_art() {
    fuzz(&site(), 24, "--vm art --mode aot --reference default --jobs 1");
}

#[test]
fn what_cannot_work_is_refused_by_name() {
    let site = site();
    site.write("broken/bin/dalvikvm", "");
    let cases = [
        ("--vm art --vm-flag -Xnonsense", "-Xnonsense"),
        ("--vm art --vm-flag -Xgc:nonsense", "Unknown -Xgc option"),
        ("--vm art --mode aot --vm-flag --nonsense", "--nonsense"),
        ("--vm art --mode aot --vm-flag -Xdrover:skip-pass=magic", "no pass magic"),
        ("--vm art --vm-flag -XXlib:libartd.so", "no libartd.so"),
        ("--vm art --mode apk", "needs --device"),
        ("--vm art --apk-runs 2", "need --mode apk"),
        ("--mode aot", "HotSpot has no mode aot"),
        ("--vm broken", "is no ART"),
    ];
    for (flags, cause) in cases {
        site.run(&format!("run java --tests 1 {flags}")).exits(2).says(cause);
    }
}
