//! Constants, drawn to sit on the boundaries where optimisations go wrong.

use super::Builder;
use crate::program::{Expr, Literal, Op, Primitive, Type};

const REAL_EDGES: [f64; 18] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    2.0,
    0.25,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
    5e-324,
    16_777_217.0,
    2_147_483_648.0,
    -2_147_483_649.0,
    9.223_372_036_854_776e18,
];

/// Latin-1 and UTF-16 strings take different paths through every intrinsic.
const TEXTS: [&str; 6] =
    ["", "a", "abc", "ab1", "a longer text, of more than 32 characters", "\\u0100b\\uffff"];

impl Builder {
    pub(super) fn literal(&mut self, ty: Primitive) -> Expr {
        if !ty.is_floating() {
            Expr::number(ty, self.integer(ty))
        } else if self.dice.chance(35) {
            Expr::real(ty, self.dice.pick(&REAL_EDGES))
        } else {
            Expr::real(ty, self.dice.between(-800, 800) as f64 / 8.0)
        }
    }

    pub(super) fn integer(&mut self, ty: Primitive) -> i64 {
        let bits = i64::from(ty.bits());
        let value = match self.dice.below(20) {
            0..=3 => self.dice.between(-1, 2),
            4..=9 => self.dice.between(-20, 70),
            10..=12 => self.near_power_of_two(bits),
            13 => self.near_power_of_two(bits).wrapping_neg(),
            14 | 15 => self.dice.pick(&[0x7f, 0xff, 0x7fff, 0xffff, 0x7fff_ffff, 0xffff_ffff, 31, 63]),
            16 | 17 => ty.greatest().wrapping_add(self.dice.between(-1, 2)),
            18 => self.dice.between(-70_000, 70_000),
            _ => self.dice.any(),
        };
        ty.wrap(self.weights.max_literal.map_or(value, |most| value % most))
    }

    fn near_power_of_two(&mut self, bits: i64) -> i64 {
        (1_i64 << self.dice.between(0, bits - 1)).wrapping_add(self.dice.pick(&[-1, 0, 0, 1]))
    }

    pub(super) fn shift_distance(&mut self, shifted: Primitive) -> Expr {
        let bits = i64::from(shifted.promoted().bits());
        let edges = [0, 1, 8, 16, 24, bits / 2, bits - 1, bits, bits + 1, -1];
        Expr::int(if self.dice.chance(50) { self.dice.pick(&edges) } else { self.dice.between(1, bits - 1) })
    }

    pub(super) fn text_literal(&mut self) -> Expr {
        Expr::new(Type::String, Op::Literal(Literal::Text(self.dice.pick(&TEXTS))), [])
    }
}
