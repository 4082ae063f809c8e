//! Loops that can be vectorised, or nearly can: maps and reductions, mixed widths, and arrays that may alias.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt, Type};

/// How far from the counter an index may be.
const MARGIN: i64 = 3;

struct Lanes {
    ty: Primitive,
    arrays: Vec<Expr>,
    invariant: Expr,
    has_offsets: bool,
}

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    (b.has_room_for_loop() && b.affords(b.array_length.into())).then_some(())?;
    let ty = b.numeric_type();
    let mut block = Block::new();
    // Copied to locals, as a vectoriser needs, which also hides from it whether two are the same.
    let mut local = |b: &mut Builder, value: Expr, initial: Expr| {
        let id = b.temporary(initial);
        block.push(b.read(id).assign(value).into());
        b.read(id)
    };
    let mut arrays: Vec<Expr> = Vec::new();
    for index in 0..b.dice.pick(&[1, 2, 2, 3]) {
        let element = if index > 0 && b.dice.chance(25) { b.numeric_type() } else { ty };
        let mut row = b.row(element);
        if index > 0 && element == ty && b.dice.chance(60) {
            row =
                Expr::input().with(BinaryOp::And, 2).with(BinaryOp::Equal, 0).choose(arrays[0].clone(), row);
        }
        arrays.push(local(b, row, Expr::null(Type::array(element))));
    }
    let invariant = b.value(ty, 0);
    let invariant = local(b, invariant, Expr::number(ty, 0));
    let lanes = Lanes { ty, arrays, invariant, has_offsets: b.dice.chance(60) };
    let stride = b.dice.pick(&[1, 1, 1, 1, 1, 2, -1]);
    block.push(b.index_loop(MARGIN, stride, |b| b.repeat(1..=2, |b| lanes.statement(b))));
    Some(block)
}

impl Lanes {
    fn statement(&self, b: &mut Builder) -> Stmt {
        let value = self.value(b, 2);
        if b.dice.chance(65) {
            return self.element(b).assign(value).into();
        }
        let ty = self.ty.promoted();
        let total = b.shared_local(ty.into());
        let total = b.read(total);
        Stmt::Eval(match b.dice.below(5) {
            0 => {
                let extreme = b.dice.pick(&["Math.min($0, $1)", "Math.max($0, $1)"]);
                total.clone().assign(Expr::library(ty, extreme, [total, value.cast(ty)]))
            }
            1 if ty.is_integral() => {
                total.update(b.dice.pick(&[BinaryOp::Xor, BinaryOp::Or, BinaryOp::And]), value.cast(ty))
            }
            2 => total.update(BinaryOp::Multiply, value),
            _ => total.update(BinaryOp::Add, value),
        })
    }

    fn element(&self, b: &mut Builder) -> Expr {
        let offset = if self.has_offsets && b.dice.chance(50) { b.dice.between(-MARGIN, MARGIN) } else { 0 };
        b.dice.pick(&self.arrays).at(b.counter().plus(offset))
    }

    fn value(&self, b: &mut Builder, depth: u32) -> Expr {
        let op = b.operator(self.ty);
        match b.dice.below(12) {
            0 => self.invariant.clone(),
            1 if depth == 0 => b.literal(self.ty),
            2 if depth == 0 => b.counter().cast(self.ty),
            _ if depth == 0 => self.element(b).cast(self.ty),
            1 => self.value(b, depth - 1).unary(b.unary_operator(self.ty)),
            2 | 3 if let Some(call) = b.library_call_on(self.ty.promoted(), |b| self.value(b, depth - 1)) => {
                call
            }
            _ if op.is_shift() => self.value(b, depth - 1).binary(op, b.shift_distance(self.ty)),
            _ if op.is_division() && self.ty.is_integral() => self.value(b, 0),
            _ => self.value(b, depth - 1).binary(op, self.value(b, 0)),
        }
    }
}
