//! Kernels: methods of one shape each, which `run` calls with one set of arguments after another.
//!
//! Some optimisations give up on a method that has a `try`, a lock or many places. And a wrong rewrite often shows for
//! only a few values: a loop over values would cost a compiler many times what the shape does, but calls cost it nothing.

use super::methods::Signature;
use super::shapes::Shape;
use super::weights::Table;
use super::{Builder, Frame};
use crate::program::{Expr, Home, MethodKind, Primitive, Variable};

const MAX_CALLS: u64 = 16;
/// What all calls of a kernel may take, in statements.
const WORK: u64 = 400;
/// Of one type. Beyond these, it reuses one.
const MAX_PARAMETERS: usize = 3;

impl Builder {
    pub(super) fn add_kernels(&mut self) {
        for _ in 0..self.dice.count(self.weights.arithmetic_kernels.clone()) {
            let percent_parameters = self.dice.pick(&[0, 60, 100, 100, 100, 100]);
            self.add_kernel(&self.weights.arithmetic_shapes.clone(), percent_parameters, false);
        }
        for _ in 0..self.dice.count(self.weights.kernels.clone()) {
            // Loops over constants fold in ways that loops over parameters never do.
            let (percent_parameters, is_in_loop) = (self.dice.pick(&[0, 60, 100, 100]), self.dice.chance(12));
            self.add_kernel(&self.weights.shapes.clone(), percent_parameters, is_in_loop);
        }
    }

    fn add_kernel(&mut self, shapes: &Table<Shape>, percent_parameters: u32, is_in_loop: bool) {
        let frame = Frame { percent_parameters, is_kernel: true, ..Frame::new(None, 2) };
        let id = self.add_method_with(MethodKind::Static, frame, &Signature::VOID, |builder| {
            let shape = |builder: &mut Self| builder.shape_among(shapes);
            if is_in_loop && builder.has_room_for_loop() {
                vec![builder.any_loop(shape)]
            } else {
                shape(builder)
            }
        });
        let method = &mut self.program.methods[id.0];
        method.calls = (WORK / self.costs[id.0].work.max(1)).clamp(1, MAX_CALLS) as u32;
        let mut constants = Vec::new();
        // Every digest is multiplied by 31.
        method
            .each_expr(&mut |expr| constants.extend(expr.integer().filter(|value| ![0, 31].contains(value))));
        for parameter in method.parameters.clone() {
            let ty = self.program.variable(parameter).initial.primitive();
            self.program.variables[parameter.0].initial = self.argument(ty, &constants);
        }
    }

    /// Half of an integer's values are next to constants of the method, where its comparisons turn.
    fn argument(&mut self, ty: Primitive, constants: &[i64]) -> Expr {
        let seed = self.seed();
        if ty.is_floating() {
            return Expr::library(Primitive::Double, "Bits.edge($0)", [seed]).cast(ty);
        }
        let mut near = || Expr::number(Primitive::Long, self.dice.pick_any(constants).copied().unwrap_or(0));
        Expr::library(Primitive::Long, "Bits.near($0, $1, $2, $3)", [seed, near(), near(), near()]).cast(ty)
    }

    pub(super) fn kernel_parameter(&mut self, ty: Primitive) -> Expr {
        let known =
            self.frame.parameters.iter().copied().filter(|&id| self.program.variable(id).ty == ty.into());
        let known: Vec<_> = known.collect();
        if known.len() >= MAX_PARAMETERS || !known.is_empty() && self.dice.chance(20) {
            let id = self.dice.pick(&known);
            return self.read(id);
        }
        let initial = Expr::number(ty, 0);
        let id = self.add_variable(Variable {
            ty: ty.into(),
            home: Home::Parameter,
            modifier: None,
            initial,
            observed: false,
        });
        self.frame.parameters.push(id);
        self.read(id)
    }
}
