use drover_testing::tool;
use serde_json::{Value, json};

use crate::{FIRST, with_phones};

#[test]
fn services_are_listed_with_their_methods_and_processes() {
    with_phones(1, &[], |site| {
        site.write("phone.map", "\u{feff}links,com.android.phone (??)\r\n");
        let listed =
            site.json(&format!("service list --device {FIRST} --map phone.map --chizpurfle all.json"));
        let named = |list: &Value, name: &str| {
            list.as_array().unwrap().iter().find(|one| one["name"] == name).cloned().unwrap()
        };
        assert_eq!(named(&listed, "alarms")["process"], "system_server");
        assert_eq!(named(&listed, "links")["process"], "com.android.phone");
        assert_eq!(named(&named(&listed, "hazards")["methods"], "wipeData")["hazard"], true);

        let written: Value = serde_json::from_str(&site.read("all.json")).unwrap();
        assert_eq!(
            named(&written, "native"),
            json!({"name": "native", "interface": "bench.INative", "type": "c", "methods": []})
        );
        assert_eq!(
            named(&named(&written, "sessions")["methods"], "write")["parameters"],
            json!(["long", "[B", "int"])
        );

        let run =
            |flags: &str| site.run(&format!("run service --device {FIRST} --calls 20 --no-triage {flags}"));
        run("--service native").exits(2).says("no Java interface");
        run("--service alarms --method sleep").exits(2).says("alarms has no method sleep");
        run("--service alarms --process com.android.phone").exits(2).says("has no process com.android.phone");
        run("--service alarms --method next --process system_server").exits(0);
        run("--service foreign").exits(2).says("cannot trace foreign").says("--black-box");
        run("--service foreign --black-box").exits(0);
        site.run("run service --service alarms").exits(2).says("--device");
    });
}

/// The agent runs on a JVM here, where each of Android's interfaces is a service.
fn check_androids_own_interfaces(jar: &str, least_methods: usize) {
    with_phones(1, &[("WHOLE_ANDROID", &tool("apps").join("jars").join(jar))], |site| {
        let listed = site.json(&format!("service list --device {FIRST} --check-arguments"));
        let methods: Vec<_> = listed
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|service| service["methods"].as_array().unwrap())
            .collect();
        let built = methods.iter().filter(|method| method["objection"].is_null()).count();
        assert!(
            methods.len() > least_methods && built * 100 >= methods.len() * 95,
            "{built} of {}",
            methods.len()
        );
    });
}

#[test]
fn arguments_are_built_for_android_9() {
    check_androids_own_interfaces("android-all-9-robolectric-4913185-2.jar", 5000);
}
