//! `coord run reproduce`, from a trace or a report to the finding.

use std::io::{Read, Write};
use std::net::TcpListener;

use drover_testing::site;
use serde_json::{Value, json};

use crate::steering::file;
use crate::{app, replay};

const TRACE: &str = "E/AndroidRuntime( 812): java.lang.ArithmeticException: No discount\r\n\
                     E/AndroidRuntime( 812): \tat org.club.Club$Vouchers$3.onClick(Club.java:999)\r\n";
const REPORT: &str = "# Crash with Irish guests\n\n### Steps to reproduce\n1. Launch the app\n2. Tap the blue parrot\n\
                      3. Enter a name with an apostrophe\n4. Press \"Add\"\n\n### Expected behavior\nNo crash\n";

fn reproduce(flags: &str) -> String {
    format!("run reproduce --apk '{}' --seed 1 --jobs 1 --json {flags}", app("club.apk"))
}

fn reproduced(ran: &Value) -> &Value {
    let mut findings = ran["findings"].as_array().unwrap().iter();
    findings.find(|finding| finding["id"] == ran["reproduced"]).unwrap_or_else(|| panic!("{ran}"))
}

#[test]
fn a_short_trace_of_another_build_leads_to_its_crash() {
    let site = site!();
    site.write("trace.txt", TRACE);
    let ran = site.run(&reproduce("--trace trace.txt")).exits(1).json();
    let script = reproduced(&ran)["script"].as_str().unwrap();
    assert!(
        script.ends_with("launch\ntap text=Vouchers\ntype GOLD-42 into hint=Code\ntap text=Apply\n"),
        "{script}"
    );
    assert!(ran["tests"].as_u64() < Some(200), "it stops at the crash: {ran}");
}

#[test]
fn a_report_with_a_wrong_and_a_missing_step_ends_in_a_script_and_a_comment() {
    let site = site!();
    site.write("reports/guests.md", REPORT);
    site.write("reports/music.txt", "Open the tuner > long-press a song > Shuffle");
    let ran = site.run(&reproduce("--report reports --events 700 --no-triage")).exits(1).json();
    assert_eq!(reproduced(&ran)["exception"], "java.lang.IllegalArgumentException");
    let other = ran["result of music.txt"].as_str().unwrap();
    assert!(other.starts_with("not reproduced") && other.contains("step 1, `go-to tuner`"), "{other}");

    let of_guests = |name: &str| file(&site, &ran, &format!("1-guests.md/{name}"));
    assert!(
        of_guests("comment.md").contains("2. Tap \"Guest list\".\n3. Type \"it's\" into the field \"Name\".")
    );
    assert!(of_guests("steps.md").contains("From the report: Enter a name with an apostrophe"));
    assert!(of_guests("run.xml").contains("<typeWhat>it&apos;s</typeWhat>"));
    assert!(
        of_guests("nlp.xml").contains("<type>input</type>")
            && of_guests("record.xml").contains("Club$Guests")
    );
    replay(&site, "club.apk", &of_guests("script.txt"), "").exits(1);
}

#[test]
fn what_names_no_crash_of_the_app_is_refused() {
    let site = site!();
    site.write("other.txt", TRACE.replace("org.club.Club", "com.bank.Teller"));
    site.write("thanks.txt", "Great app, thanks!");
    site.run(&reproduce("")).exits(2).says("--report or --trace");
    site.run(&reproduce("--trace other.txt")).exits(2).says("another app");
    site.run(&reproduce("--trace thanks.txt")).exits(2).says("has no stack trace");
    site.run(&reproduce("--report thanks.txt")).exits(2).says("neither steps nor a stack trace");
}

#[test]
fn edited_steps_can_be_passed_back() {
    let site = site!();
    site.write("issue.md", REPORT);
    let listing = site.run("app steps issue.md").exits(0).stdout;
    assert!(listing.contains("# Tap the blue parrot\ntap \"blue parrot\"\n"), "{listing}");
    site.write("steps.txt", listing.replace("blue parrot", "guest list"));
    let ran = site.run(&reproduce("--report steps.txt --no-triage")).exits(1).json();
    assert_eq!(reproduced(&ran)["exception"], "java.lang.IllegalArgumentException");
}

#[test]
fn a_language_model_gets_the_report_and_proposes_the_steps() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!("--report issue.txt --no-triage --llm http://{}/v1", server.local_addr().unwrap());
    let asked = std::thread::spawn(move || {
        let (mut stream, mut request) = (server.accept().unwrap().0, Vec::new());
        while !request.ends_with(b"]}") {
            let mut byte = [0];
            stream.read_exact(&mut byte).unwrap();
            request.extend(byte);
        }
        let steps =
            "Sure!\n```\n1. tap \"Guest list\"\n2. type \"O'Neil\" into \"Name\"\n3. tap \"Add\"\n```";
        let body = json!({ "choices": [{ "message": { "content": steps } }] }).to_string();
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        String::from_utf8(request).unwrap()
    });
    let site = site!();
    site.write("issue.txt", "Absturz beim Gast O'Neil");
    let ran = site.run(&reproduce(&flags)).exits(1).json();
    assert!(reproduced(&ran)["script"].as_str().unwrap().contains("O'Neil"));
    let asked = asked.join().unwrap();
    assert!(
        asked.starts_with("POST /v1/chat/completions ") && asked.contains("Absturz beim Gast"),
        "{asked}"
    );
}
