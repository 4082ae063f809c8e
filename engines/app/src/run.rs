//! Runs a slot's units, and keeps its device warm between them.

use std::path::Path;

use anyhow::Result;
use drover_common::engine::{Lease, Runner};
use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::target::Target;
use drover_common::unit::Work;
use drover_common::wire::Payload;

use crate::bug::Recording;
use crate::devices::{Bench, Confirmation, Place, blame};
use crate::knowledge::Knowledge;
use crate::session::Session;
use crate::task::{Explored, Settings, Subject, Task};
use crate::{explore, outside, triage};

pub(crate) struct AppRunner {
    bench: Bench,
    /// Of the last subject, and the device that numbered its methods.
    known: Option<(Subject, String, Knowledge)>,
}

impl AppRunner {
    pub(crate) fn new(work_dir: &Path) -> Self {
        Self { bench: Bench::new(work_dir), known: None }
    }

    /// `work` is called again if the device is lost meanwhile.
    fn in_session<T>(
        &mut self,
        subject: &Subject,
        settings: &Settings,
        lease: &Lease,
        mut work: impl FnMut(&mut Session, &Knowledge) -> Result<T>,
    ) -> Result<T> {
        let (place, device) = (Place::of(&lease.targets[0].location)?, &settings.device);
        self.bench.with_phone(place, &settings.choice, subject, lease.blobs, lease.stop, |phone| {
            let knowledge = match self.known.take().filter(|(of, on, _)| of == subject && on == device) {
                Some((.., knowledge)) => knowledge,
                None => Knowledge::new(&phone.methods()?),
            };
            let (.., knowledge) = self.known.insert((subject.clone(), device.clone(), knowledge));
            work(&mut Session::new(phone, &subject.files, lease.blobs, lease.stop)?, knowledge)
        })
    }

    fn carry_out(&mut self, work: &Work, lease: &Lease) -> Result<Report> {
        let settings: Settings = lease.campaign.settings.read()?;
        if let Some(outsider) = &settings.outsider {
            return outside::run(&self.bench, work, outsider, &settings, lease);
        } else if work.stage == Confirmation::STAGE {
            return work.task.read::<Confirmation>()?.run(&mut self.bench, &settings.choice, lease);
        }
        match work.task.read()? {
            Task::Explore(stretch) => {
                let subject = &settings.subjects[stretch.subject];
                let report = self.in_session(subject, &settings, lease, |session, knowledge| {
                    explore::run(session, knowledge, &stretch, &settings, lease)
                });
                // One app that cannot run must not end the campaign of the others.
                report.or_else(|error| match error.downcast()? {
                    Fault::BadInput(why) => {
                        let detail = Payload::of(&Explored { complaint: Some(why), ..Explored::default() });
                        Ok(Report { detail, ..Report::default() })
                    }
                    fault => Err(fault.into()),
                })
            }
            Task::Triage { failure, .. } => {
                let recording: Recording = failure.replay.read()?;
                let analysis = self.in_session(&recording.subject, &settings, lease, |session, _| {
                    triage::analyse(session, &failure, &recording, lease)
                })?;
                Ok(Report { detail: Payload::of(&analysis), ..Report::default() })
            }
        }
    }
}

impl Runner for AppRunner {
    fn prove(&mut self, target: &Target) -> Result<()> {
        self.bench.prove(target)
    }

    fn run(&mut self, work: &Work, lease: &Lease) -> Result<Report> {
        self.carry_out(work, lease).map_err(|error| blame(error, &work.targets[0]))
    }
}
