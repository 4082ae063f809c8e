//! All the campaigns and workers of a store.

use std::fmt;

use anyhow::Result;
use drover_common::message::BuildPolicy;
use drover_common::store::Store;
use indicatif::HumanCount;
use itertools::Itertools;
use serde::Serialize;

use super::campaign::CampaignSummary;
use super::text::{counted, table, time};
use crate::catalogue::Catalogue;
use crate::cluster::{ClusterStatus, WorkerStatus};
use crate::record::CampaignView;

#[derive(Serialize)]
pub struct Overview {
    /// The oldest first.
    pub campaigns: Vec<CampaignSummary>,
    /// The process that leads the cluster, if one does.
    pub coordinator: Option<String>,
    pub workers: Vec<WorkerStatus>,
}

impl Overview {
    pub async fn read(store: &Store) -> Result<Self> {
        let (views, catalogue, cluster) =
            tokio::try_join!(CampaignView::all(store), Catalogue::read(store), ClusterStatus::read(store))?;
        let summary = |view| CampaignSummary::of(store, view, &catalogue).in_cluster(cluster.as_ref());
        Ok(Self {
            campaigns: views.iter().map(summary).collect(),
            coordinator: cluster.as_ref().map(|cluster| cluster.leader.to_string()),
            workers: cluster.map(|cluster| cluster.workers).unwrap_or_default(),
        })
    }
}

fn campaign_row(campaign: &CampaignSummary) -> [String; 7] {
    let set_aside = Some(campaign.set_aside.len() as u64).filter(|count| *count > 0);
    let notes = [
        campaign.seconds_left.map(|left| format!("{} left", time(left))),
        campaign.waiting_for.as_ref().map(|what| format!("waiting for {what}")),
        campaign.fault.as_ref().map(ToString::to_string),
        set_aside.map(|count| format!("{} set aside", counted(count, "unit"))),
    ];
    [
        campaign.campaign.clone(),
        campaign.state.to_string(),
        HumanCount(campaign.tests).to_string(),
        campaign.rate(),
        campaign.findings.len().to_string(),
        time(campaign.elapsed_seconds),
        notes.into_iter().flatten().join("; "),
    ]
}

/// A worker's targets, for people.
pub fn targets(worker: &WorkerStatus) -> String {
    let own = worker.offers.values().flat_map(|offer| &offer.targets);
    let own = own.map(|(name, target)| format!("{name} ({}, {}-bit)", target.version, target.bits)).unique();
    let builds = match &worker.builds {
        BuildPolicy::None => None,
        BuildPolicy::Branches(branches) => Some(format!("the builds of {}", branches.join(", "))),
        BuildPolicy::All => Some("all builds".to_owned()),
    };
    let broken = worker.quarantined.iter().map(|(name, problem)| format!("{name} is quarantined: {problem}"));
    own.chain(builds).chain(broken).join("; ")
}

fn worker_row(worker: &WorkerStatus) -> [String; 4] {
    let busy =
        format!("{} of {}{}", worker.busy, worker.slots, if worker.draining { ", draining" } else { "" });
    [worker.id.clone(), busy, HumanCount(worker.units_done).to_string(), targets(worker)]
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.campaigns.is_empty() {
            writeln!(f, "No campaigns.\n")?;
        } else {
            let header = ["CAMPAIGN", "STATE", "TESTS", "RATE", "FINDINGS", "TIME", ""];
            writeln!(f, "{}", table(header, self.campaigns.iter().map(campaign_row)))?;
        }
        if let Some(coordinator) = &self.coordinator {
            writeln!(
                f,
                "The coordinator is {coordinator}, with {}.",
                counted(self.workers.len() as u64, "worker")
            )?;
        }
        if !self.workers.is_empty() {
            write!(
                f,
                "{}",
                table(["WORKER", "BUSY", "UNITS", "TARGETS"], self.workers.iter().map(worker_row))
            )?;
        }
        Ok(())
    }
}
