//! What the level `event` adds: the code that sets the state which a crash, or the way to it, depends on.

mod conditions;
mod screens;
mod widgets;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::crash::Crash;
use super::search::{Need, Role, Search};
use super::slice::Slicer;
use super::state::{ENABLED, State, VISIBILITY, Writers};
use super::ways::{Likelihood, started_by};
use crate::flow::Value;
use crate::graph::{Edge, Graph, Link, Node, NodeId};
use crate::package::Key;
use crate::program::{MethodId, Site, flag};

/// How often the search goes from a value to what that is computed from. A setting that is kept in a field that
/// the crash reads takes one.
const MAX_DERIVATIONS: u8 = 2;

/// The callbacks that make a pager's pages.
const PAGES: [&str; 3] = ["createFragment", "getItem", "instantiateItem"];

pub(super) struct Prerequisites<'a> {
    graph: &'a Graph,
    writers: Writers,
    slicer: Slicer<'a>,
    /// With how many derivations each was followed.
    states: FxHashMap<State, u8>,
    guards: FxHashSet<(Site, u32, bool)>,
    shown: FxHashSet<Key>,
    builders: FxHashSet<MethodId>,
    screens_with_rows: FxHashSet<Option<usize>>,
}

impl<'a> Prerequisites<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            writers: Writers::of(&graph.flow),
            slicer: Slicer::new(&graph.flow),
            states: FxHashMap::default(),
            guards: FxHashSet::default(),
            shown: FxHashSet::default(),
            builders: FxHashSet::default(),
            screens_with_rows: FxHashSet::default(),
        }
    }

    /// All that goes into the instructions on the stack, and into the branches before them.
    pub(super) fn of_crash(&mut self, search: &mut Search, crash: &Crash, need: Need) {
        for place in &crash.stack {
            let body = |site: &Site| self.graph.flow.body(site.method);
            let blocks = place
                .sites
                .iter()
                .filter(|_| !place.is_anywhere)
                .unique_by(|site| (site.method, body(site).block_of(site.at)));
            let guards =
                blocks.flat_map(|site| body(site).guards(site.at).into_iter().map(|at| Site { at, ..*site }));
            for site in place.sites.iter().copied().chain(guards).collect_vec() {
                self.need_operands(search, site, false, need, MAX_DERIVATIONS);
            }
        }
    }

    pub(super) fn of_node(&mut self, search: &mut Search, node: NodeId, screen: Option<usize>, need: Need) {
        match (&self.graph.nodes[node], screen) {
            (Node::Input(_), _) => {
                self.need_widget(search, node, screen, Need { inputs: need.inputs + 1, ..need });
            }
            (Node::Object(class), Some(screen)) if self.graph.screens[screen] == *class => {
                self.clear_the_way(search, node, screen, need);
                self.need_every_start(search, node, need);
                self.need_on(search, screen, &State::Opening, need, "opens a drawer or a menu of");
            }
            (Node::Code { method, .. }, Some(screen))
                if PAGES.contains(&&*self.graph.flow.program.signature(*method).name) =>
            {
                self.need_on(search, screen, &State::Paging, need, "turns a page of");
            }
            (Node::Code { method, .. }, _) if need.is_last() && !need.is_way => {
                State::awaited_by(&self.graph.flow, *method)
                    .into_iter()
                    .for_each(|state| self.need(search, state, need, 0));
            }
            _ => {}
        }
    }

    pub(super) fn of_edge(&mut self, search: &mut Search, edge: &Edge, need: Need) {
        let graph = self.graph;
        let Some(site) = graph.site(edge) else { return };
        self.need_conditions(search, edge.from, site, need);
        // A dialog may be built early, kept in a field, and shown by another input.
        if need.is_way && self.builders.insert(site.method) {
            let program = &graph.flow.program;
            let kept =
                graph.flow.instructions(site.method).filter_map(|(_, it)| program.written(site.method, it));
            kept.for_each(|(field, _)| self.need(search, State::Showing(field), need, 0));
        }
        if edge.link == Link::Posts
            && graph.flow.call(site).is_some_and(|call| call.name() == "startActivityForResult")
        {
            let mut started = started_by(graph, edge.from).collect_vec();
            // The intent may come from a helper, or be passed to one.
            if started.is_empty() {
                let callees = graph.outgoing[edge.from].iter().map(|it| it.to);
                let near = callees.chain(graph.incoming[edge.from].iter().map(|it| it.from));
                started.extend(near.flat_map(|node| started_by(graph, node)));
            }
            started
                .into_iter()
                .unique()
                .for_each(|screen| self.need_on(search, screen, &State::Exit, need, "returns a result from"));
        }
    }

    /// Whether a register may be zero, false or null; or else whether it may be anything else.
    fn can_be(&self, site: Site, register: u16, is_zero: bool) -> bool {
        let values = self.graph.flow.all_values(site, register);
        values.is_none_or(|values| values.iter().any(|value| (*value == Value::Number(0)) == is_zero))
    }

    /// Whether an instruction runs without any input.
    fn is_given(&self, search: &Search, site: Site, likelihood: Likelihood) -> bool {
        self.graph.flow.program.methods[site.method].is(flag::CONSTRUCTOR)
            || self.graph.nodes_at(site).any(|node| search.ways.is_given(self.graph, node, likelihood))
    }

    fn need_operands(
        &mut self,
        search: &mut Search,
        site: Site,
        into_callers: bool,
        need: Need,
        derivations: u8,
    ) {
        self.slicer
            .operands(site, into_callers)
            .into_iter()
            .for_each(|state| self.need(search, state, need, derivations));
    }

    fn need(&mut self, search: &mut Search, state: State, need: Need, derivations: u8) {
        if self.states.get(&state).is_some_and(|known| *known >= derivations) {
            return;
        }
        self.states.insert(state.clone(), derivations);
        let sites = self.writers.get(&state).to_vec();
        let needed = sites.iter().copied().filter(|site| !self.is_set_up_by(search, *site, &state));
        let need = self.need_sites(search, &state, needed.collect(), need);
        match &state {
            State::Attribute(Some(key), attribute) if ![VISIBILITY, ENABLED].contains(attribute) => {
                search.needs.widgets.entry(key.clone()).or_insert(need);
                self.need_shown(search, key, need);
            }
            State::Preference(name) => {
                let is_it = |key: &Key| match key {
                    Key::Preference(it) => name.as_ref().is_none_or(|name| name == it),
                    _ => false,
                };
                let inputs = self.graph.inputs().filter(|(_, input)| input.key.as_ref().is_some_and(is_it));
                inputs.for_each(|(id, _)| search.push(id, need));
            }
            _ => {}
        }
        if derivations > 0 && matches!(state, State::Field(_) | State::Preference(_)) {
            sites.into_iter().for_each(|site| self.need_operands(search, site, true, need, derivations - 1));
        }
    }

    /// Whether an instruction gives a field its object without any input. An input that does so again adds nothing.
    fn is_set_up_by(&self, search: &Search, site: Site, state: &State) -> bool {
        let flow = &self.graph.flow;
        let written = flow.program.written(site.method, flow.instruction(site));
        matches!(state, State::Field(field) if flow.program.holds_object(*field))
            && written.is_some_and(|(_, value)| self.can_be(site, value, false))
            && self.is_given(search, site, Likelihood::Possible)
    }

    fn need_sites(&mut self, search: &mut Search, state: &State, sites: Vec<Site>, need: Need) -> Need {
        let (graph, program) = (self.graph, &self.graph.flow.program);
        let need = Need { role: Role::Prepares, inputs: need.inputs.max(1), is_way: false, ..need };
        let need = search.because(need, state.effect(graph));
        for site in sites {
            let method = &program.methods[site.method];
            // What a constructor sets, no input can change.
            let is_own = matches!(*state, State::Field(field) if program.fields[field].class == method.class);
            if !(is_own && method.is(flag::CONSTRUCTOR)) {
                for node in graph.nodes_at(site) {
                    search.push(node, need);
                    self.need_conditions(search, node, site, need);
                }
            }
        }
        need
    }
}
