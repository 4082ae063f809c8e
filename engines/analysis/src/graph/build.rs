//! The order in which a graph is put together, and what its parts share meanwhile.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cases::{Assumption, Case, Variant};
use super::{Edge, Graph, Link, Node, NodeId, Widget, screens};
use crate::CallGraph;
use crate::flow::Flow;
use crate::package::Key;
use crate::program::{ClassId, MethodId, SignatureId, Site};

pub(super) struct Builder<'a> {
    pub flow: &'a Flow,
    pub call_graph: CallGraph,
    pub nodes: Vec<Node>,
    pub outgoing: Vec<Vec<Edge>>,
    pub code: FxHashMap<MethodId, Vec<NodeId>>,
    pub objects: FxHashMap<ClassId, NodeId>,
    pub resources: FxHashMap<u32, NodeId>,
    pub widgets: Vec<Widget>,
    pub cases: FxHashMap<(MethodId, Assumption), Case>,
    /// For each case, its calls that lead to a case in turn, with that one.
    pub passes: Vec<(NodeId, Vec<(Edge, NodeId)>)>,
    pub dispatches: FxHashMap<(ClassId, SignatureId), Vec<(NodeId, Link)>>,
    /// The methods that a call leads to, other than one of `super`.
    pub called: FxHashSet<MethodId>,
    pub dispatched: FxHashSet<MethodId>,
    pub entries: FxHashMap<ClassId, Vec<MethodId>>,
    /// The listeners for which it is known where they are set.
    pub registered: FxHashSet<(MethodId, Variant)>,
    pub inputs: FxHashMap<(NodeId, Option<Key>), NodeId>,
}

/// Where an edge starts.
#[derive(Clone, Copy)]
pub(super) struct Source(pub NodeId, pub Option<u32>);

pub(super) fn build(flow: Flow, call_graph: CallGraph) -> Graph {
    let mut builder = Builder {
        flow: &flow,
        call_graph,
        nodes: Vec::new(),
        outgoing: Vec::new(),
        code: FxHashMap::default(),
        objects: FxHashMap::default(),
        resources: FxHashMap::default(),
        widgets: Vec::new(),
        cases: FxHashMap::default(),
        passes: Vec::new(),
        dispatches: FxHashMap::default(),
        called: FxHashSet::default(),
        dispatched: FxHashSet::default(),
        entries: FxHashMap::default(),
        registered: FxHashSet::default(),
        inputs: FxHashMap::default(),
    };
    for method in flow.methods() {
        let node = builder.add(Node::Code { method, case: None });
        builder.code.insert(method, vec![node]);
    }
    // Cases follow calls, and a listener goes with its object only if it was not seen being set.
    flow.methods().for_each(|method| builder.link_calls(method));
    flow.methods().for_each(|method| builder.pass_literals(method));
    flow.methods().for_each(|method| builder.link_requests(method));
    flow.methods().for_each(|method| builder.link_listeners(method));
    builder.link_objects();
    builder.separate_menus();
    builder.link_cases();

    let Builder { nodes, mut outgoing, code, objects, widgets, .. } = builder;
    let (screens, screens_of) = screens::assign(&flow, &nodes, &mut outgoing, &objects);
    let mut incoming = vec![Vec::new(); nodes.len()];
    for edges in &mut outgoing {
        edges.sort_unstable();
        edges.dedup();
        edges.iter().for_each(|edge| incoming[edge.to].push(*edge));
    }
    let is_coarse = flow.is_out_of_time();
    Graph { flow, nodes, outgoing, incoming, code, objects, widgets, screens, screens_of, is_coarse }
}

impl Builder<'_> {
    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.outgoing.push(Vec::new());
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(super) fn link(&mut self, Source(from, at): Source, link: Link, to: NodeId) {
        self.outgoing[from].push(Edge { from, to, link, at });
    }

    pub(super) fn whole(&self, method: MethodId) -> NodeId {
        self.code[&method][0]
    }

    pub(super) fn source(&self, site: Site) -> Source {
        Source(self.whole(site.method), Some(site.at))
    }
}
