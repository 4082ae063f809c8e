//! The records that never change: blobs, submissions and the results of units.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use tokio::runtime::Handle;

use super::Store;
use crate::blob::{Blobs, Digest};
use crate::campaign::{CampaignId, Submission};
use crate::outcome::Report;
use crate::unit::UnitId;
use crate::{refuse, wire};

/// Refuses a name that could not be a key of the store and a file's name as it is.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c));
    if !is_plain || !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || name.len() > 100 {
        refuse!(
            "{name:?} cannot name a {what}: use up to 100 of A-Z a-z 0-9 . _ + -, with a letter or digit first"
        );
    }
    Ok(())
}

fn blob_key(digest: &Digest) -> String {
    let hex = digest.to_string();
    format!("blobs/{}/{}", &hex[..2], &hex[2..])
}

fn result_key(unit: &UnitId) -> String {
    format!("campaigns/{}/results/{:012}", unit.campaign, unit.number)
}

impl Store {
    pub async fn put_blob(&self, bytes: impl Into<Bytes>) -> Result<Digest> {
        let bytes = bytes.into();
        let digest = Digest::of(&bytes);
        self.create(&blob_key(&digest), bytes).await?;
        Ok(digest)
    }

    pub async fn blob(&self, digest: &Digest) -> Result<Bytes> {
        let key = blob_key(digest);
        let bytes = self.get(&key).await?.with_context(|| format!("{} is missing", self.address_of(&key)))?;
        ensure!(Digest::of(&bytes) == *digest, "{} does not match its digest", self.address_of(&key));
        Ok(bytes)
    }

    /// For threads outside the runtime, from which this must be called.
    pub fn blocking_blobs(&self) -> BlockingBlobs {
        BlockingBlobs { store: self.clone(), runtime: Handle::current() }
    }

    /// Returns false if the campaign's id is taken.
    pub async fn submit(&self, submission: &Submission) -> Result<bool> {
        self.create_or_match(&format!("submissions/{}", submission.campaign.id), wire::encode(submission))
            .await
    }

    pub async fn submission(&self, campaign: &str) -> Result<Option<Submission>> {
        check_name("campaign", campaign)?;
        self.get_record(&format!("submissions/{campaign}")).await
    }

    pub async fn campaign_ids(&self) -> Result<Vec<CampaignId>> {
        self.list("submissions").await
    }

    /// The first report of a unit wins, and is returned.
    pub async fn put_result(&self, unit: &UnitId, report: Report) -> Result<Report> {
        if self.create(&result_key(unit), wire::encode(&report)).await? {
            return Ok(report);
        }
        self.result(unit).await?.with_context(|| format!("another worker is storing the result of {unit}"))
    }

    pub async fn result(&self, unit: &UnitId) -> Result<Option<Report>> {
        self.get_record(&result_key(unit)).await
    }
}

#[derive(Clone)]
pub struct BlockingBlobs {
    store: Store,
    runtime: Handle,
}

impl Blobs for BlockingBlobs {
    fn put(&self, bytes: &[u8]) -> Result<Digest> {
        self.runtime.block_on(self.store.put_blob(bytes.to_vec()))
    }

    fn get(&self, digest: &Digest) -> Result<Vec<u8>> {
        Ok(self.runtime.block_on(self.store.blob(digest))?.into())
    }
}
