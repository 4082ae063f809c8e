//! Changes that touch a method and all of its calls at once.

use tree_sitter::Node;

use super::layout::LOOPS;
use super::syntax::{Change, Source, children, contains, delete, within};

struct Method<'a> {
    node: Node<'a>,
    parameters: Vec<Node<'a>>,
    body: Node<'a>,
    /// Each with its arguments. Found by name and by the number of arguments.
    calls: Vec<(Node<'a>, Vec<Node<'a>>)>,
}

fn methods(source: &Source) -> Vec<Method<'_>> {
    let calls = source.all(&["method_invocation", "object_creation_expression"]);
    let method = |node| {
        let (name, parameters) =
            (source.field(node, "name")?, children(node.child_by_field_name("parameters")?));
        let own = calls
            .iter()
            .filter(|call| source.field(**call, "name").or(source.field(**call, "type")) == Some(name));
        let calls = own.filter_map(|call| Some((*call, children(call.child_by_field_name("arguments")?))));
        let calls = calls.filter(|(_, arguments)| arguments.len() == parameters.len()).collect();
        Some(Method { node, parameters, body: node.child_by_field_name("body")?, calls })
    };
    source.all(&["method_declaration", "constructor_declaration"]).into_iter().filter_map(method).collect()
}

/// Deletes one item of a list, with a comma beside it.
fn without(list: &[Node], index: usize) -> (std::ops::Range<usize>, String) {
    let range = match (index.checked_sub(1), list.get(index + 1)) {
        (_, Some(next)) => list[index].start_byte()..next.start_byte(),
        (Some(previous), None) => list[previous].end_byte()..list[index].end_byte(),
        (None, None) => list[index].byte_range(),
    };
    (range, String::new())
}

impl Method<'_> {
    /// Edits that put `value` wherever the body names a parameter.
    fn substitution(&self, source: &Source, index: usize, value: &str) -> Change {
        let name = source.field(self.parameters[index], "name");
        let uses = within(self.body)
            .into_iter()
            .filter(|node| node.kind() == "identifier" && Some(source.text(*node)) == name);
        uses.map(|node| (node.byte_range(), value.to_owned())).collect()
    }
}

/// The body gets the first call's argument in its place, or makes it a local.
pub(super) fn drop_parameters(source: &Source) -> Vec<Change> {
    let mut changes = Vec::new();
    for method in methods(source) {
        let Some((_, first)) = method.calls.first() else { continue };
        for (index, parameter) in method.parameters.iter().enumerate() {
            let lists = method.calls.iter().map(|(_, arguments)| arguments).chain([&method.parameters]);
            let dropped: Change = lists.map(|list| without(list, index)).collect();
            let (value, brace) = (source.text(first[index]), method.body.start_byte());
            let local = (brace..brace + 1, format!("{{ {} = {value};", source.text(*parameter)));
            changes.push([dropped.clone(), vec![local]].concat());
            changes.push([dropped, method.substitution(source, index, value)].concat());
        }
    }
    changes
}

pub(super) fn drop_results(source: &Source) -> Vec<Change> {
    let make_void = |method: Method| {
        let returns = within(method.body).into_iter().filter(|node| node.kind() == "return_statement");
        let last = children(method.body).pop();
        let bare = returns
            .map(|node| (node.byte_range(), if Some(node) == last { "" } else { "return;" }.to_owned()));
        Some(
            bare.chain([(method.node.child_by_field_name("type")?.byte_range(), "void".to_owned())])
                .collect(),
        )
    };
    methods(source).into_iter().filter_map(make_void).collect()
}

/// One method stays beside `main`, and so does every loop. In `main` only on-stack replacement would reach the bug, which
/// would then have other culprits than the same bug in any other program.
pub(super) fn inline(source: &Source) -> Vec<Change> {
    if source.all(&["method_declaration"]).len() <= 2 {
        return Vec::new();
    }
    let inline = |method: Method| {
        let main = source.method("main");
        let has_loop = within(method.body).iter().any(|node| LOOPS.contains(&node.kind()));
        if has_loop && method.calls.iter().any(|(call, _)| main.is_some_and(|main| contains(main, *call))) {
            return None;
        }
        let statements = children(method.body);
        let result = statements
            .last()
            .filter(|last| last.kind() == "return_statement")
            .and_then(|last| children(*last).pop());
        let mut change = vec![delete(method.node)];
        for (call, arguments) in method.calls.iter().filter(|(call, _)| !contains(method.node, *call)) {
            let edits: Change = arguments
                .iter()
                .enumerate()
                .flat_map(|(index, value)| method.substitution(source, index, source.text(*value)))
                .collect();
            let text = |node: &Node| {
                source.rewritten(
                    node.byte_range(),
                    edits.iter().filter(|(cut, _)| node.byte_range().contains(&cut.start)),
                )
            };
            let before: String =
                statements[..statements.len() - usize::from(result.is_some())].iter().map(text).collect();
            let statement = std::iter::successors(Some(*call), Node::parent)
                .find(|node| node.kind().ends_with("_statement") || node.kind().ends_with("_declaration"))?;
            // The call's own statement follows the rest of the body, with the result in the call's place.
            let is_whole = call.parent() == Some(statement) && statement.kind() == "expression_statement";
            let value = result
                .filter(|_| !is_whole)
                .map(|result| (call.byte_range(), format!("({})", text(&result))));
            let after =
                value.map_or(String::new(), |value| source.rewritten(statement.byte_range(), [&value]));
            let is_in_block = statement.parent().is_some_and(|parent| parent.kind() == "block");
            change.push((
                statement.byte_range(),
                if is_in_block { before + &after } else { format!("{{ {before} {after} }}") },
            ));
        }
        Some(change)
    };
    methods(source).into_iter().filter_map(inline).collect()
}
