//! Takes up the campaigns that users ask for, from wherever their logs stand.

use std::collections::BTreeSet;

use anyhow::Result;
use drover_common::campaign::{CampaignId, Submission};
use drover_common::engine::{Engines, Planner};
use drover_common::fault::Fault;
use drover_common::refuse;
use drover_common::store::{Log, Unreadable};
use jiff::Timestamp;
use tokio::sync::Mutex;

use super::active::Active;
use super::commit::see_off;
use super::{Scheduler, Scope, Setup};
use crate::catalogue::Catalogue;
use crate::record::{CampaignView, Entry, Progress, Record, State};
use crate::request::Request;

#[derive(Default)]
pub(super) struct Intake {
    adopted: Vec<Active>,
    cancelled: Vec<CampaignId>,
    unreadable: Vec<CampaignId>,
    /// As it was after the adoptions, and how many entries it had.
    catalogue: Option<(Catalogue, u64)>,
}

impl Scheduler {
    pub(super) fn poll(&self) -> impl Future<Output = Result<Intake>> + use<> {
        let (setup, catalogue) = (self.setup.clone(), self.books.log.clone());
        let known: BTreeSet<_> = self.campaigns.keys().chain(&self.unreadable).cloned().collect();
        let is_cluster = !self.is_local();
        async move {
            let mut requests = Request::all(&setup.store).await?;
            if let Scope::Local(own) = &setup.scope {
                requests.retain(|(campaign, _)| campaign == own);
                requests.push((own.clone(), Request::Run));
            }
            let mut intake = Intake::default();
            for (id, request) in requests {
                if request == Request::Cancel {
                    intake.cancelled.push(id);
                } else if !known.contains(&id) {
                    match adopt(&setup, &id, &catalogue).await {
                        Ok(adopted) => intake.adopted.extend(adopted),
                        Err(error) if is_cluster && (error.is::<Unreadable>() || error.is::<Fault>()) => {
                            tracing::warn!(campaign = id, "refused a campaign: {error:#}");
                            intake.unreadable.push(id);
                        }
                        Err(error) => return Err(error),
                    }
                }
            }
            if !intake.adopted.is_empty() {
                let log = catalogue.lock().await;
                intake.catalogue = Some((log.state().clone(), log.entries()));
            }
            Ok(intake)
        }
    }

    pub(super) fn take_in(&mut self, intake: Intake) {
        self.is_polling = false;
        self.unreadable.extend(intake.unreadable);
        if let Some((catalogue, entries)) = intake.catalogue {
            self.refresh_view(catalogue, entries);
        }
        for mut campaign in intake.adopted {
            let id = campaign.campaign().id.clone();
            tracing::info!(campaign = id, "took up a campaign");
            // Level with the others, or it would have every slot until it had caught up with them.
            let least_served = self.campaigns.values().map(Active::served).reduce(f64::min).unwrap_or(0.0);
            campaign.lanes.recent_usage = least_served * f64::from(campaign.submission.priority);
            campaign.folder_round = self.books.touch_folders_of(&id);
            self.campaigns.insert(id, campaign);
        }
        for id in intake.cancelled {
            self.campaigns.entry(id).and_modify(|campaign| campaign.end(State::Cancelled, None));
        }
    }
}

/// Returns nothing for a campaign that is over, or that this release cannot go on with.
async fn adopt(setup: &Setup, id: &str, catalogue: &Mutex<Log<Catalogue>>) -> Result<Option<Active>> {
    let CampaignView { submission, mut log } = CampaignView::open(&setup.store, id).await?;
    if !log.state().progress.state.has_ended() {
        Record::claim(&mut log, State::Running).await?;
    }
    let mut catalogue = catalogue.lock().await;
    catalogue.catch_up().await?;
    if let Some(batch) = log.state().latest_batch(id) {
        Catalogue::append(&mut catalogue, &batch).await?;
    }
    drop(catalogue);

    if !log.state().progress.state.has_ended() {
        let fault = match planner(&setup.engines, &submission, log.state()) {
            Ok(planner) => return Ok(Some(Active::new(submission, planner, log))),
            Err(error) => Some(Fault::from(error)),
        };
        let progress = Progress {
            state: State::Failed,
            fault,
            updated: Timestamp::now(),
            ..log.state().progress.clone()
        };
        log.append(Entry { progress, ..Entry::default() }).await?;
    }
    see_off(setup, id).await.map(|()| None)
}

fn planner(engines: &Engines, submission: &Submission, record: &Record) -> Result<Box<dyn Planner>> {
    let campaign = &submission.campaign;
    let engine = engines.of_kind(&campaign.kind)?;
    if engine.version() != campaign.engine_version {
        refuse!(
            "the campaign needs version {} of the {} engine, and its coordinator has version {}",
            campaign.engine_version,
            campaign.kind,
            engine.version()
        );
    }
    engine.planner(campaign, record.checkpoint.as_ref())
}
