//! Replaces expressions with constants, or with one of their own operands.

use anyhow::Result;
use drover_common::reduce::{Stride, sweep};

use super::walk::values_at;
use crate::program::Program;
use crate::program::{Expr, Op, Primitive, Type};

type Rule = fn(&Expr) -> Option<Expr>;

/// Each gives something smaller of the same type.
const RULES: [(Stride, Rule); 14] = [
    (Stride::All, |expr| constant(expr, 0)),
    (Stride::All, |expr| constant(expr, 1)),
    (Stride::One, |expr| operand(expr, 0)),
    (Stride::One, |expr| operand(expr, 1)),
    (Stride::One, |expr| operand(expr, 2)),
    (Stride::One, |expr| operand(expr, 3)),
    (Stride::One, input),
    (Stride::All, root_object),
    (Stride::One, |expr| constant(expr, -1).filter(|_| is_seeded(expr))),
    (Stride::One, |expr| constant(expr, 0x1234_5678_9abc_def1).filter(|_| is_seeded(expr))),
    (Stride::One, |expr| {
        constant(expr, i64::MIN >> (64 - expr.ty.primitive()?.bits())).filter(|_| is_seeded(expr))
    }),
    (Stride::One, |expr| constant(expr, expr.ty.primitive()?.greatest()).filter(|_| is_seeded(expr))),
    (Stride::One, |expr| real(expr, f64::NAN)),
    (Stride::One, |expr| real(expr, -0.0)),
];

fn constant(expr: &Expr, value: i64) -> Option<Expr> {
    let ty = expr.ty.primitive().filter(|_| !matches!(expr.op, Op::Literal(_)))?;
    Some(Expr::number(ty, value))
}

fn real(expr: &Expr, value: f64) -> Option<Expr> {
    Some(Expr::real(expr.ty.primitive().filter(|ty| ty.is_floating() && is_seeded(expr))?, value))
}

fn operand(expr: &Expr, index: usize) -> Option<Expr> {
    let operand = expr.operands.get(index)?.clone();
    let converted = match (expr.ty, operand.ty) {
        (Type::Primitive(ty), Type::Primitive(from))
            if (ty == Primitive::Boolean) == (from == Primitive::Boolean) =>
        {
            operand.cast(ty)
        }
        (ty, from) if ty == from => operand,
        _ => return None,
    };
    (size(&converted) < size(expr)).then_some(converted)
}

/// A value that the compiler cannot know, with nothing of `Bits` in it.
fn input(expr: &Expr) -> Option<Expr> {
    let input = Expr::input().cast(expr.ty.primitive()?);
    (size(&input) < size(expr) || matches!(expr.op, Op::Variable(_)) && size(&input) == 1).then_some(input)
}

fn root_object(expr: &Expr) -> Option<Expr> {
    match (&expr.op, expr.ty) {
        (Op::New(class), Type::Object(root)) if *class != root => {
            Some(Expr { op: Op::New(root), ..expr.clone() })
        }
        _ => None,
    }
}

fn is_seeded(expr: &Expr) -> bool {
    match expr.op {
        Op::Cast => is_seeded(&expr.operands[0]),
        _ => matches!(expr.op, Op::Library(text) if text.starts_with("Bits.")),
    }
}

fn size(expr: &Expr) -> usize {
    1 + expr.operands.iter().map(size).sum::<usize>()
}

pub(super) fn simplify(
    program: &mut Program,
    keeps: &mut impl FnMut(&Program) -> Result<bool>,
) -> Result<bool> {
    let (mut has_shrunk, mut depth) = (false, 0);
    while !values_at(program, depth).is_empty() {
        for (stride, rule) in RULES {
            let places = |program: &Program| {
                let mut program = program.clone();
                let values = values_at(&mut program, depth).into_iter().enumerate();
                values.filter(|(_, value)| rule(value).is_some()).map(|(place, _)| place).collect()
            };
            let apply = |program: &Program, chosen: &[usize]| {
                let mut program = program.clone();
                for (_, value) in values_at(&mut program, depth)
                    .into_iter()
                    .enumerate()
                    .filter(|(place, _)| chosen.contains(place))
                {
                    *value = rule(value)?;
                }
                Some(program)
            };
            has_shrunk |= sweep(program, stride, places, apply, keeps)?;
        }
        depth += 1;
    }
    Ok(has_shrunk)
}
