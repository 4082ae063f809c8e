//! Arithmetic in which operands and constants recur: value numbering, reassociation and folding.

use super::vocabulary::Vocabulary;
use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::Block;

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let mut words = Vocabulary::of_variables(b);
    words.terms.truncate(2);
    if b.dice.chance(40) {
        words.terms[1] = super::ranges::confined(b, words.terms[1].clone());
    }
    Some(b.repeat(1..=3, |b| {
        let mut value = words.tree(b, 3);
        if b.dice.chance(30) {
            value = value.binary(b.dice.pick(&COMPARISONS), words.tree(b, 1));
        }
        b.observe(value)
    }))
}
