use drover_common::blob::Digest;
use drover_common::finding::FailureKind::Crash;
use drover_common::outcome::Failure;
use drover_common::wire::{self, Payload};
use drover_coordinator::record::State;
use drover_testing::{Site, site, tool};

use crate::add_programs;
use crate::history::History;
use crate::web::RUNTIME;

fn age(site: &Site) {
    site.shell("find drover-store -type f -exec touch -d '40 days ago' {} +").exits(0);
}

#[test]
fn a_finding_can_be_pulled_and_rerun_after_pruning() {
    let site = site!();
    add_programs(&site, &["JDK-8301489"]);
    let jdk = tool("jdks").join("17.0.3");
    site.run(&format!("run java --programs programs --no-triage --name old --vm {}", jdk.display())).exits(1);
    assert_eq!(site.json("prune")["bytes"], 0, "nothing is old yet");

    let status = site.json("status old");
    age(&site);
    let foreseen = site.json("prune --dry-run");
    let pruned = site.json("prune");
    assert!(pruned["records"].as_u64() > Some(1));
    assert_eq!(pruned["bytes"], foreseen["bytes"]);
    assert_eq!(
        site.shell("find drover-store/campaigns -type f").stdout,
        "drover-store/campaigns/old/snapshot\n"
    );
    assert_eq!(site.json("status old"), status);
    site.run("pull old").exits(0);
    site.run(&format!("run java --rerun --no-triage --vm {}", jdk.display())).exits(1).says("do_Phi");
}

#[test]
fn only_old_blobs_that_nothing_names_are_deleted() {
    let site = site!();
    let history = History::of(&site);
    let failure = |text| history.failure(Crash, text, &[("Test.java", text)]);
    let (input, inner) = (history.blob("an input"), history.blob("named by a blob that a payload names"));
    let outer = history.blob(wire::encode(&("some engine's record", inner)));
    history.campaign("over", State::Finished, Payload::of(&[input]));
    history.hit("over", [Failure { replay: Payload::of(&outer), ..failure("a sample") }]);
    history.result("over", vec![failure("a sample"), failure("no sample")]);
    history.campaign("failed", State::Failed, Payload::default());
    history.result("failed", vec![failure("not folded yet")]);
    age(&site);
    history.blob("an upload in progress");

    let is_kept = |text: &str| RUNTIME.block_on(history.store.blob(&Digest::of(text))).is_ok();
    history.campaign("busy", State::Running, Payload::default());
    site.run("prune").exits(0).says("when no campaign runs, as busy does");
    assert!(is_kept("no sample"));

    site.run("cancel busy").exits(0);
    assert_eq!(site.json("prune")["blobs"], 1);
    assert!(!is_kept("no sample"));
    for text in [
        "an input",
        "a sample",
        "named by a blob that a payload names",
        "not folded yet",
        "an upload in progress",
    ] {
        assert!(is_kept(text), "{text}");
    }
    site.run("prune --older-than 1h").exits(2).says("at least 1day");
}
