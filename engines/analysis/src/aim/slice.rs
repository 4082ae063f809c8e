//! Follows an instruction's operands back to the state that they come from.

use std::collections::VecDeque;

use drover_android::dex::insn::InsnKind;
use rustc_hash::FxHashSet;

use super::state::State;
use crate::flow::Flow;
use crate::program::{Definition, Origin, Site, flag};

/// Of instructions, for one question.
const MAX_STEPS: usize = 400;
/// How deep a slice goes into the methods whose results it uses, or up to those that pass a value in.
const MAX_CALLS: u8 = 4;
const MAX_TARGETS: usize = 4;
const MAX_CALLERS: usize = 8;

#[derive(Clone, Copy)]
struct Step {
    site: Site,
    calls: u8,
    /// Not in a callee, whose arguments are followed at the call.
    into_callers: bool,
}

pub(super) struct Slicer<'a> {
    flow: &'a Flow,
    seen: FxHashSet<Site>,
    open: VecDeque<Step>,
}

impl<'a> Slicer<'a> {
    pub(super) fn new(flow: &'a Flow) -> Self {
        Self { flow, seen: FxHashSet::default(), open: VecDeque::new() }
    }

    /// What goes into an instruction. With `into_callers`, also through its method's parameters.
    pub(super) fn operands(&mut self, site: Site, into_callers: bool) -> Vec<State> {
        let mut states = self.read(site);
        self.seen.clear();
        self.open.clear();
        self.follow_operands(Step { site, calls: 0, into_callers });
        while let Some(step) = self.open.pop_front().filter(|_| self.seen.len() < MAX_STEPS) {
            if self.seen.insert(step.site) {
                states.extend(self.read(step.site));
                self.follow_operands(step);
                self.follow_result(step);
            }
        }
        states
    }

    fn read(&self, site: Site) -> Vec<State> {
        let flow = self.flow;
        match flow.call(site) {
            Some(call) if flow.is_foreign(&call) => State::read_by(flow, site, &call),
            _ => Vec::from_iter(flow.program.read(site.method, flow.instruction(site)).map(State::Field)),
        }
    }

    fn follow_operands(&mut self, step: Step) {
        self.flow
            .body(step.site.method)
            .operands(step.site.at)
            .into_iter()
            .for_each(|register| self.follow(step, register));
    }

    fn follow(&mut self, step @ Step { site, calls, .. }: Step, register: u16) {
        let flow = self.flow;
        for definition in flow.body(site.method).definitions(site.at, register) {
            match definition {
                Definition::At(at) => self.open.push_back(Step { site: Site { at, ..site }, ..step }),
                Definition::Parameter(0) if !flow.program.methods[site.method].is(flag::STATIC) => {}
                Definition::Parameter(slot) if step.into_callers && calls < MAX_CALLS => {
                    for site in flow.callers(site.method).take(MAX_CALLERS) {
                        let passed =
                            flow.call(site).and_then(|call| call.registers.get(usize::from(slot)).copied());
                        passed.into_iter().for_each(|register| {
                            self.follow(Step { site, calls: calls + 1, ..step }, register);
                        });
                    }
                }
                Definition::Parameter(_) => {}
            }
        }
    }

    fn follow_result(&mut self, step @ Step { site, calls, .. }: Step) {
        let flow = self.flow;
        if let Some(call) = flow
            .call(site)
            .filter(|call| calls < MAX_CALLS && flow.program.classes[call.class].origin == Origin::Own)
        {
            let code = flow.targets(&call).take(MAX_TARGETS).flat_map(|target| flow.instructions(target));
            let deciding = code.filter(|(_, it)| matches!(it, InsnKind::Return { .. } | InsnKind::If { .. }));
            self.open.extend(deciding.map(|(site, _)| Step { site, calls: calls + 1, into_callers: false }));
        }
        // An object is what its constructor and the calls on it make of it.
        if let InsnKind::NewInstance { dst, .. } = *flow.instruction(site) {
            let is_on_it = |later: &Site| {
                flow.call(*later).is_some_and(|call| call.receiver() == Some(dst))
                    && flow.body(site.method).definitions(later.at, dst).contains(&Definition::At(site.at))
            };
            let later = flow.instructions(site.method).skip(site.at as usize).map(|(site, _)| site);
            self.open.extend(later.filter(is_on_it).map(|site| Step { site, ..step }));
        }
    }
}
