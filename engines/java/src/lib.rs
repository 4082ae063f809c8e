//! The Java engine: generates programs, runs them on VMs and triages what fails.

mod art;
mod case;
mod class_file;
mod command;
mod cpu;
mod dice;
mod engine;
mod evidence;
mod generate;
mod hotspot;
mod lab;
mod options;
mod own_programs;
mod plan;
mod print;
mod program;
mod reduce;
mod run;
mod settings;
mod task;
mod triage;
mod trial;
mod verdict;
mod vm;

pub use command::Command;
pub use engine::JavaEngine;
pub use generate::Profile;
pub use options::Options;
pub use vm::Mode;
