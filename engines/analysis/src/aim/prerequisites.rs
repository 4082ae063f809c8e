//! What the level `event` adds: the code that sets the state which a crash, or the way to it, depends on.

use drover_android::dex::insn::{CmpOp, InsnKind};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::crash::Crash;
use super::search::{Need, Role, Search};
use super::slice::Slicer;
use super::state::{ENABLED, State, VISIBILITY, Writers};
use super::ways::{Likelihood, started_by};
use crate::flow::Value;
use crate::graph::{Edge, Graph, Link, Node, NodeId};
use crate::listeners::Family;
use crate::package::Key;
use crate::program::{Definition, FieldId, Site, flag};

/// How often the search goes from a value to what that is computed from. A setting that is kept in a field that
/// the crash reads takes one.
const MAX_DERIVATIONS: u8 = 2;

/// What runs on a screen's behalf, as opposed to a widget's own callbacks.
const FOLLOW_UPS: [&str; 4] = ["onCreateDialog", "onCreateView", "onPostExecute", "run"];

pub(super) struct Prerequisites<'a> {
    graph: &'a Graph,
    writers: Writers,
    slicer: Slicer<'a>,
    /// With how many derivations each was followed.
    states: FxHashMap<State, u8>,
    guards: FxHashSet<(Site, u32, bool)>,
    shown: FxHashSet<Key>,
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
                .for_each(|screen| self.need_exits(search, screen, need, "returns a result from"));
        }
    }

    /// The widget of an input has to be visible and enabled, and a row needs a list that has some.
    fn need_widget(&mut self, search: &mut Search, id: NodeId, screen: Option<usize>, need: Need) {
        let graph = self.graph;
        let Some(input) = graph.input(id) else { return };
        input.key.iter().for_each(|key| self.need_shown(search, key, need));
        if input.key.is_none() && input.family == Family::Preference {
            self.need(search, State::Preference(None), need, 0);
        }
        let class = input.callback.map(|(method, _)| graph.flow.program.class_of(method).name.as_str());
        let is_in_row = input.family == Family::View
            && class.is_some_and(|class| class.contains("Adapter") || class.contains("Holder"));
        if (input.family == Family::Row || input.is_on_row() || is_in_row)
            && self.screens_with_rows.insert(screen)
        {
            self.need_rows(search, screen, need);
        }
    }

    /// The code that shows and enables a widget and those around it, if they start out hidden or disabled.
    fn need_shown(&mut self, search: &mut Search, key: &Key, need: Need) {
        let graph = self.graph;
        let declared = |key: &Key| {
            graph
                .widgets
                .iter()
                .map(|it| &it.declared)
                .filter(|it| it.key.as_ref() == Some(key))
                .collect_vec()
        };
        let around = declared(key).into_iter().flat_map(|widget| &widget.within);
        for key in
            std::iter::once(key).chain(around).filter(|key| self.shown.insert((*key).clone())).collect_vec()
        {
            for attribute in [VISIBILITY, ENABLED] {
                let state = State::Attribute(Some(key.clone()), attribute);
                let sites = self.writers.get(&state);
                let turns_off = |site: &Site| {
                    self.can_turn(*site, false) && self.is_given(search, *site, Likelihood::Possible)
                };
                let is_off = declared(key).iter().any(|it| it.is_off) || sites.iter().any(turns_off);
                let sites =
                    sites.iter().copied().filter(|site| is_off && self.can_turn(*site, true)).collect_vec();
                self.need_sites(search, &state, sites, need);
            }
            if let Key::Preference(name) = key {
                self.need(search, State::Preference(Some(name.clone())), need, 0);
            }
        }
    }

    /// Whether a setter can turn its widget on, or else whether it can turn it off.
    fn can_turn(&self, setter: Site, is_on: bool) -> bool {
        let Some(call) = self.graph.flow.call(setter) else { return true };
        match call.arguments().last() {
            Some((register, "Z")) => self.can_be(setter, register, !is_on),
            // `View.VISIBLE` is 0.
            Some((register, _)) if call.name() == "setVisibility" => self.can_be(setter, register, is_on),
            _ => true,
        }
    }

    fn need_rows(&mut self, search: &mut Search, screen: Option<usize>, need: Need) {
        let (graph, flow) = (self.graph, &self.graph.flow);
        let is_here = |node: &NodeId| screen.is_none_or(|screen| graph.screens_of[*node][screen]);
        let here = flow.methods().filter(|method| graph.code[method].iter().any(is_here));
        for (site, instruction) in here.flat_map(|method| flow.instructions(method)) {
            let is_count = matches!(&*flow.program.signature(site.method).name, "getCount" | "getItemCount");
            match flow.call(site) {
                Some(call)
                    if call.class_name.ends_with("Cursor") || call.class_name.ends_with("CursorAdapter") =>
                {
                    self.need(search, State::Rows, need, 0);
                }
                Some(call) if call.class_name == "android.widget.ArrayAdapter" && call.name() == "<init>" => {
                    self.need_filled(search, site, need);
                }
                _ if is_count && matches!(instruction, InsnKind::Return { .. }) => {
                    self.need_filled(search, site, need);
                }
                _ => {}
            }
        }
        let adds = self
            .writers
            .get(&State::Items)
            .iter()
            .copied()
            .filter(|site| graph.nodes_at(*site).any(|node| is_here(&node)));
        self.need_sites(search, &State::Items, adds.collect(), need);
    }

    /// A screen can open a dialog or another screen by itself, which then has to be closed.
    fn clear_the_way(&mut self, search: &mut Search, activity: NodeId, screen: usize, need: Need) {
        let graph = self.graph;
        let is_on_the_way = need.role == Role::Leads;
        let closers: FxHashSet<_> =
            self.writers.get(&State::Dismissal).iter().flat_map(|site| graph.nodes_at(*site)).collect();
        let need = search.because(
            Need { role: Role::Prepares, ..need },
            format!("closes what {} shows first", graph.name(activity)),
        );
        let (mut open, mut seen) = (vec![activity], FxHashSet::default());
        while let Some(node) = open.pop() {
            for edge in graph.outgoing[node].iter().filter(|edge| seen.insert(edge.to)) {
                let name =
                    graph.method(edge.to).map_or("", |method| &graph.flow.program.signature(method).name);
                let is_here = graph.screens_of[edge.to][screen];
                match (edge.link, graph.input(edge.to)) {
                    (Link::Listens, Some(input)) if is_here => {
                        let closes =
                            graph.outgoing[edge.to].iter().any(|handles| closers.contains(&handles.to));
                        if closes || input.family == Family::Dialog && input.key.is_some() {
                            search.needs.nodes.entry(edge.to).or_insert(need);
                        }
                    }
                    (Link::Starts, _) if is_on_the_way && graph.starts_at_once(node) => {
                        let others = graph.screens_of[edge.to].ones().filter(|other| *other != screen);
                        others.for_each(|other| self.need_exits(search, other, need, "gets past"));
                    }
                    (Link::Posts, _) if node != activity && !FOLLOW_UPS.contains(&name) => {}
                    (Link::Calls | Link::Posts | Link::Shows, _) if is_here => open.push(edge.to),
                    _ => {}
                }
            }
        }
    }

    /// Who starts a screen matters if the crash reads the intent, or needs a fragment that was left behind.
    fn need_every_start(&mut self, search: &mut Search, activity: NodeId, need: Need) {
        let is_crashing = search.needs.screens.values().all(|other| other.inputs >= need.inputs);
        let is_read = |state: &&State| {
            self.states
                .get(*state)
                .is_some_and(|derivations| *derivations > u8::from(**state == State::Attachment))
        };
        let states = [Some(&State::Attachment), is_crashing.then_some(&State::Intent)];
        if let Some(state) = states.into_iter().flatten().find(is_read).filter(|_| need.role == Role::Leads) {
            let need = search
                .because(Need { role: Role::Prepares, is_way: false, ..need }, state.effect(self.graph));
            let starts = self.graph.incoming[activity].iter().filter(|edge| !self.graph.is_unused(edge.from));
            starts.for_each(|edge| search.push(edge.from, need));
        }
    }

    fn need_exits(&mut self, search: &mut Search, screen: usize, need: Need, verb: &str) {
        let graph = self.graph;
        let name = &graph.flow.program.classes[graph.screens[screen]].name;
        let need =
            search.because(Need { role: Role::Prepares, is_way: false, ..need }, format!("{verb} {name}"));
        for site in self.writers.get(&State::Exit).to_vec() {
            for node in graph.nodes_at(site).filter(|node| graph.screens_of[*node][screen]) {
                search.push_on(node, Some(screen), need);
                self.need_conditions(search, node, site, need);
            }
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

    /// Next to the crash all that a branch reads counts. Further away only what opens and shuts a way does.
    fn need_conditions(&mut self, search: &mut Search, node: NodeId, site: Site, need: Need) {
        let (graph, flow) = (self.graph, &self.graph.flow);
        let (block, is_last) = (flow.body(site.method).block_of(site.at), need.is_last() && !need.is_way);
        // What an input prepares deep down in other code, it mostly prepares whatever the state is.
        let is_handler = |node: NodeId| graph.incoming[node].iter().any(|edge| edge.link == Link::Handles);
        let is_near = need.role == Role::Leads
            || is_handler(node)
            || graph.incoming[node].iter().any(|edge| is_handler(edge.from));
        if !is_near || !self.guards.insert((Site { at: block, ..site }, node.0, is_last)) {
            return;
        }
        for guard in graph.guards(node, site) {
            if is_last {
                self.need_operands(search, guard, false, need, 1);
            } else if let Some((field, is_zero)) = self.tested_field(guard, site) {
                if need.role == Role::Leads || !flow.program.holds_object(field) {
                    self.need_field_to_be(search, field, is_zero, need);
                }
            } else {
                let states = self
                    .slicer
                    .operands(guard, false)
                    .into_iter()
                    .filter(|state| state.is_switch(&flow.program));
                states.for_each(|state| self.need(search, state, need, 0));
            }
        }
    }

    /// For `if (field)` or `if (field == null)`: the field, and whether it has to be zero to get to `site`.
    fn tested_field(&self, guard: Site, site: Site) -> Option<(FieldId, bool)> {
        let (flow, body) = (&self.graph.flow, self.graph.flow.body(guard.method));
        let InsnKind::If { op: op @ (CmpOp::Eq | CmpOp::Ne), a, z: true, target, .. } =
            *flow.instruction(guard)
        else {
            return None;
        };
        let [Definition::At(at)] = body.definitions(guard.at, a)[..] else { return None };
        let is_jump_needed = body.leads_to(body.block_of(site.at), Some(body.block_of(guard.at)))
            [body.block_of(body.position(target)) as usize];
        Some((flow.field_got(Site { at, ..guard })?, is_jump_needed == (op == CmpOp::Eq)))
    }

    fn need_field_to_be(&mut self, search: &mut Search, field: FieldId, is_zero: bool, need: Need) {
        let flow = &self.graph.flow;
        let makes_it = |site: &Site, is_zero| {
            flow.program
                .written(site.method, flow.instruction(*site))
                .is_some_and(|(_, value)| self.can_be(*site, value, is_zero))
        };
        let sites = self.writers.get(&State::Field(field));
        let is_object = flow.program.holds_object(field);
        let is_so_at_first = match is_zero {
            true => !sites
                .iter()
                .any(|site| makes_it(site, false) && self.is_given(search, *site, Likelihood::Possible)),
            false => sites.iter().any(|site| {
                makes_it(site, false)
                    && (is_object || !makes_it(site, true))
                    && self.is_given(
                        search,
                        *site,
                        if is_object { Likelihood::Possible } else { Likelihood::Certain },
                    )
            }),
        };
        let sites =
            sites.iter().copied().filter(|site| !is_so_at_first && makes_it(site, is_zero)).collect_vec();
        if !is_object && need.role == Role::Leads {
            sites.iter().for_each(|site| {
                let states = self
                    .slicer
                    .operands(*site, true)
                    .into_iter()
                    .filter(|state| state.is_switch(&flow.program));
                states.for_each(|state| self.need(search, state, need, 0));
            });
        }
        self.need_sites(search, &State::Field(field), sites, need);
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
                let is_it = |key: &Key| matches!(key, Key::Preference(it) if name.as_ref().is_none_or(|name| name == it));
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

    /// The code that fills the lists which go into an instruction, unless it runs without any input.
    fn need_filled(&mut self, search: &mut Search, site: Site, need: Need) {
        let flow = &self.graph.flow;
        for state in
            self.slicer.operands(site, true).into_iter().filter(|state| matches!(state, State::Field(_)))
        {
            let empties = |site: &Site| {
                flow.call(*site)
                    .is_some_and(|call| ["remove", "clear"].iter().any(|it| call.name().starts_with(it)))
            };
            let sites = self
                .writers
                .get(&state)
                .iter()
                .filter(|site| !empties(site) && !self.is_given(search, **site, Likelihood::Possible));
            self.need_sites(search, &state, sites.copied().collect(), need);
        }
    }

    fn need_sites(&mut self, search: &mut Search, state: &State, sites: Vec<Site>, need: Need) -> Need {
        let (graph, program) = (self.graph, &self.graph.flow.program);
        let need = Need { role: Role::Prepares, inputs: need.inputs.max(1), is_way: false, ..need };
        let need = search.because(need, state.effect(graph));
        for site in sites {
            let method = &program.methods[site.method];
            // What a constructor sets, no input can change.
            if !matches!(*state, State::Field(field) if method.is(flag::CONSTRUCTOR) && program.fields[field].class == method.class)
            {
                for node in graph.nodes_at(site) {
                    search.push(node, need);
                    self.need_conditions(search, node, site, need);
                }
            }
        }
        need
    }
}
