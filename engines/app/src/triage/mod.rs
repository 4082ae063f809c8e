//! Turns an occurrence into a report: a minimal script, how often it works, and its steps in words and pictures.

mod illustrate;
mod minimise;
mod walk;

use anyhow::Result;
use drover_common::blob::Files;
use drover_common::engine::Lease;
use drover_common::finding::{Analysis, FailureKind, Runs};
use drover_common::outcome::Failure;
use drover_common::wire::Payload;

pub(crate) use self::illustrate::{illustrate, plain_text};
use self::minimise::FIRST_TRIES;
pub(crate) use self::minimise::{Witness, minimise};
use crate::bug::{Bug, Recording};
use crate::script::Script;
use crate::session::{Missing, Session};

/// Minimising stops after this many events' worth of work: under a minute.
const BUDGET: usize = 8000;

pub(crate) fn analyse(
    session: &mut Session,
    failure: &Failure,
    recording: &Recording,
    lease: &Lease,
) -> Result<Analysis> {
    let original = Script::parse(&recording.particulars.script)?.steps;
    let Recording { subject, particulars } = recording;
    let package = &subject.app.package;
    let best = minimise(session, &original, &failure.signature, package, lease.stop, BUDGET)?;
    let mut analysis = Analysis {
        title: failure.title.clone(),
        confirmed: Runs { failed: 0, of: FIRST_TRIES },
        culprits: Vec::new(),
        facts: vec![
            ("App".to_owned(), subject.app.package.clone()),
            ("Device".to_owned(), particulars.device.clone()),
        ],
        reduced_size: None,
        files: Files::new(),
        detail: failure.replay.clone(),
    };
    let Some(Witness { steps, bug, .. }) = best else { return Ok(analysis) };

    let reduced = Recording::new(subject, &bug, &steps, &particulars.device);
    analysis.files = reduced.files("reduced", &bug, lease.blobs)?;
    let pictured = illustrate(session, &steps, &[], &bug, lease.blobs)?;
    analysis.files.extend(pictured.into_iter().map(|(name, file)| (format!("reduced/{name}"), file)));
    // A hang takes seconds to see.
    analysis.confirmed.of = if bug.kind == FailureKind::Hang { 3 } else { 10 };
    for _ in 0..analysis.confirmed.of {
        let end = session.play(&steps, Missing::Stop, |_| Ok(lease.stop.check()?))?.end;
        let again = end.and_then(|end| Bug::of(&end, package));
        analysis.confirmed.failed += u32::from(again.is_some_and(|again| again.signature == bug.signature));
    }
    analysis.facts.push(("Steps".to_owned(), format!("{}, from {}", steps.len(), original.len())));
    analysis.reduced_size = Some(steps.len() as u64);
    analysis.detail = Payload::of(&reduced);
    Ok(analysis)
}
