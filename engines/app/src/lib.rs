//! The app engine: explores Android apps, and turns their crashes into short scripts.

mod bug;
pub mod devices;
mod engine;
mod explore;
mod knowledge;
mod logs;
mod options;
pub mod outside;
mod plan;
mod progress;
mod replay;
mod report;
mod reproduce;
mod run;
mod script;
mod secrets;
mod session;
mod strategy;
mod task;
mod triage;

pub use bug::Particulars;
pub use engine::AppEngine;
pub use logs::Crashes;
pub use options::Options;
pub use replay::{Replay, Replayed};
pub use report::{BugReport, Steps};
pub use reproduce::Reproduce;
