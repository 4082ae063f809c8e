//! Values that turn out to be constant only after loops or allocations are gone. Code then dies late, when other
//! optimisations have already built on it.

use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.has_room_for_loop().then_some(())?;
    let ty = b.int_or_long();
    let value = if b.dice.chance(70) { b.dice.between(-1, 3) } else { b.integer(ty) };
    let mut block = Block::new();
    let late = reveal(b, Expr::number(ty, value), &mut block);
    let uses = |b: &mut Builder| {
        let test = late.clone().with(b.dice.pick(&COMPARISONS), value);
        let operand = if b.dice.chance(50) { b.readable(ty) } else { b.literal(ty) };
        let inside = match b.dice.below(5) {
            0 => b.row(Primitive::Int).at(late.clone().cast(Primitive::Int).plus(b.dice.between(-2, 0))),
            1 => operand.binary(
                b.dice.pick(&[BinaryOp::Divide, BinaryOp::Remainder]),
                late.clone().plus(value.wrapping_neg()),
            ),
            _ => return vec![Stmt::If { condition: test, then: b.branch(), otherwise: b.noise() }],
        };
        vec![b.attempt(|b| vec![Stmt::when(test, [b.use_result(inside)])])]
    };
    block.extend(if b.dice.chance(60) {
        vec![b.any_loop(|b| [uses(b), b.noise()].concat())]
    } else {
        uses(b)
    });
    Some(block)
}

/// A local that holds `constant` once the statements added to `block` have run. There must be room for a loop.
pub(super) fn reveal(b: &mut Builder, constant: Expr, block: &mut Block) -> Expr {
    let ty = constant.primitive();
    let other = b.literal(ty);
    let (late, settle) = match b.dice.below(4) {
        0 => {
            return b.copy_to_local(
                Expr::library(ty, "(new $0[] {$1})[0]", [Expr::name(ty.into()), constant]),
                block,
            );
        }
        // Only optimistic propagation sees that the assignment never happens.
        1 => {
            let late = b.copy_to_local(constant.clone(), block);
            let differs = late.clone().binary(BinaryOp::NotEqual, constant);
            (late.clone(), Stmt::when(differs, [late.assign(other).into()]))
        }
        _ => {
            let late = b.copy_to_local(other, block);
            (late.clone(), late.assign(constant).into())
        }
    };
    block.push(b.short_loop(|_| vec![settle]));
    late
}
