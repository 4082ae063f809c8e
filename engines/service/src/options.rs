//! The flags of a `service` campaign, which are also the keys of its file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use drover_common::refuse;
use drover_common::wire::Payload;
use itertools::Itertools;

use crate::process_map;
use crate::search::{Fitness, Selection, Strategy};
use crate::task::Settings;

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// A rooted device that may be wiped or bricked. Repeat it for more of the same build
    #[arg(long, value_name = "SERIAL", required = true)]
    pub device: Vec<String>,

    /// A service to test, as `coord service list` names it. Repeat it for more
    #[arg(long, value_name = "NAME", required = true)]
    service: Vec<String>,

    /// Call only these methods, even if they are hazards. NAME or SERVICE.NAME
    #[arg(long, value_name = "NAME")]
    method: Vec<String>,

    /// Also call this method, though its name says that it may wipe, reboot or cut off adb
    #[arg(long, value_name = "NAME")]
    allow: Vec<String>,

    /// The process that hosts the services [default: the device is asked]
    #[arg(long, value_name = "NAME")]
    process: Option<String>,

    /// Chizpurfle's service_process_name.map, with lines of service,process
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,

    /// Use Chizpurfle's genetic algorithm, with this fitness [default with --selection: blocks]
    #[arg(long, value_enum, ignore_case = true)]
    fitness: Option<Fitness>,

    /// Use Chizpurfle's genetic algorithm, with this selection [default with --fitness: proportionate]
    #[arg(long, value_enum, ignore_case = true)]
    selection: Option<Selection>,

    /// Make random calls, with no probes in the service
    #[arg(long, conflicts_with_all = ["fitness", "selection"])]
    black_box: bool,

    /// Measure the coverage of --black-box
    #[arg(long, requires = "black_box")]
    trace: bool,

    /// Give --black-box or the genetic algorithm the service's constants and results, as the default search has them
    #[arg(long)]
    constants: bool,

    /// For each island. One has about ten calls a method [default: 100, or no limit with --for or --calls]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    generations: Option<u64>,

    /// The most calls that each island makes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    calls: Option<u64>,

    /// How many searches work on each service [default: one for each device]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    islands: Option<u16>,

    /// How many generations lie between an island's checkpoints, at which islands exchange their best
    // An epoch restarts the process twice, which takes a phone a minute. At 200 calls a second, 50 generations of a
    // service with 100 methods take four.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), default_value = "50")]
    epoch: u64,

    /// Where the search starts [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// A call that takes longer is a hang
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "10s")]
    call_limit: Duration,

    /// Pause while the battery has less, in percent
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100), default_value = "40")]
    min_battery: u8,

    /// Go on calling a method that has rebooted a device, on all devices
    #[arg(long)]
    spread_reboots: bool,
}

impl Options {
    /// Resolves the paths of a campaign file that is in `folder`.
    pub fn relative_to(&mut self, folder: &Path) {
        self.map = self.map.as_ref().map(|map| folder.join(map));
    }

    pub fn settings(&self) -> Result<Payload> {
        if !(Duration::from_millis(100)..=Duration::from_secs(3600)).contains(&self.call_limit) {
            refuse!("--call-limit is from 100ms to 1h");
        }
        let (devices, services) = (
            self.device.iter().unique().cloned().collect_vec(),
            self.service.iter().unique().cloned().collect_vec(),
        );
        let is_plain = |name: &&String| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/@:".contains(c))
        };
        if let Some(odd) = services.iter().find(|name| !is_plain(name)) {
            refuse!("{odd:?} is no name of a service: `coord service list` shows them");
        }
        let mut processes = process_map::read(self.map.as_deref())?;
        processes
            .extend(services.iter().filter_map(|service| Some((service.clone(), self.process.clone()?))));
        let strategy = match (self.fitness, self.selection) {
            _ if self.black_box => Strategy::BlackBox,
            (None, None) => Strategy::Guided,
            (fitness, selection) => {
                Strategy::Genetic(fitness.unwrap_or_default(), selection.unwrap_or_default())
            }
        };
        Ok(Payload::of(&Settings {
            islands: self.islands.map_or(devices.len(), usize::from),
            devices,
            services,
            processes,
            methods: self.method.clone(),
            allowed: self.allow.clone(),
            strategy,
            is_traced: !self.black_box || self.trace,
            is_seeded: self.constants || strategy == Strategy::Guided,
            generations: self.generations,
            calls: self.calls,
            epoch: self.epoch,
            seed: self.seed.unwrap_or_else(|| rand::random::<u32>().into()),
            call_limit: self.call_limit,
            least_battery: self.min_battery,
            spreads_reboots: self.spread_reboots,
        }))
    }
}
