//! The pieces of one value, stored in or loaded from adjacent elements, which compilers merge into one access.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let piece =
        b.dice.pick(&[Primitive::Byte, Primitive::Byte, Primitive::Short, Primitive::Char, Primitive::Int]);
    let whole = if piece == Primitive::Int { Primitive::Long } else { b.int_or_long() };
    let count = i64::from(whole.bits() / piece.bits()).min(b.dice.pick(&[2, 4, 8]));
    let mut block = Block::new();
    let (array, value) = (b.row(piece), b.readable(whole));
    let array = b.copy_to_local(array, &mut block);
    // Past the end at times, so that only the first stores happen.
    let last = i64::from(b.array_length) - count;
    let start = b.readable(Primitive::Int).with(BinaryOp::And, 3).plus(b.dice.pick(&[0, 0, 1, last]));
    let start = b.copy_to_local(start, &mut block);
    let is_big_endian = b.dice.chance(35);
    let mut pieces: Vec<_> = (0..count)
        .map(|index| {
            let rank = if is_big_endian { count - 1 - index } else { index };
            let slip = if b.dice.chance(6) { b.dice.between(-1, 1) } else { 0 };
            (array.clone().at(start.clone().plus(index)), (rank + slip) * i64::from(piece.bits()))
        })
        .collect();
    if b.dice.chance(25) {
        pieces.reverse();
    }
    let shift = b.dice.pick(&[BinaryOp::ShiftRight, BinaryOp::ShiftRightUnsigned]);
    let is_constant = b.dice.chance(30);
    let stores = pieces.iter().map(|(element, distance)| {
        let part = if is_constant { b.literal(piece) } else { value.clone().with(shift, *distance) };
        Stmt::from(element.clone().assign(part))
    });
    let mut body: Block = stores.collect();
    let loads = pieces.into_iter().map(|(element, distance)| {
        element.cast(whole).with(BinaryOp::And, (1 << piece.bits()) - 1).with(BinaryOp::ShiftLeft, distance)
    });
    let joined = loads.reduce(|all, part| all.binary(BinaryOp::Or, part))?;
    let position = b.dice.below(body.len() + 1);
    body.insert(position, b.observe(joined));
    block.push(b.attempt(|_| body));
    Some(block)
}
