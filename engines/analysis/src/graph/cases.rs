//! Splits a method by what it tests for, so that each item of a menu gets only its own code.

use std::sync::Arc;

use drover_android::dex::insn::{CmpOp, InsnKind};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::build::Builder;
use super::{Blocks, Edge, Link, Node, NodeId, objects};
use crate::flow::{Flow, STRING, Value};
use crate::package::Key;
use crate::program::{Body, Call, ClassId, Definition, FieldId, MethodId, Origin, Site, flag};

/// How far a widget is followed into the methods that it is passed to: a lambda's bridge, `super`, a helper.
const MAX_CALLS: usize = 4;
/// A switch on strings takes two rounds, and a flag that is set in a case a third.
const ROUNDS: usize = 3;
const MAX_NESTING: usize = 5;

/// Stand for a value that the code does not test for.
const OTHER_NUMBER: i64 = 0xfffe_dcba;
const OTHER_TEXT: &str = "\0";

/// R8 merges lambdas into one class, whose methods switch on a field that the constructor sets.
pub(super) type Variant = Option<(FieldId, i64)>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Assumption {
    pub parameter: Option<(u16, Value)>,
    pub variant: Variant,
}

#[derive(Clone)]
pub(super) struct Case {
    /// The whole method, if the assumption decides nothing.
    pub node: NodeId,
    /// What one of the [`other`] values was compared with.
    pub tested: Vec<Key>,
}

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

impl Builder<'_> {
    pub(super) fn variant(&mut self, method: MethodId, variant: Variant) -> NodeId {
        match variant {
            Some(_) => self.case(method, Assumption { parameter: None, variant }).node,
            None => self.whole(method),
        }
    }

    pub(super) fn variant_made_at(&self, made: Site, class: ClassId) -> Variant {
        let (flow, program) = (self.flow, &self.flow.program);
        if program.classes[class].origin != Origin::Own || program.classes[class].flags & flag::SYNTHETIC == 0
        {
            return None;
        }
        let body = flow.body(made.method);
        let (site, call) = flow.instructions(made.method).skip(made.at as usize).find_map(|(site, _)| {
            let call = flow.call(site).filter(|call| call.class == class && call.name() == "<init>")?;
            (body.definitions(site.at, call.receiver()?)[..] == [Definition::At(made.at)])
                .then_some((site, call))
        })?;
        let constructor = flow.targets(&call).next()?;
        flow.instructions(constructor).find_map(|(write, instruction)| {
            let (field, value) = program.written(constructor, instruction)?;
            matches!(&*program.classes[program.fields[field].kind].name, "I" | "B").then_some(())?;
            let (site, definition) = match flow.body(constructor).definitions(write.at, value)[..] {
                [Definition::Parameter(slot)] => {
                    (site, body.definitions(site.at, *call.registers.get(usize::from(slot))?))
                }
                [definition] => (write, [definition][..].into()),
                _ => return None,
            };
            match definition[..] {
                [Definition::At(at)]
                    if let Some(Value::Number(number)) = flow.literal(Site { at, ..site }) =>
                {
                    Some((field, number))
                }
                _ => None,
            }
        })
    }

    pub(super) fn case(&mut self, method: MethodId, assumption: Assumption) -> Case {
        self.case_within(method, assumption, MAX_CALLS)
    }

    fn case_within(&mut self, method: MethodId, assumption: Assumption, calls_left: usize) -> Case {
        let (whole, key) = (self.whole(method), (method, assumption));
        if let Some(known) = self.cases.get(&key) {
            return known.clone();
        }
        let mut run = Run::new(self.flow, method, &key.1);
        let mut passes = Vec::new();
        let calls = self.outgoing[whole].iter().filter(|edge| matches!(edge.link, Link::Calls | Link::Posts));
        for edge in calls.filter(|_| key.1.parameter.is_some() && calls_left > 0).copied().collect_vec() {
            if let (Some(at), Node::Code { method: callee, case: None }) = (edge.at, &self.nodes[edge.to])
                && let Some((slot, value)) = run.passed_on(at)
                && let Some(slot) = self.receiving(edge.link, *callee, slot)
            {
                let assumption = Assumption { parameter: Some((slot, value)), variant: None };
                let case = self.case_within(*callee, assumption, calls_left - 1);
                run.tested.extend(case.tested);
                passes.extend((case.node != edge.to).then_some((edge, case.node)));
            }
        }
        let (live, tested) = (run.live, run.tested.into_iter().unique().collect());
        let mut node = whole;
        if run.taken.iter().any(Option::is_some) || !passes.is_empty() {
            let mut decided = FixedBitSet::with_capacity(live.len());
            decided.extend(run.taken.iter().positions(Option::is_some));
            node = self.add(Node::Code { method, case: Some(Box::new(Blocks { live, decided })) });
            self.code.entry(method).or_default().push(node);
            self.passes.push((node, passes));
        }
        self.cases.insert(key, Case { node, tested: Vec::clone(&tested) });
        Case { node, tested }
    }

    /// Leads a call such as `show(SETTINGS)` to only that case of its callee.
    pub(super) fn pass_literals(&mut self, method: MethodId) {
        let (flow, whole) = (self.flow, self.whole(method));
        for index in 0..self.outgoing[whole].len() {
            let Edge { to, at: Some(at), link: Link::Calls, .. } = self.outgoing[whole][index] else {
                continue;
            };
            let (Node::Code { method: callee, case: None }, Some(call)) =
                (&self.nodes[to], flow.call(Site { method, at }))
            else {
                continue;
            };
            let (callee, first) = (*callee, usize::from(call.receiver().is_some()));
            let is_switchable = |(_, kind): &(usize, &str)| {
                matches!(*kind, "I" | STRING) && flow.program.methods[callee].signature == call.id
            };
            for (offset, kind) in call.signature.parameters().filter(is_switchable) {
                let definitions =
                    call.registers.get(first + offset).map(|it| flow.body(method).definitions(at, *it));
                let Some(&[Definition::At(at)]) = definitions.as_deref() else { continue };
                let Some(literal) = flow.literal(Site { method, at }) else { continue };
                let mut case = |value| {
                    self.case(
                        callee,
                        Assumption { parameter: Some(((first + offset) as u16, value)), variant: None },
                    )
                };
                if case(other(kind)).tested.len() > 1 {
                    self.outgoing[whole][index].to = case(literal).node;
                    break;
                }
            }
        }
    }

    /// The parameter in which a callee gets what a call passes in a slot.
    fn receiving(&self, link: Link, callee: MethodId, slot: u16) -> Option<u16> {
        match (link, &*self.flow.program.signature(callee).name) {
            (_, "<clinit>") => None,
            (Link::Calls, _) => Some(slot),
            (_, name) => objects::takes_code(name).then_some(1),
        }
    }

    /// Gives each case those of its method's edges that start in its blocks.
    pub(super) fn link_cases(&mut self) {
        for (node, passes) in std::mem::take(&mut self.passes) {
            let Node::Code { method, case: Some(case) } = &self.nodes[node] else { continue };
            let body = self.flow.body(*method);
            let edges = self.outgoing[self.whole(*method)].iter();
            let edges = edges
                .filter(|edge| edge.at.is_none_or(|at| case.live[body.block_of(at) as usize]))
                .map(|edge| {
                    let pass = passes.iter().find(|(call, _)| call == edge);
                    Edge { from: node, to: pass.map_or(edge.to, |(_, case)| *case), ..*edge }
                });
            self.outgoing[node] = edges.collect();
        }
    }
}

/// Runs a method as far as an assumption decides its branches.
struct Run<'a> {
    flow: &'a Flow,
    method: MethodId,
    body: &'a Body,
    assumption: &'a Assumption,
    /// For each block that ends in a decided branch, the next one.
    taken: Vec<Option<u32>>,
    live: FixedBitSet,
    tested: Vec<Key>,
}

impl<'a> Run<'a> {
    fn new(flow: &'a Flow, method: MethodId, assumption: &'a Assumption) -> Self {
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
    fn passed_on(&mut self, at: u32) -> Option<(u16, Value)> {
        let call = self.flow.call(Site { method: self.method, at })?;
        let assumed = key_of(&self.assumption.parameter.as_ref()?.1);
        self.live[self.body.block_of(at) as usize].then_some(())?;
        let mut slots = (0..).zip(call.registers).skip(usize::from(call.receiver().is_some()));
        slots.find_map(|(slot, register)| {
            let is_literal = |definition: &Definition| matches!(*definition, Definition::At(at) if self.flow.literal(Site { method: self.method, at }).is_some());
            (!self.body.definitions(at, *register).iter().any(is_literal)).then_some(())?;
            Some((slot, self.value(at, *register, 0).filter(|value| key_of(value) == assumed)?))
        })
    }
}

fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
