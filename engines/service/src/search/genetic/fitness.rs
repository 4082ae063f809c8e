//! Chizpurfle's three fitness functions.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::phone::{Branch, Trace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub(crate) enum Fitness {
    /// How many blocks a call runs, with repeats (-f1)
    #[default]
    Blocks,
    /// How rare a call's rarest branch is (-f2)
    Branches,
    /// How rarely its branches have been taken about that often (-f3)
    Coarse,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Judge {
    fitness: Fitness,
    /// How often each branch was taken in all; or for `Coarse`, in how many calls its count fell in each bucket.
    seen: HashMap<(Branch, u32), u64>,
}

impl Judge {
    pub(super) fn new(fitness: Fitness) -> Self {
        Self { fitness, seen: HashMap::new() }
    }

    /// Scores a generation, which counts as seen.
    pub(super) fn score(&mut self, traces: &[Trace]) -> Vec<f64> {
        let bucket = |count: u32| count.max(1).ilog2();
        for &(branch, count) in traces.iter().flat_map(|trace| &trace.branches) {
            match self.fitness {
                Fitness::Blocks => {}
                Fitness::Branches => *self.seen.entry((branch, 0)).or_default() += u64::from(count),
                Fitness::Coarse => *self.seen.entry((branch, bucket(count))).or_default() += 1,
            }
        }
        let totals = self.seen.values().copied().sorted().collect_vec();
        // The commonest branch has rank 1, and equally common ones share a rank.
        let rank = |total: u64| 1 + totals.len() - totals.partition_point(|other| *other <= total);
        let score = |trace: &Trace| {
            let branches = trace.branches.iter().copied();
            match self.fitness {
                Fitness::Blocks => branches.map(|(_, count)| f64::from(count)).sum(),
                Fitness::Branches => {
                    branches.map(|(branch, _)| self.seen[&(branch, 0)]).min().map_or(0, rank) as f64
                }
                Fitness::Coarse => {
                    branches.map(|(branch, count)| 1.0 / self.seen[&(branch, bucket(count))] as f64).sum()
                }
            }
        };
        traces.iter().map(score).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each call is how often it took the branches to blocks 1, 2 and 3.
    fn scores(judge: &mut Judge, calls: &[[u32; 3]]) -> Vec<f64> {
        let branches = |counts: &[u32; 3]| {
            (1..).map(|to| (0, to)).zip(*counts).filter(|(_, count)| *count > 0).collect()
        };
        judge.score(
            &calls.iter().map(|call| Trace { branches: branches(call), ..Trace::default() }).collect_vec(),
        )
    }

    #[test]
    fn blocks_is_the_sum_of_hit_counts() {
        assert_eq!(scores(&mut Judge::new(Fitness::Blocks), &[[1, 40, 2], [0, 0, 0]]), [43.0, 0.0]);
    }

    #[test]
    fn branches_is_the_rank_of_the_rarest_among_all_so_far() {
        let mut judge = Judge::new(Fitness::Branches);
        assert_eq!(scores(&mut judge, &[[9, 0, 0], [9, 4, 0], [9, 4, 1], [0, 0, 0]]), [1.0, 2.0, 3.0, 0.0]);
        assert_eq!(scores(&mut judge, &[[0, 0, 99], [0, 1, 0]]), [1.0, 3.0]);
    }

    #[test]
    fn coarse_favours_rare_buckets() {
        let calls = [[4, 0, 0], [7, 0, 0], [8, 0, 0], [5, 1, 0], [6, 0, 0]];
        assert_eq!(scores(&mut Judge::new(Fitness::Coarse), &calls), [0.25, 0.25, 1.0, 1.25, 0.25]);
    }
}
