//! A copy of the store's state in memory, which takes a few requests to bring up to date.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use drover_common::campaign::CampaignId;
use drover_common::store::{Log, PARALLEL_REQUESTS, Store, Unreadable};
use futures::{StreamExt, TryStreamExt, stream};

use crate::catalogue::Catalogue;
use crate::cluster::ClusterStatus;
use crate::record::CampaignView;
use crate::review::Review;
use crate::weekly::{self, Run};

/// After this long, a snapshot is quicker to read than the entries since, which may also have been pruned.
const TOO_FAR_BEHIND: Duration = Duration::from_secs(60);

pub(super) struct Mirror {
    pub(super) store: Store,
    catalogue: Log<Catalogue>,
    pub(super) campaigns: BTreeMap<CampaignId, CampaignView>,
    pub(super) cluster: Option<ClusterStatus>,
    pub(super) refreshed: Instant,
}

impl Mirror {
    pub(super) async fn open(store: &Store) -> Result<Self> {
        let (catalogue, campaigns) = (Catalogue::open(store).await?, BTreeMap::new());
        let mut mirror =
            Self { store: store.clone(), catalogue, campaigns, cluster: None, refreshed: Instant::now() };
        mirror.refresh().await?;
        Ok(mirror)
    }

    pub(super) async fn refresh(&mut self) -> Result<()> {
        let store = &self.store;
        if self.refreshed.elapsed() > TOO_FAR_BEHIND {
            self.campaigns.retain(|_, view| view.state().is_final());
            self.catalogue = Catalogue::open(store).await?;
        }
        let open = self.campaigns.values_mut().filter(|view| !view.state().is_final());
        let catching_up = futures::future::try_join_all(open.map(|view| view.log.catch_up()));
        let (mut ids, cluster, _) =
            tokio::try_join!(store.campaign_ids(), ClusterStatus::read(store), catching_up)?;
        ids.retain(|id| !self.campaigns.contains_key(id));
        let read = async |id: CampaignId| match CampaignView::open(store, &id).await {
            Err(error) if error.is::<Unreadable>() => Ok(None),
            view => view.map(|view| Some((id, view))),
        };
        let new: Vec<_> =
            stream::iter(ids).map(read).buffer_unordered(PARALLEL_REQUESTS).try_collect().await?;
        self.campaigns.extend(new.into_iter().flatten());
        // The catalogue is written after a campaign's log, and so is read after it.
        self.catalogue.catch_up().await?;
        (self.cluster, self.refreshed) = (cluster, Instant::now());
        Ok(())
    }

    pub(super) fn catalogue(&self) -> &Catalogue {
        self.catalogue.state()
    }

    pub(super) fn review(&self, view: &CampaignView) -> Review {
        let earlier = Run::parse(view.id()).map(|run| run.earlier(self.campaigns.keys())).unwrap_or_default();
        let baseline = earlier.iter().map(|id| &self.campaigns[id]).find(|run| weekly::is_baseline(run));
        let review = Review::of(&self.store, view, baseline, self.catalogue());
        Review { summary: review.summary.in_cluster(self.cluster.as_ref()), ..review }
    }
}
