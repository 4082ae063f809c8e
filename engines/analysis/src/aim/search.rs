//! Goes backwards from a crash through the graph, to all that has to happen before it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::crash::Crash;
use super::prerequisites::Prerequisites;
use super::ways::Ways;
use crate::graph::{Edge, Graph, Link, Node, NodeId};
use crate::listeners::Family;
use crate::package::Key;
use crate::program::flag;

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
    /// Whether it only has to be reached, in any way. Otherwise each input that runs it may matter.
    pub is_way: bool,
    /// Its place in [`Needs::reasons`].
    pub reason: usize,
}

impl Need {
    /// Whether no input comes between it and the crash.
    pub(super) fn is_last(self) -> bool {
        self.role == Role::Leads && self.inputs == 0
    }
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

pub(super) struct Search<'a> {
    pub graph: &'a Graph,
    pub ways: Ways,
    pub needs: Needs,
    /// Each node with the screen that it runs on, if any.
    open: BinaryHeap<Reverse<(Need, NodeId, Option<usize>)>>,
    /// Where the trace says that Android made the call.
    called_by_android: Vec<NodeId>,
}

impl Needs {
    pub(crate) fn of(graph: &Graph, crash: &Crash, with_state: bool) -> Self {
        let mut search = Search {
            graph,
            ways: Ways::of(graph),
            needs: Self::default(),
            open: BinaryHeap::new(),
            called_by_android: Vec::new(),
        };
        let mut prerequisites = with_state.then(|| Prerequisites::new(graph));
        let need = search.start(crash);
        prerequisites.iter_mut().for_each(|it| it.of_crash(&mut search, crash, need));
        let mut seen = FxHashSet::default();
        while let Some(Reverse((need, node, screen))) = search.open.pop() {
            if seen.insert((node, screen, need.is_way)) {
                search.visit(node, screen, need, prerequisites.as_mut());
            }
        }
        search.needs
    }
}

impl Search<'_> {
    pub(super) fn because(&mut self, need: Need, reason: String) -> Need {
        self.needs.reasons.push(reason);
        Need { reason: self.needs.reasons.len() - 1, ..need }
    }

    pub(super) fn push_on(&mut self, node: NodeId, screen: Option<usize>, need: Need) {
        self.open.push(Reverse((need, node, screen)));
    }

    pub(super) fn push(&mut self, node: NodeId, need: Need) {
        let screens = &self.graph.screens_of[node];
        screens
            .ones()
            .map(Some)
            .chain(screens.is_clear().then_some(None))
            .for_each(|screen| self.push_on(node, screen, need));
    }

    fn start(&mut self, crash: &Crash) -> Need {
        let graph = self.graph;
        let need = Need { role: Role::Leads, inputs: 0, edges: 0, is_way: false, reason: 0 };
        let mut need = self.because(need, "runs the crashing code".to_owned());
        let mut nodes = Vec::new();
        for (edges, place) in (0..).zip(&crash.stack) {
            let all = place.sites.iter().flat_map(|site| graph.nodes_at(*site)).unique();
            let calls_inner =
                |node: &NodeId| graph.outgoing[*node].iter().any(|edge| nodes.contains(&edge.to));
            let (calling, others): (Vec<_>, Vec<_>) = all.partition(calls_inner);
            nodes = if calling.is_empty() { others } else { calling };
            need.edges = edges;
            nodes.iter().for_each(|node| _ = self.needs.nodes.entry(*node).or_insert(need));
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
        need
    }

    fn visit(
        &mut self,
        node: NodeId,
        screen: Option<usize>,
        need: Need,
        mut prerequisites: Option<&mut Prerequisites>,
    ) {
        let graph = self.graph;
        self.needs.nodes.entry(node).and_modify(|known| *known = need.min(*known)).or_insert(need);
        let mut next = Need { edges: need.edges + 1, ..need };
        match &graph.nodes[node] {
            Node::Input(_) => {
                let reason = format!("leads to `{}`", graph.name(node));
                next = self.because(Need { inputs: need.inputs + 1, is_way: true, ..next }, reason);
                for menu in graph.widgets_of(node).filter(|widget| widget.declared.family != Family::View) {
                    self.push_on(
                        menu.holder,
                        screen.filter(|screen| graph.screens_of[menu.holder][*screen]),
                        next,
                    );
                }
            }
            Node::Object(class) if let Some(own) = graph.screens.iter().position(|it| it == class) => {
                self.needs.screens.entry(own).or_insert(need);
                next = self.because(Need { is_way: true, ..next }, format!("opens {}", graph.name(node)));
            }
            _ => {}
        }
        prerequisites.iter_mut().for_each(|it| it.of_node(self, node, screen, need));
        let has_cause = graph.incoming[node].iter().any(|edge| edge.link != Link::Holds);
        for edge in graph.incoming[node].iter().filter(|edge| !graph.is_unused(edge.from)) {
            let is_ruled_out = match edge.link {
                Link::Holds => has_cause,
                Link::Calls => self.called_by_android.contains(&node) && need.is_last(),
                _ => false,
            };
            if !is_ruled_out && self.step(edge, screen, next) {
                prerequisites.iter_mut().for_each(|it| it.of_edge(self, edge, next));
            }
        }
    }

    /// Goes back along an edge, on each screen where that makes sense. Tells whether there was one.
    fn step(&mut self, edge: &Edge, screen: Option<usize>, need: Need) -> bool {
        let graph = self.graph;
        let screens = &graph.screens_of[edge.from];
        // One screen can notify another through an interface.
        let is_notice = || {
            let call =
                graph.site(edge).and_then(|site| graph.flow.call(site)).filter(|_| edge.link == Link::Calls);
            call.is_some_and(|call| graph.flow.program.classes[call.class].flags & flag::INTERFACE != 0)
        };
        let mut from: Vec<_> = match screen {
            _ if screens.is_clear() => vec![None],
            Some(same) if screens[same] && edge.link != Link::Starts => vec![screen],
            Some(_) if !matches!(edge.link, Link::Starts | Link::Dispatches) && !is_notice() => vec![],
            _ => screens.ones().map(Some).collect(),
        };
        if let Some(to) = screen.filter(|_| need.is_way) {
            from.retain(|from| self.ways.is_short(graph, edge, *from, to));
        }
        from.iter().for_each(|screen| self.push_on(edge.from, *screen, need));
        !from.is_empty()
    }
}
