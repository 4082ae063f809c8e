//! `coord`: the command line, the scheduler, and the views of a store.

pub mod builds;
pub mod catalogue;
mod cli;
pub mod cluster;
pub mod compare;
mod folder;
pub mod hooks;
mod http;
mod junit;
pub mod kind;
mod metrics;
mod notify;
pub mod owner;
mod pages;
mod prune;
pub mod record;
pub mod request;
mod review;
pub mod scheduler;
pub mod tarball;
pub mod view;
mod weekly;

pub use cli::main;
