//! A loop's header. It is run here, for every value that its bounds can take, before a program gets it.

use std::ops::RangeInclusive;

use crate::program::{BinaryOp, Block, Expr, Loop, LoopForm, Primitive, VariableId};

pub(super) struct Header {
    pub form: LoopForm,
    pub ty: Primitive,
    pub start: Bound,
    pub limit: Bound,
    pub comparison: BinaryOp,
    pub unsigned: bool,
    /// `counter op= amount`, and then `counter &= mask`.
    pub advance: (BinaryOp, i64),
    pub mask: Option<i64>,
}

/// An expression that no loop body changes, and every value that it may have.
pub(super) struct Bound {
    pub expr: Expr,
    pub values: Vec<i64>,
}

impl Bound {
    pub(super) fn fixed(ty: Primitive, value: i64) -> Self {
        Self { expr: Expr::number(ty, value), values: vec![ty.wrap(value)] }
    }

    pub(super) fn shifted(expr: Expr, values: RangeInclusive<i64>, offset: i64) -> Self {
        let expr = expr.plus(offset);
        let ty = expr.primitive();
        Self { expr, values: values.map(|value| ty.wrap(value.wrapping_add(offset))).collect() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub trips: u64,
    pub least: i64,
    pub most: i64,
}

impl Header {
    /// `for (counter = start; counter comparison limit; counter += stride)`
    pub(super) fn plain(
        ty: Primitive,
        start: Bound,
        comparison: BinaryOp,
        limit: Bound,
        stride: i64,
    ) -> Self {
        let advance = (BinaryOp::Add, stride);
        Self { form: LoopForm::For, ty, start, limit, comparison, unsigned: false, advance, mask: None }
    }

    /// `None` if the loop may take more than `most_trips`.
    pub(super) fn extent(&self, most_trips: u64) -> Option<Extent> {
        let mut extent = Extent { trips: 1, least: i64::MAX, most: i64::MIN };
        for (&start, &limit) in itertools::iproduct!(&self.start.values, &self.limit.values) {
            let (mut counter, mut trips) = (self.ty.wrap(start), 0);
            while trips == 0 && self.form == LoopForm::DoWhile || self.holds(counter, limit) {
                trips += 1;
                if trips > most_trips {
                    return None;
                }
                extent = Extent {
                    trips: extent.trips.max(trips),
                    least: extent.least.min(counter),
                    most: extent.most.max(counter),
                };
                counter = self.next(counter);
            }
        }
        Some(if extent.least > extent.most { Extent { least: 0, most: 0, ..extent } } else { extent })
    }

    fn holds(&self, counter: i64, limit: i64) -> bool {
        // Sign extension keeps the unsigned order of ints.
        let order = if self.unsigned {
            counter.cast_unsigned().cmp(&limit.cast_unsigned())
        } else {
            counter.cmp(&limit)
        };
        match self.comparison {
            BinaryOp::Less => order.is_lt(),
            BinaryOp::AtMost => order.is_le(),
            BinaryOp::Greater => order.is_gt(),
            BinaryOp::AtLeast => order.is_ge(),
            _ => order.is_ne(),
        }
    }

    fn next(&self, counter: i64) -> i64 {
        let next = match self.advance {
            (BinaryOp::Multiply, factor) => counter.wrapping_mul(factor),
            (BinaryOp::Divide, divisor) => counter / divisor,
            (BinaryOp::ShiftLeft, distance) => counter << distance,
            (BinaryOp::ShiftRight, distance) => counter >> distance,
            (_, stride) => counter.wrapping_add(stride),
        };
        self.ty.wrap(next & self.mask.unwrap_or(-1))
    }

    pub(super) fn into_loop(self, id: VariableId, counter: &Expr, body: Block) -> Loop {
        let wide = self.ty.promoted();
        let advance = match (self.advance, self.mask) {
            ((_, stride), Some(mask)) => {
                counter.clone().assign(counter.clone().plus(stride).with(BinaryOp::And, mask))
            }
            ((BinaryOp::Add, stride @ (1 | -1)), _) => counter.clone().step(stride == 1, false),
            ((BinaryOp::Add, stride), _) if stride < 0 => {
                counter.clone().update(BinaryOp::Subtract, Expr::number(wide, stride.wrapping_neg()))
            }
            ((op, amount), _) => counter
                .clone()
                .update(op, Expr::number(if op.is_shift() { Primitive::Int } else { wide }, amount)),
        };
        let test = if self.unsigned {
            counter.clone().compare_unsigned(self.comparison, self.limit.expr)
        } else {
            counter.clone().binary(self.comparison, self.limit.expr)
        };
        Loop {
            form: self.form,
            counter: id,
            start: counter.clone().assign(self.start.expr),
            test,
            advance,
            body,
        }
    }
}
