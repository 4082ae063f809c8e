//! Which ways from the launcher to a node are worth taking. A detour is left out once a shorter way is certain.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use drover_android::dex::insn::InsnKind;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::graph::{Edge, Graph, Input, Link, Node, NodeId};
use crate::listeners::Family;
use crate::program::{Definition, Site};

/// The callbacks that run whenever their screen, fragment or list is shown.
const ALWAYS_CALLED: [&str; 19] = [
    "<init>",
    "bindView",
    "getView",
    "newView",
    "onActivityCreated",
    "onAttach",
    "onBindViewHolder",
    "onCreate",
    "onCreateDialog",
    "onCreateOptionsMenu",
    "onCreatePreferences",
    "onCreateView",
    "onCreateViewHolder",
    "onFinishInflate",
    "onPostCreate",
    "onPrepareOptionsMenu",
    "onResume",
    "onStart",
    "onViewCreated",
];

/// How many inputs longer than the shortest a way may be, where none is certain.
const DETOUR: u32 = 1;

/// A node, as it runs on one screen.
type Place = (NodeId, usize);

pub(super) struct Ways {
    /// The fewest inputs that might get there, and the fewest that will.
    possible: FxHashMap<Place, u32>,
    certain: FxHashMap<Place, u32>,
}

impl Ways {
    pub(super) fn of(graph: &Graph) -> Self {
        let launchers = graph.flow.package.components.iter().filter(|component| component.is_launcher);
        let launchers =
            launchers.filter_map(|it| graph.activities().position(|name| name == it.name)).collect_vec();
        let mut certainty = FxHashMap::default();
        let certain = distances(graph, &launchers, |edge, screen| {
            is_only_target(graph, edge, screen)
                && *certainty.entry(*edge).or_insert_with(|| is_certain(graph, edge))
        });
        let possible =
            distances(graph, &launchers, |edge, _| !matches!(edge.link, Link::Dispatches | Link::Holds));

        Self { possible, certain }
    }

    /// Whether an edge, taken from one screen to the same or another, can be part of a shortest way.
    pub(super) fn is_short(&self, graph: &Graph, edge: &Edge, from: Option<usize>, to: usize) -> bool {
        let Some(shortest) = self.possible.get(&(edge.to, to)) else { return true };
        let certain = self.certain.get(&(edge.to, to)).copied();
        match from.and_then(|from| self.possible.get(&(edge.from, from))) {
            Some(before) => before + cost(graph, edge) <= certain.unwrap_or(u32::MAX).min(shortest + DETOUR),
            None => certain.is_none() && from.is_none(),
        }
    }

    /// Whether a node runs as soon as any of its screens is shown.
    pub(super) fn is_given(&self, graph: &Graph, node: NodeId, distances: Likelihood) -> bool {
        let distances = if distances == Likelihood::Certain { &self.certain } else { &self.possible };
        graph.screens_of[node].ones().any(|screen| {
            let shown = distances.get(&(graph.objects[&graph.screens[screen]], screen));
            shown.is_some() && distances.get(&(node, screen)) == shown
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likelihood {
    Possible,
    Certain,
}

/// In inputs. An activity that is only named, for a notification say, counts as if it were further away.
fn cost(graph: &Graph, edge: &Edge) -> u32 {
    match edge.link {
        Link::Listens => 1 + u32::from(graph.input(edge.to).is_some_and(Input::is_on_row)),
        Link::Starts if !graph.starts_at_once(edge.from) => 2,
        Link::Starts if is_by_action(graph, edge) => 1,
        _ => 0,
    }
}

fn is_by_action(graph: &Graph, edge: &Edge) -> bool {
    graph.site(edge).is_some_and(|site| matches!(graph.flow.instruction(site), InsnKind::ConstString { .. }))
}

fn distances(
    graph: &Graph,
    launchers: &[usize],
    mut is_taken: impl FnMut(&Edge, usize) -> bool,
) -> FxHashMap<Place, u32> {
    let launched =
        launchers.iter().map(|screen| Reverse((0, (graph.objects[&graph.screens[*screen]], *screen))));
    let (mut open, mut distances) = (BinaryHeap::from_iter(launched), FxHashMap::default());
    while let Some(Reverse((inputs, place @ (node, screen)))) = open.pop() {
        if distances.contains_key(&place) {
            continue;
        }
        distances.insert(place, inputs);
        for edge in &graph.outgoing[node] {
            let screens = &graph.screens_of[edge.to];
            let next =
                if edge.link == Link::Starts { screens.minimum() } else { screens[screen].then_some(screen) };
            let next =
                next.filter(|next| !distances.contains_key(&(edge.to, *next)) && is_taken(edge, screen));
            open.extend(next.map(|next| Reverse((inputs + cost(graph, edge), (edge.to, next)))));
        }
    }
    distances
}

fn is_only_target(graph: &Graph, edge: &Edge, screen: usize) -> bool {
    let is_rival = |other: &Edge| {
        (other.at, other.link) == (edge.at, edge.link)
            && other.to != edge.to
            && (edge.link == Link::Starts
                || graph.screens_of[other.to][screen]
                    && graph
                        .method(other.to)
                        .is_some_and(|it| &*graph.flow.program.signature(it).name != "<clinit>"))
    };
    !matches!(edge.link, Link::Calls | Link::Starts) || !graph.outgoing[edge.from].iter().any(is_rival)
}

fn is_certain(graph: &Graph, edge: &Edge) -> bool {
    let (flow, site) = (&graph.flow, graph.site(edge));
    let is_kind = match (edge.link, &graph.nodes[edge.to]) {
        (Link::Dispatches | Link::Holds, _) => false,
        (Link::Posts, Node::Code { method, .. }) => {
            ALWAYS_CALLED.contains(&&*flow.program.signature(*method).name)
        }
        // A list may be empty, and a widget that is not known may be anywhere.
        (Link::Listens, Node::Input(input)) => {
            input.key.is_some() && !matches!(input.family, Family::Row | Family::Raw) && !input.is_on_row()
        }
        (Link::Starts, _) => cost(graph, edge) == 0,
        _ => true,
    };
    is_kind && site.is_none_or(|site| graph.guards(edge.from, site).all(|guard| is_null_check(graph, guard)))
}

/// Code checks its views and services for null as a matter of form, unlike what it is handed.
fn is_null_check(graph: &Graph, guard: Site) -> bool {
    let flow = &graph.flow;
    let InsnKind::If { a, z: true, .. } = *flow.instruction(guard) else { return false };
    let is_formal = |kind: &str| {
        ["View", "Bar", "Manager", "Layout", "Button", "Preference", "MenuItem"]
            .iter()
            .any(|part| kind.contains(part))
    };
    flow.body(guard.method).definitions(guard.at, a).iter().all(|definition| match *definition {
        Definition::At(at) => {
            let site = Site { at, ..guard };
            let field = flow.program.read(site.method, flow.instruction(site));
            field.is_some_and(|field| is_formal(&flow.program.classes[flow.program.fields[field].kind].name))
                || flow.call(site).is_some_and(|call| is_formal(call.signature.returns()))
        }
        // A fresh start has no saved state, and a new row no view to reuse.
        Definition::Parameter(_) => ALWAYS_CALLED.contains(&&*flow.program.signature(guard.method).name),
    })
}

/// The screens that a node starts by itself.
pub(super) fn started_by(graph: &Graph, node: NodeId) -> impl Iterator<Item = usize> {
    let starts = graph.outgoing[node].iter().filter(|edge| edge.link == Link::Starts);
    starts.flat_map(|edge| graph.screens_of[edge.to].ones())
}
