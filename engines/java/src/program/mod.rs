//! The typed model of a program, which the generator builds, the reducer shrinks and the printer prints.
//!
//! Every variable is declared ahead of all statements that could use it, so any statement can be deleted or
//! moved out of its block and the program still compiles.

mod expr;
mod stmt;
mod types;

pub(crate) use self::expr::{BinaryOp, Expr, Literal, Op, UnaryOp};
pub(crate) use self::stmt::{Block, Case, Exception, Exit, Loop, LoopForm, Stmt};
pub(crate) use self::types::{Primitive, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MethodId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ClassId(pub usize);

/// Its entry point, `run(input)`, resets all state from the input, executes `calls`, and returns a checksum.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Program {
    pub variables: Vec<Variable>,
    pub classes: Vec<Class>,
    pub methods: Vec<Method>,
    pub calls: Vec<Expr>,
    pub inputs: Inputs,
    /// The Java whose language and library it may use.
    pub release: u32,
    /// Whether the checksum is a plain sum, which is easy to read but can miss a wrong value.
    pub plain_sum: bool,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Style {
    /// Whether threads share variables. Results then vary, so `run` keeps them to itself and returns 0.
    pub races: bool,
    /// Whether `main` also calls `run` with each of its arguments.
    pub takes_arguments: bool,
    pub margins: Option<Margins>,
}

/// In columns.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Margins {
    pub width: usize,
    pub max_indent: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inputs {
    /// The compiler's profile comes from these.
    pub warm: Vec<i32>,
    /// These first meet the code once it is compiled.
    pub surprising: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variable {
    pub ty: Type,
    pub home: Home,
    pub modifier: Option<Modifier>,
    /// Uses no variable but `Op::Input`. A parameter's is what a call passes once its argument is reduced.
    pub initial: Expr,
    /// Whether its last value goes into the checksum.
    pub observed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    /// A static field of the main class, or of a nested one.
    Static(Option<ClassId>),
    /// An instance field of a class that has no parent.
    Field(ClassId),
    Local,
    Parameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Modifier {
    Final,
    Volatile,
}

/// A nested class. Subclasses only override methods, so hashing by the root class sees every field.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Class {
    pub parent: Option<ClassId>,
}

/// Every method first takes an `int` that it never assigns, which is its `Op::Input`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Method {
    pub kind: MethodKind,
    pub synchronized: bool,
    /// How often `run` calls it, with one input after another.
    pub calls: u32,
    pub parameters: Vec<VariableId>,
    pub body: Block,
    pub result: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MethodKind {
    Static,
    Constructor(ClassId),
    /// `overrides` is the root class's method, which calls name.
    Virtual {
        class: ClassId,
        overrides: Option<MethodId>,
    },
}

impl Program {
    /// What every VM runs.
    pub(crate) const OLDEST_RELEASE: u32 = 8;

    pub(crate) fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub(crate) fn method(&self, id: MethodId) -> &Method {
        &self.methods[id.0]
    }

    pub(crate) fn variable_ids(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variables.len()).map(VariableId)
    }

    pub(crate) fn method_ids(&self) -> impl Iterator<Item = MethodId> + use<> {
        (0..self.methods.len()).map(MethodId)
    }

    pub(crate) fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId)
    }

    pub(crate) fn root_of(&self, class: ClassId) -> ClassId {
        self.classes[class.0].parent.map_or(class, |parent| self.root_of(parent))
    }
}

impl Method {
    /// Visits every expression, outer ones first.
    pub(crate) fn each_expr(&self, visit: &mut impl FnMut(&Expr)) {
        self.body.iter().for_each(|statement| statement.each_expr(visit));
        self.result.iter().for_each(|result| result.each(visit));
    }
}
