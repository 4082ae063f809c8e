//! Links each call to the methods that it can run.

use drover_android::dex::insn::InsnKind;
use itertools::Itertools;

use super::build::{Builder, Source};
use super::cases::Variant;
use super::{Link, Node, NodeId};
use crate::CallGraph;
use crate::flow::Value;
use crate::program::{Call, ClassId, MethodId, Origin, SignatureId, Site};
use crate::reach::lambda_bodies;

/// A call with more targets is one of a function type or the like. Its targets go with the code that makes their
/// objects instead, or every input would seem to lead everywhere.
const MAX_TARGETS: usize = 8;

impl Builder<'_> {
    pub(super) fn link_calls(&mut self, method: MethodId) {
        let (flow, program) = (self.flow, &self.flow.program);
        let mut initialized = vec![program.methods[method].class];
        for (site, instruction) in flow.instructions(method) {
            let used = match *instruction {
                InsnKind::SGet { field_idx, .. } | InsnKind::SPut { field_idx, .. } => {
                    program.field_at(method, field_idx).map(|field| program.fields[field].class)
                }
                InsnKind::InvokeCustom { call_site_idx, .. } => {
                    let bodies = lambda_bodies(program, method, call_site_idx).into_iter();
                    for body in bodies.filter_map(|(class, signature)| program.resolve(class, signature)) {
                        self.link_method(self.source(site), Link::Posts, body);
                    }
                    None
                }
                _ => flow.call(site).and_then(|call| {
                    self.link_call(site, &call);
                    (!call.is_virtual()).then_some(call.class)
                }),
            };
            if let Some(class) = used.filter(|class| !initialized.contains(class)) {
                initialized.push(class);
                self.link_named(self.source(site), Link::Calls, class, "<clinit>");
            }
        }
    }

    pub(super) fn link_method(&mut self, source: Source, link: Link, method: MethodId) {
        if self.flow.has_body(method) {
            self.link(source, link, self.whole(method));
        }
    }

    pub(super) fn link_named(&mut self, source: Source, link: Link, class: ClassId, name: &str) {
        if self.flow.program.classes[class].origin == Origin::Own {
            let methods = self.flow.program.methods_named(class, name);
            methods.into_iter().for_each(|method| self.link_method(source, link, method));
        }
    }

    fn link_call(&mut self, site: Site, call: &Call) {
        let program = &self.flow.program;
        let mut targets = match call.is_virtual() {
            true => self.by_type(call),
            false => self.flow.targets(call).map(|method| (self.whole(method), Link::Calls)).collect(),
        };
        let is_foreign = program.classes[call.class].origin != Origin::Own;
        let is_vague =
            targets.len() > 1 || targets.iter().any(|(_, link)| is_foreign || *link == Link::Dispatches);
        if is_vague && call.is_virtual() && self.call_graph == CallGraph::Flow {
            match self.by_value(site, call) {
                Some(narrowed) => targets = narrowed,
                // Most lists and objects are the JDK's own, and the app's are linked where they are made.
                None if call.class_name.starts_with("java.") && !matches!(call.name(), "run" | "call") => {
                    return;
                }
                None => {}
            }
        }
        for (node, link) in targets {
            if let Node::Code { method, .. } = self.nodes[node]
                && program.methods[site.method].signature != call.id
            {
                self.called.insert(method);
            }
            self.link(self.source(site), link, node);
        }
    }

    fn by_type(&mut self, call: &Call) -> Vec<(NodeId, Link)> {
        if let Some(known) = self.dispatches.get(&(call.class, call.id)) {
            return known.clone();
        }
        let methods = self.flow.targets(call).collect_vec();
        let mut targets = methods.iter().map(|method| (self.whole(*method), Link::Calls)).collect_vec();
        if targets.len() > MAX_TARGETS {
            let dispatch = self.add(Node::Dispatch(call.class, call.id));
            targets.into_iter().for_each(|(node, link)| self.link(Source(dispatch, None), link, node));
            targets = vec![(dispatch, Link::Dispatches)];
            self.dispatched.extend(methods);
        }
        self.dispatches.insert((call.class, call.id), targets.clone());
        targets
    }

    fn by_value(&mut self, site: Site, call: &Call) -> Option<Vec<(NodeId, Link)>> {
        let values = self.flow.all_values(site, call.receiver()?)?;
        // A view from a layout can be of any class, and a field that is only ever set to null is injected.
        if values.iter().any(|value| matches!(value, Value::Widget(_))) || values[..] == [Value::Number(0)] {
            return None;
        }
        let methods = self.methods_of(&values, call.id);
        let is_this = values.iter().any(|value| matches!(value, Value::This(_)));
        if methods.len() > MAX_TARGETS && !(is_this && values.len() == 1) {
            return None;
        }
        Some(
            methods
                .into_iter()
                .map(|(method, variant)| (self.variant(method, variant), Link::Calls))
                .collect(),
        )
    }

    /// The classes that these values can have.
    pub(super) fn classes_of(&self, values: &[Value]) -> Vec<(ClassId, Variant)> {
        let classes = values.iter().flat_map(|value| match *value {
            Value::New(class, site) => vec![(class, self.variant_made_at(site, class))],
            Value::This(class) => {
                self.flow.reach.subtypes[class].iter().map(|class| (*class, None)).collect()
            }
            _ => Vec::new(),
        });
        classes.collect()
    }

    fn methods_of(&self, values: &[Value], signature: SignatureId) -> Vec<(MethodId, Variant)> {
        let resolve = |(class, variant)| Some((self.flow.program.resolve(class, signature)?, variant));
        let methods = self.classes_of(values).into_iter().filter_map(resolve);
        methods.filter(|(method, _)| self.flow.has_body(*method)).unique().collect()
    }
}
