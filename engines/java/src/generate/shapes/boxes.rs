//! Boxes and records that are made again at every change, across branches and loops: box elimination.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt, Type};

/// The class, its first release, what it holds, and how that gets in and out.
const BOXES: [(&str, u32, Primitive, &str, &str); 9] = [
    ("Integer", 8, Primitive::Int, "Integer.valueOf($0)", "$0.intValue()"),
    ("Long", 8, Primitive::Long, "Long.valueOf($0)", "$0.longValue()"),
    ("Short", 8, Primitive::Short, "Short.valueOf($0)", "$0.shortValue()"),
    ("Byte", 8, Primitive::Byte, "Byte.valueOf($0)", "$0.byteValue()"),
    ("Character", 8, Primitive::Char, "Character.valueOf($0)", "$0.charValue()"),
    ("Float", 8, Primitive::Float, "Float.valueOf($0)", "$0.floatValue()"),
    ("Double", 8, Primitive::Double, "Double.valueOf($0)", "$0.doubleValue()"),
    ("Pair", 16, Primitive::Int, "Pair.ORIGIN.withFirst($0)", "$0.first()"),
    ("Pair", 16, Primitive::Long, "new Pair(n, $0)", "$0.second()"),
];

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let release = b.program.release;
    let (class, _, ty, wrap, unwrap) = b.dice.pick_any(BOXES.into_iter().filter(|row| row.1 <= release))?;
    let boxed = |value: Expr| Expr::library(Type::Named(class), wrap, [value.cast(ty)]);
    let content = |holder: &Expr| Expr::library(ty, unwrap, [holder.clone()]);
    let mut block = Block::new();
    let holders = [b.readable(ty), b.literal(ty)].map(|value| b.copy_to_local(boxed(value), &mut block));
    let change = |b: &mut Builder| {
        let (holder, other, op) = (b.dice.pick(&holders), b.dice.pick(&holders), b.operator(ty));
        let operand = b.value(ty, 0);
        let value = if b.dice.chance(25) { other } else { boxed(b.combine(content(&other), op, operand)) };
        Stmt::from(holder.assign(value))
    };
    block.extend(b.repeat(2..=3, |b| match b.dice.below(6) {
        0 | 1 if b.has_room_for_loop() => b.any_loop(|b| [vec![change(b)], b.noise()].concat()),
        2 => Stmt::when(b.condition(0), [change(b)]),
        // The box has to be made after all when this path is first taken.
        3 => Stmt::when(b.rare_condition(), [b.observe(content(&holders[0]))]),
        _ => change(b),
    }));
    block.push(b.observe(content(&holders[0]).binary(BinaryOp::Add, content(&holders[1]))));
    Some(block)
}
