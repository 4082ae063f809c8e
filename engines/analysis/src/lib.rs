//! Finds out from an APK which code lies behind each widget, and which can lead to a crash.

mod aim;
mod callbacks;
pub mod commands;
mod flow;
mod graph;
mod instrument;
mod listeners;
mod locate;
mod model;
mod package;
mod program;
mod reach;
pub mod runs;
mod soot;
mod statistics;

use std::time::Duration;

pub use aim::{Aim, Config, Crash, Guide, Level, Mapping, Report, Verdict};
pub use callbacks::Further;
pub use graph::{Graph, Label, Summary};
pub use listeners::Gesture;
pub use model::{Gain, Model};
pub use statistics::{Statistics, Trial};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum CallGraph {
    /// Only classes of which an object is made, narrowed by following the receiver's value
    #[default]
    #[value(alias = "spark")]
    Flow,
    /// Every class below the one that a call names
    #[value(alias = "cha")]
    Hierarchy,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub call_graph: CallGraph,
    /// After it no value is followed any more: the graph is then coarser, and nothing is called irrelevant.
    pub time_limit: Option<Duration>,
    pub callbacks: Vec<Further>,
}
