//! Named sets of weights.

use serde::Deserialize;

use super::shapes::Shape;
use super::weights::{Expression, Memory, Statement, Storage, Value, Weights, set};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// Arithmetic, loops and code aimed at single optimisations
    #[default]
    Default,
    /// Many small methods, hot calls, and calls that only some inputs reach
    Jit,
    /// Object graphs, big arrays, nulls, and threads that share nothing
    Mm,
    /// As mm, with threads that race. Such a program's results are not compared
    #[value(alias = "mm_extreme")]
    MmExtreme,
}

impl Profile {
    pub(crate) fn weights(self) -> Weights {
        let mut weights = Weights::default();
        match self {
            Self::Default => {}
            Self::Jit => for_calls(&mut weights),
            Self::Mm => for_the_collector(&mut weights),
            Self::MmExtreme => {
                for_the_collector(&mut weights);
                weights.style.races = true;
                for table in [&mut weights.outside_loops, &mut weights.inside_loops] {
                    set(table, Statement::Synchronized, 0);
                }
            }
        }
        weights
    }
}

fn for_calls(weights: &mut Weights) {
    weights.small_methods = 3..=6;
    weights.max_call_depth = 4;
    weights.percent_instance_method = 25;
    set(&mut weights.expressions, Expression::Call, 15);
    for table in [&mut weights.outside_loops, &mut weights.inside_loops] {
        set(table, Statement::Call, 12);
        set(table, Statement::Of(Shape::GuardedCall), 10);
    }
    set(&mut weights.outside_loops, Statement::Of(Shape::HotCalls), 3);
}

fn for_the_collector(weights: &mut Weights) {
    weights.root_classes = 1..=3;
    weights.percent_instance_method = 40;
    weights.percent_null = 10;
    weights.memory = Memory { percent_big_array: 25, max_threads: 3, percent_thread: 4, ..Memory::default() };
    set(&mut weights.values, Value::Object, 45);
    set(&mut weights.values, Value::Array, 20);
    set(&mut weights.storage, Storage::FieldOfOtherObject, 8);
    for (table, weight) in [(&mut weights.outside_loops, 10), (&mut weights.inside_loops, 3)] {
        set(table, Statement::Of(Shape::Graph), weight);
        set(table, Statement::Of(Shape::Allocation), weight);
    }
}
