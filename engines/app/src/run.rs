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
use crate::task::{Explored, Settings, Stretch, Subject, Task};
use crate::{explore, outside, triage};

pub(crate) struct AppRunner {
    bench: Bench,
    /// Of the last subject, which goes by its campaign's settings and its place in them.
    known: Option<((Payload, usize), Knowledge)>,
}

impl AppRunner {
    pub(crate) fn new(work_dir: &Path) -> Self {
        Self { bench: Bench::new(work_dir), known: None }
    }

    /// `work` is called again if the device is lost meanwhile.
    fn in_session<T>(
        bench: &mut Bench,
        subject: &Subject,
        settings: &Settings,
        lease: &Lease,
        mut work: impl FnMut(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let place = Place::of(&lease.targets[0].location)?;
        bench.with_phone(place, &settings.choice, subject, lease.blobs, lease.stop, |phone| {
            work(&mut Session::new(phone, &subject.files, lease.blobs, lease.stop)?)
        })
    }

    fn explore(&mut self, stretch: &Stretch, settings: &Settings, lease: &Lease) -> Result<Report> {
        let (subject, key) =
            (&settings.subjects[stretch.subject], (lease.campaign.settings.clone(), stretch.subject));
        Self::in_session(&mut self.bench, subject, settings, lease, |session| {
            let knowledge = match self.known.take().filter(|(of, _)| *of == key) {
                Some((_, knowledge)) => knowledge,
                None => {
                    let (goal, droidgraph) =
                        (settings.goals.get(stretch.subject), settings.droidgraph.as_ref());
                    Knowledge::new(&subject.app, goal, droidgraph, session.methods()?, lease.blobs)?
                }
            };
            let (_, knowledge) = self.known.insert((key.clone(), knowledge));
            explore::run(session, knowledge, stretch, settings, lease)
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
                // One app that cannot run must not end the campaign of the others.
                self.explore(&stretch, &settings, lease).or_else(|error| match error.downcast()? {
                    Fault::BadInput(why) => {
                        let detail = Payload::of(&Explored { complaint: Some(why), ..Explored::default() });
                        Ok(Report { detail, ..Report::default() })
                    }
                    fault => Err(fault.into()),
                })
            }
            Task::Triage { failure, .. } => {
                let recording: Recording = failure.replay.read()?;
                let analysis =
                    Self::in_session(&mut self.bench, &recording.subject, &settings, lease, |session| {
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
