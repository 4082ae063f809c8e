//! The app's texts and numbers, from which strategies take their inputs and match a report's words.

use drover_android::dex::Constant;
use drover_android::dex::insn::InsnKind;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Graph, Link, Node, NodeId, Widget};
use crate::flow::Value;
use crate::package::Key;
use crate::program::{Definition, MethodId, Site};

const COMPARISONS: [&str; 9] = [
    "equals",
    "equalsIgnoreCase",
    "areEqual",
    "contentEquals",
    "startsWith",
    "endsWith",
    "contains",
    "matches",
    "indexOf",
];

/// A widget that the app's resources or code declare.
#[derive(Clone, Debug, Serialize)]
pub struct Label {
    /// The name of its resource id; empty if it has none.
    pub id: String,
    /// Its text, title, description or hint; empty if it has none.
    pub text: String,
    /// Those that show it.
    pub activities: Vec<String>,
    /// The activities that an input on it can start.
    pub opens: Vec<String>,
}

impl Graph {
    /// The literals in the app's own code, without resource ids. Those that it compares with come first.
    pub fn constants(&self) -> Vec<Constant> {
        let package = format!("{}.", self.package());
        let is_elsewhere =
            |method: &MethodId| !self.flow.program.class_of(*method).name.starts_with(&package);
        self.constants_of(&self.flow.methods().sorted_by_key(is_elsewhere).collect_vec())
    }

    pub(crate) fn constants_of(&self, methods: &[MethodId]) -> Vec<Constant> {
        let compared = methods
            .iter()
            .flat_map(|method| self.flow.instructions(*method))
            .flat_map(|(site, _)| self.compared(site));
        let all = methods
            .iter()
            .flat_map(|method| self.flow.program.dex(*method).constants(&self.flow.body(*method).code));
        let is_resource = |constant: &Constant| {
            matches!(constant, Constant::Number(0x0101_0000..0x0118_0000 | 0x7f01_0000..0x7f40_0000))
        };
        compared.chain(all).filter(|constant| !is_resource(constant)).unique().collect()
    }

    fn compared(&self, site: Site) -> Vec<Constant> {
        let body = self.flow.body(site.method);
        let is_comparison =
            matches!(body.instruction(site.at), InsnKind::If { z: false, .. } | InsnKind::Cmp { .. })
                || self.flow.call(site).is_some_and(|call| COMPARISONS.contains(&call.name()));
        let operands = if is_comparison { body.operands(site.at) } else { Default::default() };
        let literals = operands
            .into_iter()
            .flat_map(|register| body.definitions(site.at, register))
            .filter_map(|definition| {
                let Definition::At(at) = definition else { return None };
                match self.flow.literal(Site { at, ..site })? {
                    Value::Number(number) => Some(Constant::Number(number)),
                    Value::Text(text) => Some(Constant::Text(text.to_string())),
                    _ => None,
                }
            });
        literals.collect()
    }

    pub fn labels(&self) -> Vec<Label> {
        let inputs = self.inputs().filter_map(|(id, input)| Some((input.key.as_ref()?, id))).into_group_map();
        let label = |widget: &Widget| {
            let inputs = widget.declared.key.as_ref().and_then(|key| inputs.get(key)).into_iter().flatten();
            let inputs = inputs.copied().filter(|input| self.share_screen(*input, widget.holder));
            Label {
                id: self.id_of(widget).unwrap_or_default(),
                text: widget.declared.labels.first().cloned().unwrap_or_default(),
                activities: self.activities_of(widget.holder).map(str::to_owned).collect(),
                opens: self.opened_by(inputs.collect()),
            }
        };
        self.widgets.iter().map(label).collect()
    }

    /// The activities that hold a widget with this id name or text.
    pub fn screens_with(&self, id_or_text: &str) -> Vec<&str> {
        let is_it = |widget: &&Widget| {
            let mut names = widget.declared.labels.iter().cloned().chain(self.id_of(widget));
            names.any(|name| name.to_lowercase() == id_or_text.to_lowercase())
        };
        self.widgets
            .iter()
            .filter(is_it)
            .flat_map(|widget| self.activities_of(widget.holder))
            .unique()
            .collect()
    }

    pub(crate) fn id_of(&self, widget: &Widget) -> Option<String> {
        let Some(Key::Id(id)) = widget.declared.key else { return None };
        self.flow.package.id_name(id.into())
    }

    fn opened_by(&self, mut open: Vec<NodeId>) -> Vec<String> {
        let (mut seen, mut opened) = (FxHashSet::default(), Vec::new());
        while let Some(node) = open.pop() {
            for edge in self.outgoing[node].iter().filter(|edge| seen.insert(edge.to)) {
                match (edge.link, &self.nodes[edge.to]) {
                    (Link::Starts, Node::Object(class)) if self.screens.contains(class) => {
                        opened.push(self.name(edge.to));
                    }
                    (Link::Handles | Link::Calls | Link::Posts, _) => open.push(edge.to),
                    _ => {}
                }
            }
        }
        opened
    }
}
