//! Evolves the arguments of calls to Android's system services.

mod bug;
mod care;
mod engine;
mod interface;
mod island;
mod list;
mod options;
mod phone;
mod plan;
mod process_map;
mod rack;
mod search;
mod task;
mod triage;
mod value;

pub use engine::ServiceEngine;
pub use list::{List, Listing};
pub use options::Options;
