//! The one table that decides what programs look like.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::shapes::Shape;
use crate::program::{BinaryOp, LoopForm, Primitive, Style, UnaryOp};

/// Entries with relative weights.
pub(crate) type Table<T> = Vec<(T, u32)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weights {
    /// Whether each program switches some entries of the tables off and boosts others.
    pub swarm: bool,

    pub large_methods: RangeInclusive<u32>,
    pub small_methods: RangeInclusive<u32>,
    /// Methods of one shape each.
    pub kernels: RangeInclusive<u32>,
    /// More of them, for the shapes that cost a compiler little.
    pub arithmetic_kernels: RangeInclusive<u32>,
    /// Each has up to two subclasses.
    pub root_classes: RangeInclusive<u32>,
    /// Shared among the large methods.
    pub statements: RangeInclusive<u32>,
    pub max_parameters: u32,
    pub max_call_depth: u32,
    pub max_expression_depth: u32,
    pub max_loop_depth: u32,
    pub max_loop_statements: u32,
    pub max_branch_statements: u32,
    pub max_else_statements: u32,
    pub max_try_statements: u32,
    pub max_dimensions: u8,
    /// How often one call of a method may execute any one of its statements.
    pub max_trips: u64,
    /// Arrays have up to seven elements more than this.
    pub array_lengths: Table<u32>,
    /// Of the lower end of a loop over indices.
    pub max_loop_start: i64,
    /// Integer constants are smaller than this in magnitude.
    pub max_literal: Option<i64>,
    /// How often a hot call is repeated.
    pub hot_calls: RangeInclusive<u32>,
    /// One input in so many reaches a guarded call.
    pub guard_modulus: u32,
    pub memory: Memory,
    pub style: Style,

    pub outside_loops: Table<Statement>,
    pub inside_loops: Table<Statement>,
    /// What divides a weight inside loops for each loop that is open, in percent.
    pub loop_divisors: Table<Statement>,
    pub shapes: Table<Shape>,
    pub arithmetic_shapes: Table<Shape>,
    pub expressions: Table<Expression>,
    pub primitives: Table<Primitive>,
    pub values: Table<Value>,
    pub storage: Table<Storage>,
    pub operators: Table<BinaryOp>,
    pub unary_operators: Table<UnaryOp>,
    /// Whether it is `++`, and whether it stands in front.
    pub steps: Table<(bool, bool)>,
    /// `None` is plain `=`.
    pub assignments: Table<Option<BinaryOp>>,
    pub loop_forms: Table<LoopForm>,
    pub counting: Table<Counting>,
    pub counter_types: Table<Primitive>,
    pub strides: Table<i64>,
    /// Added to a counter that is an index. `None` is an index that is any expression.
    pub index_offsets: Table<Option<i64>>,

    pub percent_reuse: u32,
    pub percent_else: u32,
    pub percent_volatile: u32,
    pub percent_null: u32,
    pub percent_constructor_body: u32,
    pub percent_varying_bound: u32,
    /// Of bounds and offsets, whose range a compiler then does not know.
    pub percent_hidden: u32,
    /// Of programs that may use more than Java 8. The others can be tried on any VM.
    pub percent_newer_java: u32,
    pub percent_big_switch: u32,
    pub percent_packed_switch: u32,
    pub percent_empty_branch: u32,
    pub percent_instance_method: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub percent_big_array: u32,
    pub big_lengths: RangeInclusive<u32>,
    pub max_threads: u32,
    /// For each of the program's statements.
    pub percent_thread: u32,
}

impl Default for Memory {
    fn default() -> Self {
        // ART gives arrays of 12 KiB their own space, and G1 those of half a MiB their own regions.
        Self { percent_big_array: 0, big_lengths: 3000..=400_000, max_threads: 0, percent_thread: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Statement {
    Assign,
    Call,
    If,
    Loop,
    ForEach,
    Switch,
    Try,
    Synchronized,
    Break,
    Continue,
    Return,
    Throw,
    /// Any, by the weights of shapes.
    Shape,
    Of(Shape),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Expression {
    Literal,
    Variable,
    Element,
    Binary,
    Unary,
    Cast,
    Conditional,
    Assign,
    Step,
    Call,
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Value {
    Primitive,
    Array,
    Object,
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Storage {
    Local,
    Static,
    StaticOfOtherClass,
    OwnField,
    FieldOfOtherObject,
}

/// How a loop's counter moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Counting {
    /// By a small stride, among the indices of an array.
    Indices,
    /// By any stride, anywhere in its type's range and best at the ends.
    Edges,
    /// By multiplying, dividing or shifting.
    Geometric,
    /// Round the end of its type's range, or of a mask.
    Wrapping,
}

impl Default for Weights {
    #[rustfmt::skip]
    fn default() -> Self {
        use self::{BinaryOp::*, Primitive::*};
        use self::{Expression as E, Statement as S};
        Self {
            swarm: true,
            large_methods: 1..=2,
            small_methods: 0..=1,
            kernels: 6..=8,
            arithmetic_kernels: 2..=4,
            root_classes: 0..=2,
            statements: 6..=18,
            max_parameters: 3,
            max_call_depth: 3,
            max_expression_depth: 3,
            max_loop_depth: 3,
            max_loop_statements: 5,
            max_branch_statements: 3,
            max_else_statements: 3,
            max_try_statements: 4,
            max_dimensions: 3,
            max_trips: 600,
            array_lengths: vec![(16, 2), (32, 3), (64, 3), (128, 2), (256, 1)],
            max_loop_start: 3,
            max_literal: None,
            hot_calls: 100..=2000,
            guard_modulus: 3,
            memory: Memory::default(),
            style: Style::default(),
            outside_loops: vec![
                (S::Assign, 30), (S::Call, 3), (S::If, 8), (S::Loop, 14), (S::ForEach, 1), (S::Switch, 2),
                (S::Try, 3), (S::Synchronized, 1), (S::Return, 1), (S::Throw, 1), (S::Shape, 20),
            ],
            inside_loops: vec![
                (S::Assign, 45), (S::Call, 2), (S::If, 9), (S::Loop, 12), (S::ForEach, 1), (S::Switch, 2),
                (S::Try, 3), (S::Synchronized, 1), (S::Break, 3), (S::Continue, 3), (S::Return, 1), (S::Throw, 1),
                (S::Shape, 10),
            ],
            loop_divisors: Vec::new(),
            shapes: Shape::default_weights(),
            arithmetic_shapes: Shape::arithmetic_weights(),
            expressions: vec![
                (E::Literal, 8), (E::Variable, 22), (E::Element, 8), (E::Binary, 40), (E::Unary, 4), (E::Cast, 6),
                (E::Conditional, 3), (E::Assign, 1), (E::Step, 2), (E::Call, 3), (E::Library, 6),
            ],
            primitives: vec![(Boolean, 2), (Byte, 3), (Short, 3), (Char, 2), (Int, 20), (Long, 10), (Float, 4), (Double, 4)],
            values: vec![(Value::Primitive, 85), (Value::Array, 6), (Value::Object, 7), (Value::String, 2)],
            storage: vec![
                (Storage::Local, 12), (Storage::Static, 5), (Storage::StaticOfOtherClass, 1), (Storage::OwnField, 12),
                (Storage::FieldOfOtherObject, 3),
            ],
            operators: vec![
                (Add, 14), (Subtract, 12), (Multiply, 8), (Divide, 3), (Remainder, 3), (And, 6), (Or, 4), (Xor, 5),
                (ShiftLeft, 4), (ShiftRight, 4), (ShiftRightUnsigned, 4), (Equal, 4), (NotEqual, 5), (Less, 6),
                (AtMost, 4), (Greater, 6), (AtLeast, 4), (AndThen, 4), (OrElse, 4),
            ],
            unary_operators: vec![(UnaryOp::Negate, 1), (UnaryOp::Complement, 1)],
            steps: vec![((true, true), 1), ((true, false), 1), ((false, true), 1), ((false, false), 1)],
            assignments: vec![
                (None, 30), (Some(Add), 24), (Some(Subtract), 14), (Some(Multiply), 5), (Some(Divide), 1),
                (Some(Remainder), 1), (Some(And), 2), (Some(Or), 2), (Some(Xor), 8), (Some(ShiftLeft), 1),
                (Some(ShiftRight), 1), (Some(ShiftRightUnsigned), 1),
            ],
            loop_forms: vec![(LoopForm::For, 6), (LoopForm::While, 1), (LoopForm::DoWhile, 2)],
            counting: vec![(Counting::Indices, 14), (Counting::Edges, 5), (Counting::Geometric, 1), (Counting::Wrapping, 1)],
            counter_types: vec![(Int, 28), (Long, 8), (Short, 2), (Byte, 1), (Char, 1), (Float, 1), (Double, 1)],
            strides: vec![(1, 20), (-1, 7), (2, 3), (-2, 2), (3, 2), (-3, 2), (4, 1), (7, 1)],
            index_offsets: vec![(Some(0), 8), (Some(1), 3), (Some(-1), 3), (Some(2), 1), (None, 3)],
            percent_reuse: 92,
            percent_else: 50,
            percent_volatile: 4,
            percent_null: 4,
            percent_constructor_body: 25,
            percent_varying_bound: 40,
            percent_hidden: 35,
            percent_newer_java: 60,
            percent_big_switch: 10,
            percent_packed_switch: 65,
            percent_empty_branch: 0,
            percent_instance_method: 0,
        }
    }
}

impl Weights {
    /// Of the statements inside `depth` loops.
    pub(super) fn statements_at(&self, depth: usize) -> Table<Statement> {
        let mut table = if depth == 0 { &self.outside_loops } else { &self.inside_loops }.clone();
        for (kind, weight) in &mut table {
            if let Some((_, divisor)) = self.loop_divisors.iter().find(|(other, _)| other == kind) {
                (0..depth).for_each(|_| *weight = *weight * 100 / divisor);
            }
        }
        table
    }
}

pub(super) fn weight_of<T: PartialEq>(table: &Table<T>, entry: T) -> u32 {
    table.iter().filter(|(other, _)| *other == entry).map(|(_, weight)| weight).sum()
}

pub(super) fn set<T: PartialEq>(table: &mut Table<T>, entry: T, weight: u32) {
    table.retain(|(other, _)| *other != entry);
    table.push((entry, weight));
}
