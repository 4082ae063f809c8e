//! Families of code that each provoke one optimisation. They nest in each other and in random code.
//!
//! A shape gives `None` where it does not fit, such as a loop at the greatest depth.

mod algebra;
mod array_copies;
mod calls;
mod conversions;
mod dispatch;
mod division;
mod escape;
mod heap;
mod induction;
mod memory;
mod range_checks;
mod selects;
mod unswitching;
mod unwinding;
mod vectors;

use serde::{Deserialize, Serialize};

use super::Builder;
use super::weights::Table;
use crate::program::{Block, Stmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Shape {
    Algebra,
    ArrayCopies,
    Conversions,
    Dispatch,
    Division,
    Escape,
    Induction,
    Memory,
    RangeChecks,
    Selects,
    Unswitching,
    Unwinding,
    Vectors,
    // Only profiles ask for the rest.
    Allocation,
    Graph,
    GuardedCall,
    HotCalls,
}

impl Shape {
    pub(super) fn default_weights() -> Table<Self> {
        vec![
            (Self::Algebra, 7),
            (Self::ArrayCopies, 2),
            (Self::Conversions, 3),
            (Self::Dispatch, 3),
            (Self::Division, 4),
            (Self::Escape, 4),
            (Self::Induction, 4),
            (Self::Memory, 6),
            (Self::RangeChecks, 4),
            (Self::Selects, 4),
            (Self::Unswitching, 3),
            (Self::Unwinding, 2),
            (Self::Vectors, 6),
        ]
    }
}

impl Builder {
    pub(super) fn shape(&mut self) -> Block {
        let shape = self.dice.weighted(&self.weights.shapes, |_| true).unwrap_or(Shape::Algebra);
        self.shape_of(shape)
    }

    pub(super) fn shape_of(&mut self, shape: Shape) -> Block {
        let build = match shape {
            Shape::Algebra => algebra::build,
            Shape::ArrayCopies => array_copies::build,
            Shape::Conversions => conversions::build,
            Shape::Dispatch => dispatch::build,
            Shape::Division => division::build,
            Shape::Escape => escape::build,
            Shape::Induction => induction::build,
            Shape::Memory => memory::build,
            Shape::RangeChecks => range_checks::build,
            Shape::Selects => selects::build,
            Shape::Unswitching => unswitching::build,
            Shape::Unwinding => unwinding::build,
            Shape::Vectors => vectors::build,
            Shape::Allocation => heap::allocation,
            Shape::Graph => heap::graph,
            Shape::GuardedCall => calls::guarded,
            Shape::HotCalls => calls::hot,
        };
        let block = build(self).unwrap_or_else(|| vec![self.assignment_statement()]);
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
