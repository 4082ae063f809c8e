//! Every kind of fault, in a seeded order, on a cluster with NATS, S3, three workers and real JVMs.
//!
//! Each kind strikes once, in one round of campaigns. `DROVER_FAULTS=N` adds rounds until N have struck work in progress.

use std::thread::sleep;
use std::time::Duration;

use drover_testing::{Running, S3, Signal, checkout, seed, tool, wait_until};
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::assert_each_counted_once;
use crate::cluster::Cluster;

const LEASE: Duration = Duration::from_secs(3);
const S3_OUTAGE: Duration = Duration::from_secs(20);
/// Enough to keep the workers busy from one fault to the next.
const SLEEPS_PER_FAULT: u64 = 200;

#[derive(Clone, Copy, Debug)]
enum Fault {
    KillWorker,
    FreezeWorker,
    KillCoordinator,
    RestartNats,
    WipeNats,
    TakeS3Away,
}

struct Storm {
    workers: [Running; 3],
    coordinator: Running,
    cluster: Cluster,
    s3: S3,
    dice: StdRng,
}

fn serve(cluster: &Cluster) -> Running {
    cluster.lead(&format!("--lease {}s", LEASE.as_secs()))
}

fn worker(cluster: &Cluster) -> Running {
    cluster.worker("--slots 2 --vm toy --vm jdk")
}

impl Storm {
    fn strike(&mut self, fault: Fault) {
        let victim = &mut self.workers[self.dice.random_range(0..3)];
        match fault {
            Fault::KillWorker => {
                victim.signal(Signal::KILL);
                *victim = worker(&self.cluster);
            }
            Fault::FreezeWorker => {
                let id = victim.wait_for("started worker=").split('"').nth(1).unwrap().to_owned();
                victim.signal(Signal::STOP);
                sleep(LEASE);
                wait_until("the end of its lease", || {
                    !self.cluster.site.run("status").exits(0).stdout.contains(&id)
                });
                victim.signal(Signal::CONT);
            }
            Fault::KillCoordinator => {
                self.coordinator.signal(Signal::KILL);
                self.coordinator = serve(&self.cluster);
            }
            Fault::RestartNats => self.cluster.nats.restart(),
            Fault::WipeNats => self.cluster.nats.wipe(),
            Fault::TakeS3Away => {
                self.s3.stop();
                sleep(S3_OUTAGE);
                self.s3.restart();
            }
        }
    }
}

/// All that must not depend on where and how often the units ran.
fn essence(status: &Value) -> Value {
    let findings = status["findings"].as_array().unwrap().iter();
    let findings: Vec<_> =
        findings.map(|found| json!([found["id"], found["kind"], found["title"], found["count"]])).collect();
    let fields = ["state", "tests", "discarded", "compiled_methods", "units_done", "set_aside"];
    json!([fields.map(|field| &status[field]), findings])
}

#[test]
fn a_storm_of_faults_changes_no_result() {
    use Fault::*;
    let wanted = std::env::var("DROVER_FAULTS").map_or(1, |count| count.parse().unwrap());
    // A long run has more of the faults that are quickly over.
    let mut kinds = [KillWorker, FreezeWorker, KillCoordinator, RestartNats, WipeNats]
        .repeat(if wanted > 1 { 3 } else { 1 });
    kinds.push(TakeS3Away);
    let sleeps = SLEEPS_PER_FAULT * kinds.len() as u64;
    let (mut cluster, s3) = (Cluster::new(), S3::start());
    std::os::unix::fs::symlink(tool("jdks").join("17.0.3"), cluster.site.path("jdk")).unwrap();
    std::os::unix::fs::symlink(checkout("tests/data/hotspot-bugs"), cluster.site.path("bugs")).unwrap();

    let campaigns = [
        "java --vm jdk --programs bugs --no-triage".to_owned(),
        "java --vm jdk --tests 24 --seed 1 --no-triage".to_owned(),
    ];
    let expected =
        campaigns.each_ref().map(|campaign| cluster.site.run(&format!("run {campaign} --json")).json());
    assert!(expected[0]["findings"].as_array().unwrap().len() >= 3, "{:#}", expected[0]);

    cluster.site.use_s3(&s3);
    let (coordinator, workers) = (serve(&cluster), [(); 3].map(|()| worker(&cluster)));
    let mut storm = Storm { workers, coordinator, cluster, s3, dice: StdRng::seed_from_u64(seed()) };
    let mut struck = 0;
    while struck < wanted {
        let site = &storm.cluster.site;
        let submit = |campaign: &str| {
            site.json(&format!("submit {campaign}"))["campaign"].as_str().unwrap().to_owned()
        };
        let sleeping = submit(&format!("sleep --tests {sleeps} --each 50ms --bugs a,b,-,-,-,-,-,-,-,-"));
        let real = campaigns.each_ref().map(|campaign| submit(campaign));

        kinds.shuffle(&mut storm.dice);
        for &fault in &kinds {
            sleep(Duration::from_millis(storm.dice.random_range(500..3500)));
            let tests = storm.cluster.site.json(&format!("status {sleeping}"))["tests"].clone();
            struck += usize::from(tests != sleeps);
            println!("fault {struck}: {fault:?}, at {tests} of {sleeps} tests");
            storm.strike(fault);
        }

        let slept = storm.cluster.end_of(&sleeping);
        assert_each_counted_once(&slept, sleeps);
        assert_eq!(crate::column(&slept["findings"], "count"), [(); 2].map(|()| (sleeps / 10).to_string()));
        for (id, expected) in real.iter().zip(&expected) {
            assert_eq!(essence(&storm.cluster.end_of(id)), essence(expected));
        }
    }
    assert!(storm.coordinator.is_alive() && storm.workers.iter_mut().all(Running::is_alive));
}
