//! Objects and small arrays that stay in their method, or nearly: scalar replacement, and rebuilding them when
//! compiled code is left.

use crate::generate::Builder;
use crate::program::{Block, Expr, Op, Primitive, Stmt, Type, VariableId};

/// Two locals, which may come to hold the same object.
struct Holders {
    both: [Expr; 2],
    /// An object's numeric fields.
    fields: Vec<VariableId>,
    /// An array's.
    length: i64,
}

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let class =
        b.root_class().filter(|&class| b.affords(2 * b.work_to_construct(class)) && b.dice.chance(60));
    let mut fields = class.map(|class| b.fields_of(class, true)).unwrap_or_default();
    fields.retain(|&id| b.program.variable(id).ty.primitive().is_some());
    let ty = class.filter(|_| !fields.is_empty()).map_or(Type::array(b.numeric_type()), Type::Object);
    let both = [(); 2].map(|()| {
        let id = b.temporary(Expr::null(ty));
        b.read(id)
    });
    let holders = Holders { both, fields, length: b.dice.between(2, 8) };
    let mut block: Block =
        holders.both.iter().map(|holder| holder.clone().assign(holders.fresh(b)).into()).collect();
    block.extend(b.repeat(3..=6, |b| holders.step(b, 1)));
    block.extend(b.repeat(2..=3, |b| holders.read(b)));
    Some(block)
}

impl Holders {
    fn one(&self, b: &mut Builder) -> Expr {
        self.both[usize::from(b.dice.chance(30))].clone()
    }

    fn fresh(&self, b: &mut Builder) -> Expr {
        match self.both[0].ty {
            Type::Object(class) => {
                b.spend(b.work_to_construct(class));
                let input = b.readable(Primitive::Int);
                b.new_object(class, input)
            }
            ty => Expr::new(ty, Op::NewArray(vec![self.length as u32]), []),
        }
    }

    fn slot(&self, b: &mut Builder) -> Expr {
        let holder = self.one(b);
        match b.dice.pick_any(&self.fields) {
            Some(&field) => b.read_field(holder, field),
            None => holder.at(Expr::int(b.dice.between(0, self.length.min(3) - 1))),
        }
    }

    fn read(&self, b: &mut Builder) -> Stmt {
        let slot = self.slot(b);
        b.observe(slot)
    }

    fn step(&self, b: &mut Builder, depth: u32) -> Stmt {
        let holder = self.one(b);
        let inner = |b: &mut Builder| b.repeat(1..=2, |b| self.step(b, 0));
        match b.dice.below(16) {
            0..=2 if depth > 0 => Stmt::when(b.condition(0), inner(b)),
            3 if depth > 0 => Stmt::Synchronized { lock: holder, body: [inner(b), b.noise()].concat() },
            4 | 5 if depth > 0 && b.has_room_for_loop() && b.affords(64) => b.short_loop(inner),
            // The object has to be rebuilt from its scalars when this path is first taken.
            6 if self.fields.is_empty() => Stmt::when(b.rare_condition(), [b.observe(holder)]),
            6 => Stmt::when(b.rare_condition(), [b.variable(holder.ty).assign(holder).into()]),
            0 | 1 => holder.assign(self.fresh(b)).into(),
            2 | 7 => holder.assign(self.one(b)).into(),
            8..=10 if self.fields.is_empty() => self.copy(b, holder).into(),
            8 | 11 => self.read(b),
            _ => {
                let slot = self.slot(b);
                b.assignment_to(slot, 1).into()
            }
        }
    }

    /// A short copy becomes loads and stores, or is remembered so that it can be made later.
    fn copy(&self, b: &mut Builder, target: Expr) -> Expr {
        let (ty, source) = (target.ty, self.one(b));
        let count = b.dice.between(1, self.length);
        let [from, to] = [(); 2].map(|()| Expr::int(b.dice.between(0, self.length - count)));
        match b.dice.below(5) {
            0 => target.assign(Expr::library(ty, "$0.clone()", [source])),
            1 => target.assign(Expr::library(
                ty,
                "java.util.Arrays.copyOf($0, $1)",
                [source, Expr::int(self.length)],
            )),
            choice => {
                let is_shared = choice == 2 && self.length <= b.array_length.into();
                let source = if is_shared { b.variable(ty) } else { source };
                Expr::library(
                    Type::Void,
                    "System.arraycopy($0, $1, $2, $3, $4)",
                    [source, from, target, to, Expr::int(count)],
                )
            }
        }
    }
}
