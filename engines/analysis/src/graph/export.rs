//! The graph for people and other programs: a summary, JSON and DOT.

use std::fmt;
use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;

use super::{Graph, Link, Node, NodeId};
use crate::listeners::Gesture;
use crate::package::ComponentKind;
use crate::program::{MethodId, Origin};

#[derive(Serialize)]
pub struct Summary {
    pub package: String,
    pub dex_files: usize,
    pub classes: usize,
    /// Those with code, outside well-known libraries.
    pub app_methods: usize,
    pub reachable_app_methods: usize,
    pub reachable_library_methods: usize,
    pub activities: usize,
    pub other_components: usize,
    pub widgets: usize,
    pub ui_callbacks: usize,
    pub inputs: usize,
    /// The inputs whose widget is known.
    pub tied_inputs: usize,
    pub edges: usize,
    pub hit_time_limit: bool,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.package)?;
        writeln!(f, "  Code        {} classes in {} DEX files", self.classes, self.dex_files)?;
        let Self {
            reachable_app_methods: reached, app_methods: all, reachable_library_methods: library, ..
        } = self;
        writeln!(f, "  Reachable   {reached} of the app's {all} methods, and {library} of libraries")?;
        writeln!(f, "  Components  {} activities, {} others", self.activities, self.other_components)?;
        writeln!(f, "  UI          {} widgets, {} callbacks", self.widgets, self.ui_callbacks)?;
        writeln!(f, "  Inputs      {}, of which {} are tied to a widget", self.inputs, self.tied_inputs)?;
        writeln!(f, "  Edges       {}", self.edges)?;
        if self.hit_time_limit {
            writeln!(
                f,
                "The time limit passed, so calls go by types alone and few widgets are tied to code."
            )?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    package: &'a str,
    nodes: Vec<JsonNode<'a>>,
    edges: Vec<JsonEdge>,
    widgets: Vec<JsonWidget<'a>>,
    /// Those that can run. They have no nodes.
    library_methods: Vec<String>,
}

#[derive(Serialize)]
struct JsonNode<'a> {
    id: NodeId,
    kind: &'static str,
    name: String,
    activities: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gesture: Option<Gesture>,
    #[serde(skip_serializing_if = "Option::is_none")]
    widget: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocks: Vec<JsonBlock>,
}

#[derive(Serialize)]
struct JsonBlock {
    address: u32,
    instructions: usize,
    /// The addresses of the blocks that can follow, handlers included.
    next: Vec<u32>,
}

#[derive(Serialize)]
struct JsonEdge {
    from: NodeId,
    to: NodeId,
    kind: Link,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<u32>,
}

#[derive(Serialize)]
struct JsonWidget<'a> {
    name: Option<String>,
    class: &'a str,
    labels: &'a [String],
    holder: NodeId,
}

impl Graph {
    pub fn summary(&self) -> Summary {
        let (program, components) = (&self.flow.program, &self.flow.package.components);
        Summary {
            package: self.package().to_owned(),
            dex_files: program.dexes.len(),
            classes: program.classes.iter().filter(|class| class.origin != Origin::Framework).count(),
            app_methods: program.own_methods().count(),
            reachable_app_methods: self.code.len(),
            reachable_library_methods: self.library_methods().count(),
            activities: self.screens.len(),
            other_components: components.iter().filter(|it| it.kind != ComponentKind::Activity).count(),
            widgets: self.widgets.len(),
            ui_callbacks: self.inputs().filter_map(|(_, input)| Some(input.callback?.0)).unique().count(),
            inputs: self.inputs().count(),
            tied_inputs: self.inputs().filter(|(_, input)| input.key.is_some()).count(),
            edges: self.outgoing.iter().map(Vec::len).sum(),
            hit_time_limit: self.is_coarse,
        }
    }

    fn library_methods(&self) -> impl Iterator<Item = MethodId> {
        let program = &self.flow.program;
        let reached =
            (0..).map(MethodId).zip(&self.flow.reach.is_reached).filter(|(_, is_reached)| **is_reached);
        reached.map(|(method, _)| method).filter(|method| {
            program.class_of(*method).origin == Origin::Library && program.methods[*method].code_offset != 0
        })
    }

    fn kind(&self, id: NodeId) -> &'static str {
        match self.nodes[id] {
            Node::Code { case: None, .. } => "method",
            Node::Code { case: Some(_), .. } => "case",
            Node::Object(class) if self.screens.contains(&class) => "activity",
            Node::Object(_) => "object",
            Node::Resource(_) => "resource",
            Node::Input(_) => "input",
            Node::Dispatch(..) => "dispatch",
        }
    }

    fn blocks(&self, id: NodeId) -> Vec<JsonBlock> {
        let Node::Code { method, case } = &self.nodes[id] else { return Vec::new() };
        let body = self.flow.body(*method);
        let is_live = |block: &u32| case.as_ref().is_none_or(|case| case.live[*block as usize]);
        let address =
            |block: u32| body.code.insns[body.blocks()[block as usize].instructions.start as usize].pc;
        let live = (0..).zip(body.blocks()).filter(|(index, _)| is_live(index));
        let blocks = live.map(|(index, block)| JsonBlock {
            address: address(index),
            instructions: block.instructions.len(),
            next: block
                .successors
                .iter()
                .chain(&block.handlers)
                .copied()
                .filter(is_live)
                .map(address)
                .collect(),
        });
        blocks.collect()
    }

    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let node = |id| JsonNode {
            id,
            kind: self.kind(id),
            name: self.name(id),
            activities: self.activities_of(id).collect(),
            gesture: self.input(id).map(|input| input.gesture),
            widget: self.input(id).and_then(|input| Some(self.key_name(input.key.as_ref()?))),
            blocks: self.blocks(id),
        };
        let edges = self.outgoing.iter().flatten().map(|edge| {
            let address =
                self.site(edge).map(|site| self.flow.body(site.method).code.insns[site.at as usize].pc);
            JsonEdge { from: edge.from, to: edge.to, kind: edge.link, address }
        });
        let widgets = self.widgets.iter().map(|widget| JsonWidget {
            name: widget.declared.key.as_ref().map(|key| self.key_name(key)),
            class: &widget.declared.class,
            labels: &widget.declared.labels,
            holder: widget.holder,
        });
        let json = Json {
            version: 1,
            package: self.package(),
            nodes: self.ids().map(node).collect(),
            edges: edges.collect(),
            widgets: widgets.collect(),
            library_methods: self
                .library_methods()
                .map(|method| self.flow.program.full_name(method))
                .collect(),
        };
        Ok(serde_json::to_writer(out, &json)?)
    }

    pub fn write_dot(&self, mut out: impl Write) -> io::Result<()> {
        let quoted =
            |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        writeln!(out, "digraph \"{}\" {{\n  rankdir=LR;", quoted(self.package()))?;
        for id in self.ids() {
            let shape = match self.nodes[id] {
                Node::Code { .. } => "box",
                Node::Object(_) => "component",
                Node::Resource(_) => "note",
                Node::Input(_) => "ellipse",
                Node::Dispatch(..) => "diamond",
            };
            writeln!(out, "  {} [shape={shape}, label=\"{}\"];", id.0, quoted(&self.name(id)))?;
        }
        for (from, to, link) in
            self.outgoing.iter().flatten().map(|edge| (edge.from, edge.to, edge.link)).dedup()
        {
            writeln!(out, "  {} -> {} [label={}];", from.0, to.0, <&str>::from(link))?;
        }
        writeln!(out, "}}")
    }
}
