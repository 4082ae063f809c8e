//! Turns what a user asks of `run` or `submit` into a campaign in the store.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use drover_common::campaign::{Campaign, Limits, Submission, Venue};
use drover_common::engine::Engines;
use drover_common::refuse;
use drover_common::store::{Store, check_name};
use drover_common::target::Build;
use jiff::Timestamp;

use super::{blocking, campaign_file};
use crate::kind::{Kinds, Options};

/// A campaign as flags, or as a file.
#[derive(clap::Args)]
#[command(subcommand_value_name = "KIND", subcommand_help_heading = "Kinds", disable_help_subcommand = true)]
pub(super) struct Wish<K: Kinds> {
    #[command(subcommand)]
    kind: Option<K>,

    /// Read the campaign from a YAML file, whose keys are `kind` and the names of the flags
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,

    #[command(flatten)]
    terms: Terms,
}

/// The flags that every kind of campaign takes.
#[derive(clap::Args)]
pub(super) struct Terms {
    /// How long to fuzz, such as 90s, 10m or 2days [default: until it is done or stopped]
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration, global = true)]
    pub(super) fuzz_for: Option<Duration>,

    /// How long triage may go on after the fuzzing [default: until it is done]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, global = true)]
    triage_for: Option<Duration>,

    /// Store failures as they are: do not confirm, reduce or bisect them
    #[arg(long, global = true, conflicts_with = "triage_for")]
    no_triage: bool,

    /// The campaign's id. The same name again attaches to it
    #[arg(long, global = true)]
    pub(super) name: Option<String>,

    /// Campaigns share a cluster in proportion to this [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), global = true)]
    priority: Option<u32>,
}

/// How a campaign uses this machine.
#[derive(Default, clap::Args)]
pub(super) struct Machine {
    /// How many units run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = slot_count(), global = true)]
    pub(super) jobs: Option<usize>,

    /// Where temporary files go [default: the system's folder for them]
    #[arg(long, value_name = "DIR", global = true)]
    pub(super) work_dir: Option<PathBuf>,

    /// Serve the pages, /metrics, /healthz and /readyz here, such as 127.0.0.1:9180
    #[arg(long, value_name = "ADDR", global = true)]
    pub(super) listen: Option<SocketAddr>,
}

/// Each slot is a thread.
pub(super) fn slot_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=4096).into()
}

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

impl Machine {
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            jobs: self.jobs.or(other.jobs),
            work_dir: self.work_dir.or(other.work_dir),
            listen: self.listen.or(other.listen),
        }
    }
}

impl Terms {
    fn or(self, other: Self) -> Self {
        Self {
            fuzz_for: self.fuzz_for.or(other.fuzz_for),
            triage_for: self.triage_for.or(other.triage_for),
            no_triage: self.no_triage || other.no_triage && self.triage_for.is_none(),
            name: self.name.or(other.name),
            priority: self.priority.or(other.priority),
        }
    }
}

/// A campaign that is not in the store yet.
pub(super) struct Draft {
    pub(super) options: Box<dyn Options>,
    pub(super) terms: Terms,
    pub(super) machine: Machine,
}

impl<K: Kinds> Wish<K> {
    /// Flags win over the file.
    pub(super) fn draft(self) -> Result<Draft> {
        let draft = match (self.kind, self.file) {
            (Some(kind), None) => {
                Draft { options: kind.into_options(), terms: self.terms, machine: Machine::default() }
            }
            (None, Some(file)) => {
                let draft = campaign_file::read::<K>(&file)?;
                Draft { terms: self.terms.or(draft.terms), ..draft }
            }
            (Some(_), Some(_)) => refuse!("give a kind of campaign or -f FILE, not both"),
            (None, None) => refuse!("give a kind of campaign, as in `java --for 1m`, or -f FILE"),
        };
        draft.terms.name.iter().try_for_each(|name| check_name("campaign", name))?;
        Ok(draft)
    }
}

impl Draft {
    /// The campaign that already has the draft's name.
    pub(super) async fn namesake(&self, store: &Store) -> Result<Option<Submission>> {
        let Some(name) = &self.terms.name else { return Ok(None) };
        match store.submission(name).await? {
            Some(other) if other.campaign.kind != self.options.kind() => {
                refuse!("{name} already names a {} campaign", other.campaign.kind)
            }
            namesake => Ok(namesake),
        }
    }

    /// Checks the campaign, and stores it with its input files.
    pub(super) async fn submit(
        self,
        engines: &Engines,
        store: &Store,
        builds: Vec<Build>,
        venue: Venue,
    ) -> Result<Submission> {
        let Self { options, terms, .. } = self;
        let (engine, blobs) = (engines.of_kind(options.kind())?, store.blocking_blobs());
        let counters = options.counters().iter().map(ToString::to_string).collect();
        let targets = options.vms().into_iter().chain(options.devices()).collect();
        let campaign = Campaign {
            id: String::new(),
            kind: engine.kind().to_owned(),
            engine_version: engine.version(),
            limits: Limits {
                fuzz_for: terms.fuzz_for,
                triage_for: terms.triage_for,
                no_triage: terms.no_triage,
            },
            builds,
            settings: blocking(move || options.settings(&blobs)).await?,
        };
        let (created, priority) = (Timestamp::now(), terms.priority.unwrap_or(1));
        let mut submission = Submission { campaign, created, priority, venue, targets, counters };
        loop {
            let fresh =
                || format!("{}-{}-{:04x}", engine.kind(), created.strftime("%Y%m%d"), rand::random::<u16>());
            submission.campaign.id = terms.name.clone().unwrap_or_else(fresh);
            engine.planner(&submission.campaign, None)?;
            if store.submit(&submission).await? {
                return Ok(submission);
            }
            // Someone else has just taken the name.
            if let Some(name) = &terms.name
                && let Some(namesake) = store.submission(name).await?
            {
                return Ok(namesake);
            }
        }
    }
}
