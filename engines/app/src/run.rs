//! Runs a slot's units, and keeps its device warm between them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_android::jvm::{self, JvmDevice};
use drover_android::phone::Phone;
use drover_common::engine::{Lease, Runner, Stop};
use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::target::Target;
use drover_common::unit::Work;
use drover_common::wire::Payload;

use crate::bug::Recording;
use crate::knowledge::Knowledge;
use crate::session::Session;
use crate::task::{Explored, Settings, Subject, Task};
use crate::{explore, triage};

pub(crate) struct AppRunner {
    work_dir: PathBuf,
    warm: Option<Warm>,
}

struct Warm {
    subject: Subject,
    phone: Box<dyn Phone>,
    knowledge: Knowledge,
}

impl AppRunner {
    pub(crate) fn new(work_dir: &Path) -> Self {
        Self { work_dir: work_dir.to_owned(), warm: None }
    }

    fn session<'a>(
        &'a mut self,
        subject: &Subject,
        lease: &Lease<'a>,
    ) -> Result<(Session<'a>, &'a Knowledge)> {
        let warm = match self.warm.take().filter(|warm| warm.subject == *subject) {
            Some(warm) => warm,
            None => {
                let phone = Box::new(JvmDevice::new(
                    &subject.app,
                    subject.sdk,
                    lease.blobs,
                    &self.work_dir,
                    lease.stop,
                )?);
                Warm { subject: subject.clone(), knowledge: Knowledge::new(&phone.methods()?), phone }
            }
        };
        let Warm { phone, knowledge, .. } = self.warm.insert(warm);
        Ok((Session::new(phone.as_mut(), &subject.files, lease.blobs, lease.stop)?, knowledge))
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
                let report = session.and_then(|(mut session, knowledge)| {
                    explore::run(&mut session, knowledge, &stretch, &settings, lease)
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
                let (mut session, _) = self.session(&recording.subject, lease)?;
                let analysis = triage::analyse(&mut session, &failure, &recording, lease)?;
                Ok(Report { detail: Payload::of(&analysis), ..Report::default() })
            }
        }
    }
}
