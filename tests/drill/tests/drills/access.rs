//! Credentials, TLS, and keeping secrets.

use std::net::TcpListener;

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use drover_testing::{Nats, S3, Site, checkout, eventually, tool};
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::toy_site;

fn assert_works(site: Site, nats: Nats) {
    let cluster = Cluster { site, nats };
    let _processes = [cluster.lead(""), cluster.toy_worker(1)];
    cluster.site.run("submit sleep --tests 2 --wait").exits(0);
}

/// The first TLS connection panics unless a crypto provider was chosen.
#[test]
fn tls_with_client_certificates() {
    let mut site = toy_site();
    let nats = Nats::configured(|address| {
        let script = format!(
            "make() {{ openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$1 \
                -keyout $1.key -out $1.pem $2; }}
            make ca; make stranger
            make leaf '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:{}'",
            address.ip()
        );
        site.shell(&script).exits(0);
        let [ca, certificate, key] = ["ca.pem", "leaf.pem", "leaf.key"].map(|name| site.path(name));
        format!("tls {{ ca_file: {ca:?}, cert_file: {certificate:?}, key_file: {key:?}, verify: true }}")
    });
    site.set("DROVER_NATS", format!("tls://{}", nats.address));
    site.set("DROVER_NATS_CERT", "leaf.pem").set("DROVER_NATS_KEY", "leaf.key");
    site.run("worker --vm toy --nats-ca stranger.pem").exits(3).says("invalid peer certificate");
    site.set("DROVER_NATS_CA", "ca.pem");
    assert_works(site, nats);
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, claims: Value) -> String {
    let body = json!({ "iss": issuer.public_key(), "sub": subject.public_key(), "nats": claims });
    let header = json!({ "typ": "JWT", "alg": "ed25519-nkey" });
    let signed = [header, body].map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
fn a_credentials_file() {
    let (operator, system, account) =
        (KeyPair::new_operator(), KeyPair::new_account(), KeyPair::new_account());
    let limits =
        json!({ "subs": -1, "data": -1, "payload": -1, "conn": -1, "disk_storage": -1, "mem_storage": -1 });
    let nats = Nats::configured(|_| {
        let of_operator = jwt(&operator, &operator, json!({ "type": "operator", "version": 2 }));
        let of_system = jwt(&operator, &system, json!({ "type": "account", "version": 2 }));
        let of_account =
            jwt(&operator, &account, json!({ "type": "account", "version": 2, "limits": limits }));
        let (system, account) = (system.public_key(), account.public_key());
        format!(
            "operator: {of_operator}\nsystem_account: {system}\nresolver: MEMORY
            resolver_preload: {{ {system}: {of_system:?}, {account}: {of_account:?} }}"
        )
    });
    let user = KeyPair::new_user();
    let of_user =
        jwt(&account, &user, json!({ "type": "user", "version": 2, "subs": -1, "data": -1, "payload": -1 }));
    let block =
        |title: &str, text: &str| format!("-----BEGIN {title}-----\n{text}\n------END {title}------\n");
    let mut site = toy_site();
    site.write(
        "user.creds",
        block("NATS USER JWT", &of_user) + &block("USER NKEY SEED", &user.seed().unwrap()),
    );
    site.use_nats(&nats).run("worker --vm toy").exits(3).says("authorization violation");
    site.set("DROVER_NATS_CREDS", "user.creds");
    assert_works(site, nats);
}

#[test]
fn a_token() {
    let (mut site, nats) = (toy_site(), Nats::configured(|_| "authorization { token: t0ken }".to_owned()));
    site.set("DROVER_NATS", format!("nats://t0ken@{}", nats.address));
    assert_works(site, nats);
}

/// A crash log lists the VM's environment.
#[test]
fn secrets_are_in_no_log_finding_or_tarball() {
    let (nats, s3) = (
        Nats::configured(|_| r#"authorization { user: me, password: "hush@9a7e" }"#.to_owned()),
        S3::start(),
    );
    let mut site = toy_site();
    site.use_s3(&s3)
        .set("DROVER_LOG", "trace")
        .set("DROVER_NATS", format!("nats://me:hush%409a7e@{}", nats.address));
    let (bug, jdk) = (checkout("tests/data/hotspot-bugs/JDK-8319793/Test.java"), tool("jdks").join("17.0.3"));
    site.write("programs/crash/Test.java", std::fs::read(bug).unwrap());
    let cluster = Cluster { site, nats };
    let (coordinator, worker) =
        (cluster.lead(""), cluster.worker(&format!("--vm default={}", jdk.display())));
    let site = &cluster.site;
    let ran = [
        site.run("submit java --programs programs --no-triage --name crash --wait").exits(1),
        site.run("pull crash").exits(0),
        site.shell("tar xOf crash.tgz").says("Environment Variables"),
        site.run("status --json"),
        site.run("worker --help"),
        site.run(&format!("serve --listen 127.0.0.1:0 --nats nats://me:wrong-9a7e@{}", cluster.nats.address))
            .exits(3),
        site.run("status --store s3://me:9a7e@bucket").exits(2).says("credentials go in the environment"),
    ];
    let said =
        ran.into_iter().flat_map(|ran| [ran.stdout, ran.stderr]).chain([coordinator.log(), worker.log()]);
    for text in said {
        let leak = text
            .lines()
            .find(|line| line.contains("9a7e@") || line.contains("hush") || line.contains(S3::SECRET));
        assert_eq!(leak, None);
    }
}

/// Both the store and the metadata service are a listener of this test.
#[test]
fn instance_credentials_are_asked_for_only_on_request() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (mut site, url) = (toy_site(), format!("http://{}", listener.local_addr().unwrap()));
    site.set("AWS_METADATA_ENDPOINT", &url).set("AWS_ENDPOINT", &url).set("AWS_ALLOW_HTTP", "true");
    site.run("status --store s3://bucket").exits(2).says("--instance-credentials");
    listener.accept().unwrap_err();

    let _asking = site.start("status --store s3://bucket --instance-credentials");
    let mut request = String::new();
    let (connection, _) = eventually("a request", || listener.accept().ok());
    std::io::BufRead::read_line(&mut std::io::BufReader::new(connection), &mut request).unwrap();
    assert!(request.starts_with("PUT /latest/api/token"), "{request}");
}
