//! What a crash needs, from a trace, a mapping or Mole's configuration.

use drover_analysis::{Crash, Gesture, Guide, Verdict};
use drover_android::trace::Trace;
use serde_json::{Value, json};

use crate::{TRACE, items, maze_graph, maze_site, short, showing};

const AT_EVENT: [&str; 5] = [
    "Vault$Fire.onClick: runs the crashing code",
    "Hall.onClick: opens test.maze.Vault",
    "Vault$Arm.onClick: sets test.maze.Vault.isArmed",
    "Hall$Lock.onCheckedChanged: sets the visibility of vault",
    "Hall.onOptionsItemSelected: opens test.maze.Settings",
];

fn necessary(report: &Value) -> Vec<String> {
    items(&report["necessary"])
        .map(|it| format!("{}: {}", short(&it["callback"]), it["reason"].as_str().unwrap()))
        .collect()
}

#[test]
fn each_level_needs_what_it_says() {
    let site = maze_site();
    let at = |flags| site.json(&format!("app analyze maze.apk --trace crash.txt {flags}"));
    let event = at("");
    assert_eq!(necessary(&event), AT_EVENT);
    assert_eq!(event["necessary"][1]["irrelevant_widgets"], json!(["garden"]));
    assert_eq!((&event["widgets"], items(&event["irrelevant"]).count()), (&json!(["code", "live"]), 6));
    assert_eq!(necessary(&at("--level reach")), AT_EVENT[..2]);
    assert_eq!(necessary(&at("--level baseline")).len(), 11);
    let hurried = at("--time-limit 0s");
    assert_eq!((&hurried["hit_time_limit"], &hurried["irrelevant"]), (&json!(true), &json!([])));
}

#[test]
fn a_trace_may_be_cut_short_of_another_build_or_obfuscated() {
    let site = maze_site();
    site.write("short.txt", TRACE.lines().take(3).collect::<Vec<_>>().join("\r\n"));
    site.write("moved.txt", TRACE.replace(":52", ":19"));
    site.write(
        "obfuscated.txt",
        TRACE.replace("test.maze.Vault$Fuse.run(Vault.java:52", "a.b.c(SourceFile:3"),
    );
    site.write("to-maze.txt", "\u{feff}test.maze.Vault$Fuse -> a.b:\r\n    1:3:void run():50:52 -> c\r\n");
    // Here the maze is the obfuscated build, and `check` was inlined.
    let source = "org.safe.Code.check(Code.java:7)\n\tat org.safe.Timer.run(Timer.java:30";
    site.write("source.txt", TRACE.replace("test.maze.Vault$Fuse.run(Vault.java:52", source));
    let inlined = "    52:52:void org.safe.Code.check():7:7 -> run\n    52:52:void run():30 -> run\n";
    site.write("from-source.txt", format!("org.safe.Timer -> test.maze.Vault$Fuse:\n{inlined}"));
    for flags in [
        "short.txt",
        "moved.txt",
        "obfuscated.txt --mapping to-maze.txt",
        "source.txt --mapping from-source.txt",
    ] {
        assert_eq!(
            necessary(&site.json(&format!("app analyze maze.apk --trace {flags}"))),
            AT_EVENT,
            "{flags}"
        );
    }
}

#[test]
fn a_trace_that_fits_nothing_is_refused_with_the_likely_cause() {
    let site = maze_site();
    for (frame, cause) in [
        ("a.b.c", "is obfuscated, so name the mapping"),
        ("org.other.Main.start", "another app than test.maze"),
        ("test.maze.Cellar.enter", "another version of test.maze"),
    ] {
        site.write("other.txt", TRACE.replace("test.maze.Vault$Fuse.run", frame));
        site.run("app analyze maze.apk --trace other.txt").exits(2).says(cause);
    }
    site.write("top.txt", TRACE.lines().take(2).collect::<Vec<_>>().join("\n"));
    site.run("app analyze maze.apk --trace top.txt").exits(2).says("cut short");
    site.run("app analyze maze.apk --trace crash.txt --mapping crash.txt").exits(2).says("not a mapping");
    site.write("words.txt", "It crashed.");
    site.run("app analyze maze.apk --trace words.txt").exits(2).says("words.txt has no stack trace");
}

#[test]
fn moles_configuration_stands_in_for_a_trace() {
    let site = maze_site();
    let app = json!({"target_app": "maze.apk", "target_method": "<test.maze.Vault$Fuse: void run()>", "target_line": "52"});
    let config = json!({"android_setting": {"android_callback_list": "/elsewhere/list.txt"}, "application_setting": app});
    site.write("config.json", config.to_string());
    assert_eq!(necessary(&site.json("app analyze --config config.json")), AT_EVENT);
}

#[test]
fn the_guide_tells_how_far_each_widget_is_from_the_crash() {
    let graph = maze_graph();
    let guide = Guide::new(&graph, &Crash::find(&graph, &Trace::parse(TRACE).unwrap(), None).unwrap());
    let tap = |activity, id, text| guide.widget(&showing(activity, id, text), 0, Gesture::Tap);
    assert_eq!(
        [tap("Vault", "fire", ""), tap("Hall", "vault", "")],
        [0, 1].map(|distance| Verdict::Leads { distance })
    );
    for prepares in [
        tap("Vault", "arm", ""),
        tap("Vault", "code", ""),
        tap("Hall", "", "Settings"),
        tap("Settings", "", "Live rounds"),
    ] {
        assert!(matches!(prepares, Verdict::Prepares { .. }), "{prepares:?}");
    }
    assert_eq!(
        [tap("Hall", "garden", ""), tap("Hall", "", "About"), tap("Vault", "polish", "")],
        [Verdict::Irrelevant; 3]
    );
    assert_eq!(tap("Hall", "", "More options"), Verdict::Unknown);
    assert_eq!(
        (guide.screen("test.maze.Hall"), guide.screen("test.maze.Garden")),
        (Some(Verdict::Leads { distance: 2 }), None)
    );
    assert_eq!(guide.method("test.maze.Vault$Fire.onClick(Landroid/view/View;)V"), Some(1));
}
