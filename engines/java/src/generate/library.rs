//! Calls into the class library, most of which compilers replace with code of their own.
//!
//! Only methods whose result is specified to the bit are here: no `sin` or `pow`, no `Math.copySign`, which
//! shows a NaN's sign, and no `floatToRawIntBits`.

use super::Builder;
use crate::program::{Expr, Primitive, Type};

/// The result, the call, and the parameters, with types as in JVM descriptors and `T` for `String`.
#[rustfmt::skip]
const CALLS: &[(char, &str, &str)] = &[
    ('I', "Math.abs($0)", "I"), ('I', "Math.min($0, $1)", "II"), ('I', "Math.max($0, $1)", "II"),
    ('J', "Math.abs($0)", "J"), ('J', "Math.min($0, $1)", "JJ"), ('J', "Math.max($0, $1)", "JJ"),
    ('F', "Math.abs($0)", "F"), ('F', "Math.min($0, $1)", "FF"), ('F', "Math.max($0, $1)", "FF"),
    ('D', "Math.abs($0)", "D"), ('D', "Math.min($0, $1)", "DD"), ('D', "Math.max($0, $1)", "DD"),
    ('I', "Math.round($0)", "F"), ('J', "Math.round($0)", "D"), ('D', "Math.sqrt($0)", "D"),
    ('D', "Math.floor($0)", "D"), ('D', "Math.ceil($0)", "D"), ('D', "Math.rint($0)", "D"),
    ('F', "Math.signum($0)", "F"), ('D', "Math.signum($0)", "D"), ('F', "((float) Math.sqrt($0))", "F"),
    ('F', "StrictMath.copySign($0, $1)", "FF"), ('D', "StrictMath.copySign($0, $1)", "DD"),
    ('I', "Math.floorDiv($0, $1 | 1)", "II"), ('I', "Math.floorMod($0, $1 | 1)", "II"),
    ('J', "Math.floorDiv($0, $1 | 1)", "JJ"), ('J', "Math.floorMod($0, $1 | 1)", "JJ"),
    ('I', "Integer.bitCount($0)", "I"), ('I', "Long.bitCount($0)", "J"),
    ('I', "Integer.numberOfLeadingZeros($0)", "I"), ('I', "Long.numberOfLeadingZeros($0)", "J"),
    ('I', "Integer.numberOfTrailingZeros($0)", "I"), ('I', "Long.numberOfTrailingZeros($0)", "J"),
    ('I', "Integer.reverse($0)", "I"), ('J', "Long.reverse($0)", "J"),
    ('I', "Integer.reverseBytes($0)", "I"), ('J', "Long.reverseBytes($0)", "J"),
    ('S', "Short.reverseBytes($0)", "S"), ('C', "Character.reverseBytes($0)", "C"),
    ('I', "Integer.rotateLeft($0, $1)", "II"), ('J', "Long.rotateLeft($0, $1)", "JI"),
    ('I', "Integer.rotateRight($0, $1)", "II"), ('J', "Long.rotateRight($0, $1)", "JI"),
    ('I', "Integer.highestOneBit($0)", "I"), ('J', "Long.highestOneBit($0)", "J"),
    ('I', "Integer.lowestOneBit($0)", "I"), ('J', "Long.lowestOneBit($0)", "J"),
    ('I', "Integer.signum($0)", "I"), ('I', "Long.signum($0)", "J"),
    ('I', "Integer.compare($0, $1)", "II"), ('I', "Long.compare($0, $1)", "JJ"),
    ('I', "Integer.compareUnsigned($0, $1)", "II"), ('I', "Long.compareUnsigned($0, $1)", "JJ"),
    ('I', "Integer.divideUnsigned($0, $1 | 1)", "II"), ('I', "Integer.remainderUnsigned($0, $1 | 1)", "II"),
    ('J', "Integer.toUnsignedLong($0)", "I"), ('I', "Byte.toUnsignedInt($0)", "B"), ('I', "Short.toUnsignedInt($0)", "S"),
    ('I', "Float.compare($0, $1)", "FF"), ('I', "Double.compare($0, $1)", "DD"),
    ('I', "Float.floatToIntBits($0)", "F"), ('J', "Double.doubleToLongBits($0)", "D"),
    ('F', "Float.intBitsToFloat($0)", "I"), ('D', "Double.longBitsToDouble($0)", "J"),
    ('Z', "Float.isNaN($0)", "F"), ('Z', "Double.isInfinite($0)", "D"), ('Z', "Float.isFinite($0)", "F"),
    ('I', "Integer.valueOf($0).intValue()", "I"), ('J', "Long.valueOf($0).longValue()", "J"),
    ('B', "Byte.valueOf($0).byteValue()", "B"), ('C', "Character.valueOf($0).charValue()", "C"),
    ('I', "$0.length()", "T"), ('I', "$0.hashCode()", "T"), ('I', "$0.indexOf($1)", "TC"), ('I', "$0.indexOf($1)", "TT"),
    ('I', "Integer.signum($0.compareTo($1))", "TT"), ('Z', "$0.equals($1)", "TT"),
];

/// These may throw.
#[rustfmt::skip]
const RISKY_CALLS: &[(char, &str, &str)] = &[
    ('I', "Math.addExact($0, $1)", "II"), ('I', "Math.subtractExact($0, $1)", "II"), ('I', "Math.multiplyExact($0, $1)", "II"),
    ('J', "Math.addExact($0, $1)", "JJ"), ('J', "Math.subtractExact($0, $1)", "JJ"), ('J', "Math.multiplyExact($0, $1)", "JJ"),
    ('I', "Math.negateExact($0)", "I"), ('J', "Math.incrementExact($0)", "J"), ('I', "Math.toIntExact($0)", "J"),
    ('C', "$0.charAt($1 & 3)", "TI"),
];

fn type_of(letter: char) -> Type {
    Type::Primitive(match letter {
        'Z' => Primitive::Boolean,
        'B' => Primitive::Byte,
        'S' => Primitive::Short,
        'C' => Primitive::Char,
        'I' => Primitive::Int,
        'J' => Primitive::Long,
        'F' => Primitive::Float,
        'D' => Primitive::Double,
        _ => return Type::String,
    })
}

impl Builder {
    pub(super) fn library_call(&mut self, ty: Primitive, depth: u32) -> Option<Expr> {
        let calls = if self.takes_a_risk() { RISKY_CALLS } else { CALLS };
        let (_, text, parameters) =
            self.dice.pick_any(calls.iter().filter(|(result, ..)| type_of(*result) == ty.into()))?;
        let arguments: Vec<_> =
            parameters.chars().map(|letter| self.value_of(type_of(letter), depth)).collect();
        Some(Expr::library(ty, text, arguments))
    }

    /// A call whose parameters and result are all of one type, on operands that the caller chooses.
    pub(super) fn library_call_on(
        &mut self,
        ty: Primitive,
        mut operand: impl FnMut(&mut Self) -> Expr,
    ) -> Option<Expr> {
        let is_closed = |result: char, parameters: &str| {
            parameters.chars().chain([result]).all(|letter| type_of(letter) == ty.into())
        };
        let (_, text, parameters) = self
            .dice
            .pick_any(CALLS.iter().filter(|(result, _, parameters)| is_closed(*result, parameters)))?;
        let arguments: Vec<_> = parameters.chars().map(|_| operand(self).cast(ty)).collect();
        Some(Expr::library(ty, text, arguments))
    }
}
