use drover_testing::{Nats, Signal, checkout, eventually, wait_until};

use crate::{FIRST, SECOND, data, replay, titles, with_phones};

/// The places of a service's planted faults, as titles end in them.
fn planted(service: &str) -> Vec<(String, String)> {
    let class = service[..1].to_uppercase() + &service[1..];
    let source =
        std::fs::read_to_string(checkout(&format!("tests/data/phone/services/bench/{class}.java"))).unwrap();
    let lines = (1..).zip(source.lines()).filter(|(_, line)| line.ends_with("// planted"));
    lines.map(|(number, _)| (format!(" in bench.{class}"), format!(":{number}"))).collect()
}

fn survives_a_killed_worker(services: &[&str], generations: u64) {
    with_phones(2, &[], |mut site| {
        let nats = Nats::start();
        let mut coordinator = site.use_nats(&nats).start("serve --listen 127.0.0.1:0 --lease 5s");
        coordinator.wait_for("leading");
        let mut workers =
            [FIRST, SECOND].map(|serial| site.start(&format!("worker --device {serial} --slots 1")));
        workers.iter_mut().for_each(|worker| _ = worker.wait_for("started"));
        let flags = format!(
            "--service {} --generations {generations} --epoch {}",
            services.join(" --service "),
            generations / 4
        );
        site.run(&format!("submit service --name rack --device {FIRST} --device {SECOND} {flags} --seed 1"))
            .exits(0);

        let all = 2 * services.len() as u64 * generations;
        let status = |holds: &dyn Fn(&serde_json::Value) -> bool| {
            eventually("the campaign", || Some(site.json("status rack")).filter(holds))
        };
        let midway = status(&|status| status["generations"].as_u64() > Some(0));
        wait_until("an epoch on the first phone", || data(FIRST, "system/drover.trace").exists());
        workers[0].signal(Signal::KILL);
        assert!(midway["generations"].as_u64() < Some(all));
        let mut end = midway;
        while end["state"] == "running" {
            end = status(&|status| status["units_done"] != end["units_done"] || status["state"] != "running");
        }

        assert_eq!(
            (&end["state"], &end["generations"], &end["error"]),
            (&"finished".into(), &all.into(), &().into())
        );
        let (titles, faults) =
            (titles(&end), services.iter().flat_map(|service| planted(service)).collect::<Vec<_>>());
        for finding in end["findings"].as_array().unwrap() {
            let calls = replay(&site, finding, SECOND);
            assert!(calls.lines().count() <= 10, "{calls}");
        }
        let is_one = |(class, line): &&(String, String)| {
            titles.iter().filter(|title| title.contains(class) && title.ends_with(line)).count() == 1
        };
        let amiss: Vec<_> = faults.iter().filter(|fault| !is_one(fault)).collect();
        assert!(amiss.is_empty() && titles.len() == faults.len(), "{amiss:?} among {titles:#?}");
    });
}

#[test]
fn a_campaign_outlives_a_worker_and_finds_each_planted_fault_once() {
    survives_a_killed_worker(&["sessions"], 120);
}
