//! Work for the collector while compiled frames hold references: linked objects, and arrays of any size.

use crate::generate::Builder;
use crate::program::{BinaryOp, Block, ClassId, Expr, Home, Op, Primitive, Stmt, Type, Variable, VariableId};

/// Builds a list with some stray links, allocates, and then reads the list back.
pub(super) fn graph(b: &mut Builder) -> Option<Block> {
    let class =
        b.root_class().filter(|&class| b.has_room_for_loop() && b.affords(8 * b.work_to_construct(class)))?;
    let (ty, link) = (Type::Object(class), link_of(b, class));
    let [head, node] = [(); 2].map(|()| {
        let id = b.temporary(Expr::null(ty));
        b.read(id)
    });
    let next = b.read_field(head.clone(), link);
    let mut block = vec![b.index_loop(|b| {
        b.spend(b.work_to_construct(class));
        let mut body: Block = vec![
            node.clone().assign(b.new_object(class, b.counter())).into(),
            b.read_field(node.clone(), link).assign(head.clone()).into(),
            head.clone().assign(node.clone()).into(),
        ];
        if b.dice.chance(50) {
            body.push(Stmt::when(b.rare_condition(), [next.clone().assign(b.value_of(ty, 1)).into()]));
        }
        [body, b.noise()].concat()
    })];
    block.push(Stmt::when(b.condition(0), [keep(b, head.clone())]));
    block.extend(allocation(b).unwrap_or_default());
    block.push(b.index_loop(|b| {
        let fields = b.fields_of(class, false).into_iter().map(|id| b.read_field(head.clone(), id));
        let fields: Vec<_> = fields.collect();
        let field = b.dice.pick(&fields);
        let step = [b.use_result(field), head.clone().assign(next).into()];
        vec![Stmt::when(head.binary(BinaryOp::NotEqual, Expr::null(ty)), step)]
    }));
    Some(block)
}

/// A field through which objects of this class point at each other.
fn link_of(b: &mut Builder, class: ClassId) -> VariableId {
    let ty = Type::Object(class);
    let known = b.fields_of(class, true).into_iter().find(|&id| b.program.variable(id).ty == ty);
    known.unwrap_or_else(|| {
        let initial = Expr::new(ty, Op::This, []);
        b.add_variable(Variable { ty, home: Home::Field(class), modifier: None, initial, observed: true })
    })
}

/// Writes to both ends of a new array, and reads them after whatever may move it. Only this code sees the array,
/// so that nothing loops over a big one.
pub(super) fn allocation(b: &mut Builder) -> Option<Block> {
    let is_big = b.frame.trips == 1 && b.dice.chance(b.weights.memory.percent_big_array);
    let length = b.dice.count(if is_big { b.weights.memory.big_lengths.clone() } else { 1..=2000 });
    let collects = b.frame.trips == 1 && b.dice.chance(15);
    // A method that does either is too dear for any caller but `run`.
    b.spend(if is_big || collects { 4 * b.weights.max_trips + 1 } else { u64::from(length) / 64 });

    let ty = Type::array(b.primitive_where(|_| true));
    let array = b.temporary(Expr::null(ty));
    let array = b.read(array);
    let ends = [0, length - 1].map(|index| array.clone().at(Expr::int(index.into())));
    let mut block = vec![array.clone().assign(Expr::new(ty, Op::NewArray(vec![length]), [])).into()];
    block.extend(ends.clone().map(|end| Stmt::from(b.assignment_to(end, 1))));
    block.push(keep(b, array));
    if collects {
        // ART's `System.gc` may put the collection off.
        let collect = Expr::library(Type::Void, "Runtime.getRuntime().gc()", []);
        let now_and_then = Expr::input().with(BinaryOp::And, 3).with(BinaryOp::Equal, b.dice.between(0, 3));
        block.push(Stmt::when(now_and_then, [collect.into()]));
    }
    block.extend(b.noise());
    block.extend(ends.map(|end| b.use_result(end)));
    Some(block)
}

fn keep(b: &mut Builder, value: Expr) -> Stmt {
    Expr::library(Type::Void, "Heap.keep($0, $1)", [b.readable(Primitive::Int), value]).into()
}
