//! Arguments, as the steps by which the agent builds them.

mod cross;
mod make;
mod shapes;
mod show;
mod vary;

use std::sync::Arc;

use bytes::BufMut;
use serde::{Deserialize, Serialize};

pub(crate) use self::make::{Maker, Seeds, earlier};
pub(crate) use self::shapes::{Shape, Shapes, Workbench};
use crate::interface::{Type, name_in};

/// Chizpurfle's limits on what is made at random.
pub(crate) const MAX_CHARS: usize = 255;
pub(crate) const MAX_ITEMS: usize = 63;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Value {
    /// What its place asks for.
    pub of: Type,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Form {
    Null,
    /// A float or a double is the bits of an `f64`.
    Number(Primitive, i64),
    Text(String),
    /// With the type of its items.
    Array(Type, Vec<Value>),
    /// The first step makes it, and the others are called on it.
    Object(Vec<Step>),
    /// One of a few binders, with its interface.
    Callback(Type, u8),
    /// What the service's method of this name last returned, or else the value.
    Earlier(Arc<str>, Box<Value>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Step {
    /// A [`Member::key`](crate::interface::Member::key).
    pub member: Arc<str>,
    pub arguments: Vec<Value>,
}

/// A step on the service.
pub(crate) type Call = Step;

/// Numbered by their letters in the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub(crate) enum Primitive {
    Boolean = b'Z',
    Byte = b'B',
    Char = b'C',
    Short = b'S',
    Int = b'I',
    Long = b'J',
    Float = b'F',
    Double = b'D',
}

impl Primitive {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Boolean => 1,
            Self::Byte => 8,
            Self::Char | Self::Short => 16,
            Self::Int => 32,
            Self::Long | Self::Float | Self::Double => 64,
        }
    }

    pub(crate) fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// As a cast in Java would leave it.
    pub(crate) fn with_bits(self, bits: i64) -> Form {
        let spare = 64 - self.bits();
        let bits = match self {
            Self::Boolean | Self::Char => ((bits as u64) << spare >> spare) as i64,
            Self::Float => f64::from(real(bits) as f32).to_bits() as i64,
            _ => bits << spare >> spare,
        };
        Form::Number(self, bits)
    }

    pub(crate) fn with_real(self, value: f64) -> Form {
        self.with_bits(if self.is_real() { value.to_bits() as i64 } else { value as i64 })
    }

    pub(crate) fn with_integer(self, value: i64) -> Form {
        if self.is_real() { self.with_real(value as f64) } else { self.with_bits(value) }
    }
}

pub(crate) fn real(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

/// The class of a type, without its arguments.
fn erased(of: &str) -> &str {
    of.split('<').next().unwrap_or(of)
}

/// Where a value is among some arguments: its index at each level.
pub(crate) type Path = Vec<usize>;

impl Value {
    fn parts(&self) -> Vec<&Value> {
        match &self.form {
            Form::Array(_, items) => items.iter().collect(),
            Form::Object(steps) => steps.iter().flat_map(|step| &step.arguments).collect(),
            _ => Vec::new(),
        }
    }

    fn part_mut(&mut self, index: usize) -> Option<&mut Value> {
        match &mut self.form {
            Form::Array(_, items) => items.get_mut(index),
            Form::Object(steps) => steps.iter_mut().flat_map(|step| &mut step.arguments).nth(index),
            _ => None,
        }
    }

    /// As `Values.java` reads it.
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        match &self.form {
            Form::Null => out.put_u8(b'0'),
            Form::Number(primitive, bits) => {
                out.put_u8(*primitive as u8);
                out.put_i64(*bits);
            }
            Form::Text(text) => write_tagged(b'T', text, out),
            Form::Array(of, items) => {
                write_tagged(b'[', erased(of), out);
                write_all(items, out);
            }
            Form::Object(steps) => {
                steps[0].write(b'O', out);
                out.put_u32(steps.len() as u32 - 1);
                for step in &steps[1..] {
                    write_text(&step.member, out);
                    write_all(&step.arguments, out);
                }
            }
            Form::Callback(interface, number) => {
                write_tagged(b'K', interface, out);
                out.put_u8(*number);
            }
            Form::Earlier(method, otherwise) => {
                write_tagged(b'E', method, out);
                otherwise.write(out);
            }
        }
    }
}

impl Step {
    pub(crate) fn name(&self) -> &str {
        name_in(&self.member)
    }

    pub(crate) fn write(&self, tag: u8, out: &mut Vec<u8>) {
        write_tagged(tag, &self.member, out);
        write_all(&self.arguments, out);
    }

    /// Its arguments and all that is in them, each before its parts.
    pub(crate) fn values(&self) -> Vec<(Path, &Value)> {
        fn visit<'a>(values: Vec<&'a Value>, path: &[usize], found: &mut Vec<(Path, &'a Value)>) {
            for (index, value) in values.into_iter().enumerate() {
                let path = [path, &[index]].concat();
                found.push((path.clone(), value));
                visit(value.parts(), &path, found);
            }
        }
        let mut found = Vec::new();
        visit(self.arguments.iter().collect(), &[], &mut found);
        found
    }

    /// The path is one of [`Self::values`].
    pub(crate) fn at(&mut self, path: &[usize]) -> &mut Value {
        let argument = &mut self.arguments[path[0]];
        path[1..].iter().fold(argument, |value, &index| value.part_mut(index).expect("a path of this step"))
    }
}

fn write_all(values: &[Value], out: &mut Vec<u8>) {
    out.put_u32(values.len() as u32);
    values.iter().for_each(|value| value.write(out));
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    out.put_u32(text.len() as u32);
    out.put_slice(text.as_bytes());
}

pub(crate) fn write_tagged(tag: u8, text: &str, out: &mut Vec<u8>) {
    out.put_u8(tag);
    write_text(text, out);
}
