//! Ties widgets to their listeners.

use itertools::Itertools;

use super::branches;
use super::build::{Builder, Source};
use super::cases::{Assumption, Variant};
use super::{Input, Link, Node, NodeId, Widget};
use crate::flow::{STRING, Value};
use crate::listeners::{Family, Gesture, Listener, XML_CLICK};
use crate::package::{Declared, Key, LIST};
use crate::program::{Call, ClassId, Definition, MethodId, Origin, Site, flag};

/// The widgets that a listener is set on.
#[derive(Clone)]
pub(super) struct Keys {
    known: Vec<Key>,
    /// Whether there may be others.
    is_open: bool,
}

impl Keys {
    pub(super) const UNKNOWN: Self = Self { known: Vec::new(), is_open: true };

    fn of(known: Vec<Key>) -> Self {
        Self { is_open: known.is_empty(), known }
    }
}

impl Builder<'_> {
    /// Links what a method hands to Android or a library: listeners, runnables, menu items.
    pub(super) fn link_listeners(&mut self, method: MethodId) {
        let (flow, program) = (self.flow, &self.flow.program);
        for (site, instruction) in flow.instructions(method) {
            let Some(call) = program.call(method, instruction) else { continue };
            if !flow.is_foreign(&call) {
                continue;
            }
            if let Some((keys, titles)) = flow.added_item(site, &call) {
                let labels = titles.iter().map(|title| title.to_string()).collect_vec();
                keys.into_iter().for_each(|key| self.add_widget(site, key, Family::Menu, labels.clone()));
            }
            for (register, descriptor) in call.arguments() {
                let Some(kind) =
                    program.class_described(descriptor).filter(|kind| self.is_listened_with(*kind))
                else {
                    continue;
                };
                // A helper such as `listen(id, listener)` pairs them anew for each caller.
                let is_passed_in = match flow.body(method).definitions(site.at, register)[..] {
                    [Definition::Parameter(slot)] => slot > 0 || program.methods[method].is(flag::STATIC),
                    _ => false,
                };
                let callers =
                    if is_passed_in { flow.callers(method).map(Some).collect() } else { vec![None] };
                callers.into_iter().for_each(|caller| self.hand_over_all(caller, site, register, kind));
            }
        }
    }

    fn hand_over_all(&mut self, caller: Option<Site>, site: Site, register: u16, kind: ClassId) {
        let Some(call) = self.flow.call(site) else { return };
        for (class, variant) in self.classes_of(&self.flow.values_for(caller, site, register).known) {
            let entries =
                self.entries(class).into_iter().filter(|entry| self.declares(kind, *entry)).collect_vec();
            entries.into_iter().for_each(|entry| self.hand_over(caller, site, &call, entry, variant));
        }
    }

    fn is_listened_with(&self, kind: ClassId) -> bool {
        let class = &self.flow.program.classes[kind];
        let is_callback =
            ["Listener", "Callback", "Callbacks", "Watcher", "Observer", "Runnable", "Callable"]
                .iter()
                .any(|ending| class.name.ends_with(ending));
        is_callback && class.origin != Origin::Own
    }

    /// Whether a method is what one gets to call through an object of this type.
    fn declares(&self, kind: ClassId, method: MethodId) -> bool {
        let program = &self.flow.program;
        let (class, signature) = (&program.classes[kind], program.signature(method));
        match Listener::of(signature) {
            _ if class.origin == Origin::Library => class
                .ancestors
                .iter()
                .any(|class| program.declared(*class, program.methods[method].signature).is_some()),
            Some(listener) => !listener.interface.is_empty() && class.name.ends_with(listener.interface),
            None if class.name.starts_with("java.") => matches!(&*signature.name, "run" | "call"),
            // Which of an activity's many callbacks belong to this type cannot be told.
            None => program.class_of(method).ancestors.len() <= 3,
        }
    }

    fn hand_over(
        &mut self,
        caller: Option<Site>,
        site: Site,
        call: &Call,
        method: MethodId,
        variant: Variant,
    ) {
        let source = self.source(caller.unwrap_or(site));
        let Some(listener) = Listener::of(self.flow.program.signature(method)) else {
            let node = self.variant(method, variant);
            return self.link(source, Link::Posts, node);
        };
        self.registered.insert((method, variant));
        let keys = if call.name().ends_with("Button") || call.name() == "setAction" {
            let labels = self.flow.labels(caller, site, call);
            for label in &labels {
                self.add_widget(site, Key::Label(label.clone()), Family::Dialog, vec![label.to_string()]);
            }
            Keys::of(labels.into_iter().map(Key::Label).collect())
        } else if listener.family == Family::Menu && !call.class_name.ends_with("MenuItem") {
            Keys::UNKNOWN
        } else {
            let values = call
                .receiver()
                .map(|receiver| self.flow.values_for(caller, site, receiver))
                .unwrap_or_default();
            let known = values.widgets().collect_vec();
            let is_made_in_code =
                values.known.iter().any(|value| matches!(value, Value::New(..) | Value::This(_)));
            Keys { is_open: values.is_open || is_made_in_code || known.is_empty(), known }
        };
        self.listen(source, method, variant, listener, keys);
    }

    fn add_widget(&mut self, site: Site, key: Key, family: Family, labels: Vec<String>) {
        let class = if family == Family::Menu { "item" } else { "Button" }.to_owned();
        let declared = Declared {
            key: Some(key),
            family,
            class,
            labels,
            on_click: None,
            opens: vec![],
            within: vec![],
            is_off: false,
        };
        self.widgets.push(Widget { declared, holder: self.whole(site.method) });
    }

    /// Adds an input for each widget, with the case of the callback that runs for it.
    pub(super) fn listen(
        &mut self,
        source: Source,
        method: MethodId,
        variant: Variant,
        listener: &'static Listener,
        mut keys: Keys,
    ) {
        let signature = self.flow.program.signature(method);
        let selector = listener.selector(signature);
        let case = |builder: &mut Self, value: Option<Value>| {
            let parameter = selector.zip(value).map(|((slot, _), value)| (slot as u16 + 1, value));
            builder.case(method, Assumption { parameter, variant })
        };
        let mut inputs = Vec::new();
        if keys.is_open {
            let other = case(self, selector.map(|(_, descriptor)| branches::other(descriptor)));
            keys.known.extend(other.tested);
            inputs.push(((listener.name == "onListItemClick").then_some(Key::Id(LIST)), other.node));
        }
        for key in keys.known.into_iter().unique() {
            let value = match (&key, selector) {
                (Key::Preference(name), Some((_, STRING))) => Some(Value::Text(name.clone())),
                (Key::Label(_), _) => None,
                _ => Some(Value::Widget(key.clone())),
            };
            inputs.push((Some(key), case(self, value).node));
        }
        let takes_item = selector.is_some_and(|(_, descriptor)| descriptor.ends_with("/MenuItem;"));
        let family = if takes_item { Family::Menu } else { listener.family };
        for (key, code) in inputs {
            let input = self.inputs.get(&(code, key.clone())).copied().unwrap_or_else(|| {
                let callback = Some((method, listener));
                let input = self.add(Node::Input(Input {
                    key: key.clone(),
                    gesture: listener.gesture,
                    family,
                    callback,
                }));
                self.link(Source(input, None), Link::Handles, code);
                self.inputs.insert((code, key), input);
                input
            });
            self.link(source, Link::Listens, input);
        }
    }

    /// The callback of a context menu may test for items that only the options menu has, in code that both share.
    pub(super) fn separate_menus(&mut self) {
        let is_of_options = |node: &Node| match *node {
            Node::Code { method, .. } => self.flow.program.signature(method).name.ends_with("OptionsMenu"),
            _ => false,
        };
        let (options, others): (Vec<_>, Vec<_>) =
            self.widgets.iter().partition(|widget| is_of_options(&self.nodes[widget.holder]));
        let is_misplaced = |node: &Node| {
            let Node::Input(input) = node else { return false };
            let has = |widgets: &[&Widget]| widgets.iter().any(|widget| widget.declared.key == input.key);
            input.is_on_row() && input.key.is_some() && has(&options) && !has(&others)
        };
        let misplaced = self.nodes.iter().map(is_misplaced).collect_vec();
        self.outgoing.iter_mut().for_each(|edges| edges.retain(|edge| !misplaced[edge.to]));
    }

    /// Links what a widget does by its XML alone.
    pub(super) fn link_widget(&mut self, holder: NodeId, widget: &Declared) {
        let (flow, source) = (self.flow, Source(holder, None));
        self.widgets.push(Widget { declared: widget.clone(), holder });
        if let Some(name) = &widget.on_click {
            let activities =
                flow.package.components.iter().filter_map(|it| flow.program.class_named(&it.name));
            let methods = activities.flat_map(|class| flow.program.virtual_methods(class)).filter(|method| {
                let signature = flow.program.signature(*method);
                *signature.name == **name && signature.parameters().count() == 1 && flow.has_body(*method)
            });
            for method in methods.unique() {
                self.listen(source, method, None, &XML_CLICK, Keys::of(widget.key.iter().cloned().collect()));
            }
        }
        let destinations = match widget.key {
            Some(Key::Id(id)) if widget.family == Family::Menu => self.destinations(id.into()),
            _ => Vec::new(),
        };
        let is_group = widget.class.ends_with("Category") || widget.class.ends_with("PreferenceScreen");
        let is_preference = matches!(widget.key, Some(Key::Preference(_))) && !is_group;
        if is_preference || !widget.opens.is_empty() || !destinations.is_empty() {
            let input = Input {
                key: widget.key.clone(),
                gesture: Gesture::Tap,
                family: widget.family,
                callback: None,
            };
            let input = self.add(Node::Input(input));
            self.link(source, Link::Listens, input);
            for name in widget.opens.iter().map(String::as_str).chain(destinations) {
                self.link_name(Source(input, None), name);
            }
        }
    }
}
