//! The engine as the scheduling machinery sees it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use drover_android::jvm;
use drover_common::campaign::Campaign;
use drover_common::engine::{Engine, Planner, Runner};
use drover_common::refuse;
use drover_common::target::{Description, Location};
use drover_common::wire::Payload;

use crate::plan::AppPlanner;
use crate::run::AppRunner;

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
        if !matches!(location, Location::Device(name) if name == jvm::NAME) {
            refuse!("apps run only on the device `{}`", jvm::NAME);
        }
        let version = format!("on JDK {}", jvm::host()?);
        Ok(Description { family: "android".to_owned(), version, bits: 64, cpu_features: BTreeSet::new() })
    }

    fn planner(&self, campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Box<dyn Planner>> {
        Ok(Box::new(AppPlanner::new(campaign, checkpoint)?))
    }

    fn runner(&self, work_dir: &Path) -> Box<dyn Runner> {
        Box::new(AppRunner::new(work_dir))
    }
}
