use std::time::Instant;

use drover_common::finding::FailureKind::{Crash, Hang, Mismatch};
use drover_common::wire::Payload;
use drover_coordinator::record::State;
use drover_testing::{Nats, Running, Site, checkout, site, tool, wait_until};

use crate::browser::Browser;
use crate::history::History;
use crate::web::{self, CLIENT};

const TOKEN: &str = "correct horse; battery=staple";
const MARKUP: &str = "</pre></noscript><script>window.ran = 1</script><img src=x onerror=window.ran=1>";
const ENTER: char = '\u{e007}';

/// A coordinator, and the address of its pages.
fn serve(site: &mut Site) -> ((Running, Nats), String) {
    let nats = Nats::start();
    let mut coordinator = site.use_nats(&nats).start("serve --listen 127.0.0.1:0");
    let url = coordinator.wait_for("listening on ");
    ((coordinator, nats), url)
}

/// Finding number N is titled "bug N.", and every third is a hang.
fn fill(site: &Site, campaigns: usize, findings: usize) {
    let history = History::of(site);
    let files = [("reduced/Test.java", "class Test {}"), ("reduced/page.html", MARKUP)];
    let model = history.failure(Crash, "", &files);
    for campaign in 0..campaigns {
        let id = format!("week-{campaign}");
        history.campaign(&id, State::Finished, Payload::default());
        let failure = |number| {
            let title = format!("SIGSEGV in C2-compiled code, bug {number}.");
            let kind = [Hang, Crash, Mismatch][number % 3];
            drover_common::outcome::Failure { kind, signature: title.clone(), title, ..model.clone() }
        };
        history.hit(&id, (campaign..findings).step_by(campaigns).map(failure));
    }
}

fn assert_markup_is_text(browser: &Browser) {
    browser.sees(MARKUP);
    assert_eq!(
        browser.evaluate("[window.ran, document.querySelector('main script, main img')].join('')"),
        ""
    );
}

fn download_tarball(site: &Site, browser: &Browser, finding: &str) {
    browser.follow("Download the tarball");
    wait_until("the download", || site.path(format!("{finding}.tgz")).exists());
    site.shell(&format!("tar -xzf {finding}.tgz; rm {finding}.tgz; cat {finding}/original/actual.txt"))
        .says(MARKUP);
}

#[test]
fn a_reader_signs_in_watches_a_campaign_and_downloads_its_finding() {
    let mut site = site!();
    let source = std::fs::read_to_string(checkout("tests/data/hotspot-bugs/JDK-8386591/Test.java")).unwrap();
    site.write("programs/loud/Test.java", source.replace("println(\"", &format!("println(\"{MARKUP}")));
    let (_cluster, url) = serve(site.set("DROVER_TOKEN", TOKEN));
    site.run("submit java --programs programs --vm-flag -Xbatch --no-triage --name watched").exits(0);

    let browser = Browser::start(&site);
    browser.open(&url);
    browser.type_into("[name=token]", &format!("wrong{ENTER}"));
    browser.sees("That is not the token");
    browser.type_into("[name=token]", &format!("{TOKEN}{ENTER}"));
    browser.sees("waiting for a worker");
    let _worker =
        site.start(&format!("worker --slots 1 --vm default={}", tool("jdks").join("17.0.3").display()));
    browser.sees("finished");
    browser.follow("Workers");
    browser.sees("default (17.0.3");

    let finding = site.json("findings")[0]["id"].as_str().unwrap().to_owned();
    site.run("report -o report").exits(0);
    for start in [url, format!("file://{}", site.path("report/index.html").display())] {
        browser.open(&start);
        browser.follow("watched");
        browser.follow("Wrong result");
        assert_markup_is_text(&browser);
        download_tarball(&site, &browser, &finding);
    }
}

#[test]
fn findings_are_filtered_alike_with_and_without_a_server() {
    let mut site = site!();
    fill(&site, 2, 240);
    let history = History::of(&site);
    history.hit("week-1", [history.failure(Crash, MARKUP, &[])]);
    let (_cluster, url) = serve(&mut site);
    site.run("report -o report").exits(0);
    let browser = Browser::start(&site);

    browser.open(&format!("{url}/findings.html"));
    browser.sees("1–100 of 241");
    browser.follow("Next");
    browser.sees("101–200 of 241");
    browser.open_file(&site.path("report/findings.html"));
    browser.click("#more");
    browser.sees("1–200 of 241");

    for root in [url, format!("file://{}", site.path("report").display())] {
        browser.open(&format!("{root}/findings.html?campaign=week-0"));
        browser.sees("of 120");
        browser.click("[name=kind] :nth-child(3)");
        browser.sees("1–40 of 40");
        browser.type_into("[name=q]", &format!("BUG 234. sigsegv{ENTER}"));
        browser.sees("1–1 of 1");
        browser.follow("bug 234.");
        browser.follow("reduced/page.html");
        assert_markup_is_text(&browser);

        browser.open(&format!("{root}/findings.html?q=onerror"));
        assert_markup_is_text(&browser);
    }
}

#[test]
fn only_probes_answer_without_the_token() {
    let mut site = site!();
    fill(&site, 1, 1);
    let finding = site.json("findings")[0]["id"].as_str().unwrap().to_owned();
    let (_cluster, url) = serve(site.set("DROVER_TOKEN", format!("{TOKEN}\n")));
    let files = [".html", ".tgz", "/reduced/Test.java.txt"].map(|rest| format!("findings/{finding}{rest}"));
    let lists = ["", "findings.html", "workers.html", "campaigns/week-0.tgz", "campaigns/week-0.xml"];
    for page in lists.into_iter().chain(files.iter().map(String::as_str)).map(|path| format!("{url}/{path}"))
    {
        let status = |token| web::send(CLIENT.get(&page).bearer_auth(token)).unwrap().status;
        assert_eq!([web::get(&page).status, status("wrong"), status(TOKEN)], [401, 401, 200], "{page}");
    }
    assert!(["healthz", "readyz", "metrics"].iter().all(|probe| web::is_up(&format!("{url}/{probe}"))));
}

#[test]
fn without_a_token_the_pages_answer_only_as_loopback() {
    let mut site = site!();
    let (_cluster, url) = serve(&mut site);
    let page = web::get(&url);
    assert!(page.text.contains("No campaigns yet"));
    assert!(page.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    assert_eq!(web::send(CLIENT.get(&url).header("Host", "rebound.example.com")).unwrap().status, 403);
    for missing in ["findings/0.html", "findings/", "campaigns/x", "format.json", "findings/..%2Fformat.json"]
    {
        assert_eq!(web::get(&format!("{url}/{missing}")).status, 404, "{missing}");
    }
    assert_eq!(web::get(&format!("{url}/findings.html?page=x")).status, 400);
    assert_eq!(web::get(&format!("{url}/findings.html?page={}", usize::MAX)).status, 200);
    // With a store that cannot be, nothing would listen even if the rule failed.
    for command in ["serve", "run java"] {
        site.run(&format!("{command} --listen 0.0.0.0:0 --store /dev/null/store"))
            .exits(2)
            .says("set DROVER_TOKEN");
    }
}

#[test]
fn a_report_has_all_that_it_links_to_and_replaces_only_a_report() {
    let site = site!();
    fill(&site, 2, 4);
    site.write("mine/index.html", "mine");
    site.run("report -o mine").exits(2).says("holds other files");
    assert_eq!(site.read("mine/index.html"), "mine");
    site.run("report week-9 -o one").exits(2).says("no campaign week-9");

    for command in ["report week-1 -o one", "report week-1 -o one", "report -o all"] {
        site.run(command).exits(0).says("index.html");
    }
    let links = site.shell("grep -roE '(href|src)=\"[^\"]*' --include='*.html' one all").exits(0).stdout;
    for (page, link) in links.lines().map(|line| line.split_once(':').unwrap()) {
        let target = site.path(page).with_file_name(link.split(['"', '?']).nth(1).unwrap());
        assert!(target.is_file(), "{page} has {link}");
    }
    assert_eq!(site.shell("ls one/findings/*.html").stdout.lines().count(), 2);
}

#[test]
#[ignore = "a benchmark, which scripts/bench/pages runs"]
fn speed() {
    let mut site = Site::new(&std::env::var("COORD").unwrap(), env!("CARGO_TARGET_TMPDIR"));
    fill(&site, 52, 10_000);
    let (_cluster, url) = serve(&mut site);
    let started = Instant::now();
    site.run("report -o report").exits(0);
    println!("coord report: {:.1?}", started.elapsed());

    let browser = Browser::start(&site);
    browser.open(&format!("{url}/healthz"));
    let finding = format!("findings/{}.html", site.json("findings")[0]["id"].as_str().unwrap());
    let served =
        ["findings.html", "findings.html?q=c2+99&page=2", "index.html", "campaigns/week-7.html", &finding];
    let file = format!("file://{}", site.path("report/findings.html").display());
    for page in served.map(|path| format!("{url}/{path}")).into_iter().chain([file]) {
        let load = |_| {
            // Long enough for the server to look at the store again.
            std::thread::sleep(std::time::Duration::from_millis(600));
            browser.open(&page);
            let painted =
                "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))";
            browser.evaluate(painted).as_f64().unwrap()
        };
        let mut times: Vec<_> = (0..9).map(load).collect();
        let first = times[0];
        times.sort_by(f64::total_cmp);
        println!("{page}: first {first:.0} ms, median {:.0} ms", times[4]);
    }
}
