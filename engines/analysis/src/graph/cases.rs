//! Splits a method by what it tests for, so that each item of a menu gets only its own code.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::branches::{Run, other};
use super::build::Builder;
use super::{Blocks, Edge, Link, Node, NodeId, objects};
use crate::flow::{STRING, Value};
use crate::package::Key;
use crate::program::{ClassId, Definition, FieldId, MethodId, Origin, Site, flag};

/// How far a widget is followed into the methods that it is passed to: a lambda's bridge, `super`, a helper.
const MAX_CALLS: usize = 4;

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
