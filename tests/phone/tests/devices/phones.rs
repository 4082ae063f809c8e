//! The same app gives the same results on the JVM device directly and through adbd.

use drover_testing::{Running, tool, wait_until};
use serde_json::Value;

use crate::{PORT, SERIAL, app, in_lab, journal, on_phone, plug_in, replay, state_of_phone};

const ORDER: &str =
    "launch\ntap text=\"New order\"\nrotate\ntype \"a %s 'b' $(c)\" into class=EditText\ntap text=Save";

#[test]
fn a_script_gives_the_same_crash_through_the_agent_and_the_stock_commands_of_old_and_new_android() {
    in_lab(|site| {
        let direct = replay(site, "sample.apk", ORDER, "").exits(1).json();
        assert!(direct["trace"].as_str().unwrap().contains("a %s 'b' $(c)"), "{direct}");
        for (agent, sdk) in [("u2", "34"), ("none", "24")] {
            site.set("PHONE_SDK", sdk);
            let _phone = plug_in(site);
            site.write(format!("phones/{PORT}/nags"), "");
            let before = state_of_phone();
            let replayed = replay(site, "sample.apk", ORDER, &format!("--device {SERIAL} --agent {agent}"))
                .exits(1)
                .json();
            for field in ["kind", "title", "exception", "frames"] {
                assert_eq!(replayed[field], direct[field], "{agent}");
            }
            assert!(replayed["trace"].as_str().unwrap().contains("a %s 'b' $(c)"), "{replayed}");
            assert_eq!(journal(site, PORT).contains("dumpWindowHierarchy"), agent == "u2");
            assert_eq!(state_of_phone(), before);
            site.shell(&format!("adb disconnect {SERIAL}; mv phones used-{agent}")).exits(0);
        }
    });
}

#[test]
fn a_seed_gives_the_same_finding_even_if_adbd_is_killed_midway() {
    in_lab(|site| {
        let command = format!(
            "run explore --apk '{}' --events 60 --seed 1 --jobs 1 --no-triage --json",
            app("sample.apk")
        );
        let titles = |ran: &Value| -> Vec<_> {
            ran["findings"]
                .as_array()
                .unwrap()
                .iter()
                .map(|finding| (finding["id"].clone(), finding["frames"].clone()))
                .collect()
        };
        let direct = site.run(&format!("{command} --store direct")).exits(1).json();

        let _phone = plug_in(site);
        let before = state_of_phone();
        let running = site.start(&format!("{command} --device {SERIAL} --agent u2"));
        wait_until("some inputs", || journal(site, PORT).matches("waitForIdle").count() > 4);
        site.shell(&format!("kill -s KILL $(cat phones/{PORT}/adbd.pid)")).exits(0);
        let ran = running.wait().exits(1).says("trying again").json();
        assert_eq!(titles(&ran), titles(&direct));
        assert_eq!(
            (&ran["state"], &ran["tests"], &ran["activities"]),
            (&"finished".into(), &60.into(), &2.into())
        );
        assert_eq!(state_of_phone(), before);
    });
}

#[test]
fn uiautomator2s_own_client_can_drive_the_stand_in() {
    in_lab(|site| {
        let _phone = plug_in(site);
        site.shell(&format!("adb -s {SERIAL} push '{}' /data/app.apk", app("sample.apk"))).exits(0);
        on_phone("pm install-create && pm install-write 1 base.apk /data/app.apk && pm install-commit 1");
        let icon =
            "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER -f 0 -n drover.sample/.Icon";
        let steps = format!(
            "import uiautomator2; d = uiautomator2.connect('{SERIAL}'); d.shell('am start {icon}')
settle = lambda: d.jsonrpc.waitForIdle(300)
settle(); d.xpath('New order').click(); settle()
d.xpath('//android.widget.EditText').click(); d(focused=True).set_text('12 €'); settle()
print([(node.text, node.attrib['hint']) for node in d.xpath('//*[@clickable=\"true\"]').all()])"
        );
        let mut python = site.command("python3");
        let ran = Running::start(python.args(["-X", "utf8", "-c", &steps]).env("PYTHONPATH", tool("u2")))
            .wait()
            .exits(0);
        assert_eq!(ran.stdout.trim(), "[('12 €', 'Amount'), ('Save', '')]");
    });
}
