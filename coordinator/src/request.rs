//! What users ask of a coordinator. Requests go through the store, so they outlast any outage and a
//! user needs no access to NATS.

use anyhow::Result;
use drover_common::campaign::CampaignId;
use drover_common::store::Store;

/// A request stands until its campaign has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Request {
    Run,
    Cancel,
}

impl Request {
    pub async fn all(store: &Store) -> Result<Vec<(CampaignId, Self)>> {
        let parse = |name: String| {
            let (campaign, request) = name.rsplit_once('.')?;
            Some((campaign.to_owned(), request.parse().ok()?))
        };
        Ok(store.list("requests").await?.into_iter().filter_map(parse).collect())
    }

    pub async fn make(self, store: &Store, campaign: &str) -> Result<()> {
        store.put(&self.key(campaign), Vec::new()).await
    }

    pub async fn withdraw_all(store: &Store, campaign: &str) -> Result<()> {
        store.delete(&Self::Run.key(campaign)).await?;
        store.delete(&Self::Cancel.key(campaign)).await
    }

    fn key(self, campaign: &str) -> String {
        format!("requests/{campaign}.{self}")
    }
}
