//! Chizpurfle's crossovers: on the bits of numbers, and on the parts of all else.

use rand::RngExt;

use super::{Form, Maker, Value};

impl Maker<'_> {
    /// Turns two parents' arguments into their children's: whole ones change sides, or one pair is crossed within.
    pub(crate) fn cross(&mut self, one: &mut [Value], other: &mut [Value]) {
        if one.len() > 1 && self.chance(0.5) {
            self.exchange(one, other);
        } else if !one.is_empty() {
            let index = self.rng.random_range(0..one.len());
            self.cross_within(&mut one[index].form, &mut other[index].form);
        }
    }

    fn cross_within(&mut self, one: &mut Form, other: &mut Form) {
        match (&mut *one, &mut *other) {
            (&mut Form::Number(primitive, left), &mut Form::Number(same, right)) if primitive == same => {
                let (left, right) = if self.chance(0.25) {
                    // The arithmetic crossover.
                    (left & right, left | right)
                } else {
                    let mask = self.mask(primitive.bits() as usize).into_iter();
                    let differing = (left ^ right) & mask.fold(0, |bits, bit| bits << 1 | i64::from(bit));
                    (left ^ differing, right ^ differing)
                };
                (*one, *other) = (primitive.with_bits(left), primitive.with_bits(right));
            }
            (Form::Text(left), Form::Text(right)) => {
                let (mut first, mut second): (Vec<_>, Vec<_>) =
                    (left.chars().collect(), right.chars().collect());
                self.exchange(&mut first, &mut second);
                (*left, *right) = (first.into_iter().collect(), second.into_iter().collect());
            }
            (Form::Array(_, left), Form::Array(_, right)) => self.exchange(left, right),
            (Form::Object(left), Form::Object(right)) if left[0].member == right[0].member => {
                self.exchange(&mut left[1..], &mut right[1..]);
                self.cross(&mut left[0].arguments, &mut right[0].arguments);
            }
            _ => std::mem::swap(one, other),
        }
    }

    fn exchange<T>(&mut self, one: &mut [T], other: &mut [T]) {
        let mask = self.mask(one.len().min(other.len()));
        for ((left, right), _) in one.iter_mut().zip(other).zip(mask).filter(|(_, is_swapped)| *is_swapped) {
            std::mem::swap(left, right);
        }
    }

    /// The places that change sides in a one-point, a two-point or a uniform crossover.
    fn mask(&mut self, length: usize) -> Vec<bool> {
        let start = self.rng.random_range(0..=length);
        let swapped = match self.rng.random_range(0..3) {
            0 => start..length,
            1 => start..self.rng.random_range(start..=length),
            _ => return (0..length).map(|_| self.chance(0.5)).collect(),
        };
        (0..length).map(|place| swapped.contains(&place)).collect()
    }
}
