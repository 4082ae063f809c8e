//! VarHandles beside plain accesses to the same array: atomics, fences, and views of another width.

use crate::generate::Builder;
use crate::program::{Block, Expr, Op, Primitive, Stmt, Type};

/// The handle, the array's elements, and what is read and written through it.
const HANDLES: [(&str, Primitive, Primitive); 7] = [
    ("Handles.BYTE", Primitive::Byte, Primitive::Byte),
    ("Handles.INT", Primitive::Int, Primitive::Int),
    ("Handles.LONG", Primitive::Long, Primitive::Long),
    ("Handles.SHORT_IN_BYTES", Primitive::Byte, Primitive::Short),
    ("Handles.INT_IN_BYTES", Primitive::Byte, Primitive::Int),
    ("Handles.BIG_INT_IN_BYTES", Primitive::Byte, Primitive::Int),
    ("Handles.LONG_IN_BYTES", Primitive::Byte, Primitive::Long),
];

/// Of a handle, an array, an index and a value. A view has only the first of each at any index.
const READS: [&str; 6] = [
    "$0.get($1, $2)",
    "$0.getVolatile($1, $2)",
    "$0.getAndAdd($1, $2, $3)",
    "$0.getAndSet($1, $2, $3)",
    "$0.getAndBitwiseOr($1, $2, $3)",
    "$0.compareAndExchange($1, $2, $1[$2], $3)",
];
const WRITES: [&str; 3] = ["$0.set($1, $2, $3)", "$0.setRelease($1, $2, $3)", "$0.setOpaque($1, $2, $3)"];

/// What an access costs an interpreter, in statements.
const WORK: u64 = 8;

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    b.affords(8 * WORK).then_some(())?;
    let (handle, element, ty) = b.dice.pick(&HANDLES);
    let mut block = Block::new();
    let array = match b.dice.below(3) {
        0 => Expr::new(Type::array(element), Op::NewArray(vec![b.array_length]), []),
        _ => b.row(element),
    };
    let array = b.copy_to_local(array, &mut block);
    // The widest view covers eight elements.
    let room = b.array_length.checked_sub(8).filter(|room| *room > 0)?;
    let access = |b: &mut Builder| {
        b.spend(WORK);
        let index = b.index(room);
        let operands = [Expr::library(Type::Void, handle, []), array.clone(), index.clone(), b.value(ty, 1)];
        let kinds = |all: &'static [&'static str]| if element == ty { all } else { &all[..1] };
        match b.dice.below(6) {
            0 => b.assignment_to(array.clone().at(index), 0).into(),
            1 => b.use_result(array.clone().at(index)),
            2 | 3 => Stmt::from(Expr::library(Type::Void, b.dice.pick(kinds(&WRITES)), operands)),
            _ => {
                let read = Expr::library(Type::OBJECT, b.dice.pick(kinds(&READS)), operands);
                b.use_result(read.upcast(ty.into()))
            }
        }
    };
    let accesses = |b: &mut Builder| b.repeat(2..=4, access);
    let has_loop = b.has_room_for_loop() && b.dice.chance(50);
    block.extend(if has_loop { vec![b.index_loop(accesses)] } else { accesses(b) });
    block.push(b.use_result(array.at(Expr::int(1))));
    Some(block)
}
