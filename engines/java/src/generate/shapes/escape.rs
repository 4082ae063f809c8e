//! Objects and small arrays that stay in their method, or nearly: scalar replacement and lock elision.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Op, Primitive, Stmt, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let class = b.root_class().filter(|&class| b.affords(b.work_to_construct(class)));
    let element = b.numeric_type();
    let ty = class.filter(|_| b.dice.chance(65)).map_or(Type::array(element), Type::Object);
    let length = b.dice.count(2..=5);
    let holder = b.temporary(Expr::null(ty));
    let holder = b.read(holder);
    let slots: Vec<_> = match ty {
        Type::Object(class) => {
            b.fields_of(class, true).into_iter().map(|id| b.read_field(holder.clone(), id)).collect()
        }
        _ => (0..length).map(|index| holder.clone().at(Expr::int(index.into()))).collect(),
    };
    let slots: Vec<_> = slots.into_iter().filter(|slot| slot.ty.primitive().is_some()).collect();
    slots.first()?;

    let allocate = |b: &mut Builder| {
        let fresh = match ty {
            Type::Object(class) => {
                b.spend(b.work_to_construct(class));
                let input = b.readable(Primitive::Int);
                b.new_object(class, input)
            }
            _ => Expr::new(ty, Op::NewArray(vec![length]), []),
        };
        Stmt::from(holder.clone().assign(fresh))
    };
    let write = |b: &mut Builder| {
        let slot = b.dice.pick(&slots);
        Stmt::from(b.assignment_to(slot, 1))
    };
    let mut block = vec![allocate(b)];
    block.extend(b.repeat(2..=4, |b| match b.dice.below(9) {
        0 => Stmt::when(b.condition(0), [allocate(b)]),
        1 => Stmt::when(b.condition(0), [write(b)]),
        2 => Stmt::Synchronized { lock: holder.clone(), body: [vec![write(b)], b.noise()].concat() },
        3 if b.has_room_for_loop() => b.any_loop(|b| vec![write(b)]),
        // The object has to be rebuilt from its scalars when this path is first taken.
        4 if matches!(ty, Type::Object(_)) => {
            Stmt::when(b.rare_condition(), [b.variable(ty).assign(holder.clone()).into()])
        }
        _ => write(b),
    }));
    let total = slots
        .iter()
        .map(|slot| slot.clone().cast(element))
        .reduce(|sum, slot| sum.binary(BinaryOp::Add, slot))?;
    block.push(b.use_result(total));
    Some(block)
}
