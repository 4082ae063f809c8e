//! The keys that weigh types, variables, operators and kinds of expression.

use anyhow::Result;

use super::{Config, checked, meaning, table, total};
use crate::generate::weights::{Expression, Storage, Table, Value, Weights, set, weight_of};
use crate::program::{BinaryOp, Primitive, UnaryOp};

#[rustfmt::skip]
pub(super) const PRIMITIVES: [(&str, Primitive); 8] = {
    use Primitive::*;
    [("boolean", Boolean), ("byte", Byte), ("char", Char), ("short", Short), ("int", Int), ("long", Long), ("float", Float), ("double", Double)]
};

/// Every local is declared at the top of its method, so a block's is a local too.
const STORAGE: [(&str, Storage); 6] = [
    ("local", Storage::Local),
    ("block", Storage::Local),
    ("static", Storage::Static),
    ("static_other", Storage::StaticOfOtherClass),
    ("non_static", Storage::OwnField),
    ("local_other", Storage::FieldOfOtherObject),
];

const KINDS: [(&str, Expression); 10] = [
    ("literal", Expression::Literal),
    ("scalar", Expression::Variable),
    ("field", Expression::Variable),
    ("array", Expression::Element),
    ("oper", Expression::Binary),
    ("assign", Expression::Assign),
    ("cond", Expression::Conditional),
    ("invoc", Expression::Call),
    ("inlinvoc", Expression::Call),
    ("libinvoc", Expression::Library),
];

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    Unary(UnaryOp),
    /// Whether it counts up, and whether it stands in front.
    Step(bool, bool),
    Assign(Option<BinaryOp>),
    AssignReference(Value),
}

#[rustfmt::skip]
const CATEGORIES: [(&str, &[(&str, Operator)]); 12] = {
    use BinaryOp::*;
    use Operator::{Assign as A, AssignReference, Binary as B, Step, Unary as U};
    [
        ("relational", &[("==", B(Equal)), ("!=", B(NotEqual)), ("<", B(Less)), ("<=", B(AtMost)), (">", B(Greater)), (">=", B(AtLeast))]),
        ("boolean", &[
            ("==", B(Equal)), ("!=", B(NotEqual)), ("&", B(And)), ("|", B(Or)), ("^", B(Xor)), ("&&", B(AndThen)), ("||", B(OrElse)),
            ("!", U(UnaryOp::Not)),
        ]),
        ("integral", &[
            ("&", B(And)), ("|", B(Or)), ("^", B(Xor)), ("<<", B(ShiftLeft)), (">>", B(ShiftRight)), (">>>", B(ShiftRightUnsigned)),
            ("~", U(UnaryOp::Complement)),
        ]),
        ("arith", &[("+", B(Add)), ("-", B(Subtract)), ("*", B(Multiply)), ("/", B(Divide)), ("%", B(Remainder))]),
        ("uarith", &[("-", U(UnaryOp::Negate))]),
        ("indecrem_pre", &[("++", Step(true, true)), ("--", Step(false, true))]),
        ("indecrem_post", &[("++", Step(true, false)), ("--", Step(false, false))]),
        ("boolean_assn", &[("=", A(None))]),
        ("integral_assn", &[
            ("=", A(None)), ("&=", A(Some(And))), ("|=", A(Some(Or))), ("^=", A(Some(Xor))), ("<<=", A(Some(ShiftLeft))),
            (">>=", A(Some(ShiftRight))), (">>>=", A(Some(ShiftRightUnsigned))),
        ]),
        ("arith_assn", &[
            ("=", A(None)), ("+=", A(Some(Add))), ("-=", A(Some(Subtract))), ("*=", A(Some(Multiply))), ("/=", A(Some(Divide))),
            ("%=", A(Some(Remainder))),
        ]),
        ("object_assn", &[("=", AssignReference(Value::Object))]),
        ("array_assn", &[("=", AssignReference(Value::Array))]),
    ]
};

/// What a category's weight is multiplied by, so that each of its operators gets a whole share.
const SHARES: u32 = 1000;

pub(super) fn apply(config: &Config, w: &mut Weights) -> Result<()> {
    if let Some(given) = &config.var_types {
        w.storage = table("var_types", given, &STORAGE)?;
    }
    if let Some(given) = &config.types {
        let references = [("Array", Value::Array), ("Object", Value::Object), ("String", Value::String)];
        let known = PRIMITIVES.iter().map(|&(name, ty)| (name, (Value::Primitive, Some(ty))));
        let known: Vec<_> = known.chain(references.map(|(name, value)| (name, (value, None)))).collect();
        let types = table("types", given, &known)?;
        w.values = types.iter().map(|&((value, _), weight)| (value, weight)).collect();
        w.primitives = types.iter().filter_map(|&((_, ty), weight)| Some((ty?, weight))).collect();
    }
    if let Some(given) = &config.ind_kinds {
        w.index_offsets =
            table("ind_kinds", given, &[("-1", Some(-1)), ("0", Some(0)), ("+1", Some(1)), ("any", None)])?;
    }
    if let Some(given) = &config.exp_kind {
        w.expressions = table("exp_kind", given, &KINDS)?;
    }
    w.expressions.iter_mut().for_each(|(_, weight)| *weight *= 100);
    let inlined = checked!(config.p_inl_invoc_expr, 0..=100).unwrap_or(0);
    let calls = checked!(config.p_invoc_expr, 0..=100).unwrap_or(0) + inlined;
    w.expressions.push((Expression::Call, total(&w.expressions) / 100 * calls));
    // Calls that can be inlined need small methods to call.
    if inlined > 0 || config.exp_kind.as_ref().is_some_and(|kinds| kinds.get("inlinvoc") > Some(&0)) {
        w.small_methods = 1.max(*w.small_methods.start())..=w.small_methods.end() + inlined / 10;
    }
    if config.op_cats.is_some() || !config.operators.is_empty() || config.exp_kind.is_some() {
        set_operators(&operators(config)?, w);
    }
    Ok(())
}

/// Each operator's share of its category's weight. What the file does not weigh has equal weights.
fn operators(config: &Config) -> Result<Table<Operator>> {
    for name in config.operators.keys() {
        meaning("operators", name, &CATEGORIES)?;
    }
    let names = CATEGORIES.map(|(name, _)| (name, name));
    let weights = config.op_cats.as_ref().map(|given| table("op_cats", given, &names)).transpose()?;
    let mut all = Table::new();
    for (name, known) in CATEGORIES {
        let own = match config.operators.get(name) {
            Some(given) => table(&format!("operators.{name}"), given, known)?,
            None => known.iter().map(|&(_, operator)| (operator, 1)).collect(),
        };
        let (category, sum) =
            (weights.as_ref().map_or(1, |weights| weight_of(weights, name)), total(&own).max(1));
        all.extend(
            own.into_iter().map(|(operator, weight)| (operator, category * (weight * SHARES).div_ceil(sum))),
        );
    }
    Ok(all)
}

/// Also shares the weight of operations among their kinds, as the operators' weights say.
fn set_operators(all: &Table<Operator>, w: &mut Weights) {
    (w.operators, w.unary_operators, w.steps, w.assignments) = Default::default();
    w.values.iter_mut().for_each(|(_, weight)| *weight *= SHARES);
    for &(operator, weight) in all {
        match operator {
            Operator::Binary(op) => w.operators.push((op, weight)),
            Operator::Unary(op) => w.unary_operators.push((op, weight)),
            Operator::Step(up, prefix) => w.steps.push(((up, prefix), weight)),
            Operator::Assign(op) => w.assignments.push((op, weight)),
            Operator::AssignReference(value) => w.values.push((value, weight)),
        }
    }
    let kinds = vec![
        (Expression::Binary, total(&w.operators)),
        (Expression::Unary, total(&w.unary_operators)),
        (Expression::Step, total(&w.steps)),
        (Expression::Assign, total(&w.assignments)),
    ];
    let (operations, sum) = (weight_of(&w.expressions, Expression::Binary), total(&kinds).max(1));
    set(&mut w.expressions, Expression::Binary, 0);
    let share = |weight| (u64::from(operations) * u64::from(weight) / u64::from(sum)) as u32;
    w.expressions.extend(kinds.into_iter().map(|(kind, weight)| (kind, share(weight))));
}
