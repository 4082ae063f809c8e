//! The few operands and constants that one piece of arithmetic is made of.
//!
//! Rewrites such as `(a + b) - b` or `x << c >>> c` need the same operand or related constants twice, which
//! independent draws almost never give.

use crate::generate::Builder;
use crate::program::{BinaryOp, Expr, Primitive};

pub(super) struct Vocabulary {
    /// A type that arithmetic is done in.
    pub ty: Primitive,
    pub terms: Vec<Expr>,
    pub constant: i64,
    pub distance: Expr,
    operators: [BinaryOp; 3],
}

impl Vocabulary {
    /// Its expressions use no variable but those in `terms`.
    pub(super) fn of(b: &mut Builder, ty: Primitive, terms: impl IntoIterator<Item = Expr>) -> Self {
        Self {
            ty,
            terms: terms.into_iter().map(|term| term.cast(ty)).collect(),
            constant: b.integer(ty),
            distance: b.shift_distance(ty),
            operators: [b.operator(ty), b.operator(ty), b.operator(ty)],
        }
    }

    pub(super) fn of_variables(b: &mut Builder) -> Self {
        let narrow = b.numeric_type();
        let ty = narrow.promoted();
        let terms = [b.readable(narrow), b.readable(ty), b.readable(ty)];
        let mut words = Self::of(b, ty, terms);
        if b.dice.chance(20) {
            words.distance = b.readable(Primitive::Int);
        }
        words
    }

    pub(super) fn tree(&self, b: &mut Builder, depth: u32) -> Expr {
        let op = b.dice.pick(&self.operators);
        match b.dice.below(12) {
            _ if depth == 0 => b.dice.pick(&self.terms),
            0 | 1 => b.dice.pick(&self.terms),
            2 => self.tree(b, depth - 1).unary(b.unary_operator(self.ty)),
            3 if let Some(call) = b.library_call_on(self.ty, |b| self.operand(b, depth - 1)) => {
                call.cast(self.ty)
            }
            _ if op.is_shift() => self.tree(b, depth - 1).binary(op, self.related_distance(b)),
            4 if !op.is_division() => self.related_constant(b).binary(op, self.tree(b, depth - 1)),
            _ => {
                let (left, right) = (self.tree(b, depth - 1), self.operand(b, depth - 1));
                b.combine(left, op, right)
            }
        }
    }

    fn operand(&self, b: &mut Builder, depth: u32) -> Expr {
        if b.dice.chance(45) { self.related_constant(b) } else { self.tree(b, depth.min(1)) }
    }

    pub(super) fn related_constant(&self, b: &mut Builder) -> Expr {
        let c = self.constant;
        match b.dice.below(4) {
            0 if self.ty.is_floating() || b.dice.chance(50) => b.literal(self.ty),
            0 => Expr::number(self.ty, b.dice.pick(&[0, 1, -1, 2, self.ty.greatest(), !self.ty.greatest()])),
            _ => Expr::number(
                self.ty,
                b.dice.pick(&[c, c, c, !c, c.wrapping_neg(), c.wrapping_sub(1), c.wrapping_add(1)]),
            ),
        }
    }

    pub(super) fn related_distance(&self, b: &mut Builder) -> Expr {
        match b.dice.below(6) {
            0 => Expr::int(self.ty.bits().into()).binary(BinaryOp::Subtract, self.distance.clone()),
            1 => self.distance.clone().with(BinaryOp::And, b.dice.pick(&[15, 31, 63])),
            2 => b.shift_distance(self.ty),
            _ => self.distance.clone(),
        }
    }
}
