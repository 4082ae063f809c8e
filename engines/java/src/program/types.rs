//! Java's types, as far as programs use them.

use serde::{Deserialize, Serialize};

use super::ClassId;

/// The numeric ones are ordered by width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    pub(crate) const NUMERIC: [Self; 7] =
        [Self::Byte, Self::Short, Self::Char, Self::Int, Self::Long, Self::Float, Self::Double];

    pub(crate) fn is_floating(self) -> bool {
        self >= Self::Float
    }

    pub(crate) fn is_integral(self) -> bool {
        self != Self::Boolean && !self.is_floating()
    }

    /// The type that arithmetic on this one has.
    pub(crate) fn promoted(self) -> Self {
        if self == Self::Boolean { self } else { self.max(Self::Int) }
    }

    /// What a cast to this type leaves of an integer.
    pub(crate) fn wrap(self, value: i64) -> i64 {
        match self {
            Self::Boolean => value & 1,
            Self::Byte => i64::from(value as i8),
            Self::Short => i64::from(value as i16),
            Self::Char => i64::from(value as u16),
            Self::Int => i64::from(value as i32),
            Self::Long | Self::Float | Self::Double => value,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Boolean => 1,
            Self::Byte => 8,
            Self::Short | Self::Char => 16,
            Self::Int | Self::Float => 32,
            Self::Long | Self::Double => 64,
        }
    }

    /// The greatest value of an integral type. One more wraps to the least.
    pub(crate) fn greatest(self) -> i64 {
        if self == Self::Char { 0xffff } else { i64::MAX >> (64 - self.bits()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Type {
    Void,
    Primitive(Primitive),
    String,
    Array {
        element: Primitive,
        dimensions: u8,
    },
    /// Of a class that has no parent; the object may be of any subclass.
    Object(ClassId),
    /// The interface that declares the virtual methods of such a class.
    Interface(ClassId),
    /// A class of the library, or one that supports programs. Only a shape's own locals have it.
    Named(&'static str),
}

impl Type {
    pub(crate) const BOOLEAN: Self = Self::Primitive(Primitive::Boolean);
    pub(crate) const OBJECT: Self = Self::Named("Object");
    pub(crate) const INT: Self = Self::Primitive(Primitive::Int);

    pub(crate) fn array(element: Primitive) -> Self {
        Self::Array { element, dimensions: 1 }
    }

    pub(crate) fn primitive(self) -> Option<Primitive> {
        if let Self::Primitive(primitive) = self { Some(primitive) } else { None }
    }

    /// What indexing an array yields.
    pub(crate) fn indexed(self) -> Self {
        match self {
            Self::Array { element, dimensions: 1 } => element.into(),
            Self::Array { element, dimensions } => Self::Array { element, dimensions: dimensions - 1 },
            _ => unreachable!("only arrays are indexed"),
        }
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        Self::Primitive(primitive)
    }
}
