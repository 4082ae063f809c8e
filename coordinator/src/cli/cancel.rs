//! `coord cancel`.

use std::time::{Duration, Instant};

use anyhow::Result;
use drover_common::campaign::Venue;
use drover_common::store::Store;

use super::context::Context;
use crate::catalogue::{Batch, Catalogue, Edit};
use crate::cluster::ClusterStatus;
use crate::folder;
use crate::record::{CampaignView, Record, State};
use crate::request::Request;
use crate::view::campaign::CampaignSummary;

/// A scheduler looks for requests every second; one that takes this long is not waited for.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Cancel {
    campaign: String,
}

impl Cancel {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let (store, id) = (context.existing_store().await?, &self.campaign);
        let mut view = CampaignView::open(&store, id).await?;
        let has_scheduler =
            view.submission.venue != Venue::Cluster || ClusterStatus::read(&store).await?.is_some();
        if has_scheduler && !view.state().has_ended() {
            Request::Cancel.make(&store, id).await?;
            let asked = Instant::now();
            while !view.state().has_ended() && asked.elapsed() < PATIENCE {
                tokio::time::sleep(Duration::from_millis(100)).await;
                view.log.catch_up().await?;
            }
        }
        if !view.state().is_final() {
            cancel_unattended(&store, &mut view).await?;
        }
        context
            .answer_with(&CampaignSummary::read(&store, id).await?, format_args!("{id} is {}", view.state()))
    }
}

/// Does what the campaign's scheduler would, and fences it out if it is there after all.
async fn cancel_unattended(store: &Store, view: &mut CampaignView) -> Result<()> {
    Record::claim(&mut view.log, State::Cancelled).await?;
    let mut catalogue = Catalogue::open(store).await?;
    let closed = Batch { source: None, edits: vec![Edit::Closed(view.id().to_owned())] };
    for batch in view.record().latest_batch(view.id()).into_iter().chain([closed]) {
        Catalogue::append(&mut catalogue, &batch).await?;
    }
    let catalogue = catalogue.state();
    folder::keep(store, catalogue, &catalogue.ids_in(view.id()), &view.submission.campaign.builds).await?;
    Request::withdraw_all(store, view.id()).await
}
