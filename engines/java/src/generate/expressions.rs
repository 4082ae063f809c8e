//! Random expressions of a given type.

use super::Builder;
use super::weights::Expression;
use crate::program::{BinaryOp, Expr, Op, Primitive, Type, UnaryOp};

pub(super) const COMPARISONS: [BinaryOp; 6] = [
    BinaryOp::Equal,
    BinaryOp::NotEqual,
    BinaryOp::Less,
    BinaryOp::AtMost,
    BinaryOp::Greater,
    BinaryOp::AtLeast,
];

/// Whether `op` takes two operands of this type and gives a value of its kind.
pub(super) fn applies(op: BinaryOp, ty: Primitive) -> bool {
    match ty {
        Primitive::Boolean => matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor),
        Primitive::Float | Primitive::Double => op <= BinaryOp::Remainder,
        _ => op < BinaryOp::Equal,
    }
}

impl Builder {
    pub(super) fn depth(&mut self) -> u32 {
        self.dice.count(1..=self.weights.max_expression_depth.max(1))
    }

    /// An expression of exactly this type.
    pub(super) fn value(&mut self, ty: Primitive, depth: u32) -> Expr {
        let is_leaf = |kind| matches!(kind, Expression::Literal | Expression::Variable | Expression::Element);
        let kind = self.dice.weighted(&self.weights.expressions, |kind| depth > 0 || is_leaf(kind));
        let below = depth.saturating_sub(1);
        let value = match kind.unwrap_or(Expression::Variable) {
            Expression::Literal => Some(self.literal(ty)),
            // Where it is the only leaf, each index would be another element.
            Expression::Element if self.dice.chance(85) => Some(self.element(ty)),
            Expression::Variable | Expression::Element => None,
            Expression::Binary if ty == Primitive::Boolean => Some(self.condition(below)),
            Expression::Binary => Some(self.arithmetic(ty, below)),
            Expression::Unary => Some(self.value(ty, below).unary(self.unary_operator(ty))),
            Expression::Cast => {
                let from = self.numeric_type();
                Some(self.value(from, below))
            }
            Expression::Conditional => {
                Some(self.condition(0).choose(self.value(ty, below), self.value(ty, below)))
            }
            Expression::Assign => Some(self.assignment(ty, below)),
            Expression::Step if ty == Primitive::Boolean => None,
            Expression::Step => self
                .dice
                .weighted(&self.weights.steps, |_| true)
                .map(|(up, prefix)| self.place(ty).step(up, prefix)),
            Expression::Call => self.call(|result| result.primitive().is_some(), below),
            Expression::Library => self.library_call(ty, below),
        };
        value.unwrap_or_else(|| self.readable(ty)).cast(ty)
    }

    pub(super) fn unary_operator(&mut self, ty: Primitive) -> UnaryOp {
        let fits = |op| op == UnaryOp::Negate || op == UnaryOp::Complement && ty.is_integral();
        match ty {
            Primitive::Boolean => UnaryOp::Not,
            _ => self.dice.weighted(&self.weights.unary_operators, fits).unwrap_or(UnaryOp::Negate),
        }
    }

    pub(super) fn operator(&mut self, ty: Primitive) -> BinaryOp {
        let otherwise = if ty == Primitive::Boolean { BinaryOp::Xor } else { BinaryOp::Add };
        self.dice.weighted(&self.weights.operators, |op| applies(op, ty)).unwrap_or(otherwise)
    }

    fn arithmetic(&mut self, ty: Primitive, depth: u32) -> Expr {
        let op = self.operator(ty);
        self.value(ty, depth).binary(op, self.right_operand(op, ty, depth))
    }

    fn right_operand(&mut self, op: BinaryOp, left: Primitive, depth: u32) -> Expr {
        if op.is_shift() {
            return match self.dice.below(8) {
                0 => self.value(Primitive::Int, depth).with(BinaryOp::And, self.dice.pick(&[7, 15, 31, 63])),
                1 | 2 => self.value(Primitive::Int, depth),
                _ => self.shift_distance(left),
            };
        }
        let mixed = self.primitive_where(|other| other != Primitive::Boolean && other <= left);
        let ty = if left != Primitive::Boolean && self.dice.chance(20) { mixed } else { left.promoted() };
        let right = if self.dice.chance(25) { self.literal(ty) } else { self.value(ty, depth) };
        if op.is_division() && !left.is_floating() { self.divisor(right) } else { right }
    }

    /// `left op right`, for an operator that may be a division.
    pub(super) fn combine(&mut self, left: Expr, op: BinaryOp, right: Expr) -> Expr {
        let may_throw = op.is_division() && left.primitive().max(right.primitive()).is_integral();
        left.binary(op, if may_throw { self.divisor(right) } else { right })
    }

    /// An integer that is not zero, unless an exception is welcome here.
    fn divisor(&mut self, value: Expr) -> Expr {
        let is_safe = matches!(value.op, Op::Literal(_)) && value != Expr::number(value.primitive(), 0);
        if is_safe || self.takes_a_risk() { value } else { value.with(BinaryOp::Or, 1) }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expr {
        let is_logical = |op| op >= BinaryOp::AndThen || applies(op, Primitive::Boolean);
        let op = self
            .dice
            .weighted(&self.weights.operators, |op| COMPARISONS.contains(&op) || depth > 0 && is_logical(op));
        match (op.unwrap_or(BinaryOp::Less), self.dice.below(16)) {
            (_, 0) => self.value(Primitive::Boolean, depth),
            (_, 1) if let Some(test) = self.object_test() => test,
            (op, _) if is_logical(op) => self.condition(depth - 1).binary(op, self.condition(depth - 1)),
            (op, 2..=4) => {
                let ty = self.int_or_long();
                self.readable(ty)
                    .with(BinaryOp::And, self.dice.pick(&[1, 3, 4, 7]))
                    .with(op, self.dice.between(0, 2))
            }
            (op, _) => {
                let ty = self.numeric_type();
                let left = if self.dice.chance(60) { self.readable(ty) } else { self.value(ty, depth) };
                left.binary(op, if self.dice.chance(45) { self.literal(ty) } else { self.value(ty, depth) })
            }
        }
    }

    /// A condition that is seldom true, for statements that would cut a method or a loop short.
    pub(super) fn rare_condition(&mut self) -> Expr {
        if self.dice.chance(20) {
            return self.condition(1);
        }
        let ty = self.int_or_long();
        let bits = self.readable(ty).with(BinaryOp::And, self.dice.pick(&[15, 31, 63]));
        bits.with(BinaryOp::Equal, self.dice.between(3, 15))
    }

    fn object_test(&mut self) -> Option<Expr> {
        let root = self.root_class()?;
        let object = self.variable(Type::Object(root));
        let other = match self.dice.below(4) {
            0 => Expr::null(object.ty),
            1 => self.variable(object.ty),
            _ => return Some(Expr::new(Type::BOOLEAN, Op::InstanceOf(self.class_below(root)), [object])),
        };
        Some(object.binary(self.dice.pick(&[BinaryOp::Equal, BinaryOp::NotEqual]), other))
    }

    pub(super) fn assignment(&mut self, ty: Primitive, depth: u32) -> Expr {
        let place = self.place(ty);
        self.assignment_to(place, depth)
    }

    pub(super) fn assignment_to(&mut self, place: Expr, depth: u32) -> Expr {
        let ty = place.primitive();
        match self
            .dice
            .weighted(&self.weights.assignments, |op| op.is_none_or(|op| applies(op, ty)))
            .flatten()
        {
            Some(op) => place.update(op, self.right_operand(op, ty, depth)),
            None => place.assign(self.value(ty, depth)),
        }
    }

    /// An expression of any type, reference types included.
    pub(super) fn value_of(&mut self, ty: Type, depth: u32) -> Expr {
        let work = self.work_to_make(ty);
        match (ty, self.dice.below(10)) {
            (Type::Primitive(ty), _) => self.value(ty, depth),
            (_, 0 | 1) if depth > 0 => {
                self.condition(0).choose(self.value_of(ty, depth - 1), self.value_of(ty, 0))
            }
            (Type::Object(_), _) if self.dice.chance(self.weights.percent_null) => Expr::null(ty),
            (Type::String, 2..=4) => self.text_literal(),
            (Type::Array { element, dimensions: 1 }, 2 | 3) => self.row(element),
            (_, 5..=7) if self.affords(work) => {
                self.spend(work);
                self.fresh(ty)
            }
            _ => self.variable(ty),
        }
    }

    fn fresh(&mut self, ty: Type) -> Expr {
        match ty {
            Type::Object(class) => {
                let input = self.value(Primitive::Int, 0);
                self.new_object(class, input)
            }
            Type::String => self.concatenation(),
            _ if self.dice.chance(50) => self.new_array(ty),
            _ => Expr::library(ty, "$0.clone()", [self.variable(ty)]),
        }
    }

    /// No part is a string variable, which could grow without bound, or a real, which VMs print differently.
    fn concatenation(&mut self) -> Expr {
        let parts: Vec<_> = (0..self.dice.count(1..=4))
            .map(|_| {
                let ty = self.primitive_where(|ty| !ty.is_floating());
                if self.dice.chance(35) { self.text_literal() } else { self.value(ty, 0) }
            })
            .collect();
        Expr::new(Type::String, Op::Concatenate, parts)
    }
}
