use itertools::Itertools;

use super::lexicon::Terms;
use super::*;

fn steps(text: &str) -> String {
    BugReport::read(text).unwrap().instructions.iter().join("; ")
}

const ISSUE: &str = "# Crash when saving a recipe\n\n**Describe the bug**\nIt crashes if I press save.\n\n\
    **To Reproduce**\n<!-- Click on '...' -->\n1. Open the app\n2. Clcik on \"New, from web\"\n3. Enter a very long name in \
    the title field\n4. Quickly press back\n5. See error\n\n**Expected behavior**\nTap nothing.\n\n```\n\
    java.lang.IllegalStateException: No title\n\tat org.cook.Recipe.save(Recipe.java:12)\n```\n";

#[test]
fn an_issue_gives_its_steps_its_title_and_its_trace() {
    let expected = "tap \"New, from web\"; type <long> into \"title field\"; quickly back";
    assert_eq!(steps(ISSUE), expected);
    let report = BugReport::read(&format!("\u{feff}{}", ISSUE.replace('\n', "\r\n"))).unwrap();
    assert_eq!(report, BugReport::read(ISSUE).unwrap());
    assert_eq!(report.title, "Crash when saving a recipe");
    assert_eq!(report.trace.unwrap().root().message, "No title");
}

#[test]
fn sentences_are_understood() {
    for (sentence, expected) in [
        ("Settings > Display > Dark theme > crash", "tap Settings; tap Display; tap \"Dark theme\""),
        ("Change the port to 99999 and tap OK.", "type 99999 into port; tap OK"),
        ("Type an apostrophe in the search box", "type \"it's\" into \"search box\""),
        ("Fill the name with something, e.g. Bob", "type Bob into name"),
        ("Turn off sync, then rotate the phone twice", "turn-off sync; rotate; rotate"),
        ("Touch and hold a song and choose Share from the menu", "long-press \"any song\"; menu; tap Share"),
        ("Scroll down. Don't tap Skip. Press the home button", "swipe up; home"),
        ("It dies if I press back while viewing the map", "go-to map; back"),
        ("1. Tap Start\n2. Tap Stop\n3. Repeat steps 1-2", "tap Start; tap Stop; tap Start; tap Stop"),
        ("Select the two oldest mails and tap Archive", "select \"two oldest mails\"; tap Archive"),
        ("Tap \"Red\" and also \"Blue\"", "tap Red; tap Blue"),
        (
            "Steps:\n- It dies if I tap the following items:\n- Browser > Sort (in my case, A > B)",
            "tap Browser; tap Sort",
        ),
        ("In the amount field, enter 0", "type 0 into \"amount field\""),
    ] {
        assert_eq!(steps(sentence), expected, "{sentence}");
    }
}

#[test]
fn the_listing_reads_back_and_names_its_mistakes() {
    let report = BugReport::read(ISSUE).unwrap();
    let again = BugReport::read(&report.to_string()).unwrap();
    assert_eq!((&again.title, &again.instructions), (&report.title, &report.instructions));
    assert_eq!(again.trace.unwrap().causes, report.trace.unwrap().causes);
    let error = BugReport::read("drover-steps 1\n\nclick OK").unwrap_err().to_string();
    assert!(error.starts_with("line 3: `click` is no step"), "{error}");
}

#[test]
fn any_text_is_read_without_a_panic() {
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;
    let mut dice = rand_chacha::ChaCha8Rng::seed_from_u64(drover_common::testing::seed());
    let pieces = ISSUE
        .split_inclusive(' ')
        .chain("é 中 \u{e005} > ( ) e.g. while , with to repeat steps 9-2 ¶ İ".split_inclusive(' '));
    let pieces = pieces.collect_vec();
    for _ in 0..300 {
        let text: String = (0..25).filter_map(|_| pieces.choose(&mut dice).copied()).collect();
        let report = BugReport::read(&text).unwrap();
        assert_eq!(
            BugReport::read(&report.to_string()).unwrap().instructions.len(),
            report.instructions.len(),
            "{text}"
        );
        Terms::of(&text).fit(&Terms::of("é"));
    }
}

#[test]
fn a_label_is_matched_through_endings_typos_and_synonyms() {
    let best = |phrase: &str| {
        let labels = ["New note", "Delete", "Preferences", "Synchronisation interval", "action_sort_order"];
        labels
            .into_iter()
            .max_by_key(|label| (Terms::of(phrase).fit(&Terms::of(label)) * 100.0) as u32)
            .unwrap()
    };
    assert_eq!(best("remove the note"), "Delete");
    assert_eq!(best("settings screen"), "Preferences");
    assert_eq!(best("the intervall option"), "Synchronisation interval");
    assert_eq!(best("sorting"), "action_sort_order");
}
