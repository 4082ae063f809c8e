//! Draws loops of every width, stride and limit.

use std::ops::RangeInclusive;

use super::Builder;
use super::header::{Bound, Extent, Header};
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
                return self.loop_with((header, extent), body);
            }
        }
        self.index_loop(body)
    }

    /// A loop of a few trips, most often a known number.
    pub(super) fn short_loop(&mut self, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        let (trips, stride) =
            (self.dice.pick(&[1, 1, 2, 2, 3, 4, 6]), self.dice.pick(&[1, 1, 1, -1, -1, 2, -3]));
        let start = self.dice.between(0, 2) + if stride < 0 { -stride * trips } else { 0 };
        let limit = Bound::fixed(Primitive::Int, start + stride * trips);
        let start = if self.dice.chance(25) {
            self.varying_bound(Primitive::Int, start)
        } else {
            Bound::fixed(Primitive::Int, start)
        };
        let comparison = if stride < 0 { BinaryOp::Greater } else { BinaryOp::Less };
        let form = self.dice.weighted(&self.weights.loop_forms, |_| true).unwrap_or(LoopForm::For);
        let header = Header { form, ..Header::plain(Primitive::Int, start, comparison, limit, stride) };
        match header.extent(self.trips_left()) {
            Some(extent) => self.loop_with((header, extent), body),
            None => self.index_loop(body),
        }
    }

    /// A plain `int` loop up as much of an array as fits.
    pub(super) fn index_loop(&mut self, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        self.span_loop(Primitive::Int, 0..=i64::from(self.array_length) - 1, 1, body)
    }

    /// A plain loop over as much of `span` as fits.
    pub(super) fn span_loop(
        &mut self,
        ty: Primitive,
        span: RangeInclusive<i64>,
        stride: i64,
        body: impl FnOnce(&mut Self) -> Block,
    ) -> Stmt {
        let first = *span.start();
        let last = (first + self.trips_left() as i64 * stride.abs() - 1).min(*span.end());
        let mut end = |percent_varying, fixed: i64, least: i64| {
            let bound = if self.dice.chance(percent_varying) {
                Bound::shifted(Expr::input().with(BinaryOp::And, 3).cast(ty), 0..=3, least)
            } else {
                Bound::fixed(ty, fixed)
            };
            self.hide_bound(bound)
        };
        let (low, high) = (end(15, first, first), end(50, last, last - 3));
        let header = match stride {
            ..0 => Header::plain(ty, high, BinaryOp::AtLeast, low, stride),
            _ => Header::plain(ty, low, self.dice.pick(&[BinaryOp::Less, BinaryOp::AtMost]), high, stride),
        };
        let extent = header.extent(self.trips_left()).expect("the bounds were chosen to fit");
        self.loop_with((header, extent), body)
    }

    /// A header that runs to or from the length of an array that stays the same, or one off either end.
    pub(super) fn over_length(&mut self, array: &Expr) -> Option<(Header, Extent)> {
        let (ty, shortest) = (Primitive::Int, i64::from(self.array_length));
        let stride = self.dice.weighted(&self.weights.strides, |stride| stride != 0).unwrap_or(1);
        let low = Bound::fixed(ty, self.dice.pick(&[0, 0, 0, 1, -1]));
        let high = Bound::shifted(
            array.clone().length(),
            shortest..=shortest + 7,
            self.dice.pick(&[0, 0, -1, -1, -2]),
        );
        let header = match stride {
            ..0 => {
                Header::plain(ty, high, self.dice.pick(&[BinaryOp::Greater, BinaryOp::AtLeast]), low, stride)
            }
            _ => Header::plain(ty, low, self.dice.pick(&[BinaryOp::Less, BinaryOp::AtMost]), high, stride),
        };
        let extent = header.extent(self.trips_left()).filter(|_| self.has_room_for_loop())?;
        Some((header, extent))
    }

    /// A loop that is never entered, and would never end but for what its body does.
    pub(super) fn endless_loop(&mut self, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        let header = Header { form: LoopForm::Endless, ..self.header() };
        let mut repeat = self.close_loop(header, Extent { trips: 1, least: i64::MIN, most: i64::MAX }, body);
        repeat.test = Expr::library(Type::BOOLEAN, "Bits.never", []);
        Stmt::Loop(Box::new(repeat))
    }

    pub(super) fn innermost(&self) -> OpenLoop {
        *self.frame.loops.last().expect("a loop is open")
    }

    /// The counter of the innermost loop.
    pub(super) fn counter(&self) -> Expr {
        self.read(self.innermost().counter)
    }

    pub(super) fn loop_with(
        &mut self,
        (header, extent): (Header, Extent),
        body: impl FnOnce(&mut Self) -> Block,
    ) -> Stmt {
        Stmt::Loop(Box::new(self.close_loop(header, extent, body)))
    }

    fn close_loop(&mut self, header: Header, extent: Extent, body: impl FnOnce(&mut Self) -> Block) -> Loop {
        let counter = self.temporary(Expr::number(header.ty, 0));
        let can_continue = matches!(header.form, LoopForm::For | LoopForm::Endless);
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
        header.into_loop(counter, &self.read(counter), body)
    }

    fn hide_bound(&mut self, bound: Bound) -> Bound {
        Bound { expr: self.perhaps_hidden(bound.expr), ..bound }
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
        let (start, limit) =
            (if self.dice.chance(50) { self.hide_bound(start) } else { start }, self.hide_bound(limit));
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
