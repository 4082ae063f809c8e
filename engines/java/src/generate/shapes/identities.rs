//! The expressions of `identities.txt`, and their near misses.

use std::iter::Peekable;
use std::sync::LazyLock;

use super::vocabulary::Vocabulary;
use crate::generate::Builder;
use crate::generate::expressions::{COMPARISONS, applies};
use crate::program::{BinaryOp, Block, Expr, Primitive, UnaryOp};

/// The words that make no sense for a real.
const INTEGRAL: &str = "& | ^ << >> >>> not ucmp rotl rotr narrow m MIN MAX";

static PATTERNS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let lines =
        include_str!("identities.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let word = regex::Regex::new(r"[()]|[^ ()]+").expect("a valid pattern");
    let words = |pattern| word.find_iter(pattern).map(|found| found.as_str()).collect();
    lines.flat_map(|line| line.split(';')).map(words).collect()
});

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let mut words = Vocabulary::of_variables(b);
    let mut block = Block::new();
    // A rewrite may be right when parsing, and wrong when an operand turns constant later.
    if b.has_room_for_loop() && b.dice.chance(8) {
        let constant = words.related_constant(b);
        words.terms[b.dice.below(2)] = super::late_constants::reveal(b, constant, &mut block);
    }
    block.extend(b.repeat(4..=7, |b| {
        let value = instance(b, &words);
        b.observe(value)
    }));
    Some(block)
}

/// A number of the vocabulary's type, an `int`, or a condition.
pub(super) fn instance(b: &mut Builder, words: &Vocabulary) -> Expr {
    let is_integral = |word: &&str| INTEGRAL.split(' ').any(|other| other == *word);
    let pattern = loop {
        let pattern = &PATTERNS[b.dice.below(PATTERNS.len())];
        if words.ty.is_integral() || !pattern.iter().any(is_integral) {
            break pattern;
        }
    };
    Reader::new(b, words, pattern).expression()
}

struct Reader<'a> {
    b: &'a mut Builder,
    words: &'a Vocabulary,
    rest: Peekable<std::slice::Iter<'a, &'static str>>,
    /// The exponent of `p`.
    power: i64,
    mask: i64,
}

impl<'a> Reader<'a> {
    fn new(b: &'a mut Builder, words: &'a Vocabulary, pattern: &'a [&'static str]) -> Self {
        let bits = i64::from(words.ty.bits());
        let power = match words.distance.integer() {
            _ if b.dice.chance(25) => b.dice.between(1, 3),
            Some(distance) if b.dice.chance(60) => distance & (bits - 1),
            _ => b.dice.between(0, bits - 1),
        };
        let ones = |count: i64| !(-1_i64 << (count & 63));
        let usual = b.dice.pick(&[5, 6, 7, 8, 15, 16, 31, 32]);
        let mask = b.dice.pick(&[ones(power), !ones(power), ones(bits - power), ones(usual), ones(usual)]);
        let mask = mask.wrapping_add(b.dice.pick(&[0, 0, 0, 0, 0, 0, 1, -1]));
        Self { b, words, rest: pattern.iter().peekable(), power, mask }
    }

    fn expression(&mut self) -> Expr {
        let left = self.atom();
        let Some(&operator) = self.rest.next_if(|word| **word != ")") else { return left };
        let right = self.atom();
        let Ok(op) = operator.parse::<BinaryOp>() else { return self.call(operator, left, right) };
        let ty = left.primitive().max(right.primitive()).promoted();
        match self.b.dice.below(16) {
            0..=2 if ty != Primitive::Boolean && COMPARISONS.contains(&op) => {
                left.binary(self.b.dice.pick(&COMPARISONS), right)
            }
            0 if ty != Primitive::Boolean && applies(op, ty) => {
                let other = self.b.operator(ty);
                self.b.combine(left, other, right)
            }
            3 if !op.is_shift() => self.b.combine(right, op, left),
            _ => self.b.combine(left, op, right),
        }
    }

    fn call(&mut self, name: &str, left: Expr, right: Expr) -> Expr {
        let ty = self.words.ty;
        let (result, text) = match (name, ty) {
            ("min", _) => (ty, "Math.min($0, $1)"),
            ("max", _) => (ty, "Math.max($0, $1)"),
            ("cmp", Primitive::Int) => (ty, "Integer.compare($0, $1)"),
            ("cmp", Primitive::Long) => (Primitive::Int, "Long.compare($0, $1)"),
            ("cmp", Primitive::Float) => (Primitive::Int, "Float.compare($0, $1)"),
            ("cmp", _) => (Primitive::Int, "Double.compare($0, $1)"),
            ("ucmp", Primitive::Int) => (ty, "Integer.compareUnsigned($0, $1)"),
            ("ucmp", _) => (Primitive::Int, "Long.compareUnsigned($0, $1)"),
            ("rotl", Primitive::Int) => (ty, "Integer.rotateLeft($0, $1)"),
            ("rotl", _) => (ty, "Long.rotateLeft($0, $1)"),
            ("rotr", Primitive::Int) => (ty, "Integer.rotateRight($0, $1)"),
            ("rotr", _) => (ty, "Long.rotateRight($0, $1)"),
            _ => unreachable!("identities.txt has no operator {name}"),
        };
        let right = right.cast(if name.starts_with("rot") { Primitive::Int } else { ty });
        Expr::library(result, text, [left.cast(ty), right])
    }

    fn atom(&mut self) -> Expr {
        let (words, ty) = (self.words, self.words.ty);
        match *self.rest.next().expect("a pattern ends in an operand") {
            "(" => {
                let inner = self.expression();
                self.rest.next();
                inner
            }
            "a" | "b" | "c" if self.b.dice.chance(6) => words.tree(self.b, 1),
            "a" => words.terms[0].clone(),
            "b" => words.terms[1].clone(),
            "c" => words.terms[2].clone(),
            "k" if ty.is_integral() => Expr::number(ty, words.constant),
            "k" | "j" => words.related_constant(self.b),
            "p" => Expr::number(ty, 1 << self.power),
            "m" => Expr::number(ty, self.mask),
            "s" => words.distance.clone(),
            "t" => words.related_distance(self.b),
            "w" => Expr::int(self.b.dice.pick(&[ty.bits(), ty.bits(), ty.bits(), 32]).into()),
            "MIN" => Expr::number(ty, !ty.greatest()),
            "MAX" => Expr::number(ty, ty.greatest()),
            "neg" => self.atom().unary(UnaryOp::Negate),
            "not" => self.atom().unary(UnaryOp::Complement),
            "!" => self.atom().unary(UnaryOp::Not),
            "bit" => self.atom().cast(ty),
            "abs" => Expr::library(ty, "Math.abs($0)", [self.atom().cast(ty)]),
            "narrow" => {
                let widths = [Primitive::Byte, Primitive::Short, Primitive::Char, Primitive::Int];
                let narrow = self.b.dice.pick(&widths[..if ty == Primitive::Long { 4 } else { 3 }]);
                self.atom().cast(narrow).cast(ty)
            }
            "if" => self.atom().choose(self.atom().cast(ty), self.atom().cast(ty)),
            "0" if ty.is_floating() && self.b.dice.chance(30) => Expr::real(ty, -0.0),
            number => Expr::number(ty, number.parse().expect("any other word is a number")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::Weights;

    #[test]
    fn every_pattern_is_read_to_its_end() {
        let b = &mut Builder::new(drover_common::testing::seed(), &Weights::default(), 8);
        let words = Vocabulary::of(b, Primitive::Long, vec![Expr::input(); 3]);
        for pattern in PATTERNS.iter() {
            let mut reader = Reader::new(b, &words, pattern);
            reader.expression();
            assert_eq!(reader.rest.next(), None, "{pattern:?}");
        }
    }
}
