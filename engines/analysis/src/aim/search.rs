//! Goes backwards from a crash through the graph, to all that has to happen before it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::crash::Crash;
use super::state::{ENABLED, Slicer, State, VISIBILITY, Writers};
use super::ways::{Ways, started_by};
use crate::graph::{Edge, Graph, Link, Node, NodeId};
use crate::listeners::Family;
use crate::package::Key;
use crate::program::{Site, flag};

/// How often the search goes from a value to what that is computed from. A setting that is kept in a field that
/// the crash reads takes two.
const MAX_DERIVATIONS: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// On the way to the crash.
    Leads,
    /// On the way to state that the crash, or the way there, depends on.
    Prepares,
}

/// Why, and how urgently, a node is needed. The least is the most urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Need {
    pub role: Role,
    /// How many must follow it.
    pub inputs: u32,
    pub edges: u32,
    /// Its place in [`Needs::reasons`].
    pub reason: usize,
}

#[derive(Default)]
pub(crate) struct Needs {
    pub nodes: FxHashMap<NodeId, Need>,
    /// For each screen, how many inputs it takes from there.
    pub screens: FxHashMap<usize, Need>,
    /// The widgets that are read, so that the user has to fill or set them.
    pub widgets: FxHashMap<Key, Need>,
    pub reasons: Vec<String>,
}

/// A node, as it runs on one screen or on none.
type Visit = (NodeId, Option<usize>);

struct Search<'a> {
    graph: &'a Graph,
    ways: Ways,
    /// Only if state is looked at.
    writers: Option<Writers>,
    slicer: Slicer<'a>,
    open: BinaryHeap<Reverse<(Need, Visit)>>,
    seen: FxHashSet<Visit>,
    states: FxHashMap<State, u8>,
    /// Where the trace says that Android made the call.
    called_by_android: Vec<NodeId>,
    needs: Needs,
}

impl Needs {
    pub(crate) fn of(graph: &Graph, crash: &Crash, with_state: bool) -> Self {
        let mut search = Search {
            graph,
            ways: Ways::of(graph),
            writers: with_state.then(|| Writers::of(&graph.flow)),
            slicer: Slicer::new(&graph.flow),
            open: BinaryHeap::new(),
            seen: FxHashSet::default(),
            states: FxHashMap::default(),
            called_by_android: Vec::new(),
            needs: Self::default(),
        };
        search.start(crash);
        while let Some(Reverse((need, visit))) = search.open.pop() {
            if search.seen.insert(visit) {
                search.visit(visit, need);
            }
        }
        search.needs
    }
}

impl Search<'_> {
    fn because(&mut self, need: Need, reason: String) -> Need {
        self.needs.reasons.push(reason);
        Need { reason: self.needs.reasons.len() - 1, ..need }
    }

    fn push(&mut self, node: NodeId, need: Need) {
        let screens = &self.graph.screens_of[node];
        let screens = screens.ones().map(Some).chain(screens.is_clear().then_some(None));
        self.open.extend(screens.map(|screen| Reverse((need, (node, screen)))));
    }

    fn start(&mut self, crash: &Crash) {
        let graph = self.graph;
        let need = Need { role: Role::Leads, inputs: 0, edges: 0, reason: 0 };
        let mut need = self.because(need, "runs the crashing code".to_owned());
        let mut nodes = Vec::new();
        for place in &crash.stack {
            let all = place.sites.iter().flat_map(|site| graph.nodes_at(*site)).unique();
            let calls_inner =
                |node: &NodeId| graph.outgoing[*node].iter().any(|edge| nodes.contains(&edge.to));
            let (calling, others): (Vec<_>, Vec<_>) = all.partition(calls_inner);
            nodes = if calling.is_empty() { others } else { calling };
            nodes.iter().for_each(|node| _ = self.needs.nodes.entry(*node).or_insert(need));
            need.edges += 1;
            for &site in &place.sites {
                self.depend_on_operands(site, false, need, MAX_DERIVATIONS);
                if !place.is_anywhere {
                    self.depend_on_conditions(site, need);
                }
            }
        }
        if crash.stack.is_empty() {
            let methods = crash.named.iter().flat_map(|class| &graph.flow.program.classes[*class].methods);
            nodes.extend(methods.filter_map(|method| graph.code.get(method)).flatten());
            nodes.extend(crash.named.iter().filter_map(|class| graph.objects.get(class)));
            need = self.because(need, "runs code of a class that the crash names".to_owned());
        } else if crash.is_whole {
            let is_entered =
                |node: &&NodeId| graph.incoming[**node].iter().any(|edge| edge.link != Link::Calls);
            self.called_by_android = nodes.iter().filter(is_entered).copied().collect();
            if !self.called_by_android.is_empty() {
                nodes.clone_from(&self.called_by_android);
            }
        }
        nodes.into_iter().for_each(|node| self.push(node, need));
    }

    fn visit(&mut self, (node, screen): Visit, need: Need) {
        let graph = self.graph;
        self.needs.nodes.entry(node).and_modify(|known| *known = need.min(*known)).or_insert(need);
        let mut next = Need { edges: need.edges + 1, ..need };
        match &graph.nodes[node] {
            Node::Input(_) => {
                next = self.because(
                    Need { inputs: need.inputs + 1, ..next },
                    format!("leads to `{}`", graph.name(node)),
                );
                self.need_widget(node, screen, next);
            }
            Node::Object(class) if let Some(own) = graph.screens.iter().position(|it| it == class) => {
                self.needs.screens.entry(own).or_insert(need);
                self.clear_the_way(node, own, next);
                self.come_back(node, need);
                next = self.because(next, format!("opens {}", graph.name(node)));
            }
            Node::Code { method, .. } if (need.role, need.inputs) == (Role::Leads, 0) => {
                State::awaited_by(&graph.flow, *method)
                    .into_iter()
                    .for_each(|state| self.depend_on(state, need, 0));
            }
            _ => {}
        }
        let has_cause = graph.incoming[node].iter().any(|edge| edge.link != Link::Holds);
        for edge in graph.incoming[node].iter().filter(|edge| !graph.is_replaced(edge.from)) {
            let is_ruled_out = match edge.link {
                Link::Holds => has_cause,
                Link::Calls => self.called_by_android.contains(&node) && need.role == Role::Leads,
                _ => false,
            };
            if !is_ruled_out {
                self.step(edge, screen, next);
            }
        }
    }

    fn step(&mut self, edge: &Edge, screen: Option<usize>, need: Need) {
        let graph = self.graph;
        let (site, screens) = (graph.site(edge), &graph.screens_of[edge.from]);
        let call = site.and_then(|site| graph.flow.call(site));
        // One screen can notify another through an interface.
        let is_notice = edge.link == Link::Calls
            && call
                .as_ref()
                .is_some_and(|call| graph.flow.program.classes[call.class].flags & flag::INTERFACE != 0);
        let from: Vec<_> = match screen {
            _ if screens.is_clear() => vec![None],
            // Only a crash while it starts can depend on who starts it.
            Some(to) if edge.link == Link::Starts && (need.role, need.inputs) != (Role::Leads, 0) => {
                screens.ones().filter(|from| self.ways.comes_before(*from, to)).map(Some).collect()
            }
            Some(same) if screens[same] && edge.link != Link::Starts => vec![screen],
            Some(_) if !is_notice && !matches!(edge.link, Link::Starts | Link::Dispatches) => vec![],
            _ => screens.ones().map(Some).collect(),
        };
        if from.is_empty() {
            return;
        }
        self.open.extend(from.into_iter().map(|screen| Reverse((need, (edge.from, screen)))));
        if let Some(site) = site {
            self.depend_on_conditions(site, need);
        }
        if edge.link == Link::Posts && call.is_some_and(|call| call.name() == "startActivityForResult") {
            let mut started = started_by(graph, edge.from).collect_vec();
            // The intent may come from a helper, or be passed to one.
            if started.is_empty() {
                let near = graph.outgoing[edge.from]
                    .iter()
                    .map(|it| it.to)
                    .chain(graph.incoming[edge.from].iter().map(|it| it.from));
                started.extend(near.flat_map(|node| started_by(graph, node)));
            }
            for screen in started.into_iter().unique() {
                self.need_on(screen, &State::Exit, need, "returns a result from");
            }
        }
    }

    /// The widget of an input has to be there, visible and enabled.
    fn need_widget(&mut self, id: NodeId, screen: Option<usize>, need: Need) {
        let graph = self.graph;
        let Some(input) = graph.input(id) else { return };
        let widgets = graph.widgets_of(id).collect_vec();
        for widget in widgets.iter().filter(|widget| widget.declared.family != Family::View) {
            let is_here = screen.filter(|screen| graph.screens_of[widget.holder][*screen]);
            self.open.push(Reverse((need, (widget.holder, is_here))));
        }
        let around = widgets.iter().flat_map(|widget| &widget.declared.within);
        for key in input.key.iter().chain(around).unique() {
            for attribute in [VISIBILITY, ENABLED] {
                self.depend_on(State::Attribute(Some(key.clone()), attribute), need, 0);
            }
            if let Key::Preference(name) = key {
                self.depend_on(State::Preference(Some(name.clone())), need, 0);
            }
        }
        if input.key.is_none() && input.family == Family::Preference {
            self.depend_on(State::Preference(None), need, 0);
        }
        let class = input.callback.map(|(method, _)| graph.flow.program.class_of(method).name.as_str());
        let is_in_row = class.is_some_and(|class| class.contains("Adapter") || class.contains("Holder"));
        let is_of_row = input
            .callback
            .is_some_and(|(_, it)| matches!(it.name, "onContextItemSelected" | "onActionItemClicked"));
        if input.family == Family::Row || is_in_row || is_of_row {
            self.need_rows(screen, need);
        }
    }

    fn need_rows(&mut self, screen: Option<usize>, need: Need) {
        let (graph, flow) = (self.graph, &self.graph.flow);
        let here = flow.methods().filter(|method| {
            screen.is_none_or(|screen| graph.code[method].iter().any(|node| graph.screens_of[*node][screen]))
        });
        for (site, instruction) in here.flat_map(|method| flow.instructions(method)) {
            let is_count = matches!(&*flow.program.signature(site.method).name, "getCount" | "getItemCount")
                && matches!(instruction, drover_android::dex::insn::InsnKind::Return { .. });
            let call = flow.call(site);
            if call.as_ref().is_some_and(|call| {
                call.class_name.ends_with("Cursor") || call.class_name.contains("Adapter")
            }) {
                self.depend_on(State::Rows, need, 0);
            }
            if is_count
                || call.is_some_and(|call| {
                    call.name() == "<init>" && call.class_name == "android.widget.ArrayAdapter"
                })
            {
                self.depend_on_operands(site, false, need, 0);
            }
        }
    }

    /// A listener that outlives its fragment crashes only once the screen was left and made anew.
    fn come_back(&mut self, activity: NodeId, need: Need) {
        let graph = self.graph;
        if need.role == Role::Leads && self.states.get(&State::Attachment) == Some(&MAX_DERIVATIONS) {
            let need = self.because(Need { role: Role::Prepares, ..need }, self.describe(&State::Attachment));
            let starters = graph.incoming[activity].iter().filter(|edge| !graph.is_replaced(edge.from));
            starters.for_each(|edge| self.push(edge.from, need));
        }
    }

    /// A screen can open a dialog or another screen by itself, which then has to be closed.
    fn clear_the_way(&mut self, activity: NodeId, screen: usize, need: Need) {
        let graph = self.graph;
        let Some(writers) = &self.writers else { return };
        let closers: FxHashSet<_> =
            writers.get(&State::Dismissal).iter().flat_map(|site| graph.nodes_at(*site)).collect();
        let need = self.because(
            Need { role: Role::Prepares, ..need },
            format!("closes what {} shows first", graph.name(activity)),
        );
        let (mut open, mut seen) = (vec![activity], FxHashSet::default());
        while let Some(node) = open.pop() {
            for edge in graph.outgoing[node].iter().filter(|edge| seen.insert(edge.to)) {
                let is_here = graph.screens_of[edge.to][screen];
                match (edge.link, graph.input(edge.to)) {
                    (Link::Listens, Some(input)) if is_here => {
                        let closes =
                            graph.outgoing[edge.to].iter().any(|handles| closers.contains(&handles.to));
                        if closes || input.family == Family::Dialog && input.key.is_some() {
                            self.needs.nodes.entry(edge.to).or_insert(need);
                        }
                    }
                    (Link::Starts, _) => {
                        for other in graph.screens_of[edge.to].ones().filter(|other| *other != screen) {
                            self.need_on(other, &State::Exit, need, "gets past");
                        }
                    }
                    (Link::Calls | Link::Posts | Link::Shows, _) if is_here => open.push(edge.to),
                    _ => {}
                }
            }
        }
    }

    /// Needs the writers of some state, but only as they run on one screen.
    fn need_on(&mut self, screen: usize, state: &State, need: Need, verb: &str) {
        let graph = self.graph;
        let Some(writers) = &self.writers else { return };
        let sites = writers
            .get(state)
            .iter()
            .filter(|site| graph.nodes_at(**site).any(|node| graph.screens_of[node][screen]))
            .copied()
            .collect_vec();
        let name = &graph.flow.program.classes[graph.screens[screen]].name;
        let need = self.because(Need { role: Role::Prepares, ..need }, format!("{verb} {name}"));
        for site in sites {
            let nodes = graph.nodes_at(site).filter(|node| graph.screens_of[*node][screen]);
            self.open.extend(nodes.map(|node| Reverse((need, (node, Some(screen))))));
            self.depend_on_conditions(site, need);
        }
    }

    fn depend_on_conditions(&mut self, site: Site, need: Need) {
        if self.writers.is_some() {
            let derivations = if (need.role, need.inputs) == (Role::Leads, 0) { MAX_DERIVATIONS } else { 0 };
            let states = self.slicer.conditions(site);
            for state in
                states.into_iter().filter(|state| derivations > 0 || self.is_switch(state)).collect_vec()
            {
                self.depend_on(state, need, derivations);
            }
        }
    }

    /// Whether state is of the kind that opens and shuts a way. Further from the crash nothing else is followed.
    fn is_switch(&self, state: &State) -> bool {
        let program = &self.graph.flow.program;
        match state {
            State::Field(field) => matches!(&*program.classes[program.fields[*field].kind].name, "Z" | "I"),
            State::Attribute(key, _) => key.is_some(),
            State::Preference(key) => key.is_some(),
            _ => false,
        }
    }

    fn depend_on_operands(&mut self, site: Site, into_callers: bool, need: Need, derivations: u8) {
        if self.writers.is_some() {
            self.slicer
                .operands(site, into_callers)
                .into_iter()
                .for_each(|state| self.depend_on(state, need, derivations));
        }
    }

    fn depend_on(&mut self, state: State, need: Need, derivations: u8) {
        let graph = self.graph;
        let Some(writers) = &self.writers else { return };
        if self.states.get(&state).is_some_and(|known| *known >= derivations) {
            return;
        }
        let sites = writers.get(&state).to_vec();
        self.states.insert(state.clone(), derivations);
        let reason = self.describe(&state);
        let need = self.because(Need { role: Role::Prepares, inputs: need.inputs.max(1), ..need }, reason);
        match &state {
            State::Attribute(Some(key), attribute) if ![VISIBILITY, ENABLED].contains(attribute) => {
                self.needs.widgets.entry(key.clone()).or_insert(need);
            }
            State::Preference(name) => {
                let is_it = |key: &Key| matches!(key, Key::Preference(it) if name.as_ref().is_none_or(|name| name == it));
                let inputs = graph.inputs().filter(|(_, input)| input.key.as_ref().is_some_and(is_it));
                inputs.for_each(|(id, _)| self.push(id, need));
            }
            _ => {}
        }
        for site in sites {
            let method = &graph.flow.program.methods[site.method];
            // What a constructor sets, no input can change.
            let is_initial = matches!(state, State::Field(field) if method.is(flag::CONSTRUCTOR) && graph.flow.program.fields[field].class == method.class);
            if !is_initial {
                graph.nodes_at(site).for_each(|node| self.push(node, need));
                self.depend_on_conditions(site, need);
            }
            if derivations > 0 && matches!(state, State::Field(_) | State::Preference(_)) {
                self.depend_on_operands(site, true, need, derivations - 1);
            }
        }
    }

    fn describe(&self, state: &State) -> String {
        let program = &self.graph.flow.program;
        match state {
            State::Field(field) => {
                let field = &program.fields[*field];
                format!("sets {}.{}", program.classes[field.class].name, field.name)
            }
            State::Attribute(Some(key), attribute) => {
                format!("sets the {attribute} of {}", self.graph.key_name(key))
            }
            State::Attribute(None, attribute) => format!("sets the {attribute} of a widget"),
            State::Preference(Some(name)) => format!("sets the preference {name}"),
            State::Preference(None) => "sets a preference".to_owned(),
            State::Database => "changes the database".to_owned(),
            State::Rows => "adds the rows that a list needs".to_owned(),
            State::Files => "changes files".to_owned(),
            State::Attachment => "can leave a fragment without its activity".to_owned(),
            State::Exit | State::Dismissal => "closes a window".to_owned(),
            State::Signal(calls) => format!("sets off a callback, by {} or the like", calls[0]),
        }
    }
}
