//! The vocabulary that coordinator, workers and engines share, and the queue and store that carry it.

pub mod archive;
pub mod backlog;
pub mod blob;
pub mod cache;
pub mod campaign;
pub mod chart;
pub mod engine;
pub mod exhibits;
pub mod fault;
pub mod finding;
pub mod input;
pub mod message;
pub mod outcome;
pub mod process;
pub mod queue;
pub mod reduce;
pub mod store;
pub mod target;
pub mod testing;
pub mod unit;
pub mod wire;
