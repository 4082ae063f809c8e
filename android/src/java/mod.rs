//! The tools on this host that turn Java into what a VM or a device runs.

pub mod channel;
pub mod dexer;
pub mod javac;
pub mod jdk;
