//! Deletes statements and members, or leaves only their insides.

use itertools::Itertools;
use tree_sitter::Node;

use super::layout::BLOCKS;
use super::syntax::{Change, Source, children, delete, within};

/// What the launcher or the harness calls.
const ENTRIES: [&str; 3] = ["Test", "main", "run"];

fn holds_statements(node: Node) -> bool {
    BLOCKS.contains(&node.kind()) || matches!(node.kind(), "program" | "switch_block_statement_group")
}

/// Each statement or member that has `depth` others around it.
pub(super) fn at_depth(source: &Source, depth: usize) -> Vec<Change> {
    let (mut found, mut open) = (Vec::new(), vec![(source.root(), 0)]);
    while let Some((node, around)) = open.pop() {
        match holds_statements(node) {
            true if around == depth => found.extend(children(node)),
            is_holder => {
                open.extend(children(node).into_iter().map(|child| (child, around + usize::from(is_holder))));
            }
        }
    }
    found.into_iter().sorted_by_key(Node::start_byte).map(|node| vec![delete(node)]).collect()
}

/// Methods and classes that are named nowhere but in themselves.
pub(super) fn unused(source: &Source) -> Vec<Change> {
    let names = |node: Node| {
        let identifiers = within(node).into_iter().filter(|node| node.kind().ends_with("identifier"));
        identifiers.map(|name| source.text(name)).collect_vec().into_iter()
    };
    let everywhere = names(source.root()).counts();
    let declarations = source.all(&["method_declaration", "class_declaration", "interface_declaration"]);
    let overloads =
        declarations.iter().filter_map(|node| Some((source.field(*node, "name")?, *node))).into_group_map();
    let is_unused = |(name, nodes): &(&str, Vec<Node>)| {
        let inside = nodes.iter().flat_map(|node| names(*node)).filter(|other| other == name).count();
        !ENTRIES.contains(name) && everywhere[name] <= inside
    };
    let unused = overloads
        .into_iter()
        .filter(is_unused)
        .map(|(_, nodes)| nodes)
        .sorted_by_key(|nodes| nodes[0].start_byte());
    unused.map(|nodes| nodes.into_iter().map(delete).collect()).collect()
}

/// Replaces a statement with one of its branches, and drops clauses and braces. Outer ones are tried first.
pub(super) fn unwrap(source: &Source) -> Vec<Change> {
    let inside = |node: Node| match node.kind() {
        "block" | "switch_block_statement_group" => children(node)
            .into_iter()
            .filter(|child| child.kind() != "switch_label")
            .map(|child| source.text(child))
            .join(" "),
        _ => source.text(node).to_owned(),
    };
    let mut changes = Vec::new();
    for node in within(source.root()) {
        let branches: Vec<_> = match node.kind() {
            "catch_clause" | "finally_clause" => {
                changes.push(vec![delete(node)]);
                continue;
            }
            "block" if node.parent().is_some_and(holds_statements) || children(node).len() == 1 => vec![node],
            "labeled_statement" => children(node).split_off(1),
            "switch_expression" => node.child_by_field_name("body").map(children).unwrap_or_default(),
            kind if kind.ends_with("_statement") => ["body", "consequence", "alternative"]
                .into_iter()
                .filter_map(|field| node.child_by_field_name(field))
                .collect(),
            _ => continue,
        };
        changes.extend(branches.iter().map(|branch| vec![(node.byte_range(), inside(*branch))]));
        if let (Some(start), [body]) = (source.field(node, "init"), &branches[..]) {
            let once = format!("{{ {}; {} }}", start.trim_end_matches(';'), inside(*body));
            changes.push(vec![(node.byte_range(), once)]);
        }
        if let ("if_statement", [then, otherwise]) = (node.kind(), &branches[..]) {
            changes.push(vec![(then.end_byte()..otherwise.end_byte(), String::new())]);
        }
    }
    changes.reverse();
    changes
}
