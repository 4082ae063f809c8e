//! Loop headers. Each is run here, for every value that its bounds can take, before a program gets it.

use std::ops::RangeInclusive;

use super::Builder;
use super::weights::Counting;
use crate::program::{BinaryOp, Block, Expr, Loop, LoopForm, Primitive, Stmt, Type, VariableId};

/// A loop whose body is being built.
#[derive(Clone, Copy)]
pub(super) struct OpenLoop {
    pub counter: VariableId,
    /// The counter's range in the body.
    pub least: i64,
    pub most: i64,
    pub can_continue: bool,
}

struct Header {
    form: LoopForm,
    ty: Primitive,
    start: Bound,
    limit: Bound,
    comparison: BinaryOp,
    unsigned: bool,
    /// `counter op= amount`, and then `counter &= mask`.
    advance: (BinaryOp, i64),
    mask: Option<i64>,
}

/// An expression that no loop body changes, and every value that it may have.
struct Bound {
    expr: Expr,
    values: Vec<i64>,
}

impl Bound {
    fn fixed(ty: Primitive, value: i64) -> Self {
        Self { expr: Expr::number(ty, value), values: vec![ty.wrap(value)] }
    }

    fn shifted(expr: Expr, values: RangeInclusive<i64>, offset: i64) -> Self {
        let expr = expr.plus(offset);
        let ty = expr.primitive();
        Self { expr, values: values.map(|value| ty.wrap(value.wrapping_add(offset))).collect() }
    }
}

#[derive(Clone, Copy)]
struct Extent {
    trips: u64,
    least: i64,
    most: i64,
}

impl Header {
    /// `None` if the loop may take more than `most_trips`.
    fn extent(&self, most_trips: u64) -> Option<Extent> {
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

    fn into_loop(self, id: VariableId, counter: &Expr, body: Block) -> Loop {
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
            let is_long = wide.max(self.limit.expr.primitive()) == Primitive::Long;
            let compare =
                if is_long { "Long.compareUnsigned($0, $1)" } else { "Integer.compareUnsigned($0, $1)" };
            Expr::library(Type::INT, compare, [counter.clone(), self.limit.expr]).with(self.comparison, 0)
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

impl Builder {
    fn trips_left(&self) -> u64 {
        (self.weights.max_trips / self.frame.trips).max(1)
    }

    pub(super) fn has_room_for_loop(&self) -> bool {
        self.frame.loops.len() < self.weights.max_loop_depth as usize
    }

    pub(super) fn any_loop(&mut self, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        // Most headers that are refused never end. A few more draws nearly always give one that does.
        for _ in 0..6 {
            let header = self.header();
            if let Some(extent) = header.extent(self.trips_left()) {
                return self.close_loop(header, extent, body);
            }
        }
        self.index_loop(0, 1, body)
    }

    /// A plain `int` loop over as much of an array as fits, which stays `margin` elements from its ends.
    pub(super) fn index_loop(
        &mut self,
        margin: i64,
        stride: i64,
        body: impl FnOnce(&mut Self) -> Block,
    ) -> Stmt {
        let last = (i64::from(self.array_length) - 1 - margin).min(margin + self.trips_left() as i64 - 1);
        let inner_end = |builder: &mut Self| {
            let slack = Expr::input().with(BinaryOp::And, 3);
            if builder.dice.chance(50) {
                Bound::shifted(slack, 0..=3, last - 3)
            } else {
                Bound::fixed(Primitive::Int, last)
            }
        };
        let (start, comparison, limit) = match stride {
            ..0 => (inner_end(self), BinaryOp::AtLeast, Bound::fixed(Primitive::Int, margin)),
            _ => (
                Bound::fixed(Primitive::Int, margin),
                self.dice.pick(&[BinaryOp::Less, BinaryOp::AtMost]),
                inner_end(self),
            ),
        };
        let advance = (BinaryOp::Add, stride);
        let header = Header {
            form: LoopForm::For,
            ty: Primitive::Int,
            start,
            limit,
            comparison,
            unsigned: false,
            advance,
            mask: None,
        };
        let extent = header.extent(self.trips_left()).expect("the bounds were chosen to fit");
        self.close_loop(header, extent, body)
    }

    /// The counter of the innermost loop.
    pub(super) fn counter(&self) -> Expr {
        self.read(self.frame.loops.last().expect("a loop is open").counter)
    }

    fn close_loop(&mut self, header: Header, extent: Extent, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        let counter = self.temporary(Expr::number(header.ty, 0));
        let can_continue = header.form == LoopForm::For;
        self.frame.loops.push(OpenLoop { counter, least: extent.least, most: extent.most, can_continue });
        self.frame.trips *= extent.trips;
        let body = body(self);
        self.frame.trips /= extent.trips;
        self.frame.loops.pop();
        // A counter that is used after its loop is compiled differently from one that is not.
        if self.dice.chance(35) {
            self.program.variables[counter.0].observed = true;
            self.frame.locals.push(counter);
        }
        Stmt::Loop(Box::new(header.into_loop(counter, &self.read(counter), body)))
    }

    fn header(&mut self) -> Header {
        let counting = self.dice.weighted(&self.weights.counting, |_| true).unwrap_or(Counting::Indices);
        // Only small whole numbers behave the same in a real counter as in `Header::next`.
        let fits = |ty: Primitive| counting == Counting::Indices || ty.is_integral();
        let ty = self.dice.weighted(&self.weights.counter_types, fits).unwrap_or(Primitive::Int);
        let form = self.dice.weighted(&self.weights.loop_forms, |_| true).unwrap_or(LoopForm::For);
        // Loops of no, one or two trips fold away late, and leave the oddest graphs behind.
        let most = self.trips_left().min(self.array_length.into()) as i64;
        let trips =
            if self.dice.chance(20) { self.dice.between(0, 3) } else { self.dice.between(most / 4, most) };

        let (start, end, advance, mask) = match counting {
            Counting::Indices => self.among_indices(trips),
            Counting::Edges => self.at_edges(ty, trips),
            Counting::Geometric => self.geometric(ty),
            Counting::Wrapping => self.wrapping(ty, trips),
        };
        let is_rising = advance.1 > 0 && !matches!(advance.0, BinaryOp::Divide | BinaryOp::ShiftRight);
        let comparison = match self.dice.below(8) {
            0 => BinaryOp::NotEqual,
            1 | 2 => [BinaryOp::AtLeast, BinaryOp::AtMost][usize::from(is_rising)],
            _ => [BinaryOp::Greater, BinaryOp::Less][usize::from(is_rising)],
        };
        let bound_type = if ty == Primitive::Long { ty } else { Primitive::Int };
        let limit_type = if self.dice.chance(6) { Primitive::Long } else { bound_type };
        let (start, limit) = match self.dice.below(3) {
            _ if !self.dice.chance(self.weights.percent_varying_bound) => {
                (Bound::fixed(bound_type, start), Bound::fixed(limit_type, end))
            }
            0 => (self.varying_bound(bound_type, start), Bound::fixed(limit_type, end)),
            _ => (Bound::fixed(bound_type, start), self.varying_bound(limit_type, end)),
        };
        let unsigned = ty.is_integral() && self.dice.chance(4);
        Header { form, ty, start, limit, comparison, unsigned, advance, mask }
    }

    /// A bound near `value` that depends on the method's input, or an outer loop's counter as it is.
    fn varying_bound(&mut self, ty: Primitive, value: i64) -> Bound {
        let is_small = |value: i64| (-300..300).contains(&value);
        let outer = self.frame.loops.iter().filter(|open| is_small(open.least) && is_small(open.most));
        if let Some(outer) =
            self.dice.pick_any(outer.copied()).filter(|_| is_small(value) && self.dice.chance(60))
        {
            return Bound::shifted(
                self.read(outer.counter).cast(ty),
                outer.least..=outer.most,
                self.dice.between(-1, 1),
            );
        }
        let mask = self.dice.pick(&[1, 3, 7, 15]);
        let (slack, values) = match self.dice.below(4) {
            0 => (Expr::input().with(BinaryOp::Remainder, mask + 1), -mask..=mask),
            1 => (
                Expr::library(Type::INT, "Math.max(0, Math.min($0, $1))", [Expr::input(), Expr::int(mask)]),
                0..=mask,
            ),
            _ => (Expr::input().with(BinaryOp::And, mask), 0..=mask),
        };
        Bound::shifted(slack.cast(ty), values, value.wrapping_sub(self.dice.pick(&[0, mask, mask])))
    }

    fn among_indices(&mut self, trips: i64) -> Motion {
        let stride = self.dice.weighted(&self.weights.strides, |stride| stride != 0).unwrap_or(1);
        let low = self.dice.between(0, self.weights.max_loop_start);
        let high = (low + trips * stride.abs()).min(i64::from(self.array_length) - 2);
        let (start, end) = if stride > 0 { (low, high) } else { (high, low) };
        (start, end, (BinaryOp::Add, stride), None)
    }

    fn at_edges(&mut self, ty: Primitive, trips: i64) -> Motion {
        let size = match self.dice.below(4) {
            0 => (ty.greatest() / (trips + 1)).max(1),
            1 => (self.integer(ty) / (trips + 1)).saturating_abs().max(1),
            _ => self.dice.between(1, 9),
        };
        let stride = size * self.dice.pick(&[1, -1]);
        let edge = self.dice.pick(&[ty.greatest(), ty.greatest().wrapping_add(1), 0, i32::MAX.into()]);
        let edge = edge.wrapping_add(self.dice.between(-3, 3));
        let span = stride.wrapping_mul(trips);
        let (start, end) = if self.dice.chance(65) {
            (edge.wrapping_sub(span), edge)
        } else {
            (edge, edge.wrapping_add(span))
        };
        (ty.wrap(start), ty.wrap(end), (BinaryOp::Add, stride), None)
    }

    fn geometric(&mut self, ty: Primitive) -> Motion {
        let (small, large) =
            (self.dice.between(1, 3), ty.greatest() >> self.dice.between(2, i64::from(ty.bits()) - 3));
        match self.dice.below(4) {
            0 => (small, large, (BinaryOp::Multiply, self.dice.between(2, 3)), None),
            1 => (small, large, (BinaryOp::ShiftLeft, 1), None),
            2 => (large, small, (BinaryOp::Divide, self.dice.between(2, 3)), None),
            _ => (large, small, (BinaryOp::ShiftRight, 1), None),
        }
    }

    fn wrapping(&mut self, ty: Primitive, trips: i64) -> Motion {
        let mask = (1 << self.dice.pick(&[7, 8, 15, 16, 24])) - 1;
        let mask = (mask < ty.greatest() && self.dice.chance(50)).then_some(mask);
        let top = mask.unwrap_or(ty.greatest());
        let stride = (top / (trips + 2)).max(1) + self.dice.between(0, 9);
        let end = top - stride / self.dice.between(1, 4);
        (self.dice.between(0, 9), end, (BinaryOp::Add, stride), mask)
    }
}

/// Where a counter starts and ends, how it advances, and its mask.
type Motion = (i64, i64, (BinaryOp, i64), Option<i64>);
