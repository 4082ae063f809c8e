//! Replaces an expression with a part of it, or with a constant. Outer ones are tried first.

use tree_sitter::Node;

use super::syntax::{Change, Source, children, within};

const COMPOUND: [&str; 13] = [
    "binary_expression",
    "unary_expression",
    "update_expression",
    "assignment_expression",
    "ternary_expression",
    "cast_expression",
    "parenthesized_expression",
    "instanceof_expression",
    "array_access",
    "field_access",
    "method_invocation",
    "object_creation_expression",
    "array_creation_expression",
];

fn is_statement(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == "expression_statement")
}

fn can_be_statement(node: Node) -> bool {
    matches!(
        node.kind(),
        "update_expression" | "assignment_expression" | "method_invocation" | "object_creation_expression"
    )
}

fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    let names = ["name", "field", "type"].map(|field| node.child_by_field_name(field));
    let parts = children(node).into_iter().filter(|child| !names.contains(&Some(*child)));
    parts.flat_map(|part| if part.kind() == "argument_list" { children(part) } else { vec![part] }).collect()
}

pub(super) fn hoist(source: &Source) -> Vec<Change> {
    let mut changes = Vec::new();
    for node in source.all(&COMPOUND) {
        let mut candidates = parts(node);
        // A part of the wrong type may hold one of the right type.
        candidates.extend(
            candidates.clone().into_iter().filter(|part| COMPOUND.contains(&part.kind())).flat_map(parts),
        );
        if is_statement(node) {
            candidates = within(node).into_iter().skip(1).filter(|part| can_be_statement(*part)).collect();
        }
        changes.extend(
            candidates.into_iter().map(|part| vec![(node.byte_range(), source.text(part).to_owned())]),
        );
    }
    changes.reverse();
    changes
}

pub(super) fn constants(source: &Source) -> Vec<Change> {
    let mut changes = Vec::new();
    for node in source.all(&COMPOUND).into_iter().filter(|node| !is_statement(*node)) {
        let operator = source.field(node, "operator").unwrap_or_default();
        let values: &[&str] = match node.kind() {
            "parenthesized_expression" => &[],
            "object_creation_expression" | "array_creation_expression" => &["null"],
            "method_invocation" => &["0", "1", "true", "false"],
            _ if ["==", "!=", "<", "<=", ">", ">=", "&&", "||", "!"].contains(&operator) => {
                &["true", "false"]
            }
            _ => &["0", "1"],
        };
        changes.extend(values.iter().map(|value| vec![(node.byte_range(), (*value).to_owned())]));
    }
    changes.reverse();
    changes
}
