//! Decides a method's branches, given the value of one parameter or field.

use std::sync::Arc;

use drover_android::dex::insn::{CmpOp, InsnKind};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::cases::Assumption;
use crate::flow::{Flow, Value};
use crate::package::Key;
use crate::program::{Body, Call, Definition, MethodId, Site};

/// A switch on strings takes two rounds, and a flag that is set in a case a third.
const ROUNDS: usize = 3;
const MAX_NESTING: usize = 5;

/// Stand for a value that the code does not test for.
const OTHER_NUMBER: i64 = 0xfffe_dcba;
const OTHER_TEXT: &str = "\0";

/// A value for a parameter with this descriptor that fails every test, and so reveals them.
pub(super) fn other(descriptor: &str) -> Value {
    match descriptor {
        "I" => Value::Number(OTHER_NUMBER),
        _ if descriptor.ends_with("/String;") => Value::Text(OTHER_TEXT.into()),
        _ if descriptor.ends_with("/Preference;") => Value::Widget(Key::Preference(OTHER_TEXT.into())),
        _ => Value::Widget(Key::Id(OTHER_NUMBER as u32)),
    }
}

pub(super) fn key_of(value: &Value) -> Option<Key> {
    match value {
        Value::Number(number) => Some(Key::Id(*number as u32)),
        Value::Text(text) => Some(Key::Preference(text.clone())),
        Value::Widget(key) => Some(key.clone()),
        _ => None,
    }
}

fn is_other(value: &Value) -> bool {
    match key_of(value) {
        Some(Key::Id(id)) => id == OTHER_NUMBER as u32,
        Some(Key::Preference(text)) => &*text == OTHER_TEXT,
        _ => false,
    }
}

/// Runs a method as far as an assumption decides its branches.
pub(super) struct Run<'a> {
    flow: &'a Flow,
    method: MethodId,
    body: &'a Body,
    assumption: &'a Assumption,
    /// For each block that ends in a decided branch, the next one.
    pub(super) taken: Vec<Option<u32>>,
    pub(super) live: FixedBitSet,
    pub(super) tested: Vec<Key>,
}

impl<'a> Run<'a> {
    pub(super) fn new(flow: &'a Flow, method: MethodId, assumption: &'a Assumption) -> Self {
        let body = flow.body(method);
        let blocks = body.blocks();
        let mut live = FixedBitSet::with_capacity(blocks.len());
        live.insert_range(..);
        let mut run =
            Self { flow, method, body, assumption, taken: vec![None; blocks.len()], live, tested: vec![] };
        for _ in 0..ROUNDS {
            let open = run
                .live
                .ones()
                .filter(|block| run.taken[*block].is_none() && blocks[*block].successors.len() > 1);
            let mut is_changed = false;
            for block in open.collect_vec() {
                let next = run.branch(blocks[block].instructions.end - 1);
                run.taken[block] =
                    next.map(|at| body.block_of(at)).filter(|to| blocks[block].successors.contains(to));
                is_changed |= run.taken[block].is_some();
            }
            if !is_changed {
                break;
            }
            run.live.clear();
            let mut open = vec![0];
            while let Some(block) = open.pop() {
                if !run.live.put(block as usize) {
                    let next =
                        blocks[block as usize].successors.iter().chain(&blocks[block as usize].handlers);
                    open.extend(next.filter(|to| run.is_taken(block, **to)));
                }
            }
        }
        run
    }

    fn is_taken(&self, from: u32, to: u32) -> bool {
        let is_caught = || self.body.blocks()[from as usize].handlers.contains(&to);
        self.live[from as usize] && self.taken[from as usize].is_none_or(|taken| taken == to || is_caught())
    }

    /// The instruction that runs after a branch.
    fn branch(&mut self, at: u32) -> Option<u32> {
        match *self.body.instruction(at) {
            InsnKind::If { op: op @ (CmpOp::Eq | CmpOp::Ne), a, b, z, target } => {
                let is_equal = match z {
                    true => match self.value(at, a, 0)? {
                        number @ Value::Number(_) => self.compare(&number, &Value::Number(0))?,
                        _ => return None,
                    },
                    false => self.are_equal(at, a, b, 0)?,
                };
                Some(if is_equal == (op == CmpOp::Eq) { self.body.position(target) } else { at + 1 })
            }
            InsnKind::PackedSwitch { reg, .. } | InsnKind::SparseSwitch { reg, .. } => {
                let value @ Value::Number(_) = self.value(at, reg, 0)? else { return None };
                // A packed switch fills its gaps with the default.
                let mut cases = self.body.cases(at).into_iter().filter(|(_, to)| *to != at + 1);
                let case = cases.find(|(key, _)| self.compare(&value, &Value::Number(*key)) == Some(true));
                Some(case.map_or(at + 1, |(_, to)| to))
            }
            _ => None,
        }
    }

    fn are_equal(&mut self, at: u32, a: u16, b: u16, nesting: usize) -> Option<bool> {
        let (one, other) = match (self.value(at, a, nesting), self.value(at, b, nesting)) {
            (Some(one), Some(other)) => (one, other),
            (Some(known), None) => (self.only_value(at, b, &known)?, known),
            (None, Some(known)) => (self.only_value(at, a, &known)?, known),
            (None, None) => return None,
        };
        self.compare(&one, &other)
    }

    /// For a comparison of the assumed widget or key with one that is kept in a field.
    fn only_value(&self, at: u32, register: u16, compared: &Value) -> Option<Value> {
        let (_, assumed) = self.assumption.parameter.as_ref()?;
        (key_of(assumed) == key_of(compared) && !matches!(compared, Value::Number(_))).then_some(())?;
        let values = self.flow.all_values(Site { method: self.method, at }, register)?;
        values.into_iter().filter(|value| *value != Value::Number(0)).exactly_one().ok()
    }

    fn compare(&mut self, one: &Value, other: &Value) -> Option<bool> {
        let (keys, kind) = ((key_of(one)?, key_of(other)?), std::mem::discriminant);
        if kind(one) != kind(other) || std::mem::discriminant(&keys.0) != std::mem::discriminant(&keys.1) {
            return None;
        }
        match (is_other(one), is_other(other)) {
            (true, false) => self.tested.push(keys.1),
            (false, true) => self.tested.push(keys.0),
            _ => {}
        }
        Some(one == other)
    }

    /// What a register holds, if it is the same on every way that is left.
    fn value(&mut self, at: u32, register: u16, nesting: usize) -> Option<Value> {
        let definitions = self.body.definitions_along(at, register, |from, to| self.is_taken(from, to));
        let values =
            definitions.into_iter().filter(|_| nesting < MAX_NESTING).map(|definition| match definition {
                Definition::Parameter(slot) => {
                    self.assumption.parameter.clone().filter(|it| it.0 == slot).map(|it| it.1)
                }
                Definition::At(at) => self.made_at(Site { method: self.method, at }, nesting + 1),
            });
        values.into_iter().all_equal_value().ok()?
    }

    fn made_at(&mut self, site: Site, nesting: usize) -> Option<Value> {
        let flow = self.flow;
        if let Some((field, number)) = self.assumption.variant
            && flow.program.read(site.method, flow.instruction(site)) == Some(field)
        {
            return Some(Value::Number(number));
        }
        flow.literal(site).or_else(|| self.result(site.at, &flow.call(site)?, nesting))
    }

    fn result(&mut self, at: u32, call: &Call, nesting: usize) -> Option<Value> {
        match (call.name(), call.registers) {
            ("equals" | "areEqual" | "contentEquals", &[a, b]) => {
                Some(Value::Number(self.are_equal(at, a, b, nesting)?.into()))
            }
            ("getId" | "getItemId" | "getKey" | "hashCode", &[receiver]) => {
                match (call.name(), self.value(at, receiver, nesting)?) {
                    ("getId" | "getItemId", Value::Widget(Key::Id(id))) => {
                        Some(Value::Number((id as i32).into()))
                    }
                    ("getKey", Value::Widget(Key::Preference(key))) => Some(Value::Text(key)),
                    ("hashCode", Value::Text(text)) => Some(Value::Number(java_hash(&text).into())),
                    _ => None,
                }
            }
            ("getString", &[_, id]) if let Some(Value::Number(id)) = self.value(at, id, nesting) => {
                self.flow.package.text(id).map(|text| Value::Text(Arc::from(text)))
            }
            _ => None,
        }
    }

    /// The parameter of a call that gets the assumed value, or its id.
    pub(super) fn passed_on(&mut self, at: u32) -> Option<(u16, Value)> {
        let call = self.flow.call(Site { method: self.method, at })?;
        let assumed = key_of(&self.assumption.parameter.as_ref()?.1);
        self.live[self.body.block_of(at) as usize].then_some(())?;
        let mut slots = (0..).zip(call.registers).skip(usize::from(call.receiver().is_some()));
        slots.find_map(|(slot, register)| {
            let is_literal = |definition: &Definition| match *definition {
                Definition::At(at) => self.flow.literal(Site { method: self.method, at }).is_some(),
                Definition::Parameter(_) => false,
            };
            (!self.body.definitions(at, *register).iter().any(is_literal)).then_some(())?;
            Some((slot, self.value(at, *register, 0).filter(|value| key_of(value) == assumed)?))
        })
    }
}

fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
