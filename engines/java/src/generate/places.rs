//! Variables, fields and array elements: finding one to use, or declaring one.

use super::Builder;
use super::weights::{Storage, Value};
use crate::program::{
    BinaryOp, Block, ClassId, Expr, Home, Modifier, Op, Primitive, Type, Variable, VariableId,
};

/// The length of every dimension but the last.
const ROWS: u32 = 2;

impl Builder {
    pub(super) fn primitive_where(&mut self, allowed: impl Fn(Primitive) -> bool) -> Primitive {
        self.dice.weighted(&self.weights.primitives, allowed).unwrap_or(Primitive::Int)
    }

    pub(super) fn numeric_type(&mut self) -> Primitive {
        self.primitive_where(|ty| ty != Primitive::Boolean)
    }

    pub(super) fn int_or_long(&mut self) -> Primitive {
        self.primitive_where(|ty| matches!(ty, Primitive::Int | Primitive::Long))
    }

    pub(super) fn any_type(&mut self) -> Type {
        let class = self.root_class();
        match (self.dice.weighted(&self.weights.values, |_| true), class) {
            (Some(Value::Array), _) => self.array_type(),
            (Some(Value::Object), Some(class)) => Type::Object(class),
            (Some(Value::String), _) => Type::String,
            _ => self.primitive_where(|_| true).into(),
        }
    }

    fn array_type(&mut self) -> Type {
        let element = self.primitive_where(|_| true);
        self.array_of(element)
    }

    fn array_of(&mut self, element: Primitive) -> Type {
        Type::Array {
            element,
            dimensions: self.dice.pick(&[1, 1, 1, 1, 1, 1, 2, 2, 3]).min(self.weights.max_dimensions),
        }
    }

    /// A class whose objects may be used here.
    pub(super) fn root_class(&mut self) -> Option<ClassId> {
        let roots = self.program.class_ids().filter(|&class| self.program.root_of(class) == class);
        self.dice.pick_any(roots).filter(|_| !self.frame.is_constructor)
    }

    /// A variable or an array element that can be assigned.
    pub(super) fn place(&mut self, ty: Primitive) -> Expr {
        if self.dice.chance(22) { self.element(ty) } else { self.variable(ty.into()) }
    }

    /// A variable or a field that can be assigned.
    pub(super) fn variable(&mut self, ty: Type) -> Expr {
        self.variable_or_field(ty, true)
    }

    /// Also what nothing may assign: a loop's counter, the method's input, or a final field.
    pub(super) fn readable(&mut self, ty: Primitive) -> Expr {
        match self.dice.pick_any(self.frame.loops.iter().map(|open| open.counter)) {
            Some(counter) if ty != Primitive::Boolean && self.dice.chance(30) => self.read(counter).cast(ty),
            _ if self.dice.chance(self.frame.percent_parameters) => self.kernel_parameter(ty),
            // javac would fold a literal itself.
            _ if self.frame.is_kernel && self.dice.chance(40) => {
                let constant = self.literal(ty);
                let id = self.temporary(constant);
                self.read(id)
            }
            _ if ty == Primitive::Int && self.dice.chance(12) => Expr::input(),
            _ => self.variable_or_field(ty.into(), false),
        }
    }

    fn variable_or_field(&mut self, ty: Type, assigned: bool) -> Expr {
        let storage = self.dice.weighted(&self.weights.storage, |_| true).unwrap_or(Storage::Local);
        if let Some(field) = self.field(storage, ty, assigned) {
            return field;
        }
        // Filling a local array would make the method too dear to call in a loop.
        let is_local = !matches!(storage, Storage::Static | Storage::StaticOfOtherClass)
            && (!matches!(ty, Type::Array { .. }) || self.dice.chance(15));
        let is_static = |id: &VariableId| matches!(self.program.variable(*id).home, Home::Static(_));
        let statics = self.program.variable_ids().filter(is_static);
        let pool: Vec<_> = if is_local { self.frame.locals.clone() } else { statics.collect() };
        let known = self.dice.pick_any(pool.into_iter().filter(|&id| self.program.variable(id).ty == ty));
        let id = match known {
            Some(id) if self.dice.chance(self.weights.percent_reuse) => id,
            _ if is_local => self.shared_local(ty),
            _ => {
                let class = self.dice.pick_any(self.program.class_ids());
                self.declare(ty, Home::Static(class.filter(|_| storage == Storage::StaticOfOtherClass)))
            }
        };
        self.read(id)
    }

    fn field(&mut self, storage: Storage, ty: Type, assigned: bool) -> Option<Expr> {
        let class = match storage {
            Storage::OwnField => self.frame.this?,
            // An object's own fields would otherwise lead from one field to the next without end.
            Storage::FieldOfOtherObject if !matches!(ty, Type::Object(_)) || self.dice.chance(50) => {
                self.root_class()?
            }
            _ => return None,
        };
        let fields = self.fields_of(class, assigned);
        let id = self.dice.pick_any(fields.into_iter().filter(|&id| self.program.variable(id).ty == ty))?;
        let class = Type::Object(class);
        let object =
            if storage == Storage::OwnField { Expr::new(class, Op::This, []) } else { self.variable(class) };
        Some(self.read_field(object, id))
    }

    pub(super) fn fields_of(&self, class: ClassId, assigned: bool) -> Vec<VariableId> {
        let fits = |field: &Variable| {
            field.home == Home::Field(class) && !(assigned && field.modifier == Some(Modifier::Final))
        };
        self.program.variable_ids().filter(|&id| fits(self.program.variable(id))).collect()
    }

    pub(super) fn read(&self, id: VariableId) -> Expr {
        Expr::new(self.program.variable(id).ty, Op::Variable(id), [])
    }

    pub(super) fn read_field(&self, object: Expr, id: VariableId) -> Expr {
        Expr::new(self.program.variable(id).ty, Op::Field(id), [object])
    }

    pub(super) fn new_static(&mut self, ty: Primitive) -> Expr {
        let id = self.declare(ty.into(), Home::Static(None));
        self.read(id)
    }

    /// A new local that later statements may use too.
    pub(super) fn shared_local(&mut self, ty: Type) -> VariableId {
        let id = self.declare(ty, Home::Local);
        self.frame.locals.push(id);
        id
    }

    /// A new local that only its maker uses, and whose value matters only through what it flows into.
    pub(super) fn temporary(&mut self, initial: Expr) -> VariableId {
        self.add_variable(Variable {
            ty: initial.ty,
            home: Home::Local,
            modifier: None,
            initial,
            observed: false,
        })
    }

    /// A temporary that gets `value` in a statement added to `block`.
    pub(super) fn copy_to_local(&mut self, value: Expr, block: &mut Block) -> Expr {
        let id = self.temporary(Expr::blank(value.ty));
        block.push(self.read(id).assign(value).into());
        self.read(id)
    }

    /// At times a local in place of an integer that uses no variable, so that a compiler knows nothing of it.
    pub(super) fn perhaps_hidden(&mut self, value: Expr) -> Expr {
        let mut has_variable = false;
        value.each(&mut |part| has_variable |= matches!(part.op, Op::Variable(_)));
        if has_variable || !self.dice.chance(self.weights.percent_hidden) {
            return value;
        }
        let id = self.temporary(Expr::library(value.ty, "Bits.hide($0)", [value]));
        self.read(id)
    }

    /// For `Bits` to make a value of.
    pub(super) fn seed(&mut self) -> Expr {
        Expr::input().plus(self.dice.between(0, 120))
    }

    pub(super) fn declare(&mut self, ty: Type, home: Home) -> VariableId {
        let is_field = matches!(home, Home::Static(_) | Home::Field(_));
        let modifier =
            (is_field && self.dice.chance(self.weights.percent_volatile)).then_some(Modifier::Volatile);
        // `run` makes the statics, whatever method first used them.
        if !matches!(home, Home::Static(_)) {
            self.frame.cost.work += self.work_to_make(ty);
        }
        let initial = self.initial_value(ty, home == Home::Local);
        self.add_variable(Variable { ty, home, modifier, initial, observed: true })
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.program.variables.push(variable);
        VariableId(self.program.variables.len() - 1)
    }

    pub(super) fn work_to_make(&self, ty: Type) -> u64 {
        match ty {
            Type::Array { dimensions, .. } => {
                u64::from(self.array_length * ROWS.pow(u32::from(dimensions) - 1))
            }
            Type::Object(class) => self.work_to_construct(class),
            Type::String => 8,
            _ => 0,
        }
    }

    /// Locals often start as constants, which the compiler then has to propagate.
    pub(super) fn initial_value(&mut self, ty: Type, is_local: bool) -> Expr {
        let seed = self.seed();
        match ty {
            Type::Primitive(ty) if self.dice.chance(if is_local { 55 } else { 15 }) => self.literal(ty),
            Type::Primitive(ty) if is_local => {
                let op = self.dice.pick(&[BinaryOp::Add, BinaryOp::Multiply, BinaryOp::Xor, BinaryOp::And]);
                Expr::input()
                    .binary(op, self.literal(if ty == Primitive::Long { ty } else { Primitive::Int }))
                    .cast(ty)
            }
            Type::Primitive(ty) if ty.is_floating() => {
                Expr::library(Primitive::Double, "Bits.real($0)", [seed]).cast(ty)
            }
            Type::Primitive(ty) => Expr::library(Primitive::Long, "Bits.whole($0)", [seed]).cast(ty),
            Type::String => Expr::library(ty, "Bits.text($0)", [seed]),
            Type::Array { .. } => Expr::library(ty, "Bits.fill($0, $1)", [self.new_array(ty), seed]),
            Type::Object(class) => self.new_object(class, seed),
            Type::Void | Type::Interface(_) | Type::Named(_) => {
                unreachable!("only a temporary has this type")
            }
        }
    }

    pub(super) fn new_array(&mut self, ty: Type) -> Expr {
        let Type::Array { dimensions, .. } = ty else { unreachable!("an array type") };
        let mut lengths = vec![ROWS; usize::from(dimensions) - 1];
        lengths.push(self.array_length + self.dice.pick(&[0, 0, 1, 3, 7]));
        Expr::new(ty, Op::NewArray(lengths), [])
    }

    /// An array of one dimension, which may be a row of a larger one.
    pub(super) fn row(&mut self, element: Primitive) -> Expr {
        let ty = self.array_of(element);
        let mut array = self.variable(ty);
        while array.ty != Type::array(element) {
            array = array.at(self.index(ROWS));
        }
        array
    }

    pub(super) fn element(&mut self, ty: Primitive) -> Expr {
        self.row(ty).at(self.index(self.array_length))
    }

    /// An index into an array of at least `length` elements, a power of two or not.
    pub(super) fn index(&mut self, length: u32) -> Expr {
        let length = i64::from(length);
        let offset = self.dice.weighted(&self.weights.index_offsets, |_| true).flatten();
        let index = match (self.dice.pick_any(self.frame.loops.clone()), offset) {
            (Some(open), Some(offset)) => {
                let counter = self.read(open.counter).cast(Primitive::Int);
                let fits = |offset: i64| open.least >= -offset && open.most < length - offset;
                if let Some(offset) = [offset, 0].into_iter().find(|&offset| fits(offset)) {
                    return counter.plus(offset);
                }
                counter.plus(offset)
            }
            _ if self.dice.chance(50) => return Expr::int(self.dice.between(0, length.min(4) - 1)),
            _ => self.value(Primitive::Int, 0),
        };
        match self.dice.below(5) {
            _ if self.takes_a_risk() => index,
            0 => index.with(BinaryOp::ShiftRightUnsigned, 1).with(BinaryOp::Remainder, length),
            _ => index.with(BinaryOp::And, (1 << length.ilog2()) - 1),
        }
    }
}
