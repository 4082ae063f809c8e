//! The engine as the scheduling machinery sees it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use drover_android::{Device, jvm};
use drover_common::campaign::Campaign;
use drover_common::engine::{Engine, Lease, Planner, Runner, Stop};
use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::refuse;
use drover_common::target::{Description, Location, Target};
use drover_common::unit::Work;
use drover_common::wire::Payload;

use crate::bug::Recording;
use crate::phone::Session;
use crate::plan::ServicePlanner;
use crate::task::{Evolved, Settings, Task};
use crate::{island, triage};

pub struct ServiceEngine;

impl ServiceEngine {
    pub const KIND: &str = "service";
}

impl Engine for ServiceEngine {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn version(&self) -> u32 {
        1
    }

    fn inspect(&self, location: &Location) -> Result<Description> {
        let serial = match location {
            Location::Device(serial) if serial != jvm::NAME => serial,
            _ => refuse!("system services are tested on a device over adb"),
        };
        let script = ["sh", "-c", "command -v app_process > /dev/null && getprop ro.build.fingerprint"];
        let answer = Device::new(serial)?.run(&script, Duration::from_secs(10), &Stop::default())?;
        if !answer.succeeded() {
            refuse!("{serial} is no Android device: it has no app_process");
        }
        let version = answer.stdout.trim().to_owned();
        Ok(Description { family: "android".to_owned(), version, bits: 64, cpu_features: BTreeSet::new() })
    }

    fn needs_alone(&self, _: &Location) -> bool {
        true
    }

    fn planner(&self, campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Box<dyn Planner>> {
        Ok(Box::new(ServicePlanner::new(campaign, checkpoint)?))
    }

    fn runner(&self, _: &Path) -> Box<dyn Runner> {
        Box::new(ServiceRunner)
    }
}

/// It keeps nothing between units: the device's next unit may be another slot's or another engine's, and must find
/// no probes there.
struct ServiceRunner;

impl Runner for ServiceRunner {
    fn prove(&mut self, target: &Target) -> Result<()> {
        ServiceEngine.inspect(&target.location).map(drop)
    }

    fn run(&mut self, work: &Work, lease: &Lease) -> Result<Report> {
        let settings: Settings = lease.campaign.settings.read()?;
        let Target { name, location, description } = &lease.targets[0];
        let Location::Device(serial) = location else { refuse!("{name} is no device") };
        let open = |service: &str| Session::open(settings.wish(serial, service), lease.stop);
        let only = |evolved: Evolved| Report {
            detail: Payload::of(&Evolved { build: description.version.clone(), ..evolved }),
            ..Report::default()
        };
        match work.task.read()? {
            Task::Evolve(epoch)
                if epoch.build.as_ref().is_some_and(|build| *build != description.version) =>
            {
                Ok(only(Evolved::default()))
            }
            Task::Evolve(epoch) => {
                let report = open(&epoch.service)
                    .and_then(|mut session| island::run(&mut session, &epoch, &settings, lease));
                // One service that cannot be tested must not end the campaign of the others.
                report.or_else(|error| match error.downcast()? {
                    Fault::BadInput(why) => {
                        Ok(only(Evolved { complaint: Some(why), is_over: true, ..Evolved::default() }))
                    }
                    fault => Err(fault.into()),
                })
            }
            Task::Triage { failure, .. } => {
                let mut session = open(&failure.replay.read::<Recording>()?.service)?;
                let triaged = triage::analyse(&mut session, &failure, lease.blobs, lease.stop)?;
                session.close_journal()?;
                Ok(Report { detail: Payload::of(&triaged), ..Report::default() })
            }
        }
    }
}
