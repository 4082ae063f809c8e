//! `coord java`: the engine's stages as commands of their own.

use anyhow::Result;

use crate::generate::{Weights, generate};
use crate::print;

#[derive(Clone, Debug, clap::Subcommand)]
pub enum Command {
    /// Print the program of one seed, as a whole Test.java
    Gen {
        /// The seed, as a campaign's results give it
        #[arg(long, value_name = "N")]
        seed: u64,
    },
}

impl Command {
    /// What to print.
    pub fn run(&self) -> Result<String> {
        match self {
            Self::Gen { seed } => Ok(print::standalone(&generate(*seed, &Weights::default()))),
        }
    }
}
