//! Chizpurfle's three ways to pick a parent.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// How many times as often as the average the best is picked by rank.
const PRESSURE: f64 = 1.5;
const TOURNAMENT: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub(crate) enum Selection {
    /// In proportion to fitness (-s1)
    #[default]
    Proportionate,
    /// In linear proportion to rank (-s2)
    Ranking,
    /// The best of ten that are drawn (-s3)
    Tournament,
}

impl Selection {
    /// An index into `scores`, which has at least two.
    pub(super) fn pick(self, scores: &[f64], rng: &mut ChaCha8Rng) -> usize {
        let by_score = |one: &usize, other: &usize| scores[*one].total_cmp(&scores[*other]);
        let ranked = (0..scores.len()).sorted_by(by_score).enumerate().collect_vec();
        let weight = |&(rank, index): &(usize, usize)| match self {
            Self::Ranking => {
                2.0 - PRESSURE + 2.0 * (PRESSURE - 1.0) * rank as f64 / (scores.len() - 1) as f64
            }
            _ => scores[index],
        };
        match self {
            Self::Tournament => (0..TOURNAMENT).map(|_| rng.random_range(0..scores.len())).max_by(by_score),
            _ => ranked.choose_weighted(rng, weight).ok().map(|(_, index)| *index),
        }
        // No individual has any fitness.
        .unwrap_or_else(|| rng.random_range(0..scores.len()))
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn each_picks_as_often_as_its_definition_says() {
        let mut rng = ChaCha8Rng::seed_from_u64(drover_common::testing::seed());
        let best_of_ten = |rank: f64| (rank / 4.0).powi(10) - ((rank - 1.0) / 4.0).powi(10);
        for (selection, scores, shares) in [
            (Selection::Proportionate, [1.0, 6.0, 0.0, 3.0], [0.1, 0.6, 0.0, 0.3]),
            (Selection::Proportionate, [0.0; 4], [0.25; 4]),
            (Selection::Ranking, [1.0, 600.0, 0.0, 3.0], [5.0, 9.0, 3.0, 7.0].map(|part| part / 24.0)),
            (Selection::Tournament, [1.0, 6.0, 0.0, 3.0], [2.0, 4.0, 1.0, 3.0].map(best_of_ten)),
        ] {
            let picks = (0..20_000).map(|_| selection.pick(&scores, &mut rng)).counts();
            for (index, share) in shares.into_iter().enumerate() {
                // Six standard deviations at most.
                let seen = picks.get(&index).copied().unwrap_or(0) as f64 / 20_000.0;
                assert!((seen - share).abs() < 0.022, "{selection:?} picks {index} in {seen}, not {share}");
            }
        }
    }
}
