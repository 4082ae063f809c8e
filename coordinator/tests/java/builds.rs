use drover_testing::site;

use crate::{BUGGY, NEWEST, OLDEST, add_known_bug, blames, findings, jdk, text};

#[test]
fn a_finding_is_tried_on_every_build_and_is_fixed_only_where_it_ran_and_passed() {
    let site = site!();
    add_known_bug(&site, "JDK-8336729");
    for version in [BUGGY, NEWEST] {
        site.run(&format!("builds add {} --name {version}", jdk(version))).exits(0);
    }
    let summary =
        site.run(&format!("run java --vm {BUGGY} --programs programs --name old --json")).exits(1).json();
    let id = text(&findings(&summary)[0], "id");
    let finding = site.json(&format!("show {id}"));
    assert!(blames(&finding, "-XX:-SplitIfBlocks") && blames(&finding, "-XX:-StressGCM"), "{finding}");
    let branch = &finding["branches"][0];
    assert_eq!([text(branch, "first_bad"), text(branch, "first_good")], [BUGGY, NEWEST]);

    // The oldest JDK rejects the finding's flags.
    for (vm, standing) in [(BUGGY, "persisting"), (NEWEST, "fixed"), (&jdk(OLDEST), "not_retested")] {
        site.run(&format!("run java --vm {vm} --rerun --name {standing}"))
            .exits((standing == "persisting").into());
        let comparison = site.json(&format!("compare old {standing}"));
        assert_eq!(comparison[standing][0]["id"], id, "{comparison}");
    }
}
