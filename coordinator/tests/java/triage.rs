use drover_testing::{Site, checkout, site};
use serde_json::Value;

use crate::{BUGGY, NEWEST, add_known_bug, blames, file, findings, jdk, known_bug, text};

/// Gives a wrong result on every JDK. After a change to the generator, a short campaign finds another.
const FAILING_SEED: u64 = 134;

/// Triages what the arguments make fail, which must be one bug.
fn only_finding(site: &Site, arguments: &str) -> Value {
    let summary =
        site.run(&format!("run java --vm {} {arguments} --jobs 1 --json", jdk(BUGGY))).exits(1).json();
    let [finding] = findings(&summary) else { panic!("not one finding: {summary}") };
    let reduced = file(site, finding, "reduced/Test.java");
    assert!(reduced.lines().count() <= 30, "{reduced}");
    finding.clone()
}

#[test]
fn a_compiler_crash_becomes_a_tarball_that_tells_a_bad_jdk_from_a_good_one() {
    let site = site!();
    add_known_bug(&site, "JDK-8301489");
    let finding = only_finding(&site, "--programs programs");
    assert!(text(&finding, "title").ends_with("in the C1 compiler at LIRGenerator::do_Phi"), "{finding}");
    assert!(blames(&finding, "-XX:-UseLoopInvariantCodeMotion"), "{finding}");
    let report = site.run(&format!("show {}", text(&finding, "id")));
    report.exits(0).says("5 of 5 runs").says("Test.settle");

    let elsewhere = site!();
    site.run(&format!("pull {} -o {}", text(&finding, "id"), elsewhere.path("bug.tgz").display())).exits(0);
    elsewhere.shell("mkdir 'a folder' && tar -xf bug.tgz -C 'a folder' --strip-components 1").exits(0);
    for (version, status) in [(BUGGY, 1), (NEWEST, 0)] {
        elsewhere.shell(&format!("'a folder/run.sh' {}", jdk(version))).exits(status);
        let jtreg =
            format!("JAVA_HOME={} jtreg -testjdk:{} suite/RegressionTest.java", jdk(BUGGY), jdk(version));
        elsewhere
            .shell(&format!("cp -rT 'a folder/jtreg' suite && touch suite/TEST.ROOT && {jtreg}"))
            .exits(2 * status);
    }
}

#[test]
fn disguised_copies_of_a_miscompilation_are_one_finding() {
    let site = site!();
    let (disguise, original) =
        (checkout("scripts/bench/disguise"), known_bug("JDK-8386591").join("Test.java"));
    for seed in [1, 2] {
        let copy =
            site.shell(&format!("'{}' '{}' hops count {seed} 20", disguise.display(), original.display()));
        site.write(format!("programs/{seed}/Test.java"), copy.exits(0).stdout);
    }
    let finding = only_finding(&site, "--programs programs");
    assert_eq!((&finding["kind"], &finding["count"]), (&"mismatch".into(), &2.into()));
    assert!(blames(&finding, "-XX:TieredStopAtLevel=1"), "{finding}");
}

#[test]
fn a_generated_failure_leaves_the_harness_and_its_random_flags_behind() {
    let site = site!();
    let finding = only_finding(&site, &format!("--seed {FAILING_SEED} --tests 1"));
    let report = file(&site, &finding, "report.md");
    assert!(report.contains("**Flags:** -Xbatch\n") && !report.contains("**Harness:**"), "{report}");
    site.shell(&format!("{}/run.sh {}", text(&finding, "folder"), jdk(BUGGY))).exits(1).says("differs");
}
