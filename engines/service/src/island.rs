//! Runs some generations of one island on one device.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use drover_common::blob::Digest;
use drover_common::engine::Lease;
use drover_common::outcome::{Failure, Report};
use drover_common::refuse;
use drover_common::wire::{self, Payload};
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::bug::{Sighting, Symptom};
use crate::care::is_hazard;
use crate::interface::{Method, Service, name_in};
use crate::phone::{Branch, Outcome, Reply, Session};
use crate::search::{Arena, Individual, Lab, Search};
use crate::task::{Epoch, Evolved, Settings};
use crate::triage::Trials;
use crate::value::{Call, Seeds, Shapes};

/// A failure on one of the service's own threads shows within about this many calls.
const RECENT: usize = 64;
/// A restart costs a phone as much as thousands of calls. From a failure's third time on, its method rests for 2
/// generations, then 4, and so on up to this many.
const LONGEST_REST: u64 = 64;

/// A method that tells the time never answers twice alike.
const MAX_ANSWERS: usize = 10_000;

/// An island's checkpoint, apart from its search.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    generation: u64,
    /// With those whose arguments could not be built.
    calls: u64,
    /// By block.
    hits: Vec<u32>,
    branches: HashSet<Branch>,
    answers: HashSet<u64>,
    /// By their likeness.
    failures: BTreeMap<String, Repeats>,
    /// The generation in which each method is called again.
    resting: BTreeMap<String, u64>,
    immigrants: HashSet<Digest>,
}

#[derive(Default, Serialize, Deserialize)]
struct Repeats {
    count: u32,
    /// The blocks that ran shortly before each time.
    suspects: BTreeSet<u32>,
}

struct Island<'a> {
    session: &'a mut Session,
    settings: &'a Settings,
    lease: &'a Lease<'a>,
    record: Record,
    /// The latest calls' methods and blocks.
    recent: VecDeque<(String, Vec<u32>)>,
    harmful: Vec<u32>,
    report: Report,
    evolved: Evolved,
}

pub(crate) fn run(
    session: &mut Session,
    epoch: &Epoch,
    settings: &Settings,
    lease: &Lease,
) -> Result<Report> {
    let (methods, skipped) = choose_methods(&session.service, settings)?;
    let mut shapes = Shapes::default();
    for parameter in methods.iter().flat_map(|method| &method.member.parameters) {
        shapes.learn(parameter, &mut session.phone)?;
    }
    let code = if settings.is_traced || settings.is_seeded { session.code()? } else { Default::default() };
    let (mut record, mut search) = match &epoch.state {
        Some(state) => wire::decode(&lease.blobs.get(state)?)?,
        None => (Record::default(), Search::new(settings.strategy)),
    };
    record.hits.resize(code.blocks.len(), 0);
    let mut immigrants = Vec::new();
    for blob in &epoch.immigrants {
        let all: Vec<Individual> = wire::decode(&lease.blobs.get(blob)?)?;
        immigrants.extend(
            all.into_iter().filter(|calls| record.immigrants.insert(Digest::of(wire::encode(calls)))),
        );
    }
    let evolved = Evolved { skipped, banned: epoch.banned.clone(), ..Evolved::default() };
    let mut island = Island {
        session,
        settings,
        lease,
        record,
        recent: VecDeque::new(),
        harmful: Vec::new(),
        report: Report::default(),
        evolved,
    };
    island.prepare()?;

    let mut seeds = settings.is_seeded.then(|| Seeds::new(code.constants(), methods.clone()));
    let mut rng = ChaCha8Rng::seed_from_u64(epoch.seed);
    while island.evolved.generations < epoch.generations && !island.is_over() {
        island.session.await_battery(settings.least_battery)?;
        let is_first = island.record.generation == 0;
        let mut arena =
            Arena { lab: &mut island, methods: &methods, shapes: &shapes, code: &code, seeds, rng };
        if is_first {
            search.start(&mut arena)?;
        } else {
            immigrants.drain(..).try_for_each(|immigrant| search.welcome(immigrant, &mut arena))?;
            search.generation(&mut arena)?;
        }
        Arena { seeds, rng, .. } = arena;
        island.record.generation += 1;
        island.evolved.generations += u64::from(!is_first);
    }
    island.finish(&methods, &search)
}

/// Those to call, and the names of those that are left out as hazards.
fn choose_methods(service: &Service, settings: &Settings) -> Result<(Vec<Method>, Vec<String>)> {
    let is_in = |list: &[String], name: &str| {
        list.iter().any(|listed| listed == name || *listed == format!("{}.{name}", service.name))
    };
    let is_listed = |name: &str| is_in(&settings.methods, name);
    let unknown = settings.methods.iter().find(|listed| {
        !service.methods.iter().any(|method| is_in(std::slice::from_ref(listed), method.name()))
    });
    if let Some(unknown) = unknown.filter(|_| settings.services.len() == 1) {
        refuse!(
            "{} has no method {unknown}: `coord service list --service {}` shows them",
            service.name,
            service.name
        );
    }
    let wanted =
        service.methods.iter().filter(|method| settings.methods.is_empty() || is_listed(method.name()));
    let is_safe = |method: &Method| {
        !is_hazard(&service.name, method.name())
            || is_listed(method.name())
            || is_in(&settings.allowed, method.name())
    };
    let (methods, skipped): (Vec<_>, Vec<_>) = wanted.cloned().partition(is_safe);
    if methods.is_empty() {
        let why = if skipped.is_empty() {
            "--method names none of them"
        } else {
            "all may harm the device; --allow names those to call"
        };
        refuse!("no method of {} is called: {why}", service.name);
    }
    Ok((methods, skipped.iter().map(|method| method.name().to_owned()).collect()))
}

impl Island<'_> {
    fn prepare(&mut self) -> Result<()> {
        if let Some(calls) = self.session.calls_before_reboot() {
            self.look_into_reboot(&calls)?;
        }
        self.session.close_journal()?;
        self.session.set_traced(self.settings.is_traced)?;
        self.session.reopen()
    }

    fn is_spent(&self) -> bool {
        self.settings.calls.is_some_and(|limit| self.record.calls >= limit)
    }

    fn is_over(&self) -> bool {
        self.is_spent() || self.session.is_lost || self.lease.stop.is_wrapping_up()
    }

    fn cover(&mut self, reply: &Reply) {
        if self.record.answers.len() < MAX_ANSWERS {
            let answer =
                BuildHasherDefault::<DefaultHasher>::new().hash_one((&reply.outcome, &reply.results));
            self.evolved.answers.extend(self.record.answers.insert(answer).then_some(answer));
        }
        for &(branch @ (_, block), _) in &reply.trace.branches {
            let hits = &mut self.record.hits[block as usize];
            self.evolved.blocks.extend((*hits == 0).then_some((block, self.record.generation)));
            *hits = hits.saturating_add(1);
            self.evolved.branches.extend(self.record.branches.insert(branch).then_some(branch));
        }
    }

    fn note_failure(&mut self, mut sighting: Sighting) -> Result<()> {
        let recent = std::mem::take(&mut self.recent);
        self.report.tally.count("restarts", 1);
        if sighting.symptom == Symptom::Reboot {
            return self.look_into_reboot(&sighting.calls);
        }
        let blocks: BTreeSet<_> = recent.iter().flat_map(|(_, blocks)| blocks).copied().collect();
        let repeats = self.record.failures.entry(sighting.likeness()).or_default();
        repeats.suspects = if repeats.count == 0 { blocks } else { &repeats.suspects & &blocks };
        repeats.count += 1;
        // Code that brings the service down cannot have run often. A hang leaves no trace.
        let rarest =
            repeats.suspects.iter().copied().rev().min_by_key(|block| self.record.hits[*block as usize]);
        let rarest = rarest.filter(|block| {
            self.record.hits[*block as usize] <= 2 * repeats.count
                && !matches!(sighting.symptom, Symptom::Hang(_))
        });
        let culprit = recent.iter().rfind(|(_, blocks)| rarest.is_some_and(|block| blocks.contains(&block)));
        self.harmful.extend(rarest.filter(|_| repeats.count > 1));
        if let Some((method, _)) = culprit.or(recent.back()).filter(|_| repeats.count > 2) {
            let rest = 2_u64.saturating_pow(repeats.count - 2).min(LONGEST_REST);
            self.record.resting.insert(method.clone(), self.record.generation + rest);
            sighting.calls.drain(..sighting.calls.len().saturating_sub(RECENT));
        }
        self.report(&sighting)
    }

    fn report(&mut self, sighting: &Sighting) -> Result<()> {
        let test = format!("call {} of {}", self.record.calls, self.session.wish.service);
        let failure = sighting.failure(test, self.session, self.lease.blobs)?;
        self.report.failures.push(Failure { target: self.lease.targets[0].name.clone(), ..failure });
        self.evolved.failed_at.push(self.record.calls);
        Ok(())
    }

    /// A reboot is a finding only if the calls bring it about again, which is tried here and on no other device.
    fn look_into_reboot(&mut self, calls: &[Call]) -> Result<()> {
        let mut suspect = calls.last().cloned();
        if !self.session.is_lost {
            let reboots = |sighting: &Sighting| sighting.symptom == Symptom::Reboot;
            let repeated = Trials::new(self.session, self.lease.stop, &reboots)?.fewest_calls(calls)?;
            suspect = repeated.as_ref().and_then(|sighting| sighting.calls.last().cloned());
            match repeated {
                Some(sighting) => self.report(&sighting)?,
                None => self.report.tally.count("chance_reboots", 1),
            }
        }
        self.evolved
            .banned
            .extend(suspect.filter(|_| !self.settings.spreads_reboots).map(|call| call.name().to_owned()));
        if self.session.is_lost { Ok(()) } else { self.session.set_traced(self.settings.is_traced) }
    }

    fn finish(mut self, methods: &[Method], search: &Search) -> Result<Report> {
        if !self.session.is_lost
            && let Some(sighting) = self.session.settle(std::time::Duration::from_millis(20))?
        {
            self.note_failure(sighting)?;
        }
        if !self.session.is_lost {
            self.session.close_journal()?;
        }
        let is_banned = |method: &Method| self.evolved.banned.contains(method.name());
        self.evolved.is_over = self.is_spent() || methods.iter().all(is_banned);
        self.evolved.has_lost_device = self.session.is_lost;
        self.evolved.build.clone_from(&self.lease.targets[0].description.version);
        self.evolved.state = Some(self.lease.blobs.put(&wire::encode(&(&self.record, search)))?);
        if self.settings.islands > 1 {
            let mut emigrants = search.emigrants();
            emigrants.retain(|calls| calls.iter().all(|call| !self.evolved.banned.contains(call.name())));
            self.evolved.emigrants = Some(self.lease.blobs.put(&wire::encode(&emigrants))?);
        }
        self.report.tally.count("generations", self.evolved.generations);
        Ok(Report { detail: Payload::of(&self.evolved), ..self.report })
    }
}

impl Lab for Island<'_> {
    fn is_open(&self, member: &str) -> bool {
        let name = name_in(member);
        let is_resting = self.record.resting.get(name).is_some_and(|until| self.record.generation < *until);
        !self.is_over() && !is_resting && !self.evolved.banned.contains(name)
    }

    fn call(&mut self, call: &Call) -> Result<Reply> {
        self.lease.stop.check()?;
        if !self.is_open(&call.member) {
            return Ok(Reply::default());
        }
        let (reply, sighting) = self.session.call(call)?;
        self.record.calls += 1;
        match reply.outcome {
            Outcome::NotBuilt(_) => self.report.tally.discard("not_built"),
            _ => self.report.tally.tests += 1,
        }
        if matches!(reply.outcome, Outcome::Threw(_)) {
            self.report.tally.count("exceptions", 1);
        }
        let known = self.evolved.blocks.len();
        self.cover(&reply);
        let new_blocks = self.evolved.blocks.len() - known;
        tracing::trace!(%call, outcome = ?reply.outcome, new_blocks);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT - 1));
        self.recent.push_back((call.name().to_owned(), reply.trace.blocks().collect_vec()));
        sighting.map(|sighting| self.note_failure(sighting)).transpose()?;
        Ok(reply)
    }

    fn take_harmful(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.harmful)
    }
}
