//! One stretch of exploration: a strategy drives the app, which is installed afresh whenever it dies.

mod memory;
mod reach;
mod rules;
mod suite;
mod trial;
mod walk;

use std::collections::BTreeSet;

use anyhow::Result;
use drover_common::engine::Lease;
use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::wire::Payload;
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::memory::Memory;
pub(crate) use self::reach::Reach;
pub(crate) use self::rules::BlockList;
use self::walk::{Found, Walk, Walked};
use crate::bug::{Recording, bare_failure};
use crate::knowledge::Knowledge;
use crate::reproduce::Judge;
use crate::session::Session;
use crate::task::{Explored, Settings, Stretch};

pub(crate) fn run(
    session: &mut Session,
    knowledge: &Knowledge,
    stretch: &Stretch,
    settings: &Settings,
    lease: &Lease,
) -> Result<Report> {
    let subject = &settings.subjects[stretch.subject];
    let mut dice = ChaCha8Rng::seed_from_u64(settings.seed);
    dice.set_stream(u64::from(stretch.instance) << 48 | stretch.start);
    let mut memory = Memory::recall(&stretch.memories, lease.blobs)?;
    let ran = memory.seen.methods.iter().filter_map(|method| knowledge.method(*method));
    let mut model = knowledge.model.clone();
    model.iter_mut().for_each(|model| ran.clone().for_each(|method| model.cover(&method.name)));
    let strategy = settings.strategy.start(&mut memory.lessons, knowledge, model, dice);
    let mut judge = knowledge.goal.as_ref().map(|goal| Judge::new(goal, &subject.app.package, lease.stop));
    let mut reproduction = None;
    let mut walk = Walk::new(session, strategy, &mut memory.seen, knowledge, subject, settings)?;
    while walk.explored.events < stretch.events && !lease.stop.is_wrapping_up() && !walk.explored.is_over {
        lease.stop.check()?;
        if let Err(error) = walk.advance() {
            // What the stretch has found so far is kept.
            let Some(Fault::BadInput(why)) = error.downcast_ref() else { return Err(error) };
            (walk.explored.complaint, walk.explored.is_over) = (Some(why.clone()), true);
        }
        if let Some(judge) = &mut judge {
            reproduction = walk.submit_to(judge)?;
        }
    }
    let Walked { mut explored, tally, mut found, suite, trial } = walk.end();
    explored.reproduced = reproduction.as_ref().map(|it| it.bug.signature.clone());
    if let Some((reproduction, report)) =
        reproduction.zip(knowledge.goal.as_ref().and_then(|goal| goal.report.as_ref()))
    {
        explored.write_up = reproduction.files(report, subject, session, lease.blobs)?;
        found.last_mut().expect("the crash that was judged").steps = reproduction.steps();
    }

    // Of each bug's occurrences, the one with the fewest steps is kept whole.
    found.sort_by_key(|found| found.steps.len());
    let (mut kept, mut failures) = (BTreeSet::new(), Vec::new());
    for Found { bug, steps, event } in found {
        tracing::debug!("found at {}: {}", stretch.start + event, bug.title);
        let (seed, instance) = (settings.seed, stretch.instance + 1);
        let test = format!("seed {seed}, instance {instance}, event {}", stretch.start + event);
        let mut failure = bare_failure(&bug, test, &settings.device);
        if kept.insert(bug.signature.clone()) {
            let recording = Recording::new(subject, &bug, &steps, &session.device());
            failure.files = recording.files("original", &bug, lease.blobs)?;
            failure.replay = Payload::of(&recording);
        }
        failures.push(failure);
    }
    let first_runs = explored.reach.methods.iter().sorted_by_key(|(_, event)| **event);
    let line =
        |(method, event)| Some(format!("{}\t{}\n", knowledge.method(method)?.name, stretch.start + event));
    let names: String = first_runs.map(|(method, event)| (*method, *event)).filter_map(line).collect();
    explored.method_names = (!names.is_empty()).then(|| lease.blobs.put(names.as_bytes())).transpose()?;
    explored.trial =
        Some((lease.blobs.put((serde_json::to_string(&trial)? + "\n").as_bytes())?, trial.crashed));
    let (memory, suite) = (Some(memory.store(lease.blobs)?), Some(lease.blobs.put(suite.as_bytes())?));
    Ok(Report { tally, failures, detail: Payload::of(&Explored { memory, suite, ..explored }) })
}
