//! The engine as the scheduling machinery sees it.

use std::path::Path;

use anyhow::Result;
use drover_common::campaign::Campaign;
use drover_common::engine::{Engine, Planner, Runner};
use drover_common::target::{Description, Location};
use drover_common::wire::Payload;

use crate::devices::{Confirming, Place};
use crate::outside::OutsidePlanner;
use crate::plan::AppPlanner;
use crate::run::AppRunner;
use crate::task::Settings;

pub struct AppEngine;

impl AppEngine {
    pub const KIND: &str = "explore";
}

impl Engine for AppEngine {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn version(&self) -> u32 {
        1
    }

    fn inspect(&self, location: &Location) -> Result<Description> {
        Place::of(location)?.inspect()
    }

    fn needs_alone(&self, location: &Location) -> bool {
        matches!(Place::of(location), Ok(Place::Serial(_)))
    }

    fn planner(&self, campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Box<dyn Planner>> {
        let settings: Settings = campaign.settings.read()?;
        if settings.outsider.is_some() {
            return Ok(Box::new(OutsidePlanner::new(settings, checkpoint)?));
        }
        Ok(Box::new(Confirming::new(&settings.choice, checkpoint, |inner| AppPlanner::new(campaign, inner))?))
    }

    fn runner(&self, work_dir: &Path) -> Box<dyn Runner> {
        Box::new(AppRunner::new(work_dir))
    }
}
