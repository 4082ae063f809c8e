//! `coord`: the command line, the scheduler, and the views of a store.

pub mod builds;
pub mod catalogue;
mod cli;
pub mod cluster;
pub mod compare;
mod folder;
pub mod hooks;
mod http;
pub mod kind;
mod metrics;
pub mod owner;
pub mod record;
pub mod request;
pub mod scheduler;
pub mod tarball;
pub mod view;

pub use cli::main;
