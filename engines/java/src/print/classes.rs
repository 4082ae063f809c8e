//! Fields, nested classes and methods.

use std::collections::BTreeSet;

use super::{Printer, class_name, type_name};
use crate::program::{ClassId, Home, MethodId, MethodKind, Op, Type, VariableId};

impl Printer<'_> {
    pub(super) fn members(&mut self) {
        self.fields(Home::Static(None));
        for class in self.usage.classes.clone() {
            self.text.push('\n');
            self.class(class);
        }
        self.methods(|kind| kind == MethodKind::Static);
    }

    pub(super) fn used_variables(&self, lives_in: impl Fn(Home) -> bool) -> Vec<VariableId> {
        self.usage.variables.iter().copied().filter(|&id| lives_in(self.program.variable(id).home)).collect()
    }

    fn fields(&mut self, home: Home) {
        for id in self.used_variables(|other| other == home) {
            let storage = if matches!(home, Home::Static(_)) { "static " } else { "" };
            let modifier =
                self.program.variable(id).modifier.map_or(String::new(), |word| format!("{word} "));
            self.line(&format!("{storage}{modifier}{};", self.declaration(id)));
        }
    }

    fn class(&mut self, id: ClassId) {
        let parent = self.program.classes[id.0].parent;
        let mut extends = parent.map_or(String::new(), |parent| format!(" extends {}", class_name(parent)));
        if self.usage.interfaces.contains(&id) {
            self.interface(id);
            extends += &format!(" implements {}", type_name(Type::Interface(id)));
        }
        self.braces(&format!("static class {}{extends}", class_name(id)), |printer| {
            printer.fields(Home::Static(Some(id)));
            printer.fields(Home::Field(id));
            printer.methods(|kind| matches!(kind, MethodKind::Constructor(class) | MethodKind::Virtual { class, .. } if class == id));
            if parent.is_none() {
                printer.hash_method(id);
            }
        });
    }

    fn interface(&mut self, class: ClassId) {
        self.braces(&format!("interface {}", type_name(Type::Interface(class))), |printer| {
            for id in printer.usage.methods.clone() {
                if printer.program.method(id).kind == (MethodKind::Virtual { class, overrides: None }) {
                    printer.line(&format!("{};", printer.signature(id)));
                }
            }
        });
        self.text.push('\n');
    }

    /// Follows references only so deep, because objects may form cycles.
    fn hash_method(&mut self, class: ClassId) {
        let mut sum = "h".to_owned();
        for id in self.used_variables(|home| home == Home::Field(class)) {
            let (variable, field) = (self.program.variable(id), format!("o.{}", self.variable_name(id)));
            sum = match variable.ty {
                _ if !variable.observed => sum,
                Type::Object(other) => format!("{}.hash({sum}, {field}, depth - 1)", class_name(other)),
                ty => self.checksum(&sum, [(ty, field)]),
            };
        }
        self.text.push('\n');
        self.braces(&format!("static long hash(long h, {} o, int depth)", class_name(class)), |printer| {
            printer.line(&format!("return o == null ? ~h : depth == 0 ? h : {sum};"));
        });
    }

    fn methods(&mut self, wanted: impl Fn(MethodKind) -> bool) {
        for id in self.usage.methods.clone() {
            if wanted(self.program.method(id).kind) {
                self.text.push('\n');
                self.braces(&(self.modifiers(id) + &self.signature(id)), |printer| printer.method_body(id));
            }
        }
    }

    fn modifiers(&self, id: MethodId) -> String {
        let method = self.program.method(id);
        let access = match method.kind {
            MethodKind::Static => "static ",
            MethodKind::Virtual { .. } if !self.usage.interfaces.is_empty() => "public ",
            _ => "",
        };
        format!("{access}{}", if method.synchronized { "synchronized " } else { "" })
    }

    fn signature(&self, id: MethodId) -> String {
        let method = self.program.method(id);
        let parameters: String =
            method.parameters.iter().map(|&id| format!(", {}", self.declaration(id))).collect();
        let result = type_name(method.result.as_ref().map_or(Type::Void, |result| result.ty));
        let result =
            if matches!(method.kind, MethodKind::Constructor(_)) { String::new() } else { result + " " };
        format!("{result}{}(int n{parameters})", self.method_name(id))
    }

    fn method_body(&mut self, id: MethodId) {
        let method = self.program.method(id);
        if let MethodKind::Constructor(class) = method.kind {
            if self.program.classes[class.0].parent.is_some() {
                self.line("super(n);");
            }
            for field in self.used_variables(|home| home == Home::Field(class)) {
                self.initialise(field);
            }
        }
        let mut own = BTreeSet::new();
        method.each_expr(&mut |expr| {
            if let Op::Variable(id) = expr.op
                && matches!(self.program.variable(id).home, Home::Local | Home::Parameter)
            {
                own.insert(id);
            }
        });
        for &id in own.iter().filter(|&&id| self.program.variable(id).home == Home::Local) {
            self.line(&format!(
                "{} = {};",
                self.declaration(id),
                self.expr(&self.program.variable(id).initial)
            ));
        }
        self.epilogue = self.observation(own);
        self.block(&method.body);
        self.leave_method(method.result.as_ref(), false);
    }

    pub(super) fn initialise(&mut self, id: VariableId) {
        self.line(&format!(
            "{} = {};",
            self.qualified_name(id),
            self.expr(&self.program.variable(id).initial)
        ));
    }
}
