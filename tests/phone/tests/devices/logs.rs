//! `coord app crashes`. The formats themselves are tested with the parser.

use drover_testing::site;
use serde_json::json;

const LOG: &str = "W/System.err(  412): java.io.IOException: caught\r
W/System.err(  412): \tat org.shop.Db.open(Db.java:1)\r
E/AndroidRuntime(  412): FATAL EXCEPTION: main\r
E/AndroidRuntime(  412): Process: org.shop, PID: 412\r
E/AndroidRuntime(  412): java.lang.RuntimeException: outer\r
E/AndroidRuntime(  412): \tat android.os.Looper.loop(Looper.java:2)\r
E/AndroidRuntime(  412): Caused by: java.lang.ArithmeticException: é\r
E/AndroidRuntime(  412): \tat org.shop.Cart.pay(Cart.java:7)\r
E/ActivityManager(    9): ANR in org.shopping\r
";

#[test]
fn lists_an_apps_crashes_however_the_log_was_saved() {
    let site = site!("phone-coord");
    site.write("log.txt", LOG);
    site.write(
        "powershell.txt",
        format!("\u{feff}{LOG}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let all = site.json("app crashes log.txt");
    assert_eq!((&all[2]["kind"], &all[2]["process"]), (&json!("hang"), &json!("org.shopping")));
    assert_eq!(site.json("app crashes powershell.txt"), all);

    let own = site.shell("$COORD app crashes - --package org.shop --json < log.txt").exits(0).json();
    let fields = |entry: &serde_json::Value| {
        json!([entry["kind"], entry["fatal"], entry["exception"], entry["frames"]])
    };
    assert_eq!(
        json!(own.as_array().unwrap().iter().map(fields).collect::<Vec<_>>()),
        json!([
            ["crash", false, "java.io.IOException", ["org.shop.Db.open"]],
            ["crash", true, "java.lang.ArithmeticException", ["org.shop.Cart.pay", "android.os.Looper.loop"]],
        ])
    );
    site.run("app crashes absent.txt").exits(2).says("cannot read absent.txt");
}
