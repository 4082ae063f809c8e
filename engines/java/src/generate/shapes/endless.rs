//! Loops with no exit, behind a test that is never true. They are compiled but never run.

use crate::generate::Builder;
use crate::program::Block;

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.has_room_for_loop().then(|| vec![b.endless_loop(|b| b.block(3))])
}
