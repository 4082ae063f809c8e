//! Arithmetic identities and value ranges.
//!
//! Rewrites such as `(a + b) - b` or `x << c >>> c` need the same operand or related constants twice, which
//! independent draws almost never give. So a tree is grown from a vocabulary of two variables and one constant.

use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::{BinaryOp, Block, Expr, Primitive};

struct Vocabulary {
    ty: Primitive,
    terms: Vec<Expr>,
    constant: i64,
    distance: Expr,
    operators: [BinaryOp; 3],
}

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let narrow = b.numeric_type();
    let ty = narrow.promoted();
    let mut words = Vocabulary {
        ty,
        terms: vec![b.readable(narrow).cast(ty), b.readable(ty)],
        constant: b.integer(ty),
        distance: if b.dice.chance(75) { b.shift_distance(ty) } else { b.readable(Primitive::Int) },
        operators: [b.operator(ty), b.operator(ty), b.operator(ty)],
    };
    // A term whose range the compiler knows.
    if ty.is_integral() && b.dice.chance(50) {
        let op =
            b.dice.pick(&[BinaryOp::And, BinaryOp::Or, BinaryOp::Remainder, BinaryOp::ShiftRightUnsigned]);
        words.terms[1] = words.terms[1].clone().with(op, b.integer(ty) | 1);
    }
    Some(b.repeat(1..=3, |b| {
        let mut value = words.tree(b, 3);
        if b.dice.chance(30) {
            value = value.binary(b.dice.pick(&COMPARISONS), words.tree(b, 1));
        }
        b.use_result(value)
    }))
}

impl Vocabulary {
    fn tree(&self, b: &mut Builder, depth: u32) -> Expr {
        let op = b.dice.pick(&self.operators);
        match b.dice.below(12) {
            _ if depth == 0 => b.dice.pick(&self.terms),
            0 | 1 => b.dice.pick(&self.terms),
            2 => self.tree(b, depth - 1).unary(b.unary_operator(self.ty)),
            3 if let Some(call) = b.library_call_on(self.ty, |b| self.operand(b, depth - 1)) => call,
            _ if op.is_shift() => self.tree(b, depth - 1).binary(op, self.distance(b)),
            4 if !op.is_division() => self.constant(b).binary(op, self.tree(b, depth - 1)),
            _ => {
                let (left, right) = (self.tree(b, depth - 1), self.operand(b, depth - 1));
                left.binary(
                    op,
                    if op.is_division() && self.ty.is_integral() { b.divisor(right) } else { right },
                )
            }
        }
    }

    fn operand(&self, b: &mut Builder, depth: u32) -> Expr {
        if b.dice.chance(45) { self.constant(b) } else { self.tree(b, depth.min(1)) }
    }

    fn constant(&self, b: &mut Builder) -> Expr {
        let c = self.constant;
        match b.dice.below(4) {
            0 if self.ty.is_floating() => b.literal(self.ty),
            0 => Expr::number(self.ty, b.dice.pick(&[0, 1, -1, 2, self.ty.greatest(), !self.ty.greatest()])),
            _ => Expr::number(
                self.ty,
                b.dice.pick(&[c, c, c, !c, c.wrapping_neg(), c.wrapping_sub(1), c.wrapping_add(1)]),
            ),
        }
    }

    fn distance(&self, b: &mut Builder) -> Expr {
        match b.dice.below(6) {
            0 => Expr::int(self.ty.bits().into()).binary(BinaryOp::Subtract, self.distance.clone()),
            1 => self.distance.clone().with(BinaryOp::And, b.dice.pick(&[15, 31, 63])),
            2 => b.shift_distance(self.ty),
            _ => self.distance.clone(),
        }
    }
}
