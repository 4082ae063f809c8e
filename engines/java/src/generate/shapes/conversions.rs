//! Chains of conversions, where a compiler may drop a step only if no value can tell.

use crate::generate::Builder;
use crate::program::{Block, Primitive};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    Some(b.repeat(2..=3, |b| {
        let first = b.dice.pick(&Primitive::NUMERIC);
        let mut value = if b.dice.chance(15) { b.element(first) } else { b.readable(first) };
        for _ in 0..b.dice.count(2..=4) {
            let ty = value.primitive();
            let op = b.operator(ty);
            value = match b.dice.below(5) {
                0 if op.is_shift() => value.binary(op, b.shift_distance(ty)),
                0 | 1 if !op.is_shift() && !op.is_division() => value.binary(op, b.literal(ty.promoted())),
                2 => b.library_call_on(ty, |_| value.clone()).unwrap_or(value),
                _ => value,
            }
            .cast(b.dice.pick(&Primitive::NUMERIC));
        }
        b.observe(value)
    }))
}
