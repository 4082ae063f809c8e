//! Builds random programs that are valid, deterministic and bounded in work by construction.
//!
//! Work is bounded because every loop's trips are known when it is made, a method calls only earlier methods,
//! and a loop or call that would take a statement past `max_trips` executions is not made.

mod classes;
mod expressions;
mod header;
pub(crate) mod intel;
mod kernels;
mod library;
mod literals;
mod loops;
mod methods;
mod places;
mod profile;
mod shapes;
mod statements;
mod swarm;
#[cfg(test)]
mod tests;
mod threads;
mod weights;

use self::loops::OpenLoop;
pub use self::profile::Profile;
pub(crate) use self::weights::Weights;
use crate::dice::{Dice, Stream};
use crate::program::{ClassId, Inputs, Program, Type, VariableId};

/// Changes whenever a seed would give another program, schedule or set of flags.
pub(crate) const VERSION: u32 = 2;

/// `release` is the newest Java that the program may use.
pub(crate) fn generate(seed: u64, weights: &Weights, release: u32) -> Program {
    let mut builder = Builder::new(seed, weights, release);
    builder.add_classes();
    builder.add_static_methods();
    builder.add_entry_calls();
    builder.add_threads();
    builder.program.inputs = Inputs { warm: builder.inputs(1..=3), surprising: builder.inputs(3..=4) };
    builder.program
}

struct Builder {
    dice: Dice,
    weights: Weights,
    /// No array of one dimension is shorter.
    array_length: u32,
    program: Program,
    /// By method.
    costs: Vec<Cost>,
    frame: Frame,
}

/// What one call of a method may take.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// In statements executed, roughly.
    work: u64,
    call_depth: u32,
}

/// The method being built, at the point being built.
struct Frame {
    this: Option<ClassId>,
    /// Constructors run while `run` resets the statics, so they must not throw or use other objects.
    is_constructor: bool,
    /// Whether an exception may leave it, since nothing follows the shape that throws.
    is_kernel: bool,
    /// Of the values that it reads. A kernel gains its parameters as it needs them.
    percent_parameters: u32,
    parameters: Vec<VariableId>,
    result: Type,
    /// The local that observed values are folded into.
    digest: Option<VariableId>,
    /// The locals and parameters that any statement may assign.
    locals: Vec<VariableId>,
    loops: Vec<OpenLoop>,
    /// How often one call of the method may reach this point.
    trips: u64,
    /// Whether a `try` is open, so that a bad index or divisor does not cost the rest of the method.
    is_guarded: bool,
    statements_left: i64,
    cost: Cost,
}

impl Frame {
    fn new(this: Option<ClassId>, statements: u32) -> Self {
        Self {
            this,
            is_constructor: false,
            is_kernel: false,
            percent_parameters: 0,
            parameters: Vec::new(),
            result: Type::Void,
            digest: None,
            locals: Vec::new(),
            loops: Vec::new(),
            trips: 1,
            is_guarded: false,
            statements_left: statements.into(),
            cost: Cost::default(),
        }
    }
}

impl Builder {
    fn new(seed: u64, weights: &Weights, release: u32) -> Self {
        let mut dice = Dice::new(seed, Stream::Program);
        let weights = weights.for_one_program(&mut dice);
        let array_length = dice.weighted(&weights.array_lengths, |_| true).unwrap_or(16);
        let release = if dice.chance(weights.percent_newer_java) { release } else { Program::OLDEST_RELEASE };
        Self {
            dice,
            program: Program { style: weights.style, release, ..Program::default() },
            weights,
            array_length,
            costs: Vec::new(),
            frame: Frame::new(None, 0),
        }
    }

    /// Whether something that takes `work` fits at this point.
    fn affords(&self, work: u64) -> bool {
        // A loop's body is about four statements, so this lets a call cost what a loop in its place would.
        self.frame.trips * work <= 4 * self.weights.max_trips
    }

    fn spend(&mut self, work: u64) {
        self.frame.cost.work += self.frame.trips * work;
    }

    /// Whether to leave out a check that keeps an operation from throwing.
    fn takes_a_risk(&mut self) -> bool {
        self.frame.is_guarded && self.dice.chance(30)
    }

    fn inputs(&mut self, how_many: std::ops::RangeInclusive<u32>) -> Vec<i32> {
        (0..self.dice.count(how_many)).map(|_| self.integer(crate::program::Primitive::Int) as i32).collect()
    }
}
