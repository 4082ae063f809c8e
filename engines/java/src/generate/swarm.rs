//! Each program's own weights. Bugs need a few features in bulk, and other features get in their way.

use super::weights::{Table, Weights};
use crate::dice::Dice;

const PERCENT_FOCUSED: u32 = 35;
/// The weights of all shapes come to about 90, so two favourites make up over half of a program's shapes.
const FAVOUR: u32 = 60;

impl Weights {
    pub(super) fn for_one_program(&self, dice: &mut Dice) -> Self {
        let mut own = self.clone();
        if self.swarm {
            vary(&mut own.outside_loops, dice);
            vary(&mut own.inside_loops, dice);
            vary(&mut own.shapes, dice);
            vary(&mut own.arithmetic_shapes, dice);
            vary(&mut own.expressions, dice);
            vary(&mut own.primitives, dice);
            vary(&mut own.storage, dice);
            vary(&mut own.operators, dice);
            vary(&mut own.counting, dice);
            vary(&mut own.counter_types, dice);
            own.percent_hidden = own.percent_hidden * dice.pick(&[0, 1, 2, 2, 4]) / 2;
            if dice.chance(PERCENT_FOCUSED) {
                own.focus(dice);
            }
        }
        own
    }

    /// Trades random statements for kernels, most of which are of two shapes.
    fn focus(&mut self, dice: &mut Dice) {
        for _ in 0..2 {
            let favourite = dice.weighted(&self.shapes, |_| true);
            let entries = self.shapes.iter_mut().filter(|(shape, _)| Some(*shape) == favourite);
            entries.for_each(|(_, weight)| *weight += FAVOUR);
        }
        self.kernels = self.kernels.start() + 2..=self.kernels.end() + 2;
        self.statements = self.statements.start() / 4..=self.statements.end() / 4;
        self.large_methods = 1..=1;
    }
}

/// The heaviest entry is the table's staple, and stays.
fn vary<T>(table: &mut Table<T>, dice: &mut Dice) {
    let staple = table.iter().map(|(_, weight)| *weight).max();
    for (_, weight) in table.iter_mut().filter(|(_, weight)| Some(*weight) != staple) {
        *weight *= dice.pick(&[0, 0, 1, 1, 1, 1, 3]);
    }
}
