//! The subcommands of `coord app` that this crate serves, and the flags that they share.

mod analyze;
mod check;
mod instrument;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use drover_android::app::App;
use drover_android::trace::Trace;
use drover_common::blob::{Blobs, MemoryBlobs};
use drover_common::input;
use drover_common::refuse;
use itertools::Itertools;

pub use analyze::Analyze;
pub use check::Check;
pub use instrument::Instrument;

use crate::{CallGraph, Config, Crash, Further, Graph, Level, Mapping, Settings};

#[derive(Clone, Debug, clap::Args)]
struct Subject {
    /// An APK, a bundle of split APKs, or a folder of one app's splits
    #[arg(required_unless_present = "config")]
    apk: Option<PathBuf>,

    /// A stack trace, as it was pasted or logged
    #[arg(long, value_name = "FILE", group = "crash")]
    trace: Option<PathBuf>,

    /// A configuration of Mole's, which names the crash point and the APK
    #[arg(long, value_name = "FILE", group = "crash")]
    config: Option<PathBuf>,

    /// R8's or ProGuard's mapping.txt, if either the trace or the APK is obfuscated
    #[arg(long, value_name = "FILE", requires = "crash")]
    mapping: Option<PathBuf>,

    /// Which callbacks count as necessary for the crash [default: event]
    #[arg(long, value_enum, ignore_case = true)]
    level: Option<Level>,

    /// Which methods a call is taken to reach
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    call_graph: CallGraph,

    /// After this long, finish with a coarser graph and call nothing irrelevant
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time_limit: Option<Duration>,

    /// Further callbacks, one a line: a.Class, a.Class#method or <a.Class: void method(int)>
    #[arg(long, value_name = "FILE")]
    callbacks: Option<PathBuf>,
}

struct Analysed {
    graph: Graph,
    crash: Option<Crash>,
    level: Level,
    /// As it was named, and what it holds.
    apk: PathBuf,
    apks: Vec<Vec<u8>>,
    /// The folder that the configuration names.
    output: Option<PathBuf>,
}

impl Subject {
    fn analyse(&self) -> Result<Analysed> {
        let config = self.config.as_deref().map(|file| Config::parse(&input::text(file, 1)?)).transpose()?;
        let beside_config = |path: &PathBuf| Some(self.config.as_deref()?.parent()?.join(path));
        let configured =
            |path: fn(&Config) -> &Option<PathBuf>| path(config.as_ref()?).as_ref().and_then(beside_config);
        let trace = self.trace.as_deref().map(Trace::read).transpose()?;
        let trace = trace.as_ref().or(config.as_ref().map(|config| &config.trace));
        if let Some(level) = self.level.filter(|level| trace.is_none() && *level != Level::Baseline) {
            refuse!("the level {level} needs a crash: give --trace or --config");
        }
        let mapping = self.mapping.as_deref().map(Mapping::read).transpose()?;
        // Mole's own list is only FlowDroid's, so a configuration from another machine loses nothing.
        let callbacks =
            self.callbacks.clone().or(configured(|it| &it.callbacks).filter(|file| file.exists()));
        let callbacks = callbacks
            .map(|file| Further::parse_all(&input::text(&file, 16)?))
            .transpose()?
            .unwrap_or_default();
        let Some(apk) = self.apk.clone().or(configured(|it| &it.apk)) else {
            refuse!("the configuration has no target_app: name the APK");
        };

        let blobs = MemoryBlobs::default();
        let Ok(app) = App::read_all(&apk, &blobs)?.into_iter().exactly_one() else {
            refuse!("{} has several apps: name one", apk.display());
        };
        let apks: Vec<_> = app.apks.iter().map(|apk| blobs.get(apk)).try_collect()?;
        let graph = Graph::build(
            &apks,
            &Settings { call_graph: self.call_graph, time_limit: self.time_limit, callbacks },
        )?;
        let crash = trace.map(|trace| Crash::find(&graph, trace, mapping.as_ref())).transpose()?;
        Ok(Analysed {
            graph,
            crash,
            level: self.level.unwrap_or_default(),
            apk,
            apks,
            output: configured(|it| &it.output),
        })
    }
}
