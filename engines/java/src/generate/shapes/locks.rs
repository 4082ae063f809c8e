//! Locks that follow each other, nest, or sit in a loop, on objects that may not escape: coarsening and elision.

use crate::generate::Builder;
use crate::program::{Block, Expr, Primitive, Stmt, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let mut block = Block::new();
    let fresh = Expr::library(Type::OBJECT, "new Object()", []);
    let locks = [(); 2].map(|()| {
        // Threads that took shared locks in different orders could deadlock.
        let is_shared = !b.weights.style.races && b.dice.chance(35);
        let object = if is_shared {
            b.variable(Type::array(Primitive::Int)).upcast(Type::OBJECT)
        } else {
            fresh.clone()
        };
        b.copy_to_local(object, &mut block)
    });
    block.extend(b.repeat(1..=3, |b| step(b, &locks, 3)));
    Some(block)
}

fn step(b: &mut Builder, locks: &[Expr; 2], depth: u32) -> Stmt {
    let lock = locks[usize::from(b.dice.chance(25))].clone();
    let inside = |b: &mut Builder| b.repeat(1..=2, |b| step(b, locks, depth - 1));
    match b.dice.below(10) {
        0 => b.observe(Expr::library(Type::BOOLEAN, "Thread.holdsLock($0)", [lock])),
        1 => Stmt::when(b.condition(0), [lock.assign(b.dice.pick(locks)).into()]),
        _ if depth == 0 => b.assignment_statement(),
        2 | 3 if b.has_room_for_loop() => b.any_loop(inside),
        4 => Stmt::when(b.condition(0), inside(b)),
        5 | 6 => Stmt::Synchronized { lock, body: inside(b) },
        _ => Stmt::Synchronized { lock, body: b.statement() },
    }
}
