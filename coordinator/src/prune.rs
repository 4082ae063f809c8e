//! Frees the room of what nobody can ask for any more: the working records of campaigns that are over, and
//! blobs that nothing names. Findings, builds, and campaigns' inputs and summaries stay.

use std::collections::HashMap;
use std::fmt;
use std::time::SystemTime;

use anyhow::Result;
use drover_common::campaign::CampaignId;
use drover_common::store::{Item, PARALLEL_REQUESTS, Store};
use drover_common::wire;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::HumanBytes;
use serde::Serialize;

use crate::catalogue::Catalogue;
use crate::record::CampaignView;
use crate::view::text::counted;

/// How MessagePack starts a digest: as 32 bytes of binary data.
const DIGEST_HEADER: [u8; 2] = [0xc4, 32];
const DIGEST_BYTES: usize = 32;
/// How many blobs go between two looks at whether a campaign has started.
const BATCH: usize = 256;
/// Blobs may be whole APKs.
const PARALLEL_READS: usize = 4;

#[derive(Default, Serialize)]
pub(crate) struct Pruned {
    pub(crate) dry_run: bool,
    pub(crate) records: u64,
    pub(crate) blobs: u64,
    pub(crate) bytes: u64,
    /// A running campaign may come to name any blob, so none is deleted while there is one.
    pub(crate) blobs_kept_for: Option<CampaignId>,
}

pub(crate) struct Pruning<'a> {
    pub(crate) store: &'a Store,
    /// What was written since then stays.
    pub(crate) cutoff: SystemTime,
    pub(crate) dry_run: bool,
}

/// Blobs by their digest in hex.
type Blobs = HashMap<String, Item>;

impl Pruning<'_> {
    pub(crate) async fn run(&self) -> Result<Pruned> {
        let mut pruned = Pruned { dry_run: self.dry_run, ..Pruned::default() };
        // Unlike a listing, this stops at a campaign that it cannot read: its blobs are unknown.
        let ids = stream::iter(self.store.campaign_ids().await?);
        let views = ids.map(|id| async move { CampaignView::open(self.store, &id).await });
        let mut campaigns: Vec<_> = views.buffer_unordered(PARALLEL_REQUESTS).try_collect().await?;
        for campaign in campaigns.iter_mut().filter(|campaign| campaign.state().is_final()) {
            let mut records = self.store.inventory(&format!("campaigns/{}/results", campaign.id())).await?;
            records.extend(self.store.inventory(&format!("campaigns/{}/log", campaign.id())).await?);
            records.retain(|record| record.written < self.cutoff);
            if !records.is_empty() && !self.dry_run {
                campaign.log.snapshot().await?;
            }
            pruned.records += records.len() as u64;
            pruned.bytes += self.delete(&records).await?;
        }

        pruned.blobs_kept_for =
            campaigns.iter().find(|view| !view.state().has_ended()).map(|view| view.id().into());
        if pruned.blobs_kept_for.is_none() {
            for batch in self.garbage(&campaigns).await?.chunks(BATCH) {
                pruned.blobs_kept_for = self.started_since(&mut campaigns).await?;
                if pruned.blobs_kept_for.is_some() {
                    break;
                }
                pruned.blobs += batch.len() as u64;
                pruned.bytes += self.delete(batch).await?;
            }
        }
        Ok(pruned)
    }

    /// The old blobs that nothing names, directly or through other blobs.
    async fn garbage(&self, campaigns: &[CampaignView]) -> Result<Vec<Item>> {
        let blobs = self.store.inventory("blobs").await?.into_iter();
        let mut blobs: Blobs =
            blobs.map(|blob| (blob.key["blobs/".len()..].replace('/', ""), blob)).collect();
        // The parts of a build are large, and name no blobs.
        self.claim_through(self.store.inventory("builds").await?, &mut blobs).await?;

        let mut reached = claim(&wire::encode(&Catalogue::read(self.store).await?), &mut blobs);
        for campaign in campaigns {
            reached.extend(claim(&wire::encode(&campaign.submission), &mut blobs));
            reached.extend(claim(&wire::encode(&campaign.record().exhibits.files), &mut blobs));
            if !campaign.state().is_final() {
                reached.extend(self.store.inventory(&format!("campaigns/{}", campaign.id())).await?);
            }
        }
        while !reached.is_empty() {
            reached = self.claim_through(reached, &mut blobs).await?;
        }
        Ok(blobs.into_values().filter(|blob| blob.written < self.cutoff).collect())
    }

    async fn claim_through(&self, items: Vec<Item>, blobs: &mut Blobs) -> Result<Vec<Item>> {
        let contents = stream::iter(items).map(|item| async move { self.store.get(&item.key).await });
        let (mut contents, mut claimed) = (contents.buffer_unordered(PARALLEL_READS), Vec::new());
        while let Some(bytes) = contents.try_next().await? {
            claimed.extend(claim(&bytes.unwrap_or_default(), blobs));
        }
        Ok(claimed)
    }

    /// A campaign that was submitted or resumed after `campaigns` were read.
    async fn started_since(&self, campaigns: &mut [CampaignView]) -> Result<Option<CampaignId>> {
        for campaign in campaigns.iter_mut().filter(|campaign| !campaign.state().is_final()) {
            if campaign.log.catch_up().await? {
                return Ok(Some(campaign.id().to_owned()));
            }
        }
        Ok(self
            .store
            .campaign_ids()
            .await?
            .into_iter()
            .find(|id| campaigns.iter().all(|view| view.id() != id)))
    }

    /// Returns the bytes that it frees.
    async fn delete(&self, items: &[Item]) -> Result<u64> {
        let doomed = stream::iter(items.iter().filter(|_| !self.dry_run)).map(Ok);
        doomed.try_for_each_concurrent(PARALLEL_REQUESTS, |item| self.store.delete(&item.key)).await?;
        Ok(items.iter().map(|item| item.bytes).sum())
    }
}

/// Takes out the blobs whose digests appear in `bytes`. Engines' payloads are opaque, so this looks for whatever
/// has a digest's form, as a conservative garbage collector does.
fn claim(bytes: &[u8], blobs: &mut Blobs) -> Vec<Item> {
    let windows = bytes.windows(DIGEST_HEADER.len() + DIGEST_BYTES);
    let digests = windows.filter_map(|window| window.strip_prefix(&DIGEST_HEADER));
    digests.filter_map(|digest| blobs.remove(&hex::encode(digest))).collect()
}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verb = if self.dry_run { "Would delete" } else { "Deleted" };
        let (records, blobs) = (counted(self.records, "record"), counted(self.blobs, "blob"));
        writeln!(f, "{verb} {records} of campaigns and {blobs}: {}.", HumanBytes(self.bytes))?;
        match &self.blobs_kept_for {
            Some(campaign) => {
                writeln!(f, "Blobs are left for a time when no campaign runs, as {campaign} does.")
            }
            None => Ok(()),
        }
    }
}
