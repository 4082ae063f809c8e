//! A program's files as one parsed text, and edits to it.

use std::ops::Range;

use itertools::Itertools;
use tree_sitter::{Node, Parser, Tree};

use super::layout;
use crate::vm::TextFile;

/// Starts each file, before its path. The grammar allows a package or an import anywhere.
pub(super) const FILE_MARK: &str = "//drover-file:";

/// Edits that only make sense together. Each replaces a range of bytes.
pub(super) type Change = Vec<(Range<usize>, String)>;

pub(super) struct Source {
    text: String,
    tree: Tree,
}

pub(super) fn delete(node: Node) -> (Range<usize>, String) {
    (node.byte_range(), String::new())
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// `node` and all within it, outer ones first. A literal is one node.
pub(super) fn within(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut open) = (Vec::new(), vec![node]);
    while let Some(node) = open.pop() {
        found.push(node);
        if !is_token(node) {
            open.extend(node.children(&mut node.walk()).collect_vec().into_iter().rev());
        }
    }
    found
}

pub(super) fn is_token(node: Node) -> bool {
    node.child_count() == 0 || node.kind() == "string_literal"
}

pub(super) fn contains(outer: Node, inner: Node) -> bool {
    outer.start_byte() <= inner.start_byte() && inner.end_byte() <= outer.end_byte()
}

impl Source {
    pub(super) fn of(files: &[TextFile]) -> Self {
        Self::parse(files.iter().map(|(path, text)| format!("{FILE_MARK}{path}\n{text}\n")).collect())
    }

    fn parse(text: String) -> Self {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_java::LANGUAGE.into()).expect("the grammar fits its library");
        Self { tree: parser.parse(&text, None).expect("parsing has no time limit"), text }
    }

    /// Without those that are empty.
    pub(super) fn files(&self) -> Vec<TextFile> {
        let files = self.text.split(FILE_MARK).filter_map(|file| file.split_once('\n'));
        files
            .filter(|(_, text)| !text.trim().is_empty())
            .map(|(path, text)| (path.to_owned(), text.to_owned()))
            .collect()
    }

    pub(super) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub(super) fn text(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    pub(super) fn field(&self, node: Node, name: &str) -> Option<&str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    pub(super) fn all(&self, kinds: &[&str]) -> Vec<Node<'_>> {
        within(self.root()).into_iter().filter(|node| kinds.contains(&node.kind())).collect()
    }

    pub(super) fn tokens(&self) -> Vec<Node<'_>> {
        within(self.root()).into_iter().filter(|node| is_token(*node) && !node.is_extra()).collect()
    }

    /// The first of this name.
    pub(super) fn method(&self, name: &str) -> Option<Node<'_>> {
        self.all(&["method_declaration"]).into_iter().find(|method| self.field(*method, "name") == Some(name))
    }

    /// The tokens of a method, up to the end of its parameters.
    pub(super) fn header_of(&self, name: &str) -> Option<String> {
        let method = self.method(name)?;
        let end = method.child_by_field_name("parameters")?.end_byte();
        let tokens = within(method)
            .into_iter()
            .filter(|node| is_token(*node) && !node.is_extra() && node.end_byte() <= end);
        Some(tokens.map(|token| self.text(token)).join(" "))
    }

    /// The text of `node` with edits made. Of two that overlap, the outer one counts.
    pub(super) fn rewritten<'a>(
        &self,
        range: Range<usize>,
        edits: impl IntoIterator<Item = &'a (Range<usize>, String)>,
    ) -> String {
        let (mut text, mut done) = (String::new(), range.start);
        for (cut, replacement) in edits.into_iter().sorted_by_key(|(cut, _)| (cut.start, !cut.end)) {
            if cut.start >= done {
                text.extend([&self.text[done..cut.start], " ", replacement, " "]);
                done = cut.end;
            }
        }
        text + &self.text[done..range.end]
    }

    pub(super) fn tidied(&self) -> Self {
        Self::parse(layout::lay_out(self))
    }

    /// `None` unless the result parses and has fewer tokens, which is what makes the search end.
    pub(super) fn edited(&self, changes: &[Change]) -> Option<Self> {
        let edited = Self::parse(self.rewritten(0..self.text.len(), changes.iter().flatten()));
        let parses = !edited.root().has_error() || self.root().has_error();
        (parses && edited.tokens().len() < self.tokens().len()).then(|| edited.tidied())
    }
}
