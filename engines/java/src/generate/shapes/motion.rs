//! Work that is in the wrong place: the same on every trip of a loop, or needed only later and seldom. It is
//! hoisted or sunk, but must not pass its guard or a write to what it reads.

use super::memory::place;
use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.int_or_long();
    let source = place(b, ty);
    let id = b.temporary(Expr::number(ty, 0));
    let kept = b.read(id);
    let work = |b: &mut Builder| {
        let (read, other) = (source.clone().cast(ty), b.readable(ty));
        let mut body = vec![match b.dice.below(4) {
            0 => {
                let quotient =
                    read.binary(b.dice.pick(&[BinaryOp::Divide, BinaryOp::Remainder]), other.clone());
                Stmt::when(other.with(BinaryOp::NotEqual, 0), [kept.clone().assign(quotient).into()])
            }
            1 => {
                let (array, index) = (b.row(ty), other.cast(Primitive::Int));
                let guard = index.clone().compare_unsigned(BinaryOp::Less, array.clone().length());
                Stmt::when(guard, [kept.clone().assign(array.at(index)).into()])
            }
            _ => {
                let op = b.operator(ty);
                kept.clone().assign(b.combine(read, op, other)).into()
            }
        }];
        let write = Stmt::from(b.assignment_to(source.clone(), 0));
        match b.dice.below(5) {
            0 => body.insert(0, write),
            1 => body.push(write),
            2 => body.push(Stmt::when(b.condition(0), [write])),
            3 if b.has_room_for_loop() => body.push(b.short_loop(|_| vec![write])),
            _ => body.extend(b.noise()),
        }
        body
    };
    let mut block = if b.has_room_for_loop() && b.dice.chance(70) { vec![b.any_loop(work)] } else { work(b) };
    let used = b.observe(kept);
    block.push(if b.dice.chance(50) { Stmt::when(b.condition(0), [used]) } else { used });
    Some(block)
}
