//! PADRAIG's model: how much code that has not run yet lies behind each input.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use drover_android::ui::Screen;
use drover_common::refuse;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::graph::{Graph, Link, NodeId};
use crate::listeners::Gesture;
use crate::locate::{Entry, Locator, Name};
use crate::soot;

/// Further inputs are not looked at, since each halves what it adds.
const MAX_INPUTS: u8 = 4;

/// In basic blocks, or in statements for a graph of DroidGraph's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gain {
    /// What the input itself can run.
    pub now: u32,
    /// What lies behind the inputs that it makes possible, halved for each that is needed.
    pub later: u32,
}

#[derive(Default)]
struct Vertex {
    size: u32,
    next: Vec<(NodeId, Link)>,
    screens: FixedBitSet,
}

/// Each vertex with a size, after how many further inputs.
type Behind = Arc<[(NodeId, u8)]>;

/// A clone shares the graph, and has its own record of what was visited.
#[derive(Clone)]
pub struct Model {
    shared: Arc<Shared>,
    visited: FixedBitSet,
    behind: FxHashMap<(Vec<NodeId>, Option<usize>), Behind>,
}

#[derive(Default)]
struct Shared {
    vertices: Vec<Vertex>,
    locator: Locator,
    activities: Vec<String>,
    /// The vertices that have run once a method has.
    methods: FxHashMap<String, Vec<NodeId>>,
}

#[derive(Deserialize)]
struct DroidGraph {
    nodes: Vec<DroidNode>,
    edges: Vec<DroidEdge>,
}

#[derive(Deserialize)]
struct DroidNode {
    id: String,
    method: Option<String>,
    control: Option<String>,
    activity: Option<String>,
    /// Signatures in brackets.
    listeners: Option<String>,
}

#[derive(Deserialize)]
struct DroidEdge {
    source: String,
    target: String,
}

impl Model {
    pub fn of(graph: &Graph) -> Self {
        let vertex = |id: NodeId| {
            let edges =
                graph.outgoing[id].iter().filter(|edge| !matches!(edge.link, Link::Dispatches | Link::Holds));
            let next = edges.map(|edge| (edge.to, edge.link)).dedup().collect();
            Vertex { size: graph.size(id) as u32, next, screens: graph.screens_of[id].clone() }
        };
        let methods =
            graph.code.iter().map(|(method, nodes)| (graph.flow.program.full_name(*method), vec![nodes[0]]));
        Self::new(Shared {
            vertices: graph.ids().map(vertex).collect(),
            locator: Locator::of(graph),
            activities: graph.activities().map(str::to_owned).collect(),
            methods: methods.collect(),
        })
    }

    /// Of DroidGraph's `app_control_flow_graph.json`.
    pub fn from_droidgraph(json: &[u8]) -> Result<Self> {
        let graph: DroidGraph =
            match serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)) {
                Ok(graph) => graph,
                Err(error) => refuse!("this is not a graph that DroidGraph wrote as JSON: {error}"),
            };
        let nodes = || (0..).map(NodeId).zip(&graph.nodes);
        let ids: FxHashMap<_, _> = nodes().map(|(id, node)| (&node.id, id)).collect();
        let vertices = graph.nodes.iter().map(|_| Vertex { size: 1, ..Vertex::default() }).collect();
        let mut shared = Shared { vertices, ..Shared::default() };
        for edge in &graph.edges {
            let (Some(from), Some(to)) = (ids.get(&edge.source), ids.get(&edge.target)) else {
                refuse!("the graph has an edge from {} to {}, but not both nodes", edge.source, edge.target);
            };
            shared.vertices[*from].next.push((*to, Link::Calls));
        }
        for (id, node) in nodes() {
            if let Some(method) = node.method.as_deref().and_then(soot::Signature::parse) {
                let name = format!("{}.{}{}", method.class, method.name, method.descriptor());
                shared.methods.entry(name).or_default().push(id);
            }
            if let Some(control) = node.control.clone().filter(|_| !shared.vertices[id].next.is_empty()) {
                let is_long = node
                    .listeners
                    .as_ref()
                    .is_some_and(|it| it.contains("LongClick(") && !it.contains(" onClick("));
                // DroidGraph names a control's fragment in place of its activity.
                let activities = node
                    .activity
                    .clone()
                    .filter(|name| !name.contains("Fragment") || name.ends_with("Activity"));
                let gesture = if is_long { Gesture::LongPress } else { Gesture::Tap };
                shared.locator.add(
                    Name::Id(control),
                    Entry { input: id, gesture, activities: activities.into_iter().collect() },
                );
            }
        }
        if graph.nodes.iter().all(|node| node.control.is_none()) {
            refuse!("the graph has no controls");
        }
        Ok(Self::new(shared))
    }

    fn new(shared: Shared) -> Self {
        let visited = FixedBitSet::with_capacity(shared.vertices.len());
        Self { shared: Arc::new(shared), visited, behind: FxHashMap::default() }
    }

    /// `None` if the widget is not tied to code.
    pub fn gain(&mut self, screen: &Screen, widget: usize, gesture: Gesture) -> Option<Gain> {
        let (mut now, mut later) = (0, 0);
        for &(vertex, inputs) in
            self.behind(screen, widget, gesture)?.iter().filter(|(it, _)| !self.visited[it.0 as usize])
        {
            let size = self.shared.vertices[vertex].size;
            if inputs == 0 { now += size } else { later += size << (MAX_INPUTS - inputs) }
        }
        Some(Gain { now, later: later.div_ceil(1 << MAX_INPUTS) })
    }

    /// Counts all that the input can run as visited.
    pub fn visit(&mut self, screen: &Screen, widget: usize, gesture: Gesture) {
        let behind = self.behind(screen, widget, gesture).unwrap_or_default();
        self.visited
            .extend(behind.iter().filter(|(_, inputs)| *inputs == 0).map(|(vertex, _)| vertex.0 as usize));
    }

    /// Counts a method as visited, given as `class.method(descriptor)`. Its cases for single widgets stay.
    pub fn cover(&mut self, method: &str) {
        self.visited
            .extend(self.shared.methods.get(method).into_iter().flatten().map(|vertex| vertex.0 as usize));
    }

    fn behind(&mut self, screen: &Screen, widget: usize, gesture: Gesture) -> Option<Behind> {
        let inputs =
            Some(self.shared.locator.inputs(screen, widget, gesture)).filter(|inputs| !inputs.is_empty())?;
        let screen = self.shared.activities.iter().position(|name| Some(name) == screen.activity.as_ref());
        Some(
            self.behind
                .entry((inputs, screen))
                .or_insert_with_key(|(inputs, _)| self.shared.search(inputs, screen))
                .clone(),
        )
    }
}

impl Shared {
    fn search(&self, inputs: &[NodeId], screen: Option<usize>) -> Behind {
        let mut open: VecDeque<_> = inputs.iter().map(|input| (*input, screen, 0)).collect();
        let (mut seen, mut behind) = (FxHashSet::default(), Vec::new());
        while let Some((id, screen, inputs)) = open.pop_front() {
            let vertex = &self.vertices[id];
            let is_elsewhere =
                screen.is_some_and(|screen| !vertex.screens.is_clear() && !vertex.screens[screen]);
            if is_elsewhere || !seen.insert((id, screen)) {
                continue;
            }
            behind.extend((vertex.size > 0).then_some((id, inputs)));
            for &(next, link) in &vertex.next {
                match link {
                    Link::Listens if inputs == MAX_INPUTS => {}
                    Link::Listens => open.push_back((next, screen, inputs + 1)),
                    Link::Starts => open.push_front((next, self.vertices[next].screens.minimum(), inputs)),
                    _ => open.push_front((next, screen, inputs)),
                }
            }
        }
        behind.into_iter().unique_by(|(id, _)| *id).collect()
    }
}
