//! `coord` with the kind `sleep`, which exercises the real scheduler, workers, queue and store at no cost in CPU.

mod planner;
mod runner;
mod toy;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use drover_common::blob::Blobs;
use drover_common::campaign::Campaign;
use drover_common::engine::{Engine, Engines, Planner, Runner};
use drover_common::finding::OccurrenceId;
use drover_common::outcome::Failure;
use drover_common::target::{Description, Location};
use drover_common::wire::Payload;
use drover_coordinator::kind::{self, Kinds, Options};
use serde::{Deserialize, Serialize};

use self::toy::Toy;

const KIND: &str = "sleep";

fn main() -> std::process::ExitCode {
    drover_coordinator::main::<Kind>()
}

#[derive(clap::Subcommand)]
enum Kind {
    /// Run units of one test each, which only sleep
    Sleep(Sleep),
    #[command(flatten)]
    Real(kind::Kind),
}

impl Kinds for Kind {
    fn engines() -> Engines {
        let mut engines = kind::Kind::engines();
        engines.0.push(Arc::new(SleepEngine));
        engines
    }

    fn into_options(self) -> Box<dyn Options> {
        match self {
            Self::Sleep(options) => Box::new(options),
            Self::Real(kind) => kind.into_options(),
        }
    }
}

#[derive(clap::Args, Serialize, Deserialize)]
struct Sleep {
    /// A folder with a file `toy`, or its name
    #[arg(long, default_value = "toy")]
    vm: Vec<String>,

    /// For each VM, numbered from 0
    #[arg(long, default_value_t = 1_000_000_000)]
    tests: u64,

    /// How long a test takes
    #[arg(long, value_parser = humantime::parse_duration, default_value = "0s")]
    each: Duration,

    /// How long the triage of a failure takes
    #[arg(long, value_parser = humantime::parse_duration, default_value = "0s")]
    triage_each: Duration,

    /// The tests hit these in turn, unless the toy has fixed them; `-` is a pass
    #[arg(long, value_delimiter = ',', default_value = "-", allow_hyphen_values = true)]
    bugs: Vec<String>,

    /// Run the store's findings again
    #[arg(long)]
    rerun: bool,

    /// The test that kills its worker
    #[arg(long)]
    kill_at: Option<u64>,

    /// The test that panics
    #[arg(long)]
    panic_at: Option<u64>,

    /// A file that gets a line `+ STAGE TARGET PID` when a unit starts, and the same with `-` when it ends
    #[arg(long)]
    journal: Option<PathBuf>,
}

impl Options for Sleep {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn vms(&self) -> Vec<String> {
        self.vm.clone()
    }

    fn devices(&self) -> Vec<String> {
        Vec::new()
    }

    fn counters(&self) -> &'static [&'static str] {
        &[]
    }

    fn relative_to(&mut self, _: &Path) {}

    fn settings(&self, _: &dyn Blobs) -> Result<Payload> {
        Ok(Payload::of(self))
    }
}

#[derive(Serialize, Deserialize)]
enum Task {
    Test(u64),
    Analyse { occurrence: OccurrenceId, failure: Failure },
    Rerun { finding: String, bug: String },
}

struct SleepEngine;

impl Engine for SleepEngine {
    fn kind(&self) -> &'static str {
        KIND
    }

    /// `DRILL_VERSION` makes a process of another release.
    fn version(&self) -> u32 {
        std::env::var("DRILL_VERSION").map_or(1, |version| version.parse().expect("a number"))
    }

    fn inspect(&self, location: &Location) -> Result<Description> {
        Toy::at(location)?.describe()
    }

    fn needs_alone(&self, location: &Location) -> bool {
        Toy::at(location).is_ok_and(|toy| toy.is("exclusive"))
    }

    fn planner(&self, campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Box<dyn Planner>> {
        Ok(Box::new(planner::SleepPlanner::new(campaign, checkpoint)?))
    }

    fn runner(&self, _: &Path) -> Box<dyn Runner> {
        Box::new(runner::SleepRunner)
    }
}
