//! The manifests, before a real API server and as local processes. No pod runs in these tests.

use drover_testing::{Running, S3, Signal, Site, checkout, site, tool, wait_until};
use itertools::Itertools;
use serde_json::Value;

use crate::mail_sink::MailSink;
use crate::monitoring::{ask, check_metrics, queries};
use crate::pods::{Manifests, search_path};
use crate::web::{self, CLIENT};
use crate::{add_programs, each, own_host};

/// A site with a copy of the manifests, to be edited as a user would.
fn with_manifests() -> Site {
    let mut site = site!();
    // kubectl must find no configuration but the test's.
    let home = site.path("");
    site.set("PATH", search_path()).set("CHECKOUT", checkout("")).set("HOME", home);
    site.shell("cp -r \"$CHECKOUT/k8s\" \"$CHECKOUT/grafana\" .").exits(0);
    site
}

fn start_api_server(site: &Site) -> [Running; 2] {
    let host = own_host();
    site.write("tokens.csv", "test-token,admin,1,system:masters\n");
    site.shell(&format!(
        "openssl genrsa -out account.key 2048
         kubectl config set-cluster test --server=https://{host}:6443 --certificate-authority=certs/apiserver.crt
         kubectl config set-credentials admin --token=test-token
         kubectl config set-context test --cluster=test --user=admin
         kubectl config use-context test"
    ))
    .exits(0);
    let (clients, peers) = (format!("http://{host}:2379"), format!("http://{host}:2380"));
    let etcd = format!(
        "exec etcd --data-dir=etcd --listen-client-urls={clients} --advertise-client-urls={clients} \
         --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"
    );
    let api = format!(
        "exec kube-apiserver --etcd-servers={clients} --bind-address={host} --advertise-address={host} \
         --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC \
         --service-account-key-file=account.key --service-account-signing-key-file=account.key \
         --service-account-issuer=https://{host}:6443 --service-cluster-ip-range=10.0.0.0/24 --allow-privileged"
    );
    let servers = [etcd, api].map(|line| Running::start(site.command("sh").args(["-c", &line])));
    wait_until("the API server", || {
        site.shell("test -s certs/apiserver.crt; kubectl get --raw=/readyz").status == 0
    });
    servers
}

#[test]
fn an_api_server_accepts_every_overlay_without_a_warning() {
    let site = with_manifests();
    let _servers = start_api_server(&site);
    let dry_run = "kubectl apply --server-side --dry-run=server --warnings-as-errors";
    site.write(".android/adbkey", "a key");
    // A dry run makes no namespace, and it is their labels that ask for Pod Security.
    for overlay in ["full", "emulators"] {
        site.shell(&format!("kubectl apply -k k8s/overlays/{overlay} -l pod-security.kubernetes.io/enforce"))
            .exits(0);
    }
    site.shell("k8s/make-secrets --devices --emulators | kubectl create --warnings-as-errors -f -").exits(0);
    for overlay in site.shell("ls -d k8s/overlays/*").exits(0).stdout.lines() {
        site.shell(&format!("{dry_run} -k {overlay}")).exits(0).says("cronjob.batch/weekly");
        site.shell(&format!("kubectl kustomize {overlay} | grep '^kind: Secret'")).exits(1);
    }
    let softened = "kubectl kustomize k8s/overlays/s3 | sed 's/runAsNonRoot: true/runAsNonRoot: false/'";
    site.shell(&format!("{softened} | {dry_run} -f -"))
        .exits(1)
        .says("would violate PodSecurity \"restricted");
}

#[test]
fn a_device_worker_takes_the_devices_that_are_ready() {
    let site = with_manifests();
    let devices = "List of devices attached\nA1\tdevice\nB2\tunauthorized\nC3\tdevice\n";
    site.write("bin/adb", format!("#!/bin/sh\necho '{devices}'"));
    site.write("bin/coord", "#!/bin/sh\necho \"$@\"");
    let started =
        site.shell("chmod +x bin/*; PATH=$PWD/bin:$PATH k8s/device-worker --drain-for=60s").exits(0);
    assert_eq!(started.stdout, "worker --slots=2 --device=A1 --device=C3 --drain-for=60s\n");
}

/// The tests of the programs that stand for a group's findings.
fn group<'a>(run: &'a Value, name: &str) -> Vec<&'a str> {
    each(&run["comparison"][name], "test").into_iter().sorted().collect()
}

#[test]
fn the_manifests_run_two_weeks() {
    run_two_weeks("no-triage: true");
}

#[test]
#[ignore = "takes two CPU-minutes"]
fn the_manifests_run_two_weeks_with_triage() {
    run_two_weeks("");
}

fn run_two_weeks(triage: &str) {
    let (mut site, s3, mail_host) = (with_manifests(), S3::start(), own_host());
    let sink = MailSink::start(&site, mail_host, &[]);
    site.use_s3(&s3).set("DROVER_SMTP", format!("smtp://{mail_host}:{}", MailSink::PORT));
    let (store, endpoint) = (S3::STORE, &s3.environment()["AWS_ENDPOINT"]);
    site.write(
        "k8s/overlays/full/settings.env",
        format!("DROVER_STORE={store}\nAWS_ENDPOINT={endpoint}\nAWS_ALLOW_HTTP=true\nDROVER_MAIL_TO=a@example.com\n"),
    );
    site.write("k8s/base/campaign.yaml", format!("kind: java\nprograms: programs\n{triage}\n"));
    let yaml = site.shell("kubectl kustomize k8s/overlays/full; k8s/make-secrets").exits(0).stdout;
    let manifests = Manifests::parse(&site, &yaml);

    let [nats, leader, standby, worker, prometheus, job, prune] =
        ["nats", "coordinator", "coordinator", "jvm-workers", "prometheus", "weekly", "prune"]
            .map(|name| manifests.pod(name));
    // In place of the cluster's DNS.
    let members = [&leader, &standby, &worker].map(|pod| pod.address("http"));
    let scrape = format!(
        "global: {{scrape_interval: 1s}}\nscrape_configs: [{{job_name: drover, static_configs: [{{targets: {members:?}}}]}}]"
    );
    site.write(prometheus.path("/etc/prometheus/scrape.yaml"), scrape);
    std::os::unix::fs::symlink(site.path("programs"), job.path("/etc/drover/programs")).unwrap();
    let (_nats, _prometheus, mut leading) = (nats.start(), prometheus.start(), leader.start());
    let prometheus = prometheus.address("http");
    leading.wait_for("\"message\":\"leading\"");
    let _standby = standby.start();
    site.run(&format!("worker --nats {}", nats.address("nats"))).exits(3).says("authorization");

    let add_build = |version| {
        site.run(&format!("builds add {} --name jdk-{version}", tool("jdks").join(version).display()))
            .exits(0);
    };
    let run_job = || {
        let report = job.start().wait().exits(0).stdout;
        let campaign = report.split(':').next().unwrap().to_owned();
        (site.json("weekly java --cluster --exit-zero"), campaign)
    };
    add_build("17.0.3");
    add_programs(&site, &["JDK-8301489", "JDK-8319793", "JDK-8386591"]);
    // The first job is evicted while its campaign waits for the autoscaler.
    let mut evicted = job.start();
    assert!(ask(&prometheus, "drover_slots_wanted{family=\"hotspot\"} > 0") >= 1.0);
    evicted.signal(Signal::TERM);
    let mut working = worker.start();
    let (first, first_id) = run_job();
    assert_eq!(group(&first, "new"), ["JDK-8301489", "JDK-8319793", "JDK-8386591"]);

    add_build("21.0.10");
    add_programs(&site, &["JDK-8336729"]);
    let (second, second_id) = run_job();
    assert_eq!(second["targets"][0], "jdk-21.0.10");
    assert_eq!(group(&second, "new"), ["JDK-8336729"]);
    assert_eq!(group(&second, "fixed"), ["JDK-8301489", "JDK-8319793"]);
    assert_eq!(group(&second, "persisting"), ["JDK-8386591"]);
    assert_eq!(each(&site.json("status")["campaigns"], "campaign"), [&first_id, &second_id]);
    wait_until("the mail", || sink.subjects().len() >= 2);
    let upshots = [(&first_id, "3 new, 0 fixed, 0 persisting"), (&second_id, "1 new, 2 fixed, 1 persisting")];
    assert_eq!(sink.subjects(), upshots.map(|(id, upshot)| format!("[Drover] {id}: {upshot}")));

    let token = &manifests.data("Secret", "coordinator")["DROVER_TOKEN"];
    let junit = CLIENT.get(format!("http://{}/campaigns/{second_id}.xml", members[1])).bearer_auth(token);
    assert!(web::send(junit).unwrap().text.contains(r#"tests="5" failures="2""#));

    // Generated programs and a discarded one fill the panels that the weeks have left empty.
    site.write("deep/a/Test.java", "class Test { public static void main(String[] a) { main(a); } }");
    site.run("submit java --vm jdk-21.0.10 --programs deep --wait").exits(0);
    let generated =
        site.run("submit java --vm jdk-21.0.10 --tests 8 --no-triage --name generated --wait --json");
    let tests = generated.json()["tests"].as_f64().unwrap();
    let queries = queries("generated");
    queries.iter().for_each(|query| _ = ask(&prometheus, query));
    println!("{} queries have data", queries.len());
    let counted = format!("drover_campaign_tests_total{{campaign=\"generated\"}} >= {tests}");
    assert_eq!(ask(&prometheus, &counted), tests);
    members.iter().for_each(|member| check_metrics(&site, member));

    working.signal(Signal::TERM);
    let log = working.wait().exits(0).says("draining").stderr;
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
    manifests.pod("art-workers").start().wait_for("started");
    prune.start().wait().exits(0).says("Deleted 0 records");
}
