use crate::{pull_only_finding, site};

#[test]
fn a_real_miscompilation_is_blamed_on_its_pass_and_method() {
    let site = site();
    site.run("run java --vm art --mode aot --programs bugs").exits(1);
    let finding = pull_only_finding(&site);
    assert_eq!(finding["kind"], "mismatch");
    assert_eq!(finding["culprits"][0], "-Xdrover:skip-pass=load_store_elimination", "{finding}");
    assert!(site.read("pulled/report.md").contains("Test.f"));
    site.shell("pulled/run.sh art").exits(1).says("FAILED");
}

#[test]
fn a_crash_of_the_compiler_lands_on_the_programs_that_cause_it() {
    for mode in ["aot", "jit"] {
        let site = site();
        let summary = site
            .run(&format!("run java --vm faulty --mode {mode} --tests 24 --seed 1 --no-triage --json"))
            .exits(1)
            .json();
        assert_eq!(summary["tests"], 24);
        let findings = site.json("findings");
        let crash = findings.as_array().unwrap().iter().find(|finding| finding["kind"] == "crash").unwrap();
        assert!(
            crash["title"].as_str().unwrap().contains("in the compiler at select_generator.cc"),
            "{crash}"
        );
        assert!(crash["count"].as_u64() < Some(20), "the rest of the batch passes: {crash}");

        let script = format!("drover-store/findings/{}/run.sh", crash["id"]);
        site.shell(&format!("{script} faulty")).exits(1).says("crashed");
        site.shell(&format!("{script} art")).exits(0).says("PASSED");
    }
}
