//! Loops whose first trip differs, or that end in their middle: peeling, rotation and partial peeling.

use crate::generate::Builder;
use crate::generate::expressions::COMPARISONS;
use crate::program::{BinaryOp, Block, Exit, Expr, Primitive, Stmt};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.has_room_for_loop().then_some(())?;
    let mut block = Block::new();
    let is_first = b.copy_to_local(Expr::number(Primitive::Boolean, 1), &mut block);
    block.push(b.any_loop(|b| {
        let parts = (0..b.dice.count(1..=3)).flat_map(|_| match b.dice.below(6) {
            0 => {
                let done = is_first.clone().assign(Expr::number(Primitive::Boolean, 0));
                vec![Stmt::when(is_first.clone(), [b.statement(), vec![done.into()]].concat())]
            }
            1 => lagging(b),
            2 => b.statement(),
            _ => vec![exit(b)],
        });
        let parts: Block = parts.collect();
        [parts, vec![b.use_result(b.counter())]].concat()
    }));
    Some(block)
}

/// Variables that are one and two trips behind the counter.
fn lagging(b: &mut Builder) -> Block {
    let ty = b.counter().ty;
    let [last, before] = [(); 2].map(|()| {
        let id = b.shared_local(ty);
        b.read(id)
    });
    vec![b.use_result(before.clone()), before.assign(last.clone()).into(), last.assign(b.counter()).into()]
}

/// A second test of the counter, which may become the one that counts the loop.
fn exit(b: &mut Builder) -> Stmt {
    let open = b.innermost();
    let ty = if b.counter().primitive() == Primitive::Long { Primitive::Long } else { Primitive::Int };
    let anywhere = b.integer(ty);
    let limit = b.dice.pick(&[open.least, open.most, open.most, open.least.midpoint(open.most), anywhere]);
    let limit = b.perhaps_hidden(Expr::number(ty, limit));
    let (counter, op) =
        (b.counter().cast(ty).plus(b.dice.pick(&[0, 0, 0, 1, -1])), b.dice.pick(&COMPARISONS));
    let condition = match b.dice.below(4) {
        0 => counter.compare_unsigned(op, limit),
        1 => counter
            .clone()
            .with(BinaryOp::Less, 0)
            .binary(BinaryOp::OrElse, counter.binary(BinaryOp::AtLeast, limit)),
        _ => counter.binary(op, limit),
    };
    Stmt::Exit { condition, exit: Exit::Break(open.counter) }
}
