use crate::{FIRST, data, titles, with_phones};

#[test]
fn a_traced_service_answers_as_an_untraced_one_and_is_left_untraced() {
    with_phones(1, &[], |site| {
        // `measure` catches null pointers and stack overflows, and `restore` is mostly library code.
        let flags =
            "--service sessions --service settings --method measure --method restore --black-box --constants";
        let run = |more: &str| {
            site.json(&format!("run service --device {FIRST} {flags} --calls 600 --seed 1 {more}"))
        };
        let (untraced, traced) = (run(""), run("--trace"));
        assert!(untraced["blocks"] == 0 && traced["blocks"].as_u64() > Some(100), "{traced}");
        assert!(untraced["exceptions"].as_u64() > Some(0) && titles(&traced).is_empty(), "{untraced}");
        for count in ["tests", "exceptions", "different_answers"] {
            assert_eq!(traced[count].as_u64().unwrap(), untraced[count], "{count}");
        }
        let state = site
            .shell(&format!("adb -s {FIRST} shell 'cat /proc/mounts /proc/$(pidof system_server)/maps'"))
            .exits(0);
        assert!(!state.stdout.contains("traced.jar") && !state.stdout.contains("drover.trace"));
        assert_eq!(std::fs::read_to_string(data(FIRST, "persist.sys.disable_rescue")).unwrap().trim(), "");
    });
}

#[test]
fn each_search_covers_more_than_plain_calls_and_the_default_most() {
    with_phones(1, &[], |site| {
        let beyond = |flags: &str| {
            let command =
                format!("run service --device {FIRST} --service links --method open --calls 400 --seed 1");
            let summary = site
                .shell(&format!("$COORD {command} --epoch 20 --no-triage --json {flags} || [ $? = 1 ]"))
                .exits(0)
                .json();
            let points = summary["charts"][0]["curves"]["curves"][0]["points"].as_array().unwrap();
            assert_eq!(points.last().unwrap()[1], summary["blocks"]);
            summary["blocks"].as_u64().unwrap() - summary["plain_blocks"].as_u64().unwrap()
        };
        let default = beyond("");
        for flags in
            ["--fitness branches --selection ranking", "--fitness coarse --selection tournament --islands 2"]
        {
            assert!((1..default / 2).contains(&beyond(flags)), "{flags} against {default}");
        }
        site.run("report -o pages").exits(0);
        site.shell("grep -l 'Blocks covered, by generation' pages/campaigns/*.html").exits(0);
    });
}
