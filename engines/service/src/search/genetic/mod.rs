//! Chizpurfle's genetic algorithm: a population for each method, in a community that favours the fitter ones.

mod fitness;
mod selection;

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub(crate) use self::fitness::Fitness;
use self::fitness::Judge;
pub(crate) use self::selection::Selection;
use super::{Arena, Individual, POPULATION};
use crate::value::Call;

const CROSSOVER: f64 = 0.8;
const MUTATION: f64 = 0.05;
const COMMUNITY_LIMIT: usize = 200;
const SMALLEST_POPULATION: usize = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct Community {
    judge: Judge,
    selection: Selection,
    populations: Vec<Population>,
}

#[derive(Serialize, Deserialize)]
struct Population {
    member: Arc<str>,
    /// Not yet called.
    individuals: Vec<Call>,
    /// Of the generation before.
    best: Option<Call>,
}

impl Community {
    pub(super) fn new(fitness: Fitness, selection: Selection) -> Self {
        Self { judge: Judge::new(fitness), selection, populations: Vec::new() }
    }

    pub(super) fn generation(&mut self, arena: &mut Arena) -> Result<()> {
        for method in &arena.methods[self.populations.len().min(arena.methods.len())..] {
            let individuals = (0..POPULATION).map(|_| arena.maker().step(&method.member)).collect();
            self.populations.push(Population { member: method.member.key.clone(), individuals, best: None });
        }
        let mut open = self.populations.iter_mut().filter(|one| arena.lab.is_open(&one.member)).collect_vec();
        let calls = open.iter().flat_map(|population| &population.individuals);
        let traces: Vec<_> = calls.map(|call| arena.call(call).map(|reply| reply.trace)).try_collect()?;
        let mut scores = self.judge.score(&traces).into_iter();
        let scores =
            open.iter().map(|one| scores.by_ref().take(one.individuals.len()).collect_vec()).collect_vec();
        for ((population, scores), size) in open.iter_mut().zip(&scores).zip(next_sizes(&scores)) {
            population.breed(scores, size, self.selection, arena);
        }
        Ok(())
    }

    pub(super) fn emigrants(&self) -> Vec<Individual> {
        self.populations.iter().filter_map(|population| Some(vec![population.best.clone()?])).collect()
    }

    /// It takes the place of a child.
    pub(super) fn welcome(&mut self, call: Call) {
        if let Some(population) =
            self.populations.iter_mut().find(|population| population.member == call.member)
        {
            population.individuals.pop();
            population.individuals.insert(0, call);
        }
    }
}

impl Population {
    /// No parent lives on for its fitness alone.
    fn breed(&mut self, scores: &[f64], size: usize, selection: Selection, arena: &mut Arena) {
        let parents = std::mem::take(&mut self.individuals);
        self.best = scores
            .iter()
            .position_max_by(|one, other| one.total_cmp(other))
            .map(|best| parents[best].clone());
        let mut maker = arena.maker();
        while self.individuals.len() < size {
            let [mut one, mut other] = [(); 2].map(|()| parents[selection.pick(scores, maker.rng)].clone());
            if maker.chance(CROSSOVER) {
                maker.cross(&mut one.arguments, &mut other.arguments);
            }
            for mut child in [one, other] {
                if maker.chance(MUTATION) {
                    maker.vary_one(&mut child.arguments);
                }
                self.individuals.push(child);
            }
        }
        self.individuals.truncate(size);
    }
}

/// The population with the best mean grows by one. The worst give up that place, and any above the community's limit.
fn next_sizes(scores: &[Vec<f64>]) -> Vec<usize> {
    let mean = |index: usize| scores[index].iter().sum::<f64>() / scores[index].len() as f64;
    let ranked = (0..scores.len()).sorted_by(|one, other| mean(*one).total_cmp(&mean(*other))).collect_vec();
    let mut sizes = scores.iter().map(Vec::len).collect_vec();
    let Some((&best, others)) = ranked.split_last() else { return sizes };
    let total: usize = sizes.iter().sum();
    let mut excess = (total + 1).saturating_sub(COMMUNITY_LIMIT).max(1);
    for &worse in others {
        let given = excess.min(sizes[worse] - SMALLEST_POPULATION);
        (sizes[worse], excess) = (sizes[worse] - given, excess - given);
    }
    sizes[best] += usize::from(sizes.iter().sum::<usize>() < COMMUNITY_LIMIT.max(total));
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_shift_from_the_worst_methods_to_the_best() {
        let sizes = |populations: &[(usize, f64)]| {
            next_sizes(&populations.iter().map(|&(size, mean)| vec![mean; size]).collect_vec())
        };
        assert_eq!(sizes(&[(10, 5.0), (10, 1.0), (10, 9.0)]), [10, 9, 11]);
        assert_eq!(sizes(&[(10, 5.0), (2, 1.0), (10, 9.0)]), [9, 2, 11], "none falls below two");
        assert_eq!(sizes(&[(2, 1.0), (198, 9.0)]), [2, 198], "the community is full");
        let crowded = sizes(&(0..30).map(|method| (10, f64::from(method))).collect_vec());
        assert_eq!((crowded.iter().sum::<usize>(), crowded[0], crowded[28], crowded[29]), (200, 2, 10, 11));
    }
}
