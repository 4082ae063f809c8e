//! `coord` on one machine, with the JDK on PATH.

use drover_testing::site;

#[test]
fn a_campaign_runs_and_is_remembered() {
    let site = site!();
    let ran = site.run("run java --tests 8 --seed 1 --jobs 1 --name first --json").exits(0).json();
    assert_eq!((&ran["state"], &ran["tests"]), (&"finished".into(), &8.into()));
    assert_eq!(site.json("status first"), ran);
}
