//! Methods, and calls to them.

use super::{Builder, Frame};
use crate::program::{Block, Expr, Home, Method, MethodId, MethodKind, Op, Primitive, Type};

impl Builder {
    pub(super) fn add_static_methods(&mut self) {
        for _ in 0..self.dice.count(self.weights.small_methods.clone()) {
            let (frame, signature) = (Frame::new(None, self.dice.count(0..=2)), self.signature());
            self.add_method(MethodKind::Static, frame, &signature);
        }
        self.add_kernels();
        let count = self.dice.count(self.weights.large_methods.clone()).max(1);
        let statements = self.dice.count(self.weights.statements.clone());
        for _ in 0..count {
            let signature = self.signature();
            let this = self.root_class().filter(|_| self.dice.chance(self.weights.percent_instance_method));
            let kind =
                this.map_or(MethodKind::Static, |class| MethodKind::Virtual { class, overrides: None });
            self.add_method(kind, Frame::new(this, statements.div_ceil(count)), &signature);
        }
    }

    pub(super) fn signature(&mut self) -> Signature {
        let parameters =
            (0..self.dice.count(0..=self.weights.max_parameters)).map(|_| self.any_type()).collect();
        Signature { parameters, result: if self.dice.chance(20) { Type::Void } else { self.any_type() } }
    }

    pub(super) fn add_method(&mut self, kind: MethodKind, frame: Frame, signature: &Signature) -> MethodId {
        self.add_method_with(kind, frame, signature, |builder| {
            let mut body = Block::new();
            while builder.frame.statements_left > 0 {
                body.extend(builder.statement());
            }
            body
        })
    }

    pub(super) fn add_method_with(
        &mut self,
        kind: MethodKind,
        frame: Frame,
        signature: &Signature,
        body: impl FnOnce(&mut Self) -> Block,
    ) -> MethodId {
        self.frame = Frame { result: signature.result, ..frame };
        self.frame.parameters =
            signature.parameters.iter().map(|&ty| self.declare(ty, Home::Parameter)).collect();
        self.frame.locals.clone_from(&self.frame.parameters);
        let body = body(self);
        let result = self.result(2);
        let synchronized = !self.frame.is_constructor && self.dice.chance(4);
        let Frame { parameters, cost, .. } = std::mem::replace(&mut self.frame, Frame::new(None, 0));
        self.program.methods.push(Method { kind, synchronized, calls: 1, parameters, body, result });
        self.costs.push(cost);
        MethodId(self.program.methods.len() - 1)
    }

    pub(super) fn result(&mut self, depth: u32) -> Option<Expr> {
        (self.frame.result != Type::Void).then(|| self.value_of(self.frame.result, depth))
    }

    fn result_type(&self, id: MethodId) -> Type {
        self.program.method(id).result.as_ref().map_or(Type::Void, |result| result.ty)
    }

    /// A call to any finished method that fits here.
    pub(super) fn call(&mut self, wanted: impl Fn(Type) -> bool, depth: u32) -> Option<Expr> {
        let callee = self.callee(|builder, id| wanted(builder.result_type(id)))?;
        let receiver = match self.program.method(callee).kind {
            MethodKind::Virtual { class, .. } => Some(self.value_of(Type::Object(class), 1)),
            _ => None,
        };
        Some(self.call_on(receiver, callee, depth))
    }

    pub(super) fn callee(&mut self, wanted: impl Fn(&Self, MethodId) -> bool) -> Option<MethodId> {
        let fits = |&id: &MethodId| {
            let is_callable = match self.program.method(id).kind {
                MethodKind::Static => true,
                // An override that called a method of its own class could be calling itself.
                MethodKind::Virtual { class, overrides } => {
                    overrides.is_none() && self.frame.this != Some(class)
                }
                MethodKind::Constructor(_) => false,
            };
            let cost = self.costs[id.0];
            is_callable
                && cost.call_depth + 1 < self.weights.max_call_depth
                && self.affords(cost.work)
                && wanted(self, id)
        };
        let callees: Vec<_> = self.program.method_ids().filter(fits).collect();
        self.dice.pick_any(callees).filter(|_| !self.frame.is_constructor)
    }

    pub(super) fn call_on(&mut self, receiver: Option<Expr>, callee: MethodId, depth: u32) -> Expr {
        let cost = self.costs[callee.0];
        self.spend(cost.work);
        self.frame.cost.call_depth = self.frame.cost.call_depth.max(cost.call_depth + 1);
        let mut operands = Vec::from_iter(receiver);
        operands.push(self.value(Primitive::Int, 0));
        for parameter in self.program.method(callee).parameters.clone() {
            operands.push(self.value_of(self.program.variable(parameter).ty, depth.min(1)));
        }
        Expr::new(self.result_type(callee), Op::Call(callee), operands)
    }

    /// `run` calls every method itself, so that each one's own compiled code runs even if callers inline it.
    pub(super) fn add_entry_calls(&mut self) {
        for id in self.program.method_ids() {
            let method = self.program.method(id);
            let arguments =
                method.parameters.iter().map(|&parameter| self.program.variable(parameter).initial.clone());
            let arguments = [Expr::input()].into_iter().chain(arguments);
            let call = match method.kind {
                MethodKind::Static => {
                    Expr::new(self.result_type(id), Op::Call(id), Vec::from_iter(arguments))
                }
                MethodKind::Constructor(class) => self.construct(class, Expr::input()),
                MethodKind::Virtual { class, overrides } => {
                    let operands = [self.construct(class, Expr::input())].into_iter().chain(arguments);
                    Expr::new(
                        self.result_type(id),
                        Op::Call(overrides.unwrap_or(id)),
                        Vec::from_iter(operands),
                    )
                }
            };
            self.program.calls.push(call);
        }
    }
}

pub(super) struct Signature {
    /// Those after the input.
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Signature {
    pub(super) const VOID: Self = Self { parameters: Vec::new(), result: Type::Void };
}
