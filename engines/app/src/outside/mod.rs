//! Runs other people's fuzzers on our devices, with their results in the layout of the Themis benchmark.

mod flags;
mod plan;
mod results;
mod run;
mod tools;

pub use self::flags::Flags;
pub(crate) use self::flags::Outsider;
pub(crate) use self::plan::OutsidePlanner;
pub(crate) use self::run::run;
