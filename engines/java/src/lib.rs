//! The Java engine: generates programs, runs them on VMs and triages what fails.

mod options;

pub use options::Options;
