//! The intrinsics that search, compare, copy and encode strings, of one and of two bytes a character.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Primitive, Type};

/// Of two strings, a character, and an index that may be past either end.
const QUESTIONS: [&str; 13] = [
    "$0.indexOf($1)",
    "$0.indexOf($1, $3)",
    "$0.indexOf($2)",
    "$0.indexOf($2, $3)",
    "$0.lastIndexOf($2)",
    "Integer.signum($0.compareTo($1))",
    "Boolean.compare($0.equals($1), false)",
    "Boolean.compare($0.startsWith($1, $3), $0.isEmpty())",
    "$0.hashCode()",
    "$0.concat($1).length()",
    "($3 >= 0 && $3 < $0.length() ? $0.charAt($3) + 1 : 0)",
    "java.util.Arrays.hashCode($0.toCharArray())",
    "java.util.Arrays.hashCode($0.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1))",
];

const CHANGES: [&str; 5] = [
    "new String($0.toCharArray())",
    "$0.substring(Math.min($3 & 7, $0.length()))",
    "$0.substring(0, Math.min($3 & 31, $0.length()))",
    "$0.replace('a', $2)",
    "$0.concat(String.valueOf($2))",
];

/// What one operation costs an interpreter, in statements.
const WORK: u64 = 40;

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.affords(4 * WORK).then(|| b.spend(4 * WORK))?;
    let mut block = Block::new();
    let seed = b.readable(Primitive::Int);
    let first = b.copy_to_local(Expr::library(Type::String, "Bits.text($0)", [seed.clone()]), &mut block);
    let call = |b: &mut Builder, ty: Type, text, second: &Expr| {
        let letter = Expr::number(Primitive::Char, b.dice.pick(&[0x61, 0x62, 0x31, 0xe9, 0x100, 0x161, 0]));
        let letter = if b.dice.chance(25) { b.readable(Primitive::Char) } else { letter };
        let index = b.readable(Primitive::Int).with(BinaryOp::Remainder, 40);
        let (one, other) = if b.dice.chance(75) { (&first, second) } else { (second, &first) };
        Expr::library(ty, text, [one.clone(), other.clone(), letter, index])
    };
    let second = match (b.dice.below(4), b.dice.pick(&CHANGES)) {
        (0, _) => b.text_literal(),
        (1, _) => Expr::library(Type::String, "Bits.text($0)", [seed.plus(1)]),
        (_, change) => call(b, Type::String, change, &first),
    };
    let second = b.copy_to_local(second, &mut block);
    block.extend(b.repeat(2..=3, |b| {
        let question = b.dice.pick(&QUESTIONS);
        let answer = call(b, Type::INT, question, &second);
        b.observe(answer)
    }));
    Some(block)
}
