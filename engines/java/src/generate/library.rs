//! Calls into the class library, most of which compilers replace with code of their own.
//!
//! Only methods whose result is specified to the bit are here: no `sin` or `pow`, no `Math.copySign` from a
//! real, which shows a NaN's sign, and no `floatToRawIntBits`.

use super::Builder;
use crate::program::{Expr, Primitive, Type};

/// The result, the call, and the parameters, with types as in JVM descriptors and `T` for `String`.
type Call = (char, &'static str, &'static str);

#[rustfmt::skip]
const CALLS: &[Call] = &[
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
    ('J', "Long.divideUnsigned($0, $1 | 1)", "JJ"), ('J', "Long.remainderUnsigned($0, $1 | 1)", "JJ"),
    ('F', "Math.copySign($0, (float) $1)", "FI"), ('D', "Math.copySign($0, (double) $1)", "DJ"),
    ('Z', "Double.isNaN($0)", "D"), ('Z', "Float.isInfinite($0)", "F"), ('Z', "Double.isFinite($0)", "D"),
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
const RISKY_CALLS: &[Call] = &[
    ('I', "Math.addExact($0, $1)", "II"), ('I', "Math.subtractExact($0, $1)", "II"), ('I', "Math.multiplyExact($0, $1)", "II"),
    ('J', "Math.addExact($0, $1)", "JJ"), ('J', "Math.subtractExact($0, $1)", "JJ"), ('J', "Math.multiplyExact($0, $1)", "JJ"),
    ('I', "Math.negateExact($0)", "I"), ('J', "Math.incrementExact($0)", "J"), ('I', "Math.toIntExact($0)", "J"),
    ('J', "Math.negateExact($0)", "J"), ('I', "Math.incrementExact($0)", "I"), ('I', "Math.decrementExact($0)", "I"),
    ('I', "Integer.divideUnsigned($0, $1)", "II"), ('J', "Long.remainderUnsigned($0, $1)", "JJ"),
    ('C', "$0.charAt($1 & 3)", "TI"),
];

/// Each with its first release. A half-precision NaN's bits may vary, so none is ever seen.
#[rustfmt::skip]
const NEWER_CALLS: &[(u32, Call)] = &[
    (9, ('F', "Math.fma($0, $1, $2)", "FFF")), (9, ('D', "Math.fma($0, $1, $2)", "DDD")),
    (9, ('J', "Math.multiplyHigh($0, $1)", "JJ")), (9, ('J', "Math.multiplyFull($0, $1)", "II")),
    (18, ('J', "Math.unsignedMultiplyHigh($0, $1)", "JJ")), (18, ('I', "Math.ceilDiv($0, $1 | 1)", "II")),
    (19, ('I', "Integer.compress($0, $1)", "II")), (19, ('J', "Long.compress($0, $1)", "JJ")),
    (19, ('I', "Integer.expand($0, $1)", "II")), (19, ('J', "Long.expand($0, $1)", "JJ")),
    (20, ('F', "Float.float16ToFloat($0)", "S")), (20, ('F', "Float.float16ToFloat(Float.floatToFloat16($0))", "F")),
    (20, ('S', "Float.floatToFloat16((float) $0)", "I")),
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
        self.call_where(|(result, ..)| type_of(result) == ty.into(), |b, ty| b.value_of(ty, depth))
    }

    pub(super) fn any_library_call(&mut self, argument: impl FnMut(&mut Self, Type) -> Expr) -> Expr {
        self.call_where(|_| true, argument).expect("no table is empty")
    }

    /// A call with any result whose first parameter is of this type, or of its promotion, on the caller's operands.
    pub(super) fn library_call_on(
        &mut self,
        ty: Primitive,
        mut operand: impl FnMut(&mut Self) -> Expr,
    ) -> Option<Expr> {
        let fits = |(.., parameters): Call| {
            parameters.starts_with(|first| [ty.into(), ty.promoted().into()].contains(&type_of(first)))
        };
        self.call_where(fits, |b, ty| {
            operand(b).cast(ty.primitive().expect("only a string's methods take strings"))
        })
    }

    fn call_where(
        &mut self,
        fits: impl Fn(Call) -> bool,
        mut argument: impl FnMut(&mut Self, Type) -> Expr,
    ) -> Option<Expr> {
        let release = self.program.release;
        let newer = NEWER_CALLS.iter().filter(|(first, _)| *first <= release).map(|(_, call)| call);
        let calls: Vec<_> = if self.takes_a_risk() {
            RISKY_CALLS.iter().collect()
        } else {
            CALLS.iter().chain(newer).collect()
        };
        let &(result, text, parameters) =
            self.dice.pick_any(calls.into_iter().filter(|call| fits(**call)))?;
        let arguments: Vec<_> = parameters.chars().map(|letter| argument(self, type_of(letter))).collect();
        Some(Expr::library(type_of(result), text, arguments))
    }
}
