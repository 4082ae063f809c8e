//! The library methods that compilers replace with code of their own, on variables and on constants.

use crate::generate::Builder;
use crate::program::Block;

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let calls = |b: &mut Builder| {
        b.repeat(3..=6, |b| {
            let call = b.any_library_call(|b, ty| match ty.primitive() {
                Some(ty) if b.dice.chance(15) => b.literal(ty),
                Some(ty) => b.readable(ty),
                None => b.value_of(ty, 0),
            });
            b.observe(call)
        })
    };
    Some(if b.dice.chance(20) { vec![b.attempt(calls)] } else { calls(b) })
}
