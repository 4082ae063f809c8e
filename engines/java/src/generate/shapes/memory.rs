//! Loads and stores on a few places that may alias, around whatever else can see or change them.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, Expr, Primitive, Stmt, Type};

pub(super) fn build(b: &mut Builder) -> Option<Block> {
    let ty = b.primitive_where(|_| true);
    let mut block = Block::new();
    let places = if b.dice.chance(45) { neighbours(b, ty, &mut block) } else { [place(b, ty), place(b, ty)] };
    let run = |b: &mut Builder| b.repeat(2..=5, |b| step(b, &places, 1));
    block.extend(b.dice.chance(60).then(|| b.observe(places[0].clone())));
    block.extend(if b.dice.chance(15) { vec![b.attempt(run)] } else { run(b) });
    block.push(b.observe(places[0].clone()));
    Some(block)
}

pub(super) fn place(b: &mut Builder, ty: Primitive) -> Expr {
    let fields = b.root_class().map(|class| (class, b.fields_of(class, true)));
    match (b.dice.below(4), fields) {
        (0 | 1, Some((class, fields)))
            if let Some(&field) =
                fields.iter().find(|&&id| b.program.variable(id).ty.primitive().is_some()) =>
        {
            let object = b.variable(Type::Object(class));
            b.read_field(object, field)
        }
        (0 | 2, _) => b.element(ty),
        _ => b.new_static(ty),
    }
}

/// Two elements that are often the same one, by indices whose difference a compiler may or may not know.
fn neighbours(b: &mut Builder, ty: Primitive, block: &mut Block) -> [Expr; 2] {
    let array = b.row(ty);
    let array = b.copy_to_local(array, block);
    let bases = [(); 2].map(|()| {
        let small = b.readable(Primitive::Int).with(BinaryOp::And, 1).plus(1);
        let small = Expr::library(Type::INT, "Bits.hide($0)", [small]);
        b.copy_to_local(small, block)
    });
    [(); 2].map(|()| {
        let index = if b.dice.chance(15) {
            Expr::int(b.dice.between(1, 2))
        } else {
            b.dice.pick(&bases).plus(b.dice.between(-1, 1))
        };
        if b.dice.chance(20) { b.row(ty) } else { array.clone() }.at(index)
    })
}

fn step(b: &mut Builder, places: &[Expr], depth: u32) -> Stmt {
    let place = places[usize::from(b.dice.chance(40))].clone();
    let inner = |b: &mut Builder| b.repeat(1..=2, |b| step(b, places, 0));
    match b.dice.below(14) {
        0 | 1 => b.observe(place),
        2 | 9 if depth > 0 => {
            let on = b.readable(Primitive::Int).with(BinaryOp::And, 3);
            b.switch_on(on, 0..3, |b| {
                vec![if b.dice.chance(50) { step(b, places, 0) } else { b.observe(Expr::input()) }]
            })
        }
        3 => place.assign(b.dice.pick(places)).into(),
        4 | 5 if depth > 0 => {
            let otherwise =
                if b.dice.chance(50) { vec![Stmt::when(b.condition(0), inner(b))] } else { Block::new() };
            Stmt::If { condition: b.condition(1), then: inner(b), otherwise }
        }
        6 if depth > 0 && b.has_room_for_loop() => b.any_loop(inner),
        7 if let Some(call) = b.call(|_| true, 0) => b.use_result(call),
        8 => b.assignment_to(place, 1).into(),
        _ => {
            // Wider than the place, so that the store has to narrow it.
            let wide = place.primitive().promoted();
            place.assign(b.value(wide, 1)).into()
        }
    }
}
