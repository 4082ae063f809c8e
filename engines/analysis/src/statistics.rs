//! Compares two sets of attempts at a crash, as Mole's evaluation does.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Up to this many trials in all, Mann-Whitney's p is exact. That takes about the fourth power of it in steps.
const MAX_EXACT: usize = 60;

/// One run of a fuzzer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Until the crash, or else to its end.
    pub seconds: f64,
    pub crashed: bool,
    /// The events in that time, as far as they are known.
    pub sent: Option<u64>,
    pub handled: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub mean: f64,
    pub greatest: f64,
}

impl Spread {
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values = values.into_iter().sorted_by(f64::total_cmp).collect_vec();
        let (least, greatest, count) = (*values.first()?, *values.last()?, values.len());
        let median = values[(count - 1) / 2].midpoint(values[count / 2]);
        Some(Self { least, median, mean: values.iter().sum::<f64>() / count as f64, greatest })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Side {
    pub trials: usize,
    pub successes: usize,
    pub success_ratio: f64,
    /// Of the successes.
    pub seconds: Option<Spread>,
    pub sent_per_minute: Option<f64>,
    pub handled_per_minute: Option<f64>,
}

impl Side {
    pub(crate) fn of(trials: &[Trial]) -> Self {
        let per_minute = |events: fn(&Trial) -> Option<u64>| {
            let known = trials.iter().filter_map(|trial| Some((events(trial)? as f64, trial.seconds)));
            let (events, seconds) = known.reduce(|sum, one| (sum.0 + one.0, sum.1 + one.1))?;
            (seconds > 0.0).then(|| events * 60.0 / seconds)
        };
        let successes = || trials.iter().filter(|trial| trial.crashed);
        Self {
            trials: trials.len(),
            successes: successes().count(),
            success_ratio: successes().count() as f64 / trials.len() as f64,
            seconds: Spread::of(successes().map(|trial| trial.seconds)),
            sent_per_minute: per_minute(|trial| trial.sent),
            handled_per_minute: per_minute(|trial| trial.handled),
        }
    }
}

/// Both tests are two-sided. A miss counts as slower than any success, and as slow as any other miss.
#[derive(Clone, Debug, Serialize)]
pub struct Statistics {
    pub old: Side,
    pub new: Side,
    /// Of the successes.
    pub fisher_p: f64,
    /// Of the times.
    pub mann_whitney_u: f64,
    pub mann_whitney_p: f64,
    /// Vargha and Delaney's: how likely a new trial is to be quicker than an old one.
    pub a12: f64,
}

impl Statistics {
    /// `None` if a side has no trials.
    pub fn of(old: &[Trial], new: &[Trial]) -> Option<Self> {
        (!old.is_empty() && !new.is_empty()).then_some(())?;
        let time = |trial: &Trial| if trial.crashed { trial.seconds } else { f64::INFINITY };
        let times = old.iter().chain(new).map(time).collect_vec();
        let sorted = times.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        // Doubled, so that the mean rank of a tie is whole.
        let rank =
            |time: &f64| sorted.partition_point(|it| it < time) + sorted.partition_point(|it| it <= time) + 1;
        let ranks = times.iter().map(rank).collect_vec();
        let u = (ranks[..old.len()].iter().sum::<usize>() - old.len() * (old.len() + 1)) as f64 / 2.0;
        let (old, new) = (Side::of(old), Side::of(new));
        Some(Self {
            fisher_p: fisher(&old, &new),
            mann_whitney_u: u,
            mann_whitney_p: mann_whitney(&ranks, old.trials),
            a12: u / (old.trials * new.trials) as f64,
            old,
            new,
        })
    }
}

fn fisher(old: &Side, new: &Side) -> f64 {
    let ln_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    let ln_choose = |n, k| ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k);
    let successes = old.successes + new.successes;
    let all = ln_choose(old.trials + new.trials, successes);
    let chance =
        |in_old| (ln_choose(old.trials, in_old) + ln_choose(new.trials, successes - in_old) - all).exp();
    let tables = successes.saturating_sub(new.trials)..=successes.min(old.trials);
    // Rounding must not drop a table that is exactly as likely.
    let seen = chance(old.successes) * (1.0 + 1e-9);
    tables.map(chance).filter(|chance| *chance <= seen).sum::<f64>().min(1.0)
}

/// The chance that so many of the doubled ranks, drawn at random, add up as far from the mean as the first do.
fn mann_whitney(ranks: &[usize], first: usize) -> f64 {
    let (count, mean) = (ranks.len(), first * (ranks.len() + 1));
    let distance = ranks[..first].iter().sum::<usize>().abs_diff(mean);
    if count > MAX_EXACT {
        let squares: f64 = ranks.iter().map(|rank| rank.abs_diff(count + 1).pow(2) as f64).sum();
        let variance = squares * (first * (count - first)) as f64 / (count * (count - 1)) as f64;
        return if distance <= 1 { 1.0 } else { libm::erfc((distance - 1) as f64 / (2.0 * variance).sqrt()) };
    }
    let mut ways = vec![vec![0.0; count * (count + 1) + 1]; first + 1];
    ways[0][0] = 1.0;
    for &rank in ranks {
        for (drawn, sum) in (1..=first).rev().cartesian_product(rank..=count * (count + 1)) {
            ways[drawn][sum] += ways[drawn - 1][sum - rank];
        }
    }
    let as_far = ways[first].iter().enumerate().filter(|(sum, _)| sum.abs_diff(mean) >= distance);
    as_far.map(|(_, ways)| ways).sum::<f64>() / ways[first].iter().sum::<f64>()
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = |value: Option<f64>| value.map_or("-".to_owned(), |value| format!("{value:.1}"));
        let mut row = |title: &str, cell: &dyn Fn(&Side) -> String| {
            writeln!(f, "{title:<26}{:>16}{:>16}", cell(&self.old), cell(&self.new))
        };
        row("", &|side| if std::ptr::eq(side, &self.old) { "Old" } else { "New" }.to_owned())?;
        row("Crashed", &|side| {
            format!("{} of {} ({:.0}%)", side.successes, side.trials, 100.0 * side.success_ratio)
        })?;
        row("Least seconds to crash", &|side| number(side.seconds.map(|it| it.least)))?;
        row("Median", &|side| number(side.seconds.map(|it| it.median)))?;
        row("Mean", &|side| number(side.seconds.map(|it| it.mean)))?;
        row("Greatest", &|side| number(side.seconds.map(|it| it.greatest)))?;
        row("Events sent a minute", &|side| number(side.sent_per_minute))?;
        row("Events handled a minute", &|side| number(side.handled_per_minute))?;
        writeln!(f, "\nFisher's exact test of the crashes: p = {:.4}", self.fisher_p)?;
        writeln!(
            f,
            "Mann-Whitney test of the times: U = {}, p = {:.4}",
            self.mann_whitney_u, self.mann_whitney_p
        )?;
        writeln!(f, "A12, the chance that the new is quicker: {:.2}", self.a12)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trials(times: impl IntoIterator<Item = u32>, misses: usize) -> Vec<Trial> {
        let hits = times.into_iter().map(|time| Trial {
            seconds: time.into(),
            crashed: true,
            sent: Some(2 * u64::from(time)),
            handled: None,
        });
        hits.chain(vec![Trial { seconds: 100.0, ..Trial::default() }; misses]).collect()
    }

    fn assert_near(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 1e-3, "{found} is not {expected}");
    }

    #[test]
    fn fishers_test_gives_the_textbooks_values() {
        // The lady tasting tea: 34 of 70 tables.
        assert_near(Statistics::of(&trials(1..4, 1), &trials(1..2, 3)).unwrap().fisher_p, 34.0 / 70.0);
        assert_near(Statistics::of(&trials(1..2, 9), &trials(1..12, 3)).unwrap().fisher_p, 0.002759);
    }

    #[test]
    fn times_that_do_not_overlap_are_the_two_extremes_of_all_orders() {
        let statistics = Statistics::of(&trials(11..16, 0), &trials(1..6, 0)).unwrap();
        assert_near(statistics.mann_whitney_p, 2.0 / 252.0);
        assert_eq!((statistics.mann_whitney_u, statistics.a12), (25.0, 1.0));
        assert_eq!(
            statistics.new.seconds,
            Some(Spread { least: 1.0, median: 3.0, mean: 3.0, greatest: 5.0 })
        );
        assert_eq!((statistics.new.sent_per_minute, statistics.new.handled_per_minute), (Some(120.0), None));
    }

    #[test]
    fn misses_tie_with_each_other_and_lose_to_any_success() {
        let statistics = Statistics::of(&trials([], 2), &trials([500], 1)).unwrap();
        assert_eq!((statistics.a12, statistics.mann_whitney_p), (0.75, 1.0));
        assert_eq!(Statistics::of(&trials([], 40), &trials([], 40)).unwrap().mann_whitney_p, 1.0);
    }

    #[test]
    fn the_approximation_goes_on_where_the_exact_test_ends() {
        let p = |count: u32| {
            Statistics::of(&trials(5..35, 0), &trials((0..30).chain(15..count), 0)).unwrap().mann_whitney_p
        };
        assert!((p(15) - p(16)).abs() < 0.01 && p(15) < 0.1, "{} {}", p(15), p(16));
    }
}
