//! What the loops for a vectoriser share: their arrays, which may alias, and the values of one lane.

use super::vocabulary::Vocabulary;
use crate::generate::Builder;
use crate::generate::expressions::{COMPARISONS, applies};
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt, Type};

/// The widest vectors hold 64 bytes, and their loop is unrolled four times more.
const LONG_LENGTHS: [u32; 4] = [48, 80, 150, 400];

/// Each has instructions of its own for every width, so all are as likely.
const OPERATORS: [BinaryOp; 10] = {
    use BinaryOp::*;
    [Add, Subtract, Multiply, Divide, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned]
};

pub(super) struct Lanes {
    pub ty: Primitive,
    arrays: Vec<Expr>,
    length: u32,
    invariant: Expr,
    /// How far from the counter an index may be.
    reach: i64,
    /// Part of some indices, and unknown to the compiler.
    shift: Option<Expr>,
}

impl Lanes {
    /// The statements that set the lanes up go in `block`.
    pub(super) fn new(b: &mut Builder, block: &mut Block) -> Option<Self> {
        (b.has_room_for_loop() && b.affords(b.array_length.into())).then_some(())?;
        let ty = if b.dice.chance(20) { b.numeric_type() } else { b.dice.pick(&Primitive::NUMERIC) };
        let is_long = b.frame.trips == 1 && b.dice.chance(80);
        let length = if is_long { b.dice.pick(&LONG_LENGTHS) } else { b.array_length };
        let mut arrays: Vec<Expr> = Vec::new();
        for index in 0..b.dice.pick(&[1, 2, 2, 2, 3]) {
            let element = if index > 0 && b.dice.chance(25) { b.dice.pick(&Primitive::NUMERIC) } else { ty };
            let mut array = if is_long { b.private_array(element, length) } else { b.row(element) };
            if index > 0 && element == ty && b.dice.chance(70) {
                let at_times = Expr::input().with(BinaryOp::And, 2).with(BinaryOp::Equal, 0);
                array = at_times.choose(arrays[0].clone(), array);
            }
            // In a local, as a vectoriser needs.
            arrays.push(b.copy_to_local(array, block));
        }
        let invariant = b.value(ty, 0);
        let invariant = b.copy_to_local(invariant, block);
        let reach = b.dice.pick(&[0, 1, 1, 2, 3, if is_long { 9 } else { 3 }]);
        let shift = b.dice.chance(15).then(|| b.perhaps_hidden(Expr::input().with(BinaryOp::And, 3)));
        Some(Self { ty, arrays, length, invariant, reach, shift })
    }

    /// A loop in whose body the counter may be raised by less than `stride`'s size.
    pub(super) fn each(
        &self,
        b: &mut Builder,
        stride: i64,
        body: impl FnOnce(&mut Builder) -> Block,
    ) -> Stmt {
        let last =
            i64::from(self.length) - stride.abs() - self.reach - if self.shift.is_some() { 3 } else { 0 };
        let ty = if b.dice.chance(6) { Primitive::Long } else { Primitive::Int };
        b.span_loop(ty, self.reach..=last, stride, body)
    }

    /// What a loop writes is mostly the first array, and what it reads mostly the last.
    pub(super) fn target(&self, b: &mut Builder) -> Expr {
        self.element_of(b, 0)
    }

    fn element(&self, b: &mut Builder) -> Expr {
        self.element_of(b, self.arrays.len() - 1)
    }

    fn element_of(&self, b: &mut Builder, usual: usize) -> Expr {
        let mut index = b.counter().cast(Primitive::Int);
        if let Some(shift) = self.shift.clone().filter(|_| b.dice.chance(50)) {
            index = index.binary(BinaryOp::Add, shift);
        }
        let offset = if b.dice.chance(70) { b.dice.between(-self.reach, self.reach) } else { 0 };
        if b.dice.chance(50) { self.arrays[usual].clone() } else { b.dice.pick(&self.arrays) }
            .at(index.plus(offset))
    }

    /// A vectoriser gives up on a large body, so most values are of one operation.
    pub(super) fn value(&self, b: &mut Builder) -> Expr {
        if b.dice.chance(15) {
            let terms = [self.element(b), self.leaf(b), self.leaf(b)];
            let words = Vocabulary::of(b, self.ty.promoted(), terms);
            return super::identities::instance(b, &words).cast(words.ty);
        }
        let depth = b.dice.pick(&[0, 1, 1, 1, 1, 1, 2]);
        self.tree(b, depth)
    }

    fn leaf(&self, b: &mut Builder) -> Expr {
        match b.dice.below(10) {
            0 | 1 => self.invariant.clone(),
            2 => b.literal(self.ty),
            3 => b.counter().cast(self.ty),
            _ => self.element(b).cast(self.ty),
        }
    }

    fn tree(&self, b: &mut Builder, depth: u32) -> Expr {
        let op =
            b.dice.pick_any(OPERATORS.into_iter().filter(|op| applies(*op, self.ty))).expect("all can add");
        let inner =
            |b: &mut Builder| if depth > 1 { self.tree(b, depth - 1) } else { self.element(b).cast(self.ty) };
        match b.dice.below(14) {
            _ if depth == 0 => self.leaf(b),
            0 => inner(b).unary(b.unary_operator(self.ty)),
            1 => inner(b).cast(b.dice.pick(&Primitive::NUMERIC)).cast(self.ty),
            2 => {
                let condition = inner(b).binary(b.dice.pick(&COMPARISONS), self.leaf(b));
                condition.choose(self.leaf(b), self.leaf(b))
            }
            3..=5 if let Some(call) = b.library_call_on(self.ty, inner) => call.cast(self.ty.promoted()),
            _ if op.is_shift() && b.dice.chance(60) => {
                inner(b).with(op, b.dice.between(1, i64::from(self.ty.bits()) - 1))
            }
            _ if op.is_shift() && b.dice.chance(50) => inner(b).binary(op, b.shift_distance(self.ty)),
            _ if op.is_division() && self.ty.is_integral() => inner(b).binary(BinaryOp::Add, self.leaf(b)),
            _ => inner(b).binary(op, self.leaf(b)),
        }
    }
}

impl Builder {
    /// A filled array that only its maker uses, so that no other loop takes its length for granted.
    fn private_array(&mut self, element: Primitive, length: u32) -> Expr {
        self.frame.cost.work += 2 * u64::from(length);
        let ty = Type::array(element);
        let empty = Expr::new(ty, crate::program::Op::NewArray(vec![length]), []);
        let initial = Expr::library(ty, "Bits.fill($0, $1)", [empty, self.seed()]);
        let id = self.temporary(initial);
        self.program.variables[id.0].observed = true;
        self.read(id)
    }
}
