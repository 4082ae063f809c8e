//! Prints a program as Java. What nothing uses is left out.

mod classes;
mod entry;
mod expr;
mod stmt;
mod support;
mod usage;
mod wrap;

pub(crate) use self::support::uses_heap;
pub(crate) use self::usage::Usage;
use crate::program::{ClassId, Home, MethodId, MethodKind, Primitive, Program, Type, VariableId};

/// The class that fills and hashes values for every program.
const BITS: &str = include_str!("../../../../agents/program/Bits.java");

pub(crate) const BITS_CLASS: &str = "Bits";

/// `Bits` as a file of its own, for a harness to share among programs.
pub(crate) fn shared_bits() -> (String, String) {
    ("Bits.java".to_owned(), BITS.replacen("final class", "public final class", 1))
}

/// All that javac needs of `Bits`, and a tenth of the work.
pub(crate) fn bits_without_bodies() -> (String, String) {
    let members = BITS.lines().filter_map(|line| line.trim().strip_prefix("public static "));
    let declare = |member: &str| match member.split_once(" {") {
        Some((header, _)) => format!("static native {header};\n"),
        None => format!("static {member}\n"),
    };
    ("Bits.java".to_owned(), format!("class Bits {{\n{}}}\n", members.map(declare).collect::<String>()))
}

/// A whole `Test.java`, which needs no other file.
pub(crate) fn standalone(program: &Program) -> String {
    let text = Printer::print(program, "Test", true);
    format!("{}\n{BITS}", program.style.margins.map(|margins| wrap::wrap(&text, margins)).unwrap_or(text))
}

/// A program with no `main`, for a harness that has its own `Bits`. Its other classes are nested in
/// `class_name`, so programs with different names can share a class path.
pub(crate) fn for_harness(program: &Program, class_name: &str) -> String {
    Printer::print(program, class_name, false)
}

struct Printer<'a> {
    program: &'a Program,
    usage: Usage,
    text: String,
    depth: usize,
    /// What the method being printed adds to the checksum before it returns.
    epilogue: Option<String>,
    /// The counters of the enclosing loops.
    loops: Vec<VariableId>,
    /// The variable that `Op::Input` stands for.
    input: &'static str,
}

impl<'a> Printer<'a> {
    fn print(program: &'a Program, class_name: &str, with_main: bool) -> String {
        let usage = Usage::of(program);
        let mut printer = Self {
            program,
            usage,
            text: String::new(),
            depth: 0,
            epilogue: None,
            loops: Vec::new(),
            input: "n",
        };
        printer.braces(&format!("public class {class_name}"), |printer| {
            printer.line("static long sum;");
            printer.members();
            printer.support_classes();
            printer.run_method();
            if with_main {
                printer.main_method();
            }
        });
        printer.text
    }

    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.depth));
        self.text.push_str(line);
        self.text.push('\n');
    }

    fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        self.depth += 1;
        inside(self);
        self.depth -= 1;
    }

    fn braces(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.line(&format!("{head} {{"));
        self.indented(inside);
        self.line("}");
    }

    /// Such as `i3` for an `int`, `da7` for a `double[]` and `o2` for an object.
    fn variable_name(&self, id: VariableId) -> String {
        let letter = |primitive| match primitive {
            Primitive::Boolean => 'z',
            other => other.to_string().remove(0),
        };
        match self.program.variable(id).ty {
            Type::Primitive(primitive) => format!("{}{}", letter(primitive), id.0),
            Type::Array { element, .. } => format!("{}a{}", letter(element), id.0),
            Type::String => format!("text{}", id.0),
            _ => format!("o{}", id.0),
        }
    }

    fn qualified_name(&self, id: VariableId) -> String {
        match self.program.variable(id).home {
            Home::Static(Some(class)) => format!("{}.{}", class_name(class), self.variable_name(id)),
            _ => self.variable_name(id),
        }
    }

    fn declaration(&self, id: VariableId) -> String {
        format!("{} {}", type_name(self.program.variable(id).ty), self.variable_name(id))
    }

    fn method_name(&self, id: MethodId) -> String {
        match self.program.method(id).kind {
            MethodKind::Static => format!("m{}", id.0),
            MethodKind::Constructor(class) => class_name(class),
            MethodKind::Virtual { overrides, .. } => format!("v{}", overrides.unwrap_or(id).0),
        }
    }

    /// The expression that mixes each value into `start`.
    fn checksum(&self, start: &str, values: impl IntoIterator<Item = (Type, String)>) -> String {
        values.into_iter().fold(start.to_owned(), |sum, (ty, value)| match ty {
            Type::Primitive(ty) if self.program.plain_sum => match ty {
                Primitive::Boolean => format!("{sum} + ({value} ? 1 : 0)"),
                _ if ty.is_floating() => format!("{sum} + Double.hashCode({value})"),
                _ => format!("{sum} + {value}"),
            },
            Type::Array { dimensions: 1, .. } if self.program.plain_sum => {
                format!("{sum} + java.util.Arrays.hashCode({value})")
            }
            Type::Array { .. } if self.program.plain_sum => {
                format!("{sum} + java.util.Arrays.deepHashCode({value})")
            }
            Type::String if self.program.plain_sum => format!("{sum} + {value}.hashCode()"),
            Type::Primitive(_) => format!("Bits.mix({sum}, {value})"),
            Type::Object(class) => format!("{}.hash({sum}, {value}, 2)", class_name(class)),
            _ => format!("Bits.hash({sum}, {value})"),
        })
    }

    /// The statement that adds the observed ones of these variables to `sum`, if any is.
    fn observation(&self, variables: impl IntoIterator<Item = VariableId>) -> Option<String> {
        let observed = variables.into_iter().filter(|&id| self.program.variable(id).observed);
        let values: Vec<_> =
            observed.map(|id| (self.program.variable(id).ty, self.qualified_name(id))).collect();
        (!values.is_empty()).then(|| format!("sum = {};", self.checksum("sum", values)))
    }
}

fn class_name(class: ClassId) -> String {
    format!("C{}", class.0)
}

fn type_name(ty: Type) -> String {
    match ty {
        Type::Void => "void".to_owned(),
        Type::Primitive(primitive) => primitive.to_string(),
        Type::String => "String".to_owned(),
        Type::Array { element, dimensions } => format!("{element}{}", "[]".repeat(dimensions.into())),
        Type::Object(class) => class_name(class),
        Type::Interface(class) => format!("I{}", class.0),
        Type::Named(name) => name.to_owned(),
    }
}
