//! The graph of an app: what runs, starts, shows and listens to what.

mod branches;
mod build;
mod calls;
mod cases;
mod export;
mod inputs;
mod objects;
mod screens;
mod words;

use std::time::Instant;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use export::Summary;
pub use words::Label;

use crate::Settings;
use crate::flow::Flow;
use crate::listeners::{Family, Gesture, Listener};
use crate::package::{ComponentKind, Declared, Key, Package};
use crate::program::{Call, ClassId, MethodId, Program, SignatureId, Site, id};
use crate::reach::Reach;

id!(NodeId);

const INTENT: &str = "Landroid/content/Intent;";

pub(crate) enum Node {
    /// A method, or one case of it: the blocks that are left once the widget or the like is known.
    Code {
        method: MethodId,
        case: Option<Box<Blocks>>,
    },
    /// An object that Android makes: a component, a fragment, a view in a layout.
    Object(ClassId),
    /// A layout, a menu, preferences or a navigation graph.
    Resource(u32),
    Input(Input),
    /// A call that can run so many methods that it says little about any.
    Dispatch(ClassId, SignatureId),
}

pub(crate) struct Blocks {
    pub live: FixedBitSet,
    /// Those that end in a branch which goes only one way.
    pub decided: FixedBitSet,
}

/// Something that the user can do.
pub(crate) struct Input {
    /// `None` if the widget is not known, or is any but those that the callback tests for.
    pub key: Option<Key>,
    pub gesture: Gesture,
    pub family: Family,
    /// `None` if the framework does it all, as for most preferences.
    pub callback: Option<(MethodId, &'static Listener)>,
}

impl Input {
    /// Whether it is an item of the menu that a long press on a row opens.
    pub(crate) fn is_on_row(&self) -> bool {
        self.callback
            .is_some_and(|(_, it)| matches!(it.name, "onContextItemSelected" | "onActionItemClicked"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Link {
    Calls,
    /// To a [`Node::Dispatch`].
    Dispatches,
    /// Android will call it: a lifecycle callback, a thread, a task, a message, a result.
    Posts,
    /// By an intent.
    Starts,
    /// A layout, a menu or a fragment.
    Shows,
    /// Makes an input possible.
    Listens,
    /// From an input to its code.
    Handles,
    /// It is on the same screen, but something else sets it off.
    Holds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub link: Link,
    /// The instruction that causes it, if it comes from code.
    pub at: Option<u32>,
}

pub(crate) struct Widget {
    pub declared: Declared,
    /// The resource or the code that makes it.
    pub holder: NodeId,
}

pub struct Graph {
    pub(crate) flow: Flow,
    pub(crate) nodes: Vec<Node>,
    pub(crate) outgoing: Vec<Vec<Edge>>,
    pub(crate) incoming: Vec<Vec<Edge>>,
    /// The whole method first, then its cases.
    pub(crate) code: FxHashMap<MethodId, Vec<NodeId>>,
    pub(crate) objects: FxHashMap<ClassId, NodeId>,
    pub(crate) widgets: Vec<Widget>,
    /// The activities. A screen's number is its place here.
    pub(crate) screens: Vec<ClassId>,
    /// For each node, the screens on which it can run or be seen.
    pub(crate) screens_of: Vec<FixedBitSet>,
    /// Whether the time limit passed, after which no value was followed.
    pub(crate) is_coarse: bool,
}

impl Graph {
    /// Of a base APK, followed by its splits.
    pub fn build(apks: &[impl AsRef<[u8]>], settings: &Settings) -> Result<Self> {
        let deadline = settings.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let (package, dexes) = Package::read(apks)?;
        let program = Program::load(dexes, &package.name);
        let reach = Reach::of(&program, &package, settings);
        Ok(build::build(Flow::new(program, package, reach, deadline), settings.call_graph))
    }

    pub fn package(&self) -> &str {
        &self.flow.package.name
    }

    pub fn activities(&self) -> impl Iterator<Item = &str> {
        self.screens.iter().map(|class| self.flow.program.classes[*class].name.as_str())
    }

    pub fn launcher(&self) -> Option<&str> {
        let mut components = self.flow.package.components.iter();
        let launcher = components.find(|it| it.kind == ComponentKind::Activity && it.is_launcher)?;
        Some(&launcher.name)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = (NodeId, &Input)> {
        self.ids().filter_map(|id| Some((id, self.input(id)?))).filter(|(id, _)| !self.is_unused(*id))
    }

    pub(crate) fn input(&self, id: NodeId) -> Option<&Input> {
        if let Node::Input(input) = &self.nodes[id] { Some(input) } else { None }
    }

    pub(crate) fn method(&self, id: NodeId) -> Option<MethodId> {
        if let Node::Code { method, .. } = self.nodes[id] { Some(method) } else { None }
    }

    pub(crate) fn site(&self, edge: &Edge) -> Option<Site> {
        Some(Site { method: self.method(edge.from)?, at: edge.at? })
    }

    /// Whether the node never runs: an input that its screen lacks, or a method that only runs as its cases.
    pub(crate) fn is_unused(&self, id: NodeId) -> bool {
        let has_cases = |method| self.code[&method].len() > 1;
        self.incoming[id].is_empty() && (self.input(id).is_some() || self.method(id).is_some_and(has_cases))
    }

    /// The nodes in which an instruction can run.
    pub(crate) fn nodes_at(&self, site: Site) -> impl Iterator<Item = NodeId> {
        self.code[&site.method].iter().copied().filter(move |id| match &self.nodes[*id] {
            Node::Code { case: Some(case), .. } => {
                case.live[self.flow.body(site.method).block_of(site.at) as usize]
            }
            _ => !self.is_unused(*id),
        })
    }

    /// The branches that decide whether an instruction of the node runs, but for those that made it a case.
    pub(crate) fn guards(&self, id: NodeId, site: Site) -> impl Iterator<Item = Site> {
        let body = self.flow.body(site.method);
        let is_open = move |at: &u32| {
            let (Node::Code { case: Some(case), .. }, block) = (&self.nodes[id], body.block_of(*at) as usize)
            else {
                return true;
            };
            case.live[block] && !case.decided[block]
        };
        body.guards(site.at).into_iter().filter(is_open).map(move |at| Site { at, ..site })
    }

    /// Whether the node starts the activities that it names, and does not keep them for a notification or a table.
    pub(crate) fn starts_at_once(&self, id: NodeId) -> bool {
        let Some(method) = self.method(id) else { return true };
        let calls = || self.flow.instructions(method).filter_map(|(site, _)| self.flow.call(site));
        let hands_on = |call: Call| {
            call.argument(INTENT).or(call.argument("Ljava/lang/Class;")).is_some()
                && !self.flow.is_foreign(&call)
        };
        calls().any(|call| call.name().starts_with("startActivity"))
            || (self.flow.program.signature(method).returns() == INTENT || calls().any(hands_on))
                && !calls().any(|call| call.class_name.ends_with("PendingIntent"))
    }

    /// How many basic blocks the node has.
    pub(crate) fn size(&self, id: NodeId) -> usize {
        match &self.nodes[id] {
            Node::Code { case: Some(case), .. } => case.live.count_ones(..),
            Node::Code { method, .. } => self.flow.body(*method).blocks().len(),
            _ => 0,
        }
    }

    /// Whether two nodes can be on the screen together. One whose screen is not known may be anywhere.
    pub(crate) fn share_screen(&self, one: NodeId, other: NodeId) -> bool {
        let (one, other) = (&self.screens_of[one], &self.screens_of[other]);
        one.is_clear() || other.is_clear() || !one.is_disjoint(other)
    }

    pub(crate) fn activities_of(&self, id: NodeId) -> impl Iterator<Item = &str> {
        self.screens_of[id].ones().map(|screen| self.flow.program.classes[self.screens[screen]].name.as_str())
    }

    /// The widgets on which the input is made.
    pub(crate) fn widgets_of(&self, id: NodeId) -> impl Iterator<Item = &Widget> {
        let key = self.input(id).and_then(|input| input.key.as_ref());
        let has_key = move |widget: &&Widget| key.is_some() && widget.declared.key.as_ref() == key;
        self.widgets.iter().filter(has_key).filter(move |widget| self.share_screen(widget.holder, id))
    }

    pub(crate) fn key_name(&self, key: &Key) -> String {
        match key {
            Key::Id(id) => self.flow.package.id_name((*id).into()).unwrap_or_else(|| format!("item {id}")),
            Key::Preference(name) => name.to_string(),
            Key::Label(label) => format!("{label:?}"),
        }
    }

    pub(crate) fn name(&self, id: NodeId) -> String {
        let Flow { program, package, .. } = &self.flow;
        match &self.nodes[id] {
            Node::Code { method, .. } => program.full_name(*method),
            Node::Object(class) => program.classes[*class].name.clone(),
            Node::Resource(id) => package.resources.name(*id).unwrap_or_else(|| format!("{id:#x}")),
            Node::Input(Input { key: Some(key), gesture, .. }) => format!("{gesture} {}", self.key_name(key)),
            Node::Input(Input { key: None, gesture, .. }) => format!("{gesture} any"),
            Node::Dispatch(class, signature) => {
                let signature = &program.signatures[*signature];
                format!("{}.{}{}", program.classes[*class].name, signature.name, signature.descriptor)
            }
        }
    }
}
