//! Chains of appends whose results feed the next chain, which compilers fuse into one allocation.

use crate::generate::Builder;
use crate::program::{Block, Expr, Primitive, Stmt, Type};

/// What one chain costs an interpreter, in statements.
const WORK: u64 = 60;

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.affords(3 * WORK).then(|| b.spend(3 * WORK))?;
    let (mut block, mut texts) = (Block::new(), Vec::new());
    for _ in 0..b.dice.count(1..=3) {
        let class = Type::Named(b.dice.pick(&["StringBuilder", "StringBuilder", "StringBuffer"]));
        let mut chain = match b.dice.below(4) {
            0 => Expr::library(class, "new $0($1)", [Expr::name(class), text(b, &texts)]),
            1 => Expr::library(class, "new $0($1)", [Expr::name(class), Expr::int(b.dice.between(0, 20))]),
            _ => Expr::library(class, "new $0()", [Expr::name(class)]),
        };
        for _ in 0..b.dice.count(0..=3) {
            let append = Expr::library(class, "$0.append($1)", [chain, part(b, &texts)]);
            chain = if b.dice.chance(15) { b.copy_to_local(append, &mut block) } else { append };
        }
        texts.push(b.copy_to_local(Expr::library(Type::String, "$0.toString()", [chain]), &mut block));
        if b.dice.chance(25) {
            let seen = b.dice.pick(&texts);
            block.push(Stmt::when(b.rare_condition(), [b.observe(seen)]));
        }
    }
    block.push(b.observe(texts.pop()?));
    Some(block)
}

fn text(b: &mut Builder, earlier: &[Expr]) -> Expr {
    match b.dice.pick_any(earlier).cloned() {
        Some(text) if b.dice.chance(70) => text,
        _ if b.dice.chance(50) => b.text_literal(),
        _ => b.variable(Type::String),
    }
}

fn part(b: &mut Builder, earlier: &[Expr]) -> Expr {
    match b.dice.below(10) {
        0 | 1 => b.value(Primitive::Int, 1),
        2 => b.value(Primitive::Char, 0),
        3 => b.condition(0).choose(text(b, earlier), Expr::null(Type::String)),
        4 => b.condition(0).choose(text(b, earlier), text(b, earlier)),
        5 => Expr::library(Type::String, "String.valueOf($0)", [b.value(Primitive::Int, 0)]),
        _ => text(b, earlier),
    }
}
