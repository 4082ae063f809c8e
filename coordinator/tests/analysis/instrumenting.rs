//! `coord app instrument`, and reading the logs of instrumented apps with `coord app check` and `coord compare`.

use serde_json::json;

use drover_testing::tool;

use crate::{TRACE, items, maze_site};

const TO_THE_CRASH: &str = "launch\nmenu\ntap text=Settings\ntap text~Live\nback\ntap id=unlock\ntap id=vault\ntap id=arm\ntap id=fire";

#[test]
fn an_instrumented_app_verifies_and_crashes_as_before_but_ignores_what_is_irrelevant() {
    let site = maze_site();
    let written = site.json("app instrument maze.apk --trace crash.txt --coverage -o new/maze.apk");
    assert_eq!((&written["necessary"], &written["irrelevant"]), (&json!(5), &json!(6)));
    site.shell("apksigner verify new/maze.apk && zipalign -c 4 new/maze.apk").exits(0);
    let verify =
        "dex2oat --compiler-filter=verify --abort-on-hard-verifier-error --dex-file=$PWD/new/maze.apk";
    let art = tool("art").join("vm/art");
    site.shell(&format!(
        "ANDROID_DATA=$PWD '{}' {verify} --oat-file=$PWD/maze.odex && grep -q Vault maze.vdex",
        art.display()
    ))
    .exits(0);

    site.write("crashing.txt", TO_THE_CRASH);
    let crashed = site.run("app replay crashing.txt --apk new/maze.apk --json").exits(1).json();
    assert!(
        crashed["trace"].as_str().unwrap().contains("test.maze.Vault$Fuse.run(Vault.java:52)"),
        "{crashed}"
    );
    site.write("idle.txt", "launch\ntap id=bell\nmenu\ntap text=About\ntap id=garden");
    let idle = site.json("app replay idle.txt --apk new/maze.apk");
    assert_eq!(idle["activity"], "test.maze.Hall");
    assert!(
        items(&idle["widgets"])
            .all(|it| !["Rung", "A maze"].iter().any(|text| it.to_string().contains(text))),
        "{idle}"
    );

    site.run("app instrument new/maze.apk -o twice.apk").exits(2).says("instrumented already");
    site.run("app instrument maze.apk -o ./maze.apk").exits(2).says("is the original");
}

/// A log that starts a second before midnight, in which a trace comes after so many more.
fn log(seconds: u32, trace: &str) -> String {
    let line = |time: &str, tag: &str, text: &str| format!("01-05 {time}.000  4858  4858 {tag}: {text}\n");
    let mark = |text| line("23:59:59", "I <FUZZING>", text);
    let marks = [
        "start necessary: onClick test.maze.Hall 7000000",
        "end necessary: onClick test.maze.Hall 7000500",
        // As Mole writes them.
        "start irrelevant: onClick test.maze.Garden$Bed$18000000",
        "end irrelevant: onClick test.maze.Garden$Bed$18000020",
    ];
    let time = format!("00:00:{seconds:02}");
    let crash = ["FATAL EXCEPTION: main", "Process: test.maze, PID: 4858"].into_iter().chain(trace.lines());
    let after = line("00:00:59", "I <FUZZING>", "start necessary: late test.maze.Hall");
    marks.map(mark).concat()
        + &crash.map(|text| line(&time, "E AndroidRuntime", text)).collect::<String>()
        + &after
}

#[test]
fn check_finds_the_crash_and_the_callbacks_before_it() {
    let site = maze_site();
    site.write("out/one/logcat.log", log(29, &TRACE.replace(":52", ":60")));
    site.write("out/one/monkey.log", ":Sending Touch\n// Sleeping\n".repeat(10));
    site.write("out/two/logcat.log", log(5, &TRACE.replace("Fuse.run", "Arm.onClick")));
    let checked = site.json("app check out --trace crash.txt");
    let (one, two) = (&checked["runs"][0], &checked["runs"][1]);
    assert_eq!(
        (&one["crashed"], &one["seconds"], &one["sent"], &one["handled"]),
        (&json!(true), &json!(30.0), &json!(5), &json!(2))
    );
    assert_eq!((&two["crashed"], &checked["success_ratio"]), (&json!(false), &json!(0.5)));
    let found = site.read("out/one/found.log");
    assert!(
        found.contains("Garden$Bed") && found.contains("NumberFormatException") && !found.contains("late"),
        "{found}"
    );
    assert_eq!(
        [site.read("out/one/necessary.txt"), site.read("out/one/irrelevant.txt")]
            .map(|it| it.lines().count()),
        [2, 2]
    );
    assert!(site.read("out/one/one.txt").ends_with("necessary\t500\t500\t500\nirrelevant\t20\t20\t20\n"));
    assert!(!site.path("out/two/found.log").exists());
    site.run("app check tmp").exits(2).says("no logcat.log");
}

#[test]
fn compare_tests_two_folders_of_runs() {
    let site = maze_site();
    for run in 0..4 {
        site.write(
            format!("old/{run}/logcat.log"),
            log(40 + run, if run == 0 { TRACE } else { "java.lang.Error\n\tat a.B.c(B.java:1)" }),
        );
        site.write(format!("new/{run}/logcat.log"), log(run, TRACE));
    }
    let compared = &site.json("compare old new --trace crash.txt")["statistics"];
    assert_eq!(
        (&compared["old"]["successes"], &compared["new"]["seconds"]["median"]),
        (&json!(1), &json!(2.5))
    );
    assert_eq!(compared["a12"], 1.0);
    assert!(site.run("compare old new --trace crash.txt").exits(0).stdout.contains("1 of 4 (25%)"));
}

#[test]
fn compare_takes_the_instances_of_campaigns_as_trials() {
    let site = maze_site();
    let explore = |flags| {
        site.run(&format!("run explore --apk maze.apk --events 5 --jobs 1 --json {flags}")).exits(0).json()
    };
    let [old, new] =
        ["--instances 2", "--seed 2"].map(|flags| explore(flags)["campaign"].as_str().unwrap().to_owned());
    let compared = &site.json(&format!("compare {old} {new}"))["statistics"];
    assert_eq!((&compared["old"]["trials"], &compared["new"]["trials"]), (&json!(2), &json!(1)));
    assert!(compared["old"]["sent_per_minute"].as_f64() > Some(0.0), "{compared}");
    assert_eq!(site.json("compare drover-store drover-store")["statistics"]["new"]["trials"], 3);
}
