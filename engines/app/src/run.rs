//! Runs a slot's units, and keeps its device warm between them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_android::jvm::{self, JvmDevice};
use drover_common::engine::{Lease, Runner, Stop};
use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::target::Target;
use drover_common::unit::Work;
use drover_common::wire::Payload;

use crate::bug::Recording;
use crate::session::Session;
use crate::task::{Explored, Settings, Subject, Task};
use crate::{explore, triage};

pub(crate) struct AppRunner {
    work_dir: PathBuf,
    warm: Option<(Subject, JvmDevice)>,
}

impl AppRunner {
    pub(crate) fn new(work_dir: &Path) -> Self {
        Self { work_dir: work_dir.to_owned(), warm: None }
    }

    fn session<'a>(&'a mut self, subject: &Subject, lease: &Lease<'a>) -> Result<Session<'a>> {
        let device = match self.warm.take().filter(|(held, _)| held == subject) {
            Some((_, device)) => device,
            None => JvmDevice::new(&subject.app, subject.sdk, lease.blobs, &self.work_dir, lease.stop)?,
        };
        let (_, device) = self.warm.insert((subject.clone(), device));
        Session::new(device, &subject.files, lease.blobs, lease.stop)
    }
}

impl Runner for AppRunner {
    fn prove(&mut self, _: &Target) -> Result<()> {
        jvm::check(&self.work_dir, &Stop::default())
    }

    fn run(&mut self, work: &Work, lease: &Lease) -> Result<Report> {
        let settings: Settings = lease.campaign.settings.read()?;
        match work.task.read()? {
            Task::Explore(stretch) => {
                let session = self.session(&settings.subjects[stretch.subject], lease);
                let report =
                    session.and_then(|mut session| explore::run(&mut session, &stretch, &settings, lease));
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
                let mut session = self.session(&recording.subject, lease)?;
                let analysis = triage::analyse(&mut session, &failure, &recording, lease)?;
                Ok(Report { detail: Payload::of(&analysis), ..Report::default() })
            }
        }
    }
}
