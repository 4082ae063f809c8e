//! Which coordinator leads a cluster, and what it tells readers of the store.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use drover_common::message::{BuildPolicy, HEARTBEAT, Offer, WorkerId};
use drover_common::store::Store;
use drover_common::wire;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::owner::Owner;

const STATUS: &str = "cluster/status";
const TERMS: &str = "cluster/terms";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkerStatus {
    pub id: WorkerId,
    pub slots: usize,
    pub busy: usize,
    /// Since this coordinator met it.
    pub units_done: u64,
    pub draining: bool,
    pub offers: BTreeMap<String, Offer>,
    pub builds: BuildPolicy,
    pub quarantined: BTreeMap<String, String>,
}

/// The leader rewrites this every second, which is also how it keeps its lease.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterStatus {
    pub leader: Owner,
    pub term: u64,
    pub updated: Timestamp,
    pub has_resigned: bool,
    pub workers: Vec<WorkerStatus>,
}

impl ClusterStatus {
    /// `None` unless a coordinator is alive.
    pub async fn read(store: &Store) -> Result<Option<Self>> {
        let status: Option<Self> = store.get_record(STATUS).await?;
        Ok(status.filter(|status| !status.has_resigned && status.leader.is_alive(status.updated)))
    }
}

/// A coordinator's time as leader. Terms only keep coordinators from getting in each other's way; it is
/// the campaigns' logs that keep two leaders from doing harm.
pub struct Term {
    store: Store,
    number: u64,
}

impl Term {
    /// Stands by until the leader has resigned, exited, or been silent for `lease`.
    pub async fn win(store: &Store, lease: Duration) -> Result<Self> {
        let this = Owner::this_process();
        let mut watched = None;
        loop {
            let number = store
                .list(TERMS)
                .await?
                .iter()
                .filter_map(|name| name.parse::<u64>().ok())
                .max()
                .unwrap_or(0);
            let leader: Option<Owner> = store.get_record(&key(number)).await?;
            let status =
                store.get_record::<ClusterStatus>(STATUS).await?.filter(|status| status.term == number);
            // Silence is timed here, so the machines' clocks need not agree.
            let sign = (number, status.as_ref().map(|status| status.updated));
            let is_first_look = watched.is_none();
            let since =
                watched.filter(|(seen, _)| *seen == sign).map_or_else(Instant::now, |(_, since)| since);
            watched = Some((sign, since));

            let is_vacant = leader.as_ref().is_none_or(|leader| *leader == this || leader.has_exited())
                || status.is_some_and(|status| status.has_resigned)
                || since.elapsed() > lease;
            if is_vacant && store.create(&key(number + 1), wire::encode(&this)).await? {
                return Ok(Self { store: store.clone(), number: number + 1 });
            }
            if let (true, Some(leader)) = (is_first_look, leader) {
                tracing::info!(%leader, "standing by");
            }
            tokio::time::sleep(HEARTBEAT / 2).await;
        }
    }

    /// Publishes the cluster's status until another coordinator has taken over.
    pub async fn hold(&self, workers: watch::Receiver<Vec<WorkerStatus>>) -> Result<()> {
        loop {
            if let Some(successor) = self.store.get_record::<Owner>(&key(self.number + 1)).await? {
                bail!("{successor} has taken over");
            }
            let workers = workers.borrow().clone();
            self.publish(workers, false).await?;
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    pub async fn resign(self) -> Result<()> {
        self.publish(Vec::new(), true).await
    }

    async fn publish(&self, workers: Vec<WorkerStatus>, has_resigned: bool) -> Result<()> {
        let (leader, updated) = (Owner::this_process(), Timestamp::now());
        let status = ClusterStatus { leader, term: self.number, updated, has_resigned, workers };
        self.store.put(STATUS, wire::encode(&status)).await
    }
}

fn key(term: u64) -> String {
    format!("{TERMS}/{term:012}")
}
