//! Families of code that each provoke one optimisation. They nest in each other and in random code.
//!
//! A shape gives `None` where it does not fit, such as a loop at the greatest depth.

mod algebra;
mod array_copies;
mod boxes;
mod calls;
mod concatenation;
mod conversions;
mod dispatch;
mod division;
mod endless;
mod escape;
mod handlers;
mod handles;
mod heap;
mod identities;
mod induction;
mod intrinsics;
mod lambdas;
mod lanes;
mod late_constants;
mod locks;
mod memory;
mod motion;
mod packing;
mod peeling;
mod pressure;
mod range_checks;
mod ranges;
mod reductions;
mod selects;
mod strings;
mod switches;
mod type_checks;
mod unrolling;
mod unswitching;
mod unwinding;
mod vectors;
mod vocabulary;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Builder;
use super::weights::Table;
use crate::program::{Block, Stmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub(crate) enum Shape {
    Algebra,
    Allocation,
    ArrayCopies,
    Boxes,
    Concatenation,
    Conversions,
    Dispatch,
    Division,
    Endless,
    Escape,
    Graph,
    GuardedCall,
    Handlers,
    Handles,
    HotCalls,
    Identities,
    Induction,
    Intrinsics,
    Lambdas,
    LateConstants,
    Locks,
    Memory,
    Motion,
    Packing,
    Peeling,
    Pressure,
    RangeChecks,
    Ranges,
    Reductions,
    Selects,
    Strings,
    Switches,
    TypeChecks,
    Unrolling,
    Unswitching,
    Unwinding,
    Vectors,
}

type Build = fn(&mut Builder) -> Option<Block>;

impl Shape {
    /// Its builder, its weight among statements, and its weight as cheap arithmetic. Only profiles ask for those with neither.
    #[rustfmt::skip]
    fn row(self) -> (Build, u32, u32) {
        match self {
            Self::Algebra       => (algebra::build,        2,  4),
            Self::Allocation    => (heap::allocation,      0,  0),
            Self::ArrayCopies   => (array_copies::build,   3,  0),
            Self::Boxes         => (boxes::build,          2,  0),
            Self::Concatenation => (concatenation::build,  2,  0),
            Self::Conversions   => (conversions::build,    1,  3),
            Self::Dispatch      => (dispatch::build,       4,  0),
            Self::Division      => (division::build,       3,  3),
            Self::Endless       => (endless::build,        1,  0),
            Self::Escape        => (escape::build,         5,  0),
            Self::Graph         => (heap::graph,           0,  0),
            Self::GuardedCall   => (calls::guarded,        0,  0),
            Self::Handlers      => (handlers::build,       2,  0),
            Self::Handles       => (handles::build,        1,  0),
            Self::HotCalls      => (calls::hot,            0,  0),
            Self::Identities    => (identities::build,     1, 16),
            Self::Induction     => (induction::build,      4,  0),
            Self::Intrinsics    => (intrinsics::build,     1,  4),
            Self::Lambdas       => (lambdas::build,        1,  0),
            Self::LateConstants => (late_constants::build, 3,  0),
            Self::Locks         => (locks::build,          2,  0),
            Self::Memory        => (memory::build,         9,  0),
            Self::Motion        => (motion::build,         5,  0),
            Self::Packing       => (packing::build,        1,  0),
            Self::Peeling       => (peeling::build,        3,  0),
            Self::Pressure      => (pressure::build,       1,  0),
            Self::RangeChecks   => (range_checks::build,   8,  0),
            Self::Ranges        => (ranges::build,         1,  5),
            Self::Reductions    => (reductions::build,     2,  0),
            Self::Selects       => (selects::build,        2,  3),
            Self::Strings       => (strings::build,        1,  1),
            Self::Switches      => (switches::build,       1,  1),
            Self::TypeChecks    => (type_checks::build,    3,  0),
            Self::Unrolling     => (unrolling::build,      3,  0),
            Self::Unswitching   => (unswitching::build,    3,  0),
            Self::Unwinding     => (unwinding::build,      1,  0),
            Self::Vectors       => (vectors::build,        9,  0),
        }
    }

    /// ART's dexers may not know what is newer than Java 7's bytecode, so lambdas wait for 9 too.
    fn first_release(self) -> u32 {
        if matches!(self, Self::Handles | Self::Lambdas) { 9 } else { 8 }
    }

    pub(super) fn default_weights() -> Table<Self> {
        Self::VARIANTS.iter().map(|&shape| (shape, shape.row().1)).filter(|(_, weight)| *weight > 0).collect()
    }

    pub(super) fn arithmetic_weights() -> Table<Self> {
        Self::VARIANTS.iter().map(|&shape| (shape, shape.row().2)).filter(|(_, weight)| *weight > 0).collect()
    }
}

impl Builder {
    pub(super) fn shape(&mut self) -> Block {
        self.shape_among(&self.weights.shapes.clone())
    }

    pub(super) fn shape_among(&mut self, table: &Table<Shape>) -> Block {
        let shape = self.dice.weighted(table, |shape| shape.first_release() <= self.program.release);
        self.shape_of(shape.unwrap_or(Shape::Algebra))
    }

    pub(super) fn shape_of(&mut self, shape: Shape) -> Block {
        let block = shape.row().0(self).unwrap_or_else(|| vec![self.assignment_statement()]);
        self.count_statements(block.len() as u32);
        block
    }

    /// Now and then, any other statement, so that shapes meet what they were not written for.
    fn noise(&mut self) -> Block {
        if self.dice.chance(30) { self.statement() } else { Block::new() }
    }

    fn repeat(
        &mut self,
        times: std::ops::RangeInclusive<u32>,
        mut make: impl FnMut(&mut Self) -> Stmt,
    ) -> Block {
        (0..self.dice.count(times)).map(|_| make(self)).collect()
    }
}
