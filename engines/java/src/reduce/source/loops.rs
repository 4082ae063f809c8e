//! Spots loops that a cut has made endless, each of which would cost a time limit and a new VM.

use tree_sitter::Node;

use super::layout::LOOPS;
use super::syntax::{Source, within};

/// How many loops have nothing in them that could change their condition, or leave them.
pub(super) fn stuck(source: &Source) -> usize {
    let is_stuck = |repeat: &Node| {
        let mut cursor = repeat.walk();
        let repeated = repeat.children_by_field_name("update", &mut cursor);
        let condition = repeat.child_by_field_name("condition");
        let repeated = repeated.chain(condition).chain(repeat.child_by_field_name("body")).flat_map(within);
        let tested: Vec<_> = condition.into_iter().flat_map(within).map(|node| source.text(node)).collect();
        let may_end = |node: Node| match node.kind() {
            "break_statement" | "continue_statement" | "return_statement" | "throw_statement" => true,
            // What a call changes is out of sight, but it is never a loop's own counter.
            "method_invocation" => repeat.child_by_field_name("init").is_none(),
            "assignment_expression" | "update_expression" => node.named_child(0).is_some_and(|place| {
                within(place)
                    .iter()
                    .any(|name| name.kind() == "identifier" && tested.contains(&source.text(*name)))
            }),
            _ => false,
        };
        repeat.kind() != "enhanced_for_statement"
            && !tested.contains(&"false")
            && !repeated.into_iter().any(may_end)
    };
    source.all(&LOOPS).into_iter().filter(is_stuck).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_stuck_only_if_nothing_in_it_can_end_it() {
        let count =
            |code: &str| stuck(&Source::of(&[(String::new(), format!("class T {{ T() {{ {code} }} }}"))]));
        for code in ["for (int i = 0; i < 9;) f(i);", "for (;;) x++;", "do y++; while (x < 9);"] {
            assert_eq!(count(code), 1, "{code}");
        }
        let ending = ["for (; i < 9; i++);", "while (--x > 0);", "while (true) break;", "while (x < 9) f();"];
        for code in ending.into_iter().chain(["for (int e : a);", "do x++; while (false);"]) {
            assert_eq!(count(code), 0, "{code}");
        }
    }
}
