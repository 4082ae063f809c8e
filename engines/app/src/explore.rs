//! One stretch of exploration: a strategy drives the app, which is installed afresh whenever it dies.

use std::collections::BTreeSet;

use anyhow::Result;
use drover_android::phone::End;
use drover_common::blob::Files;
use drover_common::engine::Lease;
use drover_common::outcome::{Failure, Report};
use drover_common::wire::Payload;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::bug::{Bug, Recording};
use crate::script::{self, Step};
use crate::session::Session;
use crate::task::{Explored, Settings, Stretch};

pub(crate) fn run(
    session: &mut Session,
    stretch: &Stretch,
    settings: &Settings,
    lease: &Lease,
) -> Result<Report> {
    let subject = &settings.subjects[stretch.subject];
    let mut dice = ChaCha8Rng::seed_from_u64(settings.seed);
    dice.set_stream(u64::from(stretch.instance) << 48 | stretch.start);
    let mut strategy = settings.strategy.start(stretch.memory.as_ref(), dice)?;
    let (mut report, mut explored) = (Report::default(), Explored::default());
    let mut found = Vec::new();
    let mut steps: Vec<Step> = Vec::new();
    while explored.events < stretch.events && !lease.stop.is_wrapping_up() && !explored.is_dead_end {
        lease.stop.check()?;
        if steps.is_empty() {
            session.reset()?;
        }
        let step = strategy.choose(session.screen());
        let observation = session.step(&step)?.unwrap_or_default();
        steps.push(step);
        explored.events += 1;
        explored.reach.activities.extend(observation.shown);
        explored.reach.methods.extend(observation.covered);
        let Some(end) = observation.end.filter(|end| *end != End::Exit) else {
            report.tally.tests += 1;
            continue;
        };
        let steps = std::mem::take(&mut steps);
        explored.is_dead_end = steps.len() == 1;
        if let End::Discard { cause, detail } = &end {
            tracing::debug!("discarded ({cause}): {detail}after these steps:\n{}", script::print(&steps));
            report.tally.discard(cause);
            let why = detail.lines().next().unwrap_or_default();
            let complaint = || {
                format!(
                    "{} cannot start on the {} device ({cause}): {why}",
                    subject.app.package, settings.device
                )
            };
            explored.complaint = explored.is_dead_end.then(complaint);
        } else {
            report.tally.tests += 1;
            found.extend(
                Bug::of(&end, &subject.app.package).map(|bug| (bug, steps, stretch.start + explored.events)),
            );
        }
    }

    // Of each bug's occurrences, the one with the fewest steps is kept whole.
    found.sort_by_key(|(_, steps, _)| steps.len());
    let mut kept = BTreeSet::new();
    for (bug, steps, event) in found {
        let mut failure = Failure {
            test: format!("seed {}, instance {}, event {event}", settings.seed, stretch.instance + 1),
            kind: bug.kind,
            signature: bug.signature.clone(),
            title: bug.title.clone(),
            target: settings.device.clone(),
            files: Files::new(),
            replay: Payload::default(),
        };
        if kept.insert(bug.signature.clone()) {
            let recording = Recording::new(subject, &bug, &steps, &session.device());
            failure.files = recording.files("original", &bug, lease.blobs)?;
            failure.replay = Payload::of(&recording);
        }
        report.failures.push(failure);
    }
    explored.memory = Some(strategy.memory());
    report.detail = Payload::of(&explored);
    Ok(report)
}
