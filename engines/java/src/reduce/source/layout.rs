//! Prints a syntax tree with one statement on a line, and no comments.

use tree_sitter::Node;

use super::syntax::{FILE_MARK, Source, is_token};

pub(super) const BLOCKS: [&str; 6] =
    ["block", "class_body", "constructor_body", "interface_body", "switch_block", "enum_body_declarations"];
pub(super) const LOOPS: [&str; 4] =
    ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];

pub(super) fn lay_out(source: &Source) -> String {
    let mut page = Page { source, text: String::new(), depth: 0, is_glued: true };
    page.node(source.root(), "");
    page.text.trim_start().to_owned() + "\n"
}

struct Page<'a> {
    source: &'a Source,
    text: String,
    depth: usize,
    /// Whether the next token follows with no space.
    is_glued: bool,
}

impl Page<'_> {
    fn new_line(&mut self) {
        self.text.truncate(self.text.trim_end().len());
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("    ", self.depth));
        self.is_glued = true;
    }

    fn on_own_line(&mut self, node: Node, parent: &str) {
        self.depth += 1;
        self.new_line();
        self.node(node, parent);
        self.depth -= 1;
    }

    fn node(&mut self, node: Node, parent: &str) {
        let kind = node.kind();
        if node.is_extra() && !node.is_error() {
            if self.source.text(node).starts_with(FILE_MARK) {
                self.new_line();
                self.text += self.source.text(node);
                self.new_line();
            }
            return;
        }
        if is_token(node) {
            return self.token(self.source.text(node), parent);
        }
        let has_members = node.named_children(&mut node.walk()).any(|child| !child.is_extra());
        for child in node.children(&mut node.walk()) {
            let is_member = child.is_named() && !child.is_extra();
            let is_nested_loop =
                LOOPS.contains(&child.kind()) && (LOOPS.contains(&kind) || kind == "if_statement");
            let is_under_label =
                kind == "switch_block_statement_group" && is_member && child.kind() != "switch_label";
            if BLOCKS.contains(&kind) && is_member || is_nested_loop || is_under_label {
                self.on_own_line(child, kind);
                continue;
            }
            if kind == "program" && is_member || BLOCKS.contains(&kind) && has_members && child.kind() == "}"
            {
                self.new_line();
            }
            self.node(child, kind);
        }
    }

    fn token(&mut self, text: &str, parent: &str) {
        let is_angle = matches!(parent, "type_arguments" | "type_parameters");
        let is_step = matches!(text, "++" | "--");
        let is_postfix = is_step
            && !self.is_glued
            && self.text.ends_with(|last: char| last.is_alphanumeric() || "]_".contains(last));
        let sticks = match text {
            "," | ";" | ")" | "]" | "[" | "." | "::" | "..." => true,
            "(" => matches!(parent, "argument_list" | "formal_parameters"),
            "<" | ">" => is_angle,
            ":" => matches!(parent, "labeled_statement" | "switch_block_statement_group"),
            "}" => parent == "array_initializer",
            _ => is_postfix && !self.text.ends_with("return"),
        };
        // Two signs would be read as one step.
        let would_fuse =
            ['+', '-'].into_iter().any(|sign| text.starts_with(sign) && self.text.ends_with(sign));
        if !(self.is_glued || sticks) || would_fuse {
            self.text.push(' ');
        }
        self.text += text;
        self.is_glued = match text {
            "(" | "[" | "." | "::" | "@" | "!" | "~" => true,
            "<" => is_angle,
            "{" => parent == "array_initializer",
            "+" | "-" => parent == "unary_expression",
            _ => is_step && !is_postfix,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Weights, generate};
    use crate::print;

    #[test]
    fn tidying_keeps_every_token_and_settles_at_once() {
        let seed = drover_common::testing::seed();
        for seed in seed..seed + 10 {
            let source = Source::of(&[(
                "Test.java".to_owned(),
                print::standalone(&generate(seed, &Weights::default(), 25)),
            )]);
            let words = |source: &Source| {
                source.tokens().into_iter().map(|token| source.text(token).to_owned()).collect::<Vec<_>>()
            };
            let tidy = source.tidied();
            assert_eq!(words(&tidy), words(&source));
            assert_eq!(tidy.tidied().files(), tidy.files());
        }
    }
}
