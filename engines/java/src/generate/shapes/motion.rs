//! Work that is in the wrong place: the same on every trip of a loop, or needed only later and seldom. It is
//! hoisted or sunk, but must not pass its guard or a write that it could see or cut off.

use super::memory::place;
use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Exception, Exit, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.int_or_long();
    let source = place(b, ty);
    let id = b.temporary(Expr::number(ty, 0));
    let kept = b.read(id);
    let work = |b: &mut Builder| {
        let (compute, write) = (compute(b, &source, &kept), Stmt::from(b.assignment_to(source.clone(), 0)));
        match b.dice.below(7) {
            0 | 1 => vec![write, compute],
            2 | 3 => vec![compute, write],
            4 => vec![compute, Stmt::when(b.condition(0), [write])],
            5 if b.has_room_for_loop() => vec![compute, b.short_loop(|_| vec![write])],
            _ => [vec![compute], b.noise()].concat(),
        }
    };
    let mut block = match b.dice.below(5) {
        0 | 1 if b.has_room_for_loop() => vec![b.any_loop(work)],
        2 if b.has_room_for_loop() => vec![b.short_loop(work)],
        _ => work(b),
    };
    let used = match b.dice.below(4) {
        0 => b.observe(kept),
        // Compilers take a path that ends in a throw for a cold one.
        1 | 2 if b.frame.is_kernel => {
            let always = Expr::number(Primitive::Boolean, 1);
            let throw = Stmt::Exit { condition: always, exit: Exit::Throw(Exception::IllegalState) };
            Stmt::when(b.condition(0), [b.new_static(ty).assign(kept).into(), throw])
        }
        _ => Stmt::when(b.condition(0), [b.observe(kept)]),
    };
    block.push(used);
    Some(block)
}

fn compute(b: &mut Builder, source: &Expr, kept: &Expr) -> Stmt {
    let ty = kept.primitive();
    let (read, other) = (source.clone().cast(ty), b.readable(ty));
    let keep = |value| Stmt::from(kept.clone().assign(value));
    match b.dice.below(6) {
        0 => {
            let quotient = read.binary(b.dice.pick(&[BinaryOp::Divide, BinaryOp::Remainder]), other.clone());
            Stmt::when(other.with(BinaryOp::NotEqual, 0), [keep(quotient)])
        }
        1 => {
            let (array, index) = (b.row(ty), other.cast(Primitive::Int));
            let guard = index.clone().compare_unsigned(BinaryOp::Less, array.clone().length());
            Stmt::when(guard, [keep(array.at(index))])
        }
        2 if b.frame.is_kernel => keep(super::unwinding::risky(b, Expr::input()).0),
        _ => {
            let op = b.operator(ty);
            keep(b.combine(read, op, other))
        }
    }
}
