//! One contract for a folder and for S3.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use drover_common::outcome::Report;
use drover_common::store::{Log, Logged, Store, StoreAccess};
use drover_common::unit::UnitId;
use drover_testing::S3;
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use crate::toy_site;

#[derive(Default, Serialize, Deserialize)]
struct Numbers(Vec<u32>);

impl Logged for Numbers {
    type Entry = u32;

    fn apply(&mut self, entry: u32) {
        self.0.push(entry);
    }
}

async fn the_first_result_wins(store: &Store) {
    let unit = UnitId { campaign: "raced".to_owned(), number: 0 };
    let racers = (0..8).map(async |tests| {
        let mut report = Report::default();
        report.tally.tests = tests;
        store.put_result(&unit, report).await.unwrap()
    });
    let (reports, stored) = (join_all(racers).await, store.result(&unit).await.unwrap().unwrap());
    assert!(reports.iter().all(|report| *report == stored));
}

/// A folder cannot update by ETag, so creating the next entry is the only fence.
async fn racing_writers_lose_no_entry(store: &Store) {
    let writers = (0..3).map(async |writer| {
        let mut log = Log::<Numbers>::open(store, "numbers").await.unwrap();
        for number in 15 * writer..15 * (writer + 1) {
            while !log.append(number).await.unwrap() {
                log.catch_up().await.unwrap();
            }
        }
    });
    join_all(writers).await;
    // The snapshot makes the first entries needless to a reader.
    store.delete("numbers/log/000000000000").await.unwrap();
    let mut numbers = Log::<Numbers>::open(store, "numbers").await.unwrap().into_state().0;
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter(0..45));
}

async fn contract(access: StoreAccess) {
    Store::open(&access).await.map(drop).unwrap_err();
    let store = Store::open_or_create(&access).await.unwrap();
    assert_eq!(Store::open_or_create(&access).await.unwrap().id(), store.id());
    the_first_result_wins(&store).await;
    racing_writers_lose_no_entry(&store).await;
    store.put("names/a+b.c", "").await.unwrap();
    assert_eq!(store.list("names").await.unwrap(), ["a+b.c"]);
    assert!(store.list("name").await.unwrap().is_empty());
}

#[tokio::test]
async fn in_a_folder() {
    let site = toy_site();
    contract(StoreAccess::at(site.path("store").to_str().unwrap())).await;
}

#[tokio::test]
async fn on_s3() {
    let s3 = S3::start();
    contract(StoreAccess { environment: s3.environment(), ..StoreAccess::at(S3::STORE) }).await;
}

#[test]
fn a_server_without_conditional_writes_is_refused() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut site = toy_site();
    site.set("AWS_ENDPOINT", format!("http://{}", listener.local_addr().unwrap()))
        .set("AWS_ALLOW_HTTP", "true");
    site.set("AWS_ACCESS_KEY_ID", "any").set("AWS_SECRET_ACCESS_KEY", "any");
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            let mut connection = BufReader::new(connection.unwrap());
            // Each request's body is one JSON object.
            connection.skip_until(b'}').unwrap();
            let agreed = "HTTP/1.1 200 OK\r\nETag: \"1\"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
            connection.get_mut().write_all(agreed.as_bytes()).unwrap();
        }
    });
    site.run("submit sleep --store s3://bucket").exits(2).says("conditional writes");
}
