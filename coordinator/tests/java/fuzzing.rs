use drover_testing::{seed, site};

use crate::{BUGGY, NEWEST, OLDEST, file, findings, jdk, text};

#[test]
fn programs_compile_and_meet_every_tier_on_the_oldest_and_the_newest_jdk() {
    let seed = seed();
    for version in [OLDEST, NEWEST] {
        let site = site!();
        let command =
            format!("run java --vm {} --tests 64 --seed {seed} --jobs 1 --no-triage --json", jdk(version));
        let summary = site.run(&command).json();
        let figure = |name: &str| summary[name].as_u64().unwrap();
        assert_eq!((figure("tests"), figure("discarded")), (64, 0), "{summary}");
        // Far enough below the means of 100%, 1,600 bytes, 38% and 34% that no seed falls short.
        assert!(figure("compiled_tests") >= 58 && figure("compiled_bytes") >= 64 * 1200, "{summary}");
        assert!(figure("osr_tests") >= 6 && figure("deoptimised_tests") >= 4, "{summary}");
    }
}

#[test]
fn a_printed_program_stands_alone_and_every_jdk_interprets_it_alike() {
    let (site, seed) = (site!(), seed());
    site.shell(&format!(
        "$COORD java gen --seed {seed} > Test.java && {}/bin/javac --release 8 Test.java",
        jdk(BUGGY)
    ))
    .exits(0);
    let output = |version| site.shell(&format!("{}/bin/java -Xint Test", jdk(version))).exits(0).stdout;
    let expected = output(OLDEST);
    assert!(expected.lines().count() > 3, "{expected}");
    assert_eq!(output(NEWEST), expected);
}

/// The flag makes the VM die at the first such exception, and only some programs throw one.
#[test]
fn a_crash_is_pinned_on_its_program_and_the_rest_of_the_batch_runs() {
    let site = site!();
    let flag = "-XX:AbortVMOnException=java.lang.ArithmeticException";
    let run = |seeds: &str| {
        let command =
            format!("run java --vm {} --vm-flag {flag} {seeds} --jobs 1 --no-triage --json", jdk(BUGGY));
        site.run(&command).exits(1).json()
    };
    let summary = run("--seed 1 --tests 24");
    assert_eq!((&summary["tests"], &summary["discarded"]), (&24.into(), &0.into()));
    let crash = findings(&summary).iter().find(|finding| finding["kind"] == "crash").unwrap();
    assert!(crash["count"].as_u64().unwrap() < 24, "{summary}");
    assert!(file(&site, crash, "original/hs_err.log").contains("ArithmeticException"));
    assert!(file(&site, crash, "original/vm.txt").contains(flag));

    let seed = text(crash, "test").strip_prefix("seed ").unwrap();
    assert_eq!(
        file(&site, crash, "original/Test.java"),
        site.run(&format!("java gen --seed {seed} --release 17")).stdout
    );
    run(&format!("--seed {seed} --tests 1"));
    site.shell(&format!("{}/run.sh {}", text(crash, "folder"), jdk(BUGGY))).exits(1).says("the VM crashed");
}
