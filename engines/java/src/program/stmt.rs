//! Statements. None makes the next one unreachable, which javac would refuse.

use super::{Expr, VariableId};

pub(crate) type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stmt {
    /// An assignment, a step or a call.
    Eval(Expr),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Loop(Box<Loop>),
    /// Assigns each element of `array` to the variable `element` in turn.
    ForEach {
        element: Expr,
        array: Expr,
        body: Block,
    },
    Switch {
        on: Expr,
        cases: Vec<Case>,
    },
    Try {
        body: Block,
        catches: Vec<(Exception, Block)>,
        finally: Block,
    },
    Synchronized {
        lock: Expr,
        body: Block,
    },
    /// `if (condition) exit;`
    Exit {
        condition: Expr,
        exit: Exit,
    },
}

/// Only `advance` assigns the counter, so the header alone bounds the trips.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    pub form: LoopForm,
    /// It also names the loop in an [`Exit`].
    pub counter: VariableId,
    pub start: Expr,
    pub test: Expr,
    pub advance: Expr,
    pub body: Block,
}

/// The `while` forms advance at the end of their body, so nothing may `continue` them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) enum LoopForm {
    For,
    While,
    DoWhile,
    /// Has no test of its own. Its `test` guards the whole loop, and is never true.
    Endless,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Case {
    /// `None` is the default.
    pub label: Option<Expr>,
    pub body: Block,
    pub falls_through: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Exit {
    Break(VariableId),
    Continue(VariableId),
    Return(Option<Expr>),
    Throw(Exception),
}

/// None is a subclass of another, so a `try` can catch them in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub(crate) enum Exception {
    #[strum(to_string = "ArithmeticException")]
    Arithmetic,
    #[strum(to_string = "IndexOutOfBoundsException")]
    IndexOutOfBounds,
    #[strum(to_string = "NullPointerException")]
    NullPointer,
    #[strum(to_string = "IllegalStateException")]
    IllegalState,
    #[strum(to_string = "NegativeArraySizeException")]
    NegativeArraySize,
    #[strum(to_string = "ClassCastException")]
    ClassCast,
    #[strum(to_string = "ArrayStoreException")]
    ArrayStore,
}

impl Stmt {
    pub(crate) fn when(condition: Expr, then: impl Into<Block>) -> Self {
        Self::If { condition, then: then.into(), otherwise: Vec::new() }
    }

    pub(crate) fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::Eval(_) | Self::Exit { .. } => Vec::new(),
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop(repeat) => vec![&repeat.body],
            Self::ForEach { body, .. } | Self::Synchronized { body, .. } => vec![body],
            Self::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            Self::Try { body, catches, finally } => [body]
                .into_iter()
                .chain(catches.iter().map(|(_, handler)| handler))
                .chain([finally])
                .collect(),
        }
    }

    /// Visits this statement and all within it, outer ones first.
    pub(crate) fn each(&self, visit: &mut impl FnMut(&Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.each(visit));
    }

    /// Visits every expression in and below this statement.
    pub(crate) fn each_expr(&self, visit: &mut impl FnMut(&Expr)) {
        self.each(&mut |statement| {
            let own = match statement {
                Self::Loop(repeat) => vec![&repeat.start, &repeat.test, &repeat.advance],
                Self::ForEach { element, array, .. } => vec![element, array],
                Self::Exit { condition, exit: Exit::Return(Some(result)) } => vec![condition, result],
                Self::Eval(only)
                | Self::If { condition: only, .. }
                | Self::Switch { on: only, .. }
                | Self::Synchronized { lock: only, .. }
                | Self::Exit { condition: only, .. } => vec![only],
                Self::Try { .. } => Vec::new(),
            };
            own.into_iter().for_each(|expr| expr.each(visit));
        });
    }
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Self {
        Self::Eval(expr)
    }
}
