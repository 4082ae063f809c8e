//! Which screens lie on the way from the launcher to which.

use fixedbitset::FixedBitSet;

use crate::graph::{Graph, Link, NodeId};

pub(super) struct Ways {
    /// For each screen, those that can be reached without passing it; `None` if no way leads to it.
    before: Vec<Option<FixedBitSet>>,
}

impl Ways {
    pub(super) fn of(graph: &Graph) -> Self {
        let count = graph.screens.len();
        let mut next = vec![FixedBitSet::with_capacity(count); count];
        for node in graph.ids() {
            for to in started_by(graph, node) {
                graph.screens_of[node].ones().for_each(|from| next[from].insert(to));
            }
        }
        let launchers = graph.flow.package.components.iter().filter(|component| component.is_launcher);
        let launchers: Vec<_> =
            launchers.filter_map(|it| graph.activities().position(|name| name == it.name)).collect();
        let reached = |avoided: Option<usize>| {
            let (mut reached, mut open) = (FixedBitSet::with_capacity(count), launchers.clone());
            while let Some(screen) = open.pop() {
                if Some(screen) != avoided && !reached.put(screen) {
                    open.extend(next[screen].ones());
                }
            }
            reached
        };
        let all = reached(None);
        Self { before: (0..count).map(|screen| all[screen].then(|| reached(Some(screen)))).collect() }
    }

    /// Whether going from one screen to the other can be a step forward, and not just back to where one was.
    pub(super) fn comes_before(&self, from: usize, to: usize) -> bool {
        match (&self.before[from], &self.before[to]) {
            (Some(_), Some(before)) => before[from],
            _ => true,
        }
    }
}

/// The screens that a node starts by itself.
pub(super) fn started_by(graph: &Graph, node: NodeId) -> impl Iterator<Item = usize> {
    let starts = graph.outgoing[node].iter().filter(|edge| edge.link == Link::Starts);
    starts.flat_map(|edge| graph.screens_of[edge.to].ones())
}
