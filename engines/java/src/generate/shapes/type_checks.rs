//! Objects of a few classes that meet in one variable, and are tested, cast or stored in arrays: subtype checks,
//! and the lattice of classes, interfaces and arrays.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Exception, Expr, Primitive, Stmt, Type};

/// Each family is a few types that are related in different ways.
const FAMILIES: [&[&str]; 4] = [
    &["Integer", "Long", "Number", "Comparable", "java.io.Serializable"],
    &["String", "StringBuilder", "CharSequence", "Comparable", "Appendable"],
    &["Integer[]", "Number[]", "Comparable[]", "Object[]", "Cloneable", "java.io.Serializable[]"],
    &["int[]", "int[][]", "Object[]", "Cloneable[]", "Object[][]", "String[][]", "CharSequence[][]"],
];

/// Of an object, a type, and another object.
const TESTS: [&str; 7] = [
    "($0 instanceof $1)",
    "($0 instanceof $1)",
    "$1.class.isInstance($0)",
    "($0.getClass() == (Object) $1.class)",
    "$1.class.isAssignableFrom($0.getClass())",
    "$0.getClass().isInstance($2)",
    "$0.getClass().isArray()",
];

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.affords(40).then(|| b.spend(40))?;
    let family = b.dice.pick(&FAMILIES);
    let mut block = Block::new();
    let objects = [(); 2].map(|()| {
        let first = instance(b, family);
        let object = b.copy_to_local(first, &mut block);
        block.extend(b.repeat(0..=2, |b| {
            Stmt::when(b.condition(0), [object.clone().assign(instance(b, family)).into()])
        }));
        object
    });
    let checks = |b: &mut Builder| b.repeat(1..=3, |b| check(b, family, &objects, 1));
    let body =
        if b.has_room_for_loop() && b.dice.chance(30) { vec![b.short_loop(checks)] } else { checks(b) };
    block.push(b.catching(body, &[Exception::ClassCast, Exception::ArrayStore, Exception::NullPointer]));
    Some(block)
}

fn any_of(b: &mut Builder, family: &[&'static str]) -> Expr {
    Expr::name(Type::Named(b.dice.pick(family)))
}

fn instance(b: &mut Builder, family: &[&'static str]) -> Expr {
    let new = |text, operand| Expr::library(Type::OBJECT, text, [operand]);
    let object = match b.dice.pick(family) {
        _ if b.dice.chance(6) => return Expr::null(Type::OBJECT),
        array if array.ends_with("[]") => new("new $0 {}", Expr::name(Type::Named(array))),
        "Integer" | "Number" => new("Integer.valueOf($0)", b.readable(Primitive::Int)),
        "Long" => new("Long.valueOf($0)", b.readable(Primitive::Long)),
        "StringBuilder" | "Appendable" => new("new StringBuilder($0)", b.text_literal()),
        _ => match b.root_class() {
            Some(class) if b.dice.chance(30) => b.variable(Type::Object(class)),
            _ => b.variable(Type::String),
        },
    };
    object.upcast(Type::OBJECT)
}

fn check(b: &mut Builder, family: &[&'static str], objects: &[Expr; 2], depth: u32) -> Stmt {
    let first = b.dice.below(2);
    let operands = [objects[first].clone(), any_of(b, family), objects[1 - first].clone()];
    let test = Expr::library(Type::BOOLEAN, b.dice.pick(&TESTS), operands.clone());
    let made = |text| Expr::library(Type::OBJECT, text, operands.clone()).upcast(Type::OBJECT);
    let changed = match b.dice.below(12) {
        0 => made("(($1) $0)"),
        1 => made("$1.class.cast($0)"),
        2 => made("(((Object[]) new $1[] {null})[0] = $0)"),
        3 => made("java.util.Arrays.copyOf(new Object[] {$0, $2}, 2, $1[].class)"),
        4 => made("((Object[]) $0).clone()"),
        5 => instance(b, family),
        6 => return b.observe(objects[0].clone().binary(BinaryOp::Equal, objects[1].clone())),
        7 | 8 if depth > 0 => {
            let [then, otherwise] = [(); 2].map(|()| vec![check(b, family, objects, 0)]);
            return Stmt::If { condition: test, then, otherwise };
        }
        _ => return b.observe(test),
    };
    let change = Stmt::from(b.dice.pick(objects).assign(changed));
    if b.dice.chance(50) { Stmt::when(test, [change]) } else { change }
}
