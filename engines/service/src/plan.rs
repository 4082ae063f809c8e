//! Deals out each island's generations in epochs, carries migrants between them, and has each finding reduced.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use drover_common::backlog::Backlog;
use drover_common::blob::Digest;
use drover_common::campaign::Campaign;
use drover_common::chart::{Chart, Curve, Curves};
use drover_common::engine::Planner;
use drover_common::exhibits::Exhibits;
use drover_common::finding::{Change, Findings, OccurrenceId};
use drover_common::outcome::Report;
use drover_common::unit::{Lane, Work};
use drover_common::wire::Payload;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::bug::Recording;
use crate::phone::Branch;
use crate::rack::Rack;
use crate::task::{Epoch, Evolved, Settings, Task};
use crate::triage::Triaged;

const DEFAULT_GENERATIONS: u64 = 100;

pub(crate) struct ServicePlanner {
    settings: Settings,
    /// For each island.
    generations: Option<u64>,
    has_triage: bool,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct State {
    /// All of the first service, then those of the next.
    islands: Vec<Island>,
    /// By service.
    reach: Vec<Reach>,
    rack: Rack,
    build: Option<String>,
    backlog: Backlog,
    complaints: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Island {
    generations: u64,
    /// With those that were lost, so that no other device gets their calls.
    epochs: u64,
    state: Option<Digest>,
    emigrants: Option<Digest>,
    is_out: bool,
    is_over: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Reach {
    /// With the first generation in which any island ran each.
    blocks: BTreeMap<u32, u64>,
    branches: BTreeSet<Branch>,
    answers: BTreeSet<u64>,
    /// With the fewest calls after which any island saw each.
    failures: BTreeMap<String, u64>,
    banned: BTreeSet<String>,
    skipped: BTreeSet<String>,
}

impl ServicePlanner {
    pub(crate) fn new(campaign: &Campaign, checkpoint: Option<&Payload>) -> Result<Self> {
        let settings: Settings = campaign.settings.read()?;
        let state = checkpoint.map(Payload::read).transpose()?.unwrap_or_else(|| State {
            islands: vec![Island::default(); settings.services.len() * settings.islands],
            reach: vec![Reach::default(); settings.services.len()],
            rack: Rack::new(&settings.devices),
            build: None,
            backlog: Backlog::default(),
            complaints: BTreeSet::new(),
        });
        let is_unbounded = campaign.limits.fuzz_for.is_none() && settings.calls.is_none();
        let generations = settings.generations.or(is_unbounded.then_some(DEFAULT_GENERATIONS));
        Ok(Self { settings, generations, has_triage: !campaign.limits.no_triage, state })
    }

    fn next_epoch(&mut self) -> Option<(String, Task)> {
        let (limit, per_service) = (self.generations.unwrap_or(u64::MAX), self.settings.islands);
        let islands = self.state.islands.iter().enumerate();
        let open =
            islands.filter(|(_, island)| !island.is_out && !island.is_over && island.generations < limit);
        let (index, _) = open.min_by_key(|(_, island)| island.generations)?;
        let device = self.state.rack.take()?;
        let service = index / per_service;
        let others = (service * per_service..(service + 1) * per_service).filter(|other| *other != index);
        let immigrants = others.filter_map(|other| self.state.islands[other].emigrants).collect();
        let island = &mut self.state.islands[index];
        (island.is_out, island.epochs) = (true, island.epochs + 1);
        let seed = Digest::of(format!("{} {} {}", self.settings.seed, index % per_service, island.epochs));
        let epoch = Epoch {
            island: index,
            service: self.settings.services[service].clone(),
            generations: self.settings.epoch.min(limit - island.generations),
            seed: u64::from_str_radix(&seed.short(), 16).expect("a digest is hex"),
            state: island.state,
            immigrants,
            banned: self.state.reach[service].banned.clone(),
            build: self.state.build.clone(),
        };
        Some((device, Task::Evolve(epoch)))
    }

    /// On the device where it happened or, if that is away and the failure was no reboot, on another.
    fn next_triage(&mut self, findings: &dyn Findings) -> Option<(String, Task)> {
        let (occurrence, failure) = self.state.backlog.take(findings)?;
        let stays = failure.replay.read().is_ok_and(|Recording { reboots, .. }| reboots)
            && !self.settings.spreads_reboots;
        let other =
            self.state.rack.likeliest().filter(|_| !stays && self.state.rack.is_missed(&failure.target));
        Some((other.unwrap_or(&failure.target).to_owned(), Task::Triage { occurrence, failure }))
    }

    fn fold_epoch(&mut self, epoch: &Epoch, device: &str, report: &Report) -> Result<()> {
        let evolved: Evolved = report.detail.read()?;
        let State { islands, reach, rack, build, complaints, .. } = &mut self.state;
        let (island, reach) = (&mut islands[epoch.island], &mut reach[epoch.island / self.settings.islands]);
        island.is_out = false;
        rack.give_back(device, !evolved.has_lost_device);
        reach.banned.extend(evolved.banned);
        let build = build.get_or_insert_with(|| evolved.build.clone());
        if evolved.build != *build {
            rack.remove(device);
            complaints
                .insert(format!("{device} was left out: it has the build {}, not {build}", evolved.build));
            return Ok(());
        }
        complaints.extend(evolved.complaint);
        complaints.extend(
            evolved
                .has_lost_device
                .then(|| format!("{} on {device} did not come back after a call", epoch.service)),
        );
        island.generations += evolved.generations;
        island.is_over = evolved.is_over;
        island.state = evolved.state.or(island.state);
        island.emigrants = evolved.emigrants;
        reach.skipped.extend(evolved.skipped);
        reach.answers.extend(evolved.answers);
        reach.branches.extend(evolved.branches);
        keep_least(&mut reach.blocks, evolved.blocks);
        keep_least(
            &mut reach.failures,
            report.failures.iter().map(|failure| failure.signature.clone()).zip(evolved.failed_at),
        );
        Ok(())
    }

    /// For each service, how many of something there were by each moment.
    fn chart(
        &self,
        title: &str,
        along: &str,
        moments: impl Fn(usize, &Reach) -> (Vec<u64>, Option<u64>),
    ) -> Chart {
        let curve = |(index, reach): (usize, &Reach)| {
            let (mut curve, (moments, end)) =
                (Curve::new(&self.settings.services[index]), moments(index, reach));
            curve.push(0, 0);
            (1..).zip(moments.iter().sorted()).for_each(|(count, moment)| curve.push(*moment, count));
            end.filter(|end| moments.iter().all(|moment| moment < end))
                .inspect(|end| curve.push(*end, moments.len() as u64));
            curve
        };
        let curves = self.state.reach.iter().enumerate().map(curve).collect();
        Chart::Curves(Curves { title: title.to_owned(), along: along.to_owned(), curves })
    }
}

fn keep_least<K: Ord>(least: &mut BTreeMap<K, u64>, news: impl IntoIterator<Item = (K, u64)>) {
    for (key, moment) in news {
        least.entry(key).and_modify(|known| *known = moment.min(*known)).or_insert(moment);
    }
}

impl Planner for ServicePlanner {
    fn plan(&mut self, lane: Lane, findings: &dyn Findings) -> Option<Work> {
        let (stage, (device, task)) = match lane {
            Lane::Fuzz => ("evolve", self.next_epoch()?),
            Lane::Triage => ("reduce", self.next_triage(findings)?),
        };
        let optional = self.state.rack.has_choice();
        Some(Work {
            lane,
            stage: stage.to_owned(),
            targets: vec![device],
            optional,
            task: Payload::of(&task),
        })
    }

    fn fold(
        &mut self,
        work: &Work,
        report: &Report,
        occurrences: &[OccurrenceId],
        _: &dyn Findings,
    ) -> Result<Vec<Change>> {
        match work.task.read()? {
            Task::Evolve(epoch) => {
                self.fold_epoch(&epoch, &work.targets[0], report)?;
                self.state.backlog.add(occurrences, if self.has_triage { &report.failures } else { &[] });
                Ok(Vec::new())
            }
            Task::Triage { occurrence, failure } => {
                self.state.backlog.finish(&failure);
                let Triaged { signature, analysis } = report.detail.read()?;
                let regroup = (signature != failure.signature).then(|| Change::Regroup {
                    occurrence: occurrence.clone(),
                    failure: failure.clone(),
                    signature,
                });
                Ok(regroup.into_iter().chain([Change::Analyse { occurrence, failure, analysis }]).collect())
            }
        }
    }

    fn abandon(&mut self, work: &Work, _: &str) -> Result<Vec<Change>> {
        match work.task.read()? {
            Task::Evolve(epoch) => {
                self.state.islands[epoch.island].is_out = false;
                self.state.rack.give_back(&work.targets[0], false);
            }
            Task::Triage { occurrence, failure } => {
                self.state.rack.note(&work.targets[0], false);
                self.state.backlog.finish(&failure);
                self.state.backlog.add(&[occurrence], &[failure]);
            }
        }
        Ok(Vec::new())
    }

    fn total_tests(&self) -> Option<u64> {
        let calls = self.settings.calls.filter(|_| self.generations.is_none())?;
        Some(calls.saturating_mul(self.state.islands.len() as u64))
    }

    fn distinct_counts(&self) -> Vec<(&'static str, u64)> {
        let sum = |count: fn(&Reach) -> usize| self.state.reach.iter().map(count).sum::<usize>() as u64;
        vec![
            ("blocks", sum(|reach| reach.blocks.len())),
            (
                "plain_blocks",
                sum(|reach| reach.blocks.values().filter(|generation| **generation == 0).count()),
            ),
            ("different_answers", sum(|reach| reach.answers.len())),
            ("branches", sum(|reach| reach.branches.len())),
        ]
    }

    fn exhibits(&self) -> Exhibits {
        let generations = |service: usize| {
            self.state
                .islands
                .chunks(self.settings.islands)
                .nth(service)?
                .iter()
                .map(|island| island.generations)
                .max()
        };
        let blocks = self.chart("Blocks covered", "generation", |service, reach| {
            (reach.blocks.values().copied().collect(), generations(service))
        });
        let failures = self.chart("Different failures", "call", |_, reach| {
            (reach.failures.values().copied().collect(), None)
        });
        let has_failures = self.state.reach.iter().any(|reach| !reach.failures.is_empty());
        let methods = |of: fn(&Reach) -> &BTreeSet<String>| {
            let by_service = self.settings.services.iter().zip(&self.state.reach);
            let names = by_service
                .flat_map(|(service, reach)| of(reach).iter().map(move |name| format!("{service}.{name}")))
                .join(", ");
            Some(names).filter(|names| !names.is_empty())
        };
        Exhibits {
            charts: self
                .settings
                .is_traced
                .then_some(blocks)
                .into_iter()
                .chain(has_failures.then_some(failures))
                .collect(),
            facts: [
                ("skipped_as_hazards".to_owned(), methods(|reach| &reach.skipped)),
                ("stopped_after_reboots".to_owned(), methods(|reach| &reach.banned)),
                ("seed".to_owned(), Some(self.settings.seed.to_string())),
            ]
            .into(),
            ..Exhibits::default()
        }
    }

    fn complaint(&self) -> Option<String> {
        (!self.state.complaints.is_empty()).then(|| self.state.complaints.iter().join("\n"))
    }

    fn checkpoint(&self) -> Payload {
        Payload::of(&self.state)
    }
}
