//! Random statements.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Builder;
use super::weights::Statement;
use crate::program::{BinaryOp, Block, Case, Exception, Exit, Expr, Primitive, Stmt, Type};

const USUAL_EXCEPTIONS: [Exception; 4] =
    [Exception::Arithmetic, Exception::IndexOutOfBounds, Exception::NullPointer, Exception::IllegalState];

impl Builder {
    /// At least one statement, and at most `most` or what the method has left.
    pub(super) fn block(&mut self, most: u32) -> Block {
        let mut block = self.statement();
        for _ in 1..self.dice.count(1..=most.max(1)) {
            if self.frame.statements_left > 0 {
                block.extend(self.statement());
            }
        }
        block
    }

    pub(super) fn branch(&mut self) -> Block {
        let is_empty = self.dice.chance(self.weights.percent_empty_branch);
        if is_empty { Block::new() } else { self.block(self.weights.max_branch_statements) }
    }

    /// One statement, or the few that make up a shape.
    pub(super) fn statement(&mut self) -> Block {
        let kind = self.statement_kind();
        self.count_statements(1);
        let statement = match kind {
            Statement::Shape => return self.shape(),
            Statement::Of(shape) => return self.shape_of(shape),
            Statement::Call if let Some(call) = self.call(|_| true, 1) => self.use_result(call),
            Statement::Assign | Statement::Call => self.assignment_statement(),
            Statement::If => Stmt::If {
                condition: self.condition(1),
                then: self.branch(),
                otherwise: if self.dice.chance(self.weights.percent_else) {
                    self.block(self.weights.max_else_statements)
                } else {
                    Block::new()
                },
            },
            Statement::Loop => self.any_loop(|builder| builder.block(builder.weights.max_loop_statements)),
            Statement::ForEach => self.for_each(),
            Statement::Switch => self.switch(),
            Statement::Try => self.attempt(|builder| builder.block(builder.weights.max_try_statements)),
            Statement::Synchronized => {
                let ty = self.root_class().map_or(Type::array(Primitive::Int), Type::Object);
                Stmt::Synchronized { lock: self.variable(ty), body: self.branch() }
            }
            Statement::Break | Statement::Continue | Statement::Return | Statement::Throw => {
                Stmt::Exit { condition: self.rare_condition(), exit: self.exit(kind) }
            }
        };
        vec![statement]
    }

    pub(super) fn count_statements(&mut self, count: u32) {
        self.frame.statements_left -= i64::from(count);
        self.spend(count.into());
    }

    fn statement_kind(&mut self) -> Statement {
        let (has_room_for_loop, frame) = (self.has_room_for_loop(), &self.frame);
        let fits_array = self.affords(4 * u64::from(self.array_length));
        let table = &self.weights.statements_at(frame.loops.len());
        let allowed = |kind| match kind {
            Statement::Assign | Statement::Call => true,
            _ if frame.statements_left <= 0 => false,
            Statement::Loop => has_room_for_loop,
            Statement::ForEach => has_room_for_loop && fits_array,
            Statement::Break => !frame.loops.is_empty(),
            Statement::Continue => frame.loops.iter().any(|open| open.can_continue),
            Statement::Throw => frame.is_guarded,
            Statement::Try | Statement::Shape | Statement::Of(_) | Statement::Return => !frame.is_constructor,
            Statement::If | Statement::Switch | Statement::Synchronized => true,
        };
        self.dice.weighted(table, allowed).unwrap_or(Statement::Assign)
    }

    pub(super) fn assignment_statement(&mut self) -> Stmt {
        let depth = self.depth();
        Stmt::Eval(match self.any_type() {
            Type::Primitive(ty) => self.assignment(ty, depth),
            Type::Array { element, dimensions: 1 } => {
                self.row(element).assign(self.value_of(Type::array(element), 1))
            }
            ty => self.variable(ty).assign(self.value_of(ty, 1)),
        })
    }

    /// A statement through which a value reaches the checksum.
    pub(super) fn use_result(&mut self, value: Expr) -> Stmt {
        Stmt::Eval(match value.ty {
            Type::Void => value,
            Type::BOOLEAN => self.variable(Type::INT).update(BinaryOp::Add, value.cast(Primitive::Int)),
            Type::Primitive(ty) if self.dice.chance(75) => {
                self.variable(ty.promoted().into()).update(BinaryOp::Add, value)
            }
            ty => self.variable(ty).assign(value),
        })
    }

    /// A statement through which every bit of a value reaches the checksum, whatever follows.
    pub(super) fn observe(&mut self, value: Expr) -> Stmt {
        let id = self.frame.digest.unwrap_or_else(|| self.temporary(Expr::number(Primitive::Long, 0)));
        self.program.variables[id.0].observed = true;
        self.frame.digest = Some(id);
        let digest = self.read(id);
        let bits = match value.ty.primitive() {
            Some(Primitive::Float) => Expr::library(Type::INT, "Float.floatToIntBits($0)", [value]),
            Some(Primitive::Double) => Expr::library(Type::INT, "Double.hashCode($0)", [value]),
            Some(Primitive::Boolean) => value.cast(Primitive::Int),
            Some(_) => value,
            None => Expr::library(Primitive::Long, "Bits.hash(0, $0)", [value]),
        };
        digest.clone().assign(digest.with(BinaryOp::Multiply, 31).binary(BinaryOp::Add, bits)).into()
    }

    fn exit(&mut self, kind: Statement) -> Exit {
        let loops = self.frame.loops.iter().filter(|open| kind == Statement::Break || open.can_continue);
        match (kind, self.dice.pick_any(loops.map(|open| open.counter))) {
            (Statement::Break, Some(target)) => Exit::Break(target),
            (Statement::Continue, Some(target)) => Exit::Continue(target),
            (Statement::Throw, _) => Exit::Throw(self.dice.pick(&USUAL_EXCEPTIONS)),
            _ => Exit::Return(self.result(0)),
        }
    }

    fn for_each(&mut self) -> Stmt {
        let ty = self.primitive_where(|_| true);
        let (array, element) = (self.row(ty), self.shared_local(ty.into()));
        let trips = self.frame.trips;
        self.frame.trips *= u64::from(self.array_length);
        let mut body = vec![self.use_result(self.read(element))];
        body.extend(self.branch());
        self.frame.trips = trips;
        Stmt::ForEach { element: self.read(element), array, body }
    }

    /// The value is brought near the labels, and strays past them on both sides.
    fn switch(&mut self) -> Stmt {
        let (count, spacing) = self.switch_size();
        let first =
            if self.dice.chance(70) { self.dice.between(-2, 3) } else { self.integer(Primitive::Int) };
        let mut on = self.readable(Primitive::Int).with(BinaryOp::Remainder, count + 2);
        if spacing != 1 {
            on = on.with(BinaryOp::Multiply, spacing);
        }
        // A big switch has a few bodies, which many labels share.
        self.switch_on(on.plus(first), (0..count).map(|step| first + step * spacing), |builder| {
            if builder.dice.chance((350 / count) as u32) { builder.statement() } else { Block::new() }
        })
    }

    /// How many labels a switch has, and how far apart they are.
    pub(super) fn switch_size(&mut self) -> (i64, i64) {
        let (least, most) = if self.dice.chance(self.weights.percent_big_switch) { (8, 24) } else { (2, 5) };
        let is_packed = self.dice.chance(self.weights.percent_packed_switch);
        (
            self.dice.between(least, most),
            if is_packed { 1 } else { self.dice.pick(&[2, 5, 100, 0x1000_0001]) },
        )
    }

    pub(super) fn switch_on(
        &mut self,
        on: Expr,
        labels: impl Iterator<Item = i64>,
        mut body: impl FnMut(&mut Self) -> Block,
    ) -> Stmt {
        let labels: BTreeSet<_> = labels.map(|label| Primitive::Int.wrap(label)).collect();
        let mut labels: Vec<_> = labels.into_iter().map(|label| Some(Expr::int(label))).collect();
        if self.dice.chance(70) {
            labels.insert(self.dice.below(labels.len() + 1), None);
        }
        let cases = labels.into_iter().map(|label| {
            let body = body(self);
            Case { label, falls_through: self.dice.chance(if body.is_empty() { 70 } else { 25 }), body }
        });
        Stmt::Switch { cases: cases.collect(), on }
    }

    /// A `try` around `body`, in which operations may throw.
    pub(super) fn attempt(&mut self, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        let was_guarded = std::mem::replace(&mut self.frame.is_guarded, true);
        let body = body(self);
        self.frame.is_guarded = was_guarded;
        let mut caught = [USUAL_EXCEPTIONS[0], USUAL_EXCEPTIONS[1]];
        if self.dice.chance(20) {
            caught[self.dice.below(2)] = self.dice.pick(&USUAL_EXCEPTIONS[2..]);
        }
        self.catching(body, &caught)
    }

    pub(super) fn catching(&mut self, body: Block, caught: &[Exception]) -> Stmt {
        let catches = caught.iter().unique().map(|&exception| (exception, self.handler())).collect();
        let finally = if self.dice.chance(15) { vec![self.assignment_statement()] } else { Block::new() };
        Stmt::Try { body, catches, finally }
    }

    fn handler(&mut self) -> Block {
        if self.dice.chance(15) {
            return self.statement();
        }
        let mark = Expr::int(self.dice.between(1, 99));
        vec![self.variable(Type::INT).update(BinaryOp::Add, mark).into()]
    }
}
