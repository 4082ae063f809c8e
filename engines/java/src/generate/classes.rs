//! Small class hierarchies, with fields, constructors and virtual methods.

use super::methods::Signature;
use super::{Builder, Frame};
use crate::program::{Class, ClassId, Expr, Home, MethodKind, Modifier, Op, Type, Variable};

impl Builder {
    pub(super) fn add_classes(&mut self) {
        for _ in 0..self.dice.count(self.weights.root_classes.clone()) {
            let root = self.add_class(None);
            let mut family = vec![root];
            for _ in 0..self.dice.count(0..=2) {
                let parent = self.dice.pick(&family);
                family.push(self.add_class(Some(parent)));
            }
            self.add_virtual_method(&family);
        }
    }

    fn add_class(&mut self, parent: Option<ClassId>) -> ClassId {
        let id = ClassId(self.program.classes.len());
        // Drawn before the class exists, so that no constructor makes an object of its own class.
        let field_types: Vec<_> = (0..self.dice.count(2..=4)).map(|_| self.any_type()).collect();
        self.program.classes.push(Class { parent });
        match parent {
            Some(parent) => self.spend(self.work_to_construct(parent)),
            None => self.add_fields(id, &field_types),
        }
        let statements =
            if self.dice.chance(self.weights.percent_constructor_body) { self.dice.count(1..=2) } else { 0 };
        let frame = Frame {
            is_constructor: true,
            cost: self.frame.cost,
            ..Frame::new(Some(self.program.root_of(id)), statements)
        };
        self.add_method(MethodKind::Constructor(id), frame, &Signature::VOID);
        id
    }

    fn add_fields(&mut self, class: ClassId, types: &[Type]) {
        for &ty in types {
            let field = self.declare(ty, Home::Field(class));
            if self.dice.chance(12) {
                self.program.variables[field.0].modifier = Some(Modifier::Final);
            }
        }
        if self.dice.chance(20) {
            let ty = Type::Object(class);
            let initial = Expr::new(ty, Op::This, []);
            self.program.variables.push(Variable {
                ty,
                home: Home::Field(class),
                modifier: None,
                initial,
                observed: true,
            });
        }
    }

    fn add_virtual_method(&mut self, family: &[ClassId]) {
        let signature = self.signature();
        let mut root_method = None;
        for &class in family {
            let frame = Frame::new(Some(family[0]), self.dice.pick(&[0, 0, 1]));
            let id =
                self.add_method(MethodKind::Virtual { class, overrides: root_method }, frame, &signature);
            // A call may land in any override, so it is charged for the dearest.
            let (own, root) = (self.costs[id.0], &mut self.costs[root_method.get_or_insert(id).0]);
            root.work = root.work.max(own.work);
            root.call_depth = root.call_depth.max(own.call_depth);
        }
    }

    /// For the dearest class of `class`'s family.
    pub(super) fn work_to_construct(&self, class: ClassId) -> u64 {
        let root = self.program.root_of(class);
        let is_of_family =
            |kind| matches!(kind, MethodKind::Constructor(other) if self.program.root_of(other) == root);
        let constructors =
            self.program.methods.iter().zip(&self.costs).filter(|(method, _)| is_of_family(method.kind));
        constructors.map(|(_, cost)| cost.work).max().unwrap_or(0) + 2
    }

    /// `root` or one of its subclasses.
    pub(super) fn class_below(&mut self, root: ClassId) -> ClassId {
        let family = self.program.class_ids().filter(|&class| self.program.root_of(class) == root);
        self.dice.pick_any(family).unwrap_or(root)
    }

    pub(super) fn new_object(&mut self, root: ClassId, input: Expr) -> Expr {
        let class = self.class_below(root);
        self.construct(class, input)
    }

    pub(super) fn construct(&self, class: ClassId, input: Expr) -> Expr {
        Expr::new(Type::Object(self.program.root_of(class)), Op::New(class), [input])
    }
}
