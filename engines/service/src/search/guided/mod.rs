//! The default search. It keeps each individual that does something new, and works on the decisions in the service's
//! code that have gone only one way so far, the least tried first.

mod decision;
mod guess;
mod havoc;
mod relate;
mod ways;

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use self::decision::{Decision, Lead, Tactic, comparisons_for, doubt};
use self::ways::Ways;
use super::{Arena, Individual, POPULATION};
use crate::interface::Method;
use crate::phone::{Branch, Operands, Outcome, Reply, SiteKind};
use crate::value::{Call, Form, Path};

/// How many other methods' latest calls may have set what a comparison sees.
const CONTEXT: usize = 8;
const EMIGRANTS_PER_METHOD: usize = 32;
/// How many individuals one tactic tries before the next decision has its turn.
const ROUND: usize = 3;
/// Until each of the service's own decisions has cost this many calls, libraries get few turns.
const HEAD_START: u32 = 8;
/// What is new takes the place of what is known unless it leaves this much more doubt.
const SLACK: usize = 200;
const MAX_TRIED: usize = 1 << 16;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Guided {
    corpus: Vec<Entry>,
    /// Branches, each with a rough count.
    features: HashSet<(Branch, u32)>,
    ways: Ways,
    /// By their block.
    decisions: BTreeMap<u32, Decision>,
    /// The entries before this one have been strained.
    strained_entries: usize,
    /// The places in each method's arguments that have been.
    strained_places: HashSet<(Arc<str>, Path)>,
    /// The last call of each of a few methods that returned.
    #[serde(skip)]
    latest: Vec<Call>,
    /// Whether the process has started again since those calls.
    #[serde(skip)]
    has_restarted: bool,
    /// The individual that ran last.
    #[serde(skip)]
    previous: Individual,
    /// The hashes of those that have run.
    #[serde(skip)]
    tried: HashSet<u64>,
    #[serde(skip)]
    calls: usize,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    calls: Individual,
    has_returned: bool,
    is_harmful: bool,
    /// Those that it was the first to reach.
    blocks: Vec<u32>,
}

impl Entry {
    fn is_usable(&self, arena: &Arena) -> bool {
        !self.is_harmful && is_callable(&self.calls, arena)
    }
}

fn is_callable(calls: &[Call], arena: &Arena) -> bool {
    calls.iter().all(|call| arena.lab.is_open(&call.member))
}

fn hash(calls: &[Call]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(calls)
}

impl Guided {
    pub(super) fn generation(&mut self, arena: &mut Arena) -> Result<()> {
        // Plain calls are all zeroes, among which no operand can be found.
        if self.calls == 0 {
            for method in arena.methods {
                let call = arena.maker().step(&method.member);
                self.run(&[call], arena)?;
            }
        }
        let end = self.calls + POPULATION * arena.methods.len();
        while self.calls < end {
            let methods = arena.open_methods();
            let Some(method) = methods.choose(&mut arena.rng) else { break };
            let before = self.calls;
            self.renew_results(arena)?;
            match arena.rng.random_range(0..20) {
                0 | 1 => {}
                2 | 3 => self.vary_any(arena)?,
                4..7 if self.strained_entries < self.corpus.len() => self.strain_next(arena)?,
                _ => self.work_on_decision(arena)?,
            }
            if self.calls == before {
                let call = arena.maker().step(&method.member);
                self.run(&[call], arena)?;
            }
        }
        Ok(())
    }

    /// The calls that the previous individual began with too are not made again, since their effects still stand.
    pub(super) fn run(&mut self, calls: &[Call], arena: &mut Arena) -> Result<()> {
        if self.tried.len() == MAX_TRIED {
            self.tried.clear();
        }
        self.tried.insert(hash(calls));
        let shared = calls.iter().zip(&self.previous).take_while(|(own, other)| own == other).count();
        self.previous = calls.to_vec();
        for end in (shared + 1).min(calls.len())..=calls.len() {
            self.calls += 1;
            let reply = arena.call(&calls[end - 1])?;
            self.learn(&calls[..end], &reply, arena);
            if !matches!(reply.outcome, Outcome::Returned | Outcome::Threw(_)) {
                self.previous.clear();
                break;
            }
        }
        Ok(())
    }

    /// Takes in the reply to the last of `calls`.
    pub(super) fn learn(&mut self, calls: &[Call], reply: &Reply, arena: &mut Arena) {
        let call = calls.last().expect("a call");
        for block in arena.lab.take_harmful() {
            self.corpus.iter_mut().for_each(|entry| entry.is_harmful |= entry.blocks.contains(&block));
        }
        self.ways.note(&reply.trace, arena.code);
        if reply.outcome == Outcome::Failed {
            self.has_restarted = true;
            return;
        }
        let branches = reply.trace.branches.iter();
        let new = branches.filter(|&&(branch, count)| self.features.insert((branch, count.min(4).ilog2())));
        let blocks = new.map(|((_, block), _)| *block).collect_vec();
        let is_new = self.has_new_key(call, reply, arena) || !blocks.is_empty();
        let has_returned = reply.outcome == Outcome::Returned;
        if is_new {
            self.corpus.push(Entry { calls: calls.to_vec(), has_returned, is_harmful: false, blocks });
        }
        self.note_decisions(calls, reply, is_new, arena);
        if has_returned {
            self.latest.retain(|earlier| earlier.member != call.member);
            self.latest.insert(0, call.clone());
            self.latest.truncate(CONTEXT);
        }
    }

    /// New calls are the corpus's last entry.
    fn note_decisions(&mut self, calls: &[Call], reply: &Reply, is_new: bool, arena: &Arena) {
        let (own_doubt, entry) = (doubt(calls), self.corpus.len().saturating_sub(1));
        for block in reply.trace.blocks().unique().filter(|block| self.ways.is_undecided(*block, arena.code))
        {
            let decision = self.decisions.entry(block).or_insert(Decision { entry, ..Decision::default() });
            if is_new && own_doubt < doubt(&self.corpus[decision.entry].calls) + SLACK {
                (decision.entry, decision.rounds) = (entry, 0);
            }
            if decision
                .lead
                .as_ref()
                .is_none_or(|known| own_doubt < known.doubt + if is_new { SLACK } else { 0 })
            {
                let is_other = |earlier: &&Call| calls.iter().all(|own| own.member != earlier.member);
                decision.lead = Some(Lead {
                    calls: calls.to_vec(),
                    doubt: own_doubt,
                    context: self.latest.iter().filter(is_other).cloned().collect(),
                    comparisons: comparisons_for(block, &reply.trace, arena.code),
                });
            }
        }
    }

    /// To pass a key that the service looks up is progress, though no branch shows it yet.
    fn has_new_key(&mut self, call: &Call, reply: &Reply, arena: &Arena) -> bool {
        let mut is_new = false;
        for seen in &reply.trace.comparisons {
            let feature = ((u32::MAX, seen.site), 0);
            if let (SiteKind::Key(_), Operands::Texts(Some(key), _)) =
                (&arena.code.sites[seen.site as usize].kind, &seen.operands)
                && !self.features.contains(&feature)
                && call
                    .values()
                    .iter()
                    .any(|(_, value)| matches!(&value.form, Form::Text(text) if text.contains(key)))
            {
                is_new |= self.features.insert(feature);
            }
        }
        is_new
    }

    /// A restart voids all handles, so the calls that returned something are made again.
    fn renew_results(&mut self, arena: &mut Arena) -> Result<()> {
        if !std::mem::take(&mut self.has_restarted) {
            return Ok(());
        }
        let is_source = |method: &Method| {
            let mut parameters = arena.methods.iter().flat_map(|other| &other.member.parameters);
            &*method.returns != "boolean" && parameters.any(|parameter| *parameter == method.returns)
        };
        let mut calls = std::mem::take(&mut self.latest);
        calls.retain(|call| {
            arena.methods.iter().any(|method| method.member.key == call.member && is_source(method))
        });
        for call in calls.into_iter().rev() {
            self.run(&[call], arena)?;
        }
        Ok(())
    }

    fn vary_any(&mut self, arena: &mut Arena) -> Result<()> {
        let Some(entry) = self.corpus.choose(&mut arena.rng).filter(|entry| entry.is_usable(arena)) else {
            return Ok(());
        };
        entry.blocks.last().inspect(|block| arena.look_at(**block));
        self.run(&havoc::child(&entry.calls, &self.corpus, arena), arena)
    }

    /// Each place in a method's arguments gets a null or an extreme once, in a call that the service accepts.
    fn strain_next(&mut self, arena: &mut Arena) -> Result<()> {
        let before = self.calls;
        while self.calls == before
            && let Some(entry) = self.corpus.get(self.strained_entries)
        {
            self.strained_entries += 1;
            let is_own = entry.blocks.iter().any(|block| arena.code.routine_of(*block).is_own);
            let Some(last) =
                entry.calls.last().filter(|_| is_own && entry.has_returned && entry.is_usable(arena))
            else {
                continue;
            };
            let all = havoc::strained(&entry.calls, &mut arena.maker()).into_iter();
            let fresh =
                all.filter(|(path, _)| self.strained_places.insert((last.member.clone(), path.clone())));
            for (_, calls) in fresh.take(2 * ROUND).collect_vec() {
                self.run(&calls, arena)?;
            }
        }
        Ok(())
    }

    fn work_on_decision(&mut self, arena: &mut Arena) -> Result<()> {
        let Some(block) = self.pick_decision(arena) else { return Ok(()) };
        arena.look_at(block);
        let before = self.calls;
        while self.calls == before {
            let (tactic, mut children) = self.next_round(block, arena);
            children.retain(|calls| {
                is_callable(calls, arena) && (tactic == Tactic::Havoc || !self.tried.contains(&hash(calls)))
            });
            for calls in
                children.into_iter().unique().take(if tactic == Tactic::Guess { 2 * ROUND } else { ROUND })
            {
                if self.ways.is_undecided(block, arena.code) {
                    self.run(&calls, arena)?;
                }
            }
            if tactic == Tactic::Havoc {
                break;
            }
        }
        self.decisions
            .entry(block)
            .and_modify(|decision| decision.spent += (self.calls - before).max(1) as u32);
        Ok(())
    }

    fn next_round(&mut self, block: u32, arena: &mut Arena) -> (Tactic, Vec<Individual>) {
        let decision = self.decisions.get_mut(&block).expect("it was picked");
        let (tactic, parent) =
            (decision.next_tactic(arena.code.routine_of(block).is_own), &self.corpus[decision.entry].calls);
        let children = match tactic {
            Tactic::Guess => {
                decision.lead.take().map(|lead| guess::all(&lead, &self.ways, arena)).unwrap_or_default()
            }
            Tactic::Strain => {
                havoc::strained(parent, &mut arena.maker()).into_iter().map(|(_, calls)| calls).collect()
            }
            Tactic::Relate => {
                (0..ROUND - 1).filter_map(|_| relate::child(parent, &self.corpus, arena)).collect()
            }
            Tactic::Havoc => (0..ROUND).map(|_| havoc::child(parent, &self.corpus, arena)).collect(),
        };
        (tactic, children)
    }

    /// A library's many decisions must not crowd out the service's own few, nor one class's those of the others.
    fn pick_decision(&mut self, arena: &mut Arena) -> Option<u32> {
        self.decisions.retain(|block, _| self.ways.is_undecided(*block, arena.code));
        let code = arena.code;
        let open = self.decisions.iter().filter(|(_, decision)| self.corpus[decision.entry].is_usable(arena));
        let (own, others): (Vec<_>, Vec<_>) = open.partition(|(block, _)| code.routine_of(**block).is_own);
        let has_fresh = own.iter().any(|(_, decision)| decision.spent < HEAD_START);
        let takes_own =
            others.is_empty() || !own.is_empty() && arena.maker().chance(if has_fresh { 0.75 } else { 0.35 });
        let open = if takes_own { own } else { others };
        let crowds = open.iter().map(|(block, _)| code.routine_of(**block).class).counts();
        let weight = |(block, decision): &(&u32, &Decision)| {
            1.0 / f64::from(decision.spent + 2).powi(2)
                / (crowds[&code.routine_of(**block).class] as f64).sqrt()
        };
        open.choose_weighted(&mut arena.rng, weight).ok().map(|(block, _)| **block)
    }

    pub(super) fn emigrants(&self) -> Vec<Individual> {
        let mut sent = BTreeMap::new();
        let latest = self.corpus.iter().rev().filter(|entry| !entry.is_harmful).map(|entry| &entry.calls);
        let has_room = |calls: &&Individual| {
            let count = sent.entry(calls.last().map(|call| call.member.clone())).or_insert(0);
            *count += 1;
            *count <= EMIGRANTS_PER_METHOD
        };
        latest.filter(has_room).cloned().collect()
    }
}
