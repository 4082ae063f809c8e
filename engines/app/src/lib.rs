//! The app engine: explores Android apps, and turns their crashes into short scripts.

mod bug;
mod engine;
mod explore;
mod options;
mod plan;
mod replay;
mod run;
mod script;
mod session;
mod strategy;
mod task;
mod triage;

pub use bug::Particulars;
pub use engine::AppEngine;
pub use options::Options;
pub use replay::{Replay, Replayed};
