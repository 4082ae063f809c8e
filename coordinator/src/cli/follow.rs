//! Shows a campaign's progress and its end, from what is in the store.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::Result;
use drover_common::fault::Fault;
use drover_common::finding::FindingId;
use drover_common::store::{Log, Store};
use drover_common::unit::Lane;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Exit;
use super::context::{Context, remark};
use crate::catalogue::Catalogue;
use crate::record::{CampaignView, State};
use crate::view::campaign::CampaignSummary;
use crate::view::text::{command, one_line};

const REFRESH: Duration = Duration::from_millis(250);
/// How often progress is printed where there is no terminal to draw on.
const LINE_EVERY: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

pub(super) struct Follower {
    store: Store,
    view: CampaignView,
    catalogue: Log<Catalogue>,
    bar: ProgressBar,
    announced: HashSet<FindingId>,
    /// When the last line was printed, and whether it had any tests.
    last_line: (Instant, bool),
}

impl Follower {
    pub(super) async fn start(store: &Store, id: &str) -> Result<Self> {
        let (view, catalogue) = tokio::try_join!(CampaignView::open(store, id), Catalogue::open(store))?;
        remark(format_args!("Campaign {id}, in {store}"));
        let announced = view.findings(catalogue.state()).iter().map(|finding| finding.id.clone()).collect();
        let bar = ProgressBar::new(BAR_STEPS).with_finish(ProgressFinish::AndClear);
        Ok(Self { store: store.clone(), view, catalogue, bar, announced, last_line: (Instant::now(), false) })
    }

    /// For a process whose scheduler reports any trouble with the store.
    pub(super) async fn keep_showing(&mut self) -> Infallible {
        loop {
            _ = self.refresh().await;
        }
    }

    async fn refresh(&mut self) -> Result<()> {
        tokio::time::sleep(REFRESH).await;
        tokio::try_join!(self.view.log.catch_up(), self.catalogue.catch_up())?;
        let summary = CampaignSummary::of(&self.store, &self.view, self.catalogue.state());
        for finding in summary.findings.iter().filter(|finding| self.announced.insert(finding.id.clone())) {
            let title = one_line(&finding.title);
            self.bar.suspend(|| remark(format_args!("Found {} ({}): {title}", finding.id, finding.kind)));
        }
        let template = match self.view.share_done() {
            Some(share) => {
                self.bar.set_position((share * BAR_STEPS as f64) as u64);
                "{spinner} {bar:20} {wide_msg}"
            }
            None => "{spinner} {wide_msg}",
        };
        self.bar.set_style(ProgressStyle::with_template(template)?);
        self.bar.set_message(summary.headline());

        let (printed, had_tests) = self.last_line;
        if self.bar.is_hidden() && (printed.elapsed() >= LINE_EVERY || summary.tests > 0 && !had_tests) {
            self.last_line = (Instant::now(), summary.tests > 0);
            remark(summary.headline());
        }
        Ok(())
    }
}

/// Follows a campaign that another process drives.
pub(super) async fn until_ended(store: &Store, id: &str) -> Result<CampaignView> {
    let mut follower = Follower::start(store, id).await?;
    while !follower.view.state().has_ended() {
        follower.refresh().await?;
    }
    Ok(follower.view)
}

/// Prints the summary of a campaign that has ended.
pub(super) async fn conclude(context: &Context, store: &Store, id: &str) -> Result<Exit> {
    let summary = CampaignSummary::read(store, id).await?;
    if let Some(fault) = summary.fault.clone() {
        if context.wants_json() {
            context.answer(&summary)?;
        } else if summary.tests > 0 {
            context.answer(&CampaignSummary { fault: None, ..summary })?;
        }
        return Err(resumable(fault.into(), store, id));
    }
    context.answer(&summary)?;
    Ok(if summary.state == State::Interrupted {
        Exit::Interrupted
    } else if summary.findings.iter().any(|finding| finding.known.is_none()) {
        Exit::Findings
    } else if summary.set_aside.iter().any(|unit| unit.lane == Lane::Fuzz) {
        Exit::Machinery
    } else {
        Exit::Clean
    })
}

/// Adds to an error how to go on, unless the campaign itself is at fault.
pub(super) fn resumable(error: anyhow::Error, store: &Store, id: &str) -> anyhow::Error {
    let resume = command(store, &format!("resume {id}"));
    match Fault::from(error) {
        fault @ Fault::BadInput(_) => fault.into(),
        fault if fault.is_full_disk() => {
            anyhow::anyhow!("the disk is full ({fault}); make room, then `{resume}` goes on")
        }
        fault => anyhow::anyhow!("{fault}; `{resume}` goes on"),
    }
}
