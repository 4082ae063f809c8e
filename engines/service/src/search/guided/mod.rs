//! The default search. It keeps each individual that does something new, and works on the decisions in the service's
//! code that have gone only one way so far: by what they compared, or else at random with the constants round them.

mod guess;
mod havoc;
mod ways;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use self::ways::Ways;
use super::{Arena, Individual, POPULATION};
use crate::interface::Method;
use crate::phone::{Branch, Operands, Outcome, Reply, SiteKind};
use crate::value::{Call, Form};

/// How many other methods' latest calls may have set what a comparison sees.
const CONTEXT: usize = 8;
const EMIGRANTS_PER_METHOD: usize = 32;
/// A comparison that has cost this many calls is worked on half as readily.
const PATIENCE: f64 = 8.0;
/// What is new takes the place of what is known unless it is this many bytes larger.
const SLACK: usize = 120;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Guided {
    corpus: Vec<Entry>,
    /// Branches, each with a rough count.
    features: HashSet<(Branch, u32)>,
    ways: Ways,
    /// By their block.
    decisions: BTreeMap<u32, Decision>,
    /// How many calls each site has cost.
    spent: BTreeMap<u32, u32>,
    /// By site. They are soon seen again.
    #[serde(skip)]
    leads: BTreeMap<u32, Lead>,
    /// The last call of each of a few methods that returned.
    #[serde(skip)]
    latest: Vec<Call>,
    /// Whether the process has started again since those calls.
    #[serde(skip)]
    has_restarted: bool,
    #[serde(skip)]
    calls: usize,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    calls: Individual,
    is_harmful: bool,
    /// Whether null and the extremes have been tried in its arguments.
    is_strained: bool,
    /// Those that it was the first to reach.
    blocks: Vec<u32>,
}

/// A block that has never gone one of its ways.
#[derive(Serialize, Deserialize)]
struct Decision {
    /// The place in the corpus of the latest entry that comes to it.
    entry: usize,
    tries: u32,
}

/// What one site compared.
struct Lead {
    calls: Individual,
    size: usize,
    /// Earlier calls of other methods.
    context: Vec<Call>,
    operands: Vec<Operands>,
}

/// Short arguments leave less doubt about where an operand came from.
fn size(calls: &[Call]) -> usize {
    let mut bytes = Vec::new();
    calls.iter().for_each(|call| call.write(0, &mut bytes));
    bytes.len()
}

fn is_callable(calls: &[Call], arena: &Arena) -> bool {
    calls.iter().all(|call| arena.lab.is_open(&call.member))
}

impl Guided {
    pub(super) fn generation(&mut self, arena: &mut Arena) -> Result<()> {
        let end = self.calls + POPULATION * arena.methods.len();
        while self.calls < end {
            let methods = arena.open_methods();
            let Some(method) = methods.choose(&mut arena.rng) else { break };
            if self.renew_results(arena)? || self.follow_lead(arena)? || self.strain(arena)? {
                continue;
            }
            let calls = match self.pick(arena) {
                Some(parent) => havoc::child(&self.corpus[parent].calls, &self.corpus, arena),
                None => vec![arena.maker().step(&method.member)],
            };
            self.run(&calls, arena)?;
        }
        Ok(())
    }

    pub(super) fn run(&mut self, calls: &[Call], arena: &mut Arena) -> Result<()> {
        for end in 1..=calls.len() {
            self.calls += 1;
            let reply = arena.call(&calls[end - 1])?;
            self.learn(&calls[..end], &reply, arena);
            if !matches!(reply.outcome, Outcome::Returned | Outcome::Threw(_)) {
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
        let own_size = size(calls);
        if is_new {
            for block in reply.trace.blocks().filter(|block| self.ways.is_undecided(*block, arena.code)) {
                let entry = self.corpus.len();
                let decision = self.decisions.entry(block).or_insert(Decision { entry, tries: 0 });
                let is_larger = self
                    .corpus
                    .get(decision.entry)
                    .is_some_and(|known| size(&known.calls) + SLACK < own_size);
                if !is_larger {
                    decision.entry = entry;
                }
            }
            self.corpus.push(Entry { calls: calls.to_vec(), is_harmful: false, is_strained: false, blocks });
        }
        let by_site = reply.trace.comparisons.iter().map(|seen| (seen.site, &seen.operands)).into_group_map();
        for (site, operands) in by_site.into_iter().sorted_by_key(|(site, _)| *site) {
            let is_better = |known: &Lead| own_size < known.size + if is_new { SLACK } else { 0 };
            if self.is_worth_following(site, arena) && self.leads.get(&site).is_none_or(is_better) {
                let is_other = |earlier: &&Call| calls.iter().all(|own| own.member != earlier.member);
                let context = self.latest.iter().filter(is_other).cloned().collect();
                let operands = operands.into_iter().cloned().collect();
                self.leads.insert(site, Lead { calls: calls.to_vec(), size: own_size, context, operands });
            }
        }
        if reply.outcome == Outcome::Returned {
            self.latest.retain(|earlier| earlier.member != call.member);
            self.latest.insert(0, call.clone());
            self.latest.truncate(CONTEXT);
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

    fn is_worth_following(&self, site: u32, arena: &Arena) -> bool {
        let place = &arena.code.sites[site as usize];
        match place.kind {
            SiteKind::Key(_) => !self.features.contains(&((u32::MAX, site), 0)),
            // Its result is used elsewhere, so there is no telling.
            _ if arena.code.blocks[place.block as usize].choices.is_empty() => {
                self.spent(site) < 2 * PATIENCE as u32
            }
            _ => self.ways.is_undecided(place.block, arena.code),
        }
    }

    fn spent(&self, site: u32) -> u32 {
        self.spent.get(&site).copied().unwrap_or(0)
    }

    /// Tries to turn the comparison that has cost least so far. Says whether it took one up.
    fn follow_lead(&mut self, arena: &mut Arena) -> Result<bool> {
        let Some(site) = self.leads.keys().copied().min_by_key(|site| self.spent(*site)) else {
            return Ok(false);
        };
        if !arena.maker().chance(0.9 / (1.0 + f64::from(self.spent(site)) / PATIENCE)) {
            return Ok(false);
        }
        let lead = self.leads.remove(&site).expect("just seen");
        let before = self.calls;
        if self.is_worth_following(site, arena) {
            for calls in guess::all(&lead, &arena.code.sites[site as usize], &self.ways, arena) {
                if self.is_worth_following(site, arena) && is_callable(&calls, arena) {
                    self.run(&calls, arena)?;
                }
            }
        }
        *self.spent.entry(site).or_default() += (self.calls - before).max(1) as u32;
        Ok(true)
    }

    /// A restart voids all handles, so the calls that returned something are made again. Says whether any was.
    fn renew_results(&mut self, arena: &mut Arena) -> Result<bool> {
        if !std::mem::take(&mut self.has_restarted) {
            return Ok(false);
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
        Ok(true)
    }

    /// Now and then takes an entry through null and the extremes, to which no comparison leads. Those nearest to the
    /// service's own class come first.
    fn strain(&mut self, arena: &mut Arena) -> Result<bool> {
        if !arena.maker().chance(0.05) {
            return Ok(false);
        }
        let distance =
            |entry: &Entry| entry.blocks.iter().map(|block| arena.code.routine_of(*block).class).min();
        let open = self
            .corpus
            .iter_mut()
            .rev()
            .filter(|entry| !entry.is_strained && is_callable(&entry.calls, arena));
        let Some(entry) = open.min_by_key(|entry| distance(entry).unwrap_or(usize::MAX)) else {
            return Ok(false);
        };
        entry.is_strained = true;
        for calls in havoc::strained(&entry.calls, &mut arena.maker()) {
            self.run(&calls, arena)?;
        }
        Ok(true)
    }

    /// A parent, or `None` for a new call. Sets the constants that are near to what it is picked for.
    fn pick(&mut self, arena: &mut Arena) -> Option<usize> {
        self.decisions.retain(|block, _| self.ways.is_undecided(*block, arena.code));
        let is_usable = |entry: &Entry| !entry.is_harmful && is_callable(&entry.calls, arena);
        let open = self
            .decisions
            .iter()
            .filter(|(_, decision)| is_usable(&self.corpus[decision.entry]))
            .collect_vec();
        let entries = self.corpus.iter().positions(is_usable).collect_vec();
        // A library's many decisions must not crowd out the service's own few.
        let class = |block: &u32| arena.code.routine_of(*block).class;
        let crowds = open.iter().map(|(block, _)| class(block)).counts();
        let weight = |(block, decision): &(&u32, &Decision)| {
            1.0 / (f64::from(decision.tries) + PATIENCE) / (crowds[&class(block)] as f64).sqrt()
        };
        let chosen = open.choose_weighted(&mut arena.rng, weight).ok().map(|(block, _)| **block);
        let (parent, block) = match (chosen, rand::RngExt::random_range(&mut arena.rng, 0..10)) {
            (_, 0) => (None, chosen),
            (Some(block), 3..) => {
                let decision = self.decisions.get_mut(&block).expect("just seen");
                decision.tries += 1;
                (Some(decision.entry), chosen)
            }
            _ => {
                let entry = entries.choose(&mut arena.rng).copied();
                (entry, entry.and_then(|entry| self.corpus[entry].blocks.last().copied()))
            }
        };
        if let Some((seeds, block)) = arena.seeds.as_mut().zip(block) {
            seeds.nearby.clone_from(&arena.code.routine_of(block).constants);
        }
        parent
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
