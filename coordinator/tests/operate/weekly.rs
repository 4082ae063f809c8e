//! Weekly runs on one machine. Those on a cluster are in `kubernetes`.

use drover_testing::{Signal, Site, site, tool};

use crate::mail_sink::MailSink;
use crate::{add_programs, own_host};

fn xpath(site: &Site, file: &str, query: &str) -> String {
    site.shell(&format!("xmllint --xpath '{query}' {file}")).exits(0).stdout.trim().to_owned()
}

#[test]
fn a_restarted_job_goes_on_with_its_run_and_reports_once() {
    let (mut site, host) = (site!(), own_host());
    let sink = MailSink::start(&site, host, &[]);
    site.set("DROVER_SMTP", format!("smtp://{host}:{}", MailSink::PORT))
        .set("DROVER_MAIL_TO", "a@example.com");
    add_programs(&site, &["JDK-8301489"]);
    let jdk = tool("jdks").join("17.0.3");
    site.write(
        "week.yaml",
        format!("kind: java\nname: c1\nprograms: programs\nno-triage: true\nvm: {}\n", jdk.display()),
    );
    let job = "weekly -f week.yaml --junit out/junit.xml -o pages --json";

    let mut killed = site.start(job);
    killed.wait_for("Campaign c1-");
    killed.signal(Signal::KILL);
    killed.wait();
    let first = site.run(job).exits(1).says("Resuming").json();
    assert_eq!(first["comparison"]["new"], first["findings"]);
    assert_eq!(
        xpath(&site, "out/junit.xml", "concat(//@tests, //@failures, //@errors, count(//failure))"),
        "2101"
    );
    assert!(site.read("pages/index.html").contains("1 new, 0 fixed, 0 persisting"));
    assert_eq!(site.run(&format!("{job} --exit-zero")).exits(0).says("--again").json(), first);

    let finding = first["findings"][0]["id"].as_str().unwrap();
    site.run(&format!("mark known {finding} --link 'https://bugs.example.com/?a=1&b=<\u{1}>'")).exits(0);
    let second = site.run(&format!("{job} --again")).exits(0).json();
    assert_eq!(second["comparison"]["old_campaign"], first["campaign"]);
    assert_eq!(xpath(&site, "out/junit.xml", "string(//skipped/../@name)"), finding);
    let subject =
        |run: &serde_json::Value, upshot| format!("[Drover] {}: {upshot}", run["campaign"].as_str().unwrap());
    let upshots =
        [subject(&first, "1 new, 0 fixed, 0 persisting"), subject(&second, "0 new, 0 fixed, 1 persisting")];
    assert_eq!(sink.subjects(), upshots);
}

#[test]
fn a_run_that_fails_is_an_error_in_junit_and_does_not_block_the_next() {
    let site = site!();
    let job = "weekly java --tests 1 --vm-flag -XX:+NoSuchFlag --junit junit.xml --exit-zero --json";
    let first = site.run(job).exits(2).json();
    assert!(xpath(&site, "junit.xml", "string(//error/@message)").contains("NoSuchFlag"));
    assert_ne!(site.run(job).exits(2).json()["campaign"], first["campaign"]);
    site.run("weekly java --branch nightly").exits(2).says("no build of the branch nightly");
}
