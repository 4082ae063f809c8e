//! A series of weekly runs. A run's id says all about its place: `weekly-2027-W05`, and then `weekly-2027-W05-2`.

use std::cmp::Reverse;
use std::fmt;

use anyhow::Result;
use drover_common::campaign::CampaignId;
use drover_common::fault::Fault;
use drover_common::store::Store;
use drover_common::target::Build;
use itertools::Itertools;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::record::{CampaignView, State};

/// A job that starts this soon after a run's last sign of life is taken for a restart of that run's job.
/// It outlasts any back-off, and is short enough for a series that runs nightly.
const RESTART_WITHIN: SignedDuration = SignedDuration::from_hours(12);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    series: String,
    /// The ISO year and week, in UTC.
    week: (i16, i8),
    /// From 1, within the week.
    number: u32,
}

impl Run {
    pub(crate) fn parse(id: &str) -> Option<Self> {
        let (start, end) = id.rsplit_once("-W")?;
        let ((series, year), (week, number)) =
            (start.rsplit_once('-')?, end.split_once('-').unwrap_or((end, "1")));
        let run = Self {
            series: series.into(),
            week: (year.parse().ok()?, week.parse().ok()?),
            number: number.parse().ok()?,
        };
        (run.to_string() == id).then_some(run)
    }

    /// The runs of a series among `ids`, the latest first.
    pub(crate) fn all(series: &str, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Self> {
        let runs = ids.into_iter().filter_map(|id| Self::parse(id.as_ref()));
        runs.filter(|run| run.series == series).sorted().rev().collect()
    }

    /// The run that follows `latest` if it starts `now`.
    pub(crate) fn next(series: &str, latest: Option<&Self>, now: Timestamp) -> Self {
        let date = now.to_zoned_datetime(TimeZone::UTC).iso_week_date();
        let first = Self { series: series.to_owned(), week: (date.year(), date.week()), number: 1 };
        match latest {
            Some(latest) if *latest >= first => Self { number: latest.number + 1, ..latest.clone() },
            _ => first,
        }
    }

    /// The ids of the runs before this one, the latest first.
    pub(crate) fn earlier(&self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<CampaignId> {
        Self::all(&self.series, ids).iter().filter(|run| *run < self).map(Self::to_string).collect()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { series, week: (year, week), number } = self;
        write!(f, "{series}-{year:04}-W{week:02}")?;
        if *number == 1 { Ok(()) } else { write!(f, "-{number}") }
    }
}

/// Whether a run can be compared with: one that was cut short has not had its say on every finding.
pub(crate) fn is_baseline(run: &CampaignView) -> bool {
    run.state() == State::Finished
}

/// The run that a weekly run is compared with.
pub(crate) async fn baseline(store: &Store, campaign: &str) -> Result<Option<CampaignView>> {
    let Some(run) = Run::parse(campaign) else { return Ok(None) };
    for id in run.earlier(store.campaign_ids().await?) {
        let view = CampaignView::open(store, &id).await?;
        if is_baseline(&view) {
            return Ok(Some(view));
        }
    }
    Ok(None)
}

/// Whether a job that would test `targets` belongs to the series' latest run, and does not start the next.
pub(crate) fn is_current(latest: &CampaignView, targets: &[String], now: Timestamp) -> bool {
    let is_recent = now < latest.progress().updated + RESTART_WITHIN;
    match (latest.state(), &latest.progress().fault) {
        (State::Queued | State::Running, _) => true,
        (State::Cancelled, _) | (_, Some(Fault::BadInput(_))) => false,
        (State::Interrupted | State::Failed, _) => is_recent,
        (State::Finished, _) => is_recent && latest.submission.targets == targets,
    }
}

/// The names of the newest build of each branch and word size.
pub(crate) fn newest<'a>(builds: impl IntoIterator<Item = &'a Build>) -> Vec<String> {
    let newest_first = builds.into_iter().sorted_by_key(|build| (&build.branch, Reverse(build.order)));
    let heads = newest_first.unique_by(|build| (&build.branch, build.description.bits));
    heads.map(|build| build.name.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(latest: Option<&str>, now: &str) -> String {
        let latest = latest.map(|id| Run::parse(id).unwrap());
        Run::next("jdk-Web", latest.as_ref(), format!("{now}T12:00Z").parse().unwrap()).to_string()
    }

    #[test]
    fn runs_are_named_after_their_iso_week() {
        assert_eq!(next(None, "2027-01-02"), "jdk-Web-2026-W53");
        assert_eq!(next(Some("jdk-Web-2026-W53"), "2027-01-03"), "jdk-Web-2026-W53-2");
        assert_eq!(next(Some("jdk-Web-2026-W53-2"), "2027-01-04"), "jdk-Web-2027-W01");
        assert_eq!(next(Some("jdk-Web-2027-W02"), "2027-01-04"), "jdk-Web-2027-W02-2", "the clock went back");
    }

    #[test]
    fn only_a_series_own_runs_come_before() {
        let ids = [
            "a-2027-W01-9",
            "a-2027-W01-10",
            "a-2026-W53",
            "a-2027-W02",
            "a-b-2027-W01",
            "a-2027-W1",
            "java",
        ];
        assert_eq!(
            Run::parse("a-2027-W02").unwrap().earlier(ids),
            ["a-2027-W01-10", "a-2027-W01-9", "a-2026-W53"]
        );
    }
}
