//! Changes that touch a variable's declaration and all of its uses at once.

use tree_sitter::Node;

use super::syntax::{Change, Source, children, contains, delete, within};

struct Variable<'a> {
    declaration: Node<'a>,
    declarator: Node<'a>,
    ty: &'a str,
    /// By name, within the declaration's scope.
    uses: Vec<Node<'a>>,
}

fn variables(source: &Source) -> Vec<Variable<'_>> {
    let identifiers = source.all(&["identifier"]);
    let variable = |declarator| {
        let (declaration, name) =
            (Node::parent(&declarator)?, Node::child_by_field_name(&declarator, "name")?);
        let scope =
            if declaration.kind() == "field_declaration" { source.root() } else { declaration.parent()? };
        let is_use = |node: &&Node| {
            **node != name && contains(scope, **node) && source.text(**node) == source.text(name)
        };
        let uses = identifiers.iter().filter(is_use).map(|node| widened(*node)).collect();
        Some(Variable { declaration, declarator, ty: source.field(declaration, "type")?, uses })
    };
    source.all(&["variable_declarator"]).into_iter().filter_map(variable).collect()
}

/// A field's name with the object or class that it is read from.
fn widened(name: Node<'_>) -> Node<'_> {
    name.parent().filter(|parent| parent.child_by_field_name("field") == Some(name)).unwrap_or(name)
}

/// `place` with all the indices that follow it.
fn element_of(place: Node<'_>) -> Node<'_> {
    let indexed = place.parent().filter(|parent| parent.child_by_field_name("array") == Some(place));
    indexed.map_or(place, element_of)
}

/// The assignment or step that writes to `place` or to an element of it.
fn write_to(place: Node<'_>) -> Option<Node<'_>> {
    let place = element_of(place);
    let is_write = |parent: &Node| match parent.kind() {
        "assignment_expression" => parent.child_by_field_name("left") == Some(place),
        kind => kind == "update_expression",
    };
    place.parent().filter(is_write)
}

impl Variable<'_> {
    fn element_type(&self) -> &str {
        self.ty.trim_end_matches(['[', ']'])
    }

    fn zero(&self) -> &'static str {
        match self.element_type() {
            "boolean" => "false",
            "byte" | "short" | "char" | "int" | "long" | "float" | "double" => "0",
            _ => "null",
        }
    }

    fn undeclared(&self) -> Change {
        let (declarator, comma) =
            (self.declarator, |node: Option<Node>| node.is_some_and(|node| node.kind() == ","));
        match (declarator.prev_sibling(), declarator.next_sibling()) {
            (_, next) if comma(next) => [declarator].into_iter().chain(next).map(delete).collect(),
            (previous, _) if comma(previous) => {
                [declarator].into_iter().chain(previous).map(delete).collect()
            }
            _ => vec![delete(self.declaration)],
        }
    }
}

/// Cuts a variable out of the flow of data: its writes go, and its reads become a constant.
pub(super) fn forget(source: &Source) -> Vec<Change> {
    let forget = |variable: Variable| {
        let constant = variable.zero();
        let edit = |place: &Node| match write_to(*place) {
            Some(write)
                if let Some(statement) =
                    write.parent().filter(|parent| parent.kind() == "expression_statement") =>
            {
                let stands_alone =
                    statement.parent().is_some_and(|parent| parent.kind().ends_with("_statement"));
                (statement.byte_range(), if stands_alone { ";" } else { "" }.to_owned())
            }
            Some(write) => (write.byte_range(), constant.to_owned()),
            None => (element_of(*place).byte_range(), constant.to_owned()),
        };
        variable.uses.iter().map(edit).chain(variable.undeclared()).collect()
    };
    variables(source).into_iter().map(forget).collect()
}

/// Puts a variable's first value wherever it is read.
pub(super) fn inline(source: &Source) -> Vec<Change> {
    let inline = |variable: Variable| {
        let writes: Vec<_> = variable.uses.iter().filter_map(|place| write_to(*place)).collect();
        let (value, gone) = match (variable.declarator.child_by_field_name("value"), &writes[..]) {
            (Some(value), []) => (value, None),
            (_, [write]) => (
                write.child_by_field_name("right")?,
                write.parent().filter(|parent| parent.kind() == "expression_statement"),
            ),
            _ => return None,
        };
        let text = if within(value).len() > 1 {
            format!("({})", source.text(value))
        } else {
            source.text(value).to_owned()
        };
        let reads = variable.uses.iter().map(|place| (place.byte_range(), text.clone()));
        Some(reads.chain(gone.map(delete)).chain(variable.undeclared()).collect())
    };
    variables(source).into_iter().filter_map(inline).collect()
}

/// Makes `int i; for (i = 0; ...` into `for (int i = 0; ...`, and a field into a local in the same way.
pub(super) fn declare_at_first_use(source: &Source) -> Vec<Change> {
    let merge = |variable: Variable| {
        let write = write_to(*variable.uses.first()?)
            .filter(|write| source.field(*write, "operator") == Some("="))?;
        let typed = (
            children(write)[0].byte_range(),
            format!("{} {}", variable.ty, source.field(variable.declarator, "name")?),
        );
        Some([typed].into_iter().chain(variable.undeclared()).collect())
    };
    variables(source).into_iter().filter_map(merge).collect()
}

/// Makes an array one of its elements. A bug that only needs somewhere to store then looks the same in every program.
pub(super) fn flatten_arrays(source: &Source) -> Vec<Change> {
    let flatten = |variable: Variable| {
        let whole = |value: Node| (value.byte_range(), variable.zero().to_owned());
        let edit = |place: &Node| {
            let (element, name) = (element_of(*place), source.text(*place).to_owned());
            let call = place
                .parent()
                .filter(|parent| parent.kind() == "argument_list")
                .and_then(|list| list.parent());
            match (write_to(*place).and_then(|write| write.child_by_field_name("right")), call) {
                (Some(value), _) if element == *place => whole(value),
                (_, Some(call)) if source.text(call).contains("ashCode") => (call.byte_range(), name),
                _ => (element.byte_range(), name),
            }
        };
        let ty = (
            variable.declaration.child_by_field_name("type")?.byte_range(),
            variable.element_type().to_owned(),
        );
        let first = variable.declarator.child_by_field_name("value").map(whole);
        Some(variable.uses.iter().map(edit).chain(first).chain([ty]).collect())
    };
    variables(source).into_iter().filter(|variable| variable.ty.ends_with(']')).filter_map(flatten).collect()
}

/// Makes the field of a nested class a static one of the class around it, which may leave its objects unused.
pub(super) fn lift_fields(source: &Source) -> Vec<Change> {
    let lift = |variable: Variable| {
        let class =
            variable.declaration.parent()?.parent().filter(|class| class.kind() == "class_declaration")?;
        class.parent().filter(|around| around.kind() == "class_body")?;
        let name = source.field(variable.declarator, "name")?;
        let declaration = format!("static {} {};", variable.ty, source.text(variable.declarator));
        let uses = variable.uses.iter().map(|place| (place.byte_range(), name.to_owned()));
        Some(
            uses.chain(variable.undeclared())
                .chain([(class.start_byte()..class.start_byte(), declaration)])
                .collect(),
        )
    };
    variables(source).into_iter().filter_map(lift).collect()
}
