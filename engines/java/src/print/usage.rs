//! Which variables, methods and classes a program's calls can reach.

use std::collections::BTreeSet;

use crate::program::{ClassId, Expr, Home, MethodId, MethodKind, Op, Program, Type, VariableId};

#[derive(Default)]
pub(crate) struct Usage {
    pub variables: BTreeSet<VariableId>,
    pub methods: BTreeSet<MethodId>,
    pub classes: BTreeSet<ClassId>,
    pub interfaces: BTreeSet<ClassId>,
}

impl Usage {
    pub(crate) fn of(program: &Program) -> Self {
        let mut usage = Self::default();
        for call in &program.calls {
            call.each(&mut |expr| usage.add_expr(program, expr));
        }
        // An override is reached once its class and the method that it overrides both are.
        while let Some(id) = program.method_ids().find(|&id| usage.is_newly_overriding(program, id)) {
            usage.add_method(program, id);
        }
        usage
    }

    fn is_newly_overriding(&self, program: &Program, id: MethodId) -> bool {
        let MethodKind::Virtual { class, overrides: Some(root) } = program.method(id).kind else {
            return false;
        };
        !self.methods.contains(&id) && self.methods.contains(&root) && self.classes.contains(&class)
    }

    fn add_expr(&mut self, program: &Program, expr: &Expr) {
        self.add_type(program, expr.ty);
        match expr.op {
            Op::Variable(id) | Op::Field(id) => self.add_variable(program, id),
            Op::Call(id) => self.add_method(program, id),
            Op::New(class) | Op::InstanceOf(class) => self.add_class(program, class),
            _ => {}
        }
    }

    fn add_type(&mut self, program: &Program, ty: Type) {
        if let Type::Object(class) | Type::Interface(class) = ty {
            self.add_class(program, class);
            self.interfaces.extend((ty == Type::Interface(class)).then_some(class));
        }
    }

    fn add_variable(&mut self, program: &Program, id: VariableId) {
        if self.variables.insert(id) {
            let variable = program.variable(id);
            if let Home::Static(Some(class)) = variable.home {
                self.add_class(program, class);
            }
            variable.initial.each(&mut |expr| self.add_expr(program, expr));
        }
    }

    fn add_method(&mut self, program: &Program, id: MethodId) {
        if self.methods.insert(id) {
            let method = program.method(id);
            method
                .parameters
                .iter()
                .for_each(|&parameter| self.add_type(program, program.variable(parameter).ty));
            method.each_expr(&mut |expr| self.add_expr(program, expr));
        }
    }

    fn add_class(&mut self, program: &Program, class: ClassId) {
        if self.classes.insert(class) {
            if let Some(parent) = program.classes[class.0].parent {
                self.add_class(program, parent);
            }
            let constructor =
                program.method_ids().find(|&id| program.method(id).kind == MethodKind::Constructor(class));
            self.add_method(program, constructor.expect("every class has a constructor"));
        }
    }
}
