//! Expressions. Each knows its exact Java type.

use serde::{Deserialize, Serialize};

use super::{ClassId, MethodId, Primitive, Type, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub ty: Type,
    pub op: Op,
    pub operands: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Literal(Literal),
    /// The enclosing method's first parameter.
    Input,
    This,
    Variable(VariableId),
    /// `object.field`
    Field(VariableId),
    /// `array[index]`
    Element,
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// `condition ? a : b`
    Conditional,
    Cast,
    /// `place = value`, or `place op= value`
    Assign(Option<BinaryOp>),
    /// `++` or `--`
    Step {
        up: bool,
        prefix: bool,
    },
    /// The operands are the receiver, if the method is virtual, then its input and its other arguments.
    Call(MethodId),
    /// The operand is the constructor's input.
    New(ClassId),
    /// An array with these lengths, whose elements are zero.
    NewArray(Vec<u32>),
    InstanceOf(ClassId),
    /// The operands' text, joined.
    Concatenate,
    /// A type's name, for the text of a `Library` to use.
    Name(Type),
    /// Java text that binds as tightly as a call, with `$0` to `$9` standing for the operands.
    Library(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    /// Of a boolean or any integral type.
    Integer(i64),
    /// As the bits of an `f64`, so that a NaN equals itself.
    Real(u64),
    Text(&'static str),
    Null,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
pub(crate) enum UnaryOp {
    #[strum(to_string = "-")]
    Negate,
    #[strum(to_string = "~")]
    Complement,
    #[strum(to_string = "!")]
    Not,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
pub(crate) enum BinaryOp {
    #[strum(to_string = "+")]
    Add,
    #[strum(to_string = "-")]
    Subtract,
    #[strum(to_string = "*")]
    Multiply,
    #[strum(to_string = "/")]
    Divide,
    #[strum(to_string = "%")]
    Remainder,
    #[strum(to_string = "&")]
    And,
    #[strum(to_string = "|")]
    Or,
    #[strum(to_string = "^")]
    Xor,
    #[strum(to_string = "<<")]
    ShiftLeft,
    #[strum(to_string = ">>")]
    ShiftRight,
    #[strum(to_string = ">>>")]
    ShiftRightUnsigned,
    #[strum(to_string = "==")]
    Equal,
    #[strum(to_string = "!=")]
    NotEqual,
    #[strum(to_string = "<")]
    Less,
    #[strum(to_string = "<=")]
    AtMost,
    #[strum(to_string = ">")]
    Greater,
    #[strum(to_string = ">=")]
    AtLeast,
    #[strum(to_string = "&&")]
    AndThen,
    #[strum(to_string = "||")]
    OrElse,
}

impl BinaryOp {
    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned)
    }

    pub(crate) fn is_division(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }
}

impl Expr {
    pub(crate) fn new(ty: impl Into<Type>, op: Op, operands: impl Into<Vec<Expr>>) -> Self {
        Self { ty: ty.into(), op, operands: operands.into() }
    }

    /// The literal of any primitive type that a cast would make of `value`.
    pub(crate) fn number(ty: Primitive, value: i64) -> Self {
        if ty.is_floating() {
            return Self::real(ty, value as f64);
        }
        Self::new(ty, Op::Literal(Literal::Integer(ty.wrap(value))), [])
    }

    pub(crate) fn int(value: i64) -> Self {
        Self::number(Primitive::Int, value)
    }

    pub(crate) fn real(ty: Primitive, value: f64) -> Self {
        Self::new(ty, Op::Literal(Literal::Real(value.to_bits())), [])
    }

    pub(crate) fn null(ty: Type) -> Self {
        Self::new(ty, Op::Literal(Literal::Null), [])
    }

    pub(crate) fn input() -> Self {
        Self::new(Type::INT, Op::Input, [])
    }

    pub(crate) fn library(ty: impl Into<Type>, text: &'static str, operands: impl Into<Vec<Expr>>) -> Self {
        Self::new(ty, Op::Library(text), operands)
    }

    pub(crate) fn name(ty: Type) -> Self {
        Self::new(Type::Void, Op::Name(ty), [])
    }

    /// Zero, false or null.
    pub(crate) fn blank(ty: Type) -> Self {
        ty.primitive().map_or(Self::null(ty), |ty| Self::number(ty, 0))
    }

    /// The value of an integral literal.
    pub(crate) fn integer(&self) -> Option<i64> {
        if let Op::Literal(Literal::Integer(value)) = self.op { Some(value) } else { None }
    }

    pub(crate) fn primitive(&self) -> Primitive {
        self.ty.primitive().expect("a primitive operand")
    }

    pub(crate) fn unary(self, op: UnaryOp) -> Self {
        Self::new(self.primitive().promoted(), Op::Unary(op), [self])
    }

    pub(crate) fn binary(self, op: BinaryOp, right: Self) -> Self {
        let ty = match op {
            _ if op >= BinaryOp::Equal => Primitive::Boolean,
            _ if op.is_shift() => self.primitive().promoted(),
            _ => self.primitive().max(right.primitive()).promoted(),
        };
        Self::new(ty, Op::Binary(op), [self, right])
    }

    /// `self op value`, with a literal of the same width.
    pub(crate) fn with(self, op: BinaryOp, value: i64) -> Self {
        let ty = if op.is_shift() { Primitive::Int } else { self.primitive().promoted() };
        self.binary(op, Self::number(ty, value))
    }

    pub(crate) fn plus(self, offset: i64) -> Self {
        match offset {
            0 => self,
            ..0 => self.with(BinaryOp::Subtract, offset.wrapping_neg()),
            _ => self.with(BinaryOp::Add, offset),
        }
    }

    /// Converts between any two primitive types.
    pub(crate) fn cast(self, to: Primitive) -> Self {
        match self.primitive() {
            from if from == to => self,
            Primitive::Boolean => self.choose(Self::number(to, 1), Self::number(to, 0)),
            _ if to == Primitive::Boolean => self.with(BinaryOp::Greater, 0),
            _ => Self::new(to, Op::Cast, [self]),
        }
    }

    /// Casts a reference.
    pub(crate) fn upcast(self, to: Type) -> Self {
        Self::new(to, Op::Cast, [self])
    }

    /// `self op right`, with both read as unsigned.
    pub(crate) fn compare_unsigned(self, op: BinaryOp, right: Self) -> Self {
        let is_long = self.primitive().max(right.primitive()) == Primitive::Long;
        let compare =
            if is_long { "Long.compareUnsigned($0, $1)" } else { "Integer.compareUnsigned($0, $1)" };
        Self::library(Type::INT, compare, [self, right]).with(op, 0)
    }

    pub(crate) fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::new(then.ty, Op::Conditional, [self, then, otherwise])
    }

    pub(crate) fn at(self, index: Self) -> Self {
        Self::new(self.ty.indexed(), Op::Element, [self, index])
    }

    pub(crate) fn length(self) -> Self {
        Self::library(Type::INT, "$0.length", [self])
    }

    /// `self = value`, converted if need be.
    pub(crate) fn assign(self, value: Self) -> Self {
        let value = match self.ty {
            Type::Primitive(ty) => value.cast(ty),
            _ => value,
        };
        Self::new(self.ty, Op::Assign(None), [self, value])
    }

    /// `self op= value`
    pub(crate) fn update(self, op: BinaryOp, value: Self) -> Self {
        Self::new(self.ty, Op::Assign(Some(op)), [self, value])
    }

    pub(crate) fn step(self, up: bool, prefix: bool) -> Self {
        Self::new(self.ty, Op::Step { up, prefix }, [self])
    }

    /// Visits this expression and all within it, outer ones first.
    pub(crate) fn each(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.each(visit));
    }
}
