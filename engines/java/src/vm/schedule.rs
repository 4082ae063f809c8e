//! The calls that a program gets, and when its methods are compiled in between.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::dice::{Dice, Stream};
use crate::program::Inputs;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Schedule(pub Vec<Step>);

/// The reference takes only the calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Step {
    Call(i32),
    /// Compile with the quick compiler, as the last tier or as the one that gathers a profile.
    Baseline {
        profiling: bool,
    },
    /// Compile with the optimising compiler what is not its code yet. A trusted profile prunes untaken paths.
    Optimise {
        trusting: bool,
    },
    /// In the calls that follow, replace the even or the odd methods while they loop.
    ReplaceOnStack {
        odd: bool,
    },
}

impl Schedule {
    pub(crate) fn draw(seed: u64, inputs: &Inputs) -> Self {
        let mut dice = Dice::new(seed, Stream::Schedule);
        let warm = || inputs.warm.iter().copied().map(Step::Call);
        let surprising = || inputs.surprising.iter().copied().map(Step::Call);
        // The first call loads and resolves what the compilers would otherwise leave to a trap.
        let mut steps = Vec::from_iter(warm().take(1));
        if dice.chance(30) {
            steps.push(Step::Baseline { profiling: false });
            steps.extend(warm().chain(surprising()));
        }
        // With no profile at all, every path is compiled and no loop's trips are known.
        if dice.chance(88) {
            steps.push(Step::Baseline { profiling: true });
            steps.extend(warm());
        }
        if dice.chance(45) {
            steps.push(Step::ReplaceOnStack { odd: dice.chance(50) });
            steps.extend(warm().take(1));
        }
        let optimise = Step::Optimise { trusting: dice.chance(50) };
        steps.push(optimise);
        steps.extend(warm().chain(surprising()));
        // Code compiled again after its traps were hit holds the paths that it first left out.
        if dice.chance(15) {
            steps.push(optimise);
            steps.extend(warm().chain(surprising()));
        }
        Self(steps)
    }

    fn inputs(&self) -> impl Iterator<Item = i32> {
        self.0.iter().filter_map(|step| if let Step::Call(input) = step { Some(*input) } else { None })
    }

    /// All that a reference needs for a program that keeps nothing from one call to the next.
    pub(crate) fn distinct_calls(&self) -> Self {
        Self(self.inputs().unique().map(Step::Call).collect())
    }

    /// The whole schedule's output, from that of its distinct calls.
    pub(crate) fn expand(&self, output: &str) -> String {
        let lines: HashMap<_, _> = self.inputs().unique().zip(output.split_inclusive('\n')).collect();
        self.inputs().filter_map(|input| lines.get(&input).copied()).collect()
    }
}

/// As `Schedule.java` reads it.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let word = |step: &Step| match *step {
            Step::Call(input) => format!("call={input}"),
            Step::Baseline { profiling } => format!("c1={}", if profiling { 3 } else { 1 }),
            // The share of the usual calls, in percent, after which a profile counts as mature.
            Step::Optimise { trusting } => format!("c2={}", if trusting { 0 } else { 100 }),
            Step::ReplaceOnStack { odd } => format!("osr={}", u8::from(odd)),
        };
        write!(f, "{}", self.0.iter().map(word).format(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distinct_calls_give_the_output_of_all() {
        let inputs = Inputs { warm: vec![1, 2], surprising: vec![2, -1, 10] };
        let schedule = Schedule::draw(drover_common::testing::seed(), &inputs);
        let output =
            |calls: &Schedule| calls.inputs().map(|input| format!("run({input}) = {}\n", !input)).join("");
        assert_eq!(schedule.distinct_calls().0.len(), 4);
        assert_eq!(schedule.expand(&output(&schedule.distinct_calls())), output(&schedule));
    }
}
