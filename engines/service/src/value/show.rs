//! Calls as people read them, which is close to Java.

use std::fmt;

use itertools::Itertools;

use super::{Form, Primitive, Step, Value, erased, real};

fn simple(class: &str) -> String {
    erased(class).rsplit('.').next().unwrap_or(class).replace('$', ".")
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let arguments = self.arguments.iter().join(", ");
        match self.name().strip_prefix('.') {
            Some(field) if self.arguments.is_empty() => f.write_str(field),
            Some("CREATOR") => write!(f, "CREATOR.createFromParcel({arguments})"),
            Some(field) => write!(f, "{field} = {arguments}"),
            None => write!(f, "{}({arguments})", self.name()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.form {
            Form::Null => f.write_str("null"),
            Form::Number(Primitive::Boolean, bit) => write!(f, "{}", *bit != 0),
            Form::Number(Primitive::Float, bits) => write!(f, "{:?}", real(*bits) as f32),
            Form::Number(Primitive::Double, bits) => write!(f, "{:?}", real(*bits)),
            Form::Number(_, number) => write!(f, "{number}"),
            Form::Text(text) => write!(f, "{text:?}"),
            Form::Array(of, items) => write!(f, "new {}[] {{{}}}", simple(of), items.iter().join(", ")),
            Form::Object(steps) => {
                let (maker, setters) = (&steps[0], &steps[1..]);
                let class = simple(maker.member.split(' ').next().unwrap_or_default());
                match maker.name() {
                    "<init>" => write!(f, "new {class}({})", maker.arguments.iter().join(", "))?,
                    name if maker.member.ends_with(" this") => write!(f, "{}.{name}()", maker.arguments[0])?,
                    _ => write!(f, "{class}.{maker}")?,
                }
                if setters.is_empty() { Ok(()) } else { write!(f, " {{ {} }}", setters.iter().join("; ")) }
            }
            Form::Callback(interface, number) => write!(f, "<{} {number}>", simple(interface)),
            Form::Earlier(method, _) => write!(f, "<result of {method}>"),
        }
    }
}
