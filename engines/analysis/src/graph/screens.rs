//! Works out on which activities each node can be.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, Input, Link, Node, NodeId};
use crate::flow::Flow;
use crate::package::ComponentKind;
use crate::program::{ClassId, Origin, flag};

/// The activities, and the set of them for each node.
pub(super) fn assign(
    flow: &Flow,
    nodes: &[Node],
    outgoing: &mut [Vec<Edge>],
    objects: &FxHashMap<ClassId, NodeId>,
) -> (Vec<ClassId>, Vec<FixedBitSet>) {
    let program = &flow.program;
    let activities = flow.package.components.iter().filter(|it| it.kind == ComponentKind::Activity);
    let screens =
        activities.filter_map(|activity| program.class_named(&activity.name)).unique().collect_vec();
    let ancestors = screens.iter().flat_map(|screen| &program.classes[*screen].ancestors);
    let activity_classes: FxHashSet<_> = ancestors
        .filter(|class| {
            program.classes[**class].origin == Origin::Own
                && program.classes[**class].flags & flag::INTERFACE == 0
        })
        .collect();
    // A call in a common base class seems to reach the overrides of all activities.
    let owner = |node: &Node| match *node {
        Node::Code { method, .. } | Node::Input(Input { callback: Some((method, _)), .. }) => {
            let method = &program.methods[method];
            Some(method.class).filter(|class| !method.is(flag::STATIC) && activity_classes.contains(class))
        }
        _ => None,
    };
    let owners = nodes.iter().map(owner).collect_vec();

    let mut screens_of = vec![FixedBitSet::with_capacity(screens.len()); nodes.len()];
    for (screen, &activity) in screens.iter().enumerate() {
        let mut open = vec![objects[&activity]];
        while let Some(node) = open.pop() {
            if owners[node].is_none_or(|owner| program.extends(activity, owner))
                && !screens_of[node].put(screen)
            {
                let stays = |edge: &&Edge| !matches!(edge.link, Link::Starts | Link::Dispatches);
                open.extend(outgoing[node].iter().filter(stays).map(|edge| edge.to));
            }
        }
    }

    // `android:onClick` was linked to that name in every activity, whether or not it shows the layout.
    for layout in (0..nodes.len() as u32).map(NodeId).filter(|node| matches!(nodes[*node], Node::Resource(_)))
    {
        if !screens_of[layout].is_clear() {
            let is_elsewhere = |edge: &Edge| {
                edge.link == Link::Listens && screens_of[edge.to].is_disjoint(&screens_of[layout])
            };
            outgoing[layout].retain(|edge| !is_elsewhere(edge));
        }
    }
    (screens, screens_of)
}
