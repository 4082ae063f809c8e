//! Campaign files.

use drover_testing::{checkout, site, tool};
use serde_json::Value;

const CLEAN: &str = "kind: java\nname: weekly\ntests: 40\npriority: 3\nvm: [old, new]\nvm-flag:\n  - -Xss4m\nno-triage: true\n";

/// With no coordinator, a campaign is only checked and stored.
fn submitted(text: impl AsRef<[u8]>) -> Value {
    let site = site!();
    site.write("campaign.yaml", text);
    site.json("submit -f campaign.yaml")
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let variants = [
        CLEAN.to_owned(),
        CLEAN.replace(' ', "\u{a0}"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        format!("# Every Monday\n\n---\n{CLEAN}\n\n"),
        CLEAN
            .replace("kind: java", "Kind: Java")
            .replace("no-triage: true", "no_triage: True")
            .replace("40", "'40'"),
    ];
    for text in variants {
        let status = submitted(&text);
        assert_eq!((&status["campaign"], &status["priority"]), (&"weekly".into(), &3.into()), "{text:?}");
    }
}

#[test]
fn flags_win_over_the_file_and_its_paths_start_from_its_folder() {
    let site = site!();
    site.write("team/mine/one/Test.java", "public class Test { public static void main(String[] a) {} }");
    site.write("team/campaign.yaml", "kind: java\nname: weekly\nprograms: mine\n");
    assert_eq!(site.json("submit -f team/campaign.yaml --name tonight")["campaign"], "tonight");
}

#[test]
fn a_mistake_is_named() {
    let site = site!();
    let mistakes = [
        ("kind: java\ntets: 4", "unknown key `tets`"),
        ("tests: 4", "`kind` is missing"),
        ("kind: jav", "`jav` is no kind"),
        ("kind: java\ntests: many", "'many'"),
        ("kind: java\nfor: 10", "unit"),
        ("kind: java\nvm: 17.10", "in quotes"),
        ("kind: java\ntests: 1\nTests: 2", "twice"),
        ("Weekly run\nkind: java", "line"),
    ];
    for (text, cause) in mistakes {
        site.write("campaign.yaml", text);
        site.run("run -f campaign.yaml").exits(2).says("campaign.yaml: ").says(cause);
    }
    site.write("campaign.yaml", "#".repeat(2 << 20));
    site.run("run -f campaign.yaml").exits(2).says("campaign.yaml").says("at most 1 MiB");
    assert!(!site.path("drover-store").exists());
}

#[test]
fn each_example_is_a_campaign() {
    let site = site!();
    site.shell(&format!("cp {}/* .", checkout("examples").display())).exits(0);
    site.write("app.apk", std::fs::read(tool("apps").join("sample.apk")).unwrap());
    for kind in ["java", "explore", "reproduce", "service"] {
        assert_eq!(site.json(&format!("submit -f {kind}.yaml"))["state"], "queued", "{kind}");
    }
}

#[test]
fn bash_completes_a_kind_of_campaign() {
    let complete = "source <($COORD completions bash); COMP_WORDS=(coord run rep) COMP_CWORD=2; _coord coord rep run; echo $COMPREPLY";
    let site = site!();
    site.write("complete.sh", complete);
    site.shell("bash complete.sh").exits(0).says("reproduce");
}
