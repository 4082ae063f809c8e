//! The engine as the scheduling machinery sees it.

use std::path::Path;

use anyhow::Result;
use drover_common::campaign::Campaign;
use drover_common::engine::{Engine, Planner, Runner};
use drover_common::target::{Description, Location};
use drover_common::wire::Payload;

use crate::plan::JavaPlanner;
use crate::run::JavaRunner;
use crate::{generate, vm};

pub(crate) const KIND: &str = "java";

pub struct JavaEngine;

impl Engine for JavaEngine {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn version(&self) -> u32 {
        generate::VERSION
    }

    fn inspect(&self, location: &Location) -> Result<Description> {
        vm::inspect(location)
    }

    fn planner(&self, campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Box<dyn Planner>> {
        Ok(Box::new(JavaPlanner::new(campaign, checkpoint)?))
    }

    fn runner(&self, work_dir: &Path) -> Box<dyn Runner> {
        Box::new(JavaRunner::new(work_dir))
    }
}
