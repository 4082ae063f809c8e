//! Links what Android does for the app: lifecycles, threads, tasks, messages, results, intents and inflation.

use drover_android::dex::Dex;
use drover_android::dex::insn::InsnKind;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::branches;
use super::build::{Builder, Source};
use super::cases::{Assumption, Variant};
use super::inputs::Keys;
use super::{Link, Node, NodeId};
use crate::callbacks::Evidence;
use crate::flow::Value;
use crate::listeners::Listener;
use crate::package::{ComponentKind, may_be_class};
use crate::program::{Call, ClassId, Definition, MethodId, Origin, Site, flag};
use crate::reach::companions;

/// Calls after which Android calls back on the same object.
struct Request {
    calls: &'static [&'static str],
    callbacks: &'static [&'static str],
    /// Whether both have a number, as their first, that pairs them.
    has_code: bool,
}

const REQUESTS: [Request; 6] = [
    Request {
        calls: &["startActivityForResult", "startIntentSenderForResult"],
        callbacks: &["onActivityResult"],
        has_code: true,
    },
    Request { calls: &["requestPermissions"], callbacks: &["onRequestPermissionsResult"], has_code: true },
    Request { calls: &["showDialog"], callbacks: &["onCreateDialog", "onPrepareDialog"], has_code: true },
    Request {
        calls: &[
            "sendMessage",
            "sendMessageDelayed",
            "sendEmptyMessage",
            "sendEmptyMessageDelayed",
            "obtainMessage",
        ],
        callbacks: &["handleMessage"],
        has_code: false,
    },
    Request {
        calls: &["execute", "executeOnExecutor"],
        callbacks: &["onPreExecute", "doInBackground", "onPostExecute"],
        has_code: false,
    },
    Request { calls: &["start"], callbacks: &["run"], has_code: false },
];

/// Whether a callback answers a request, and gets its number.
pub(super) fn takes_code(callback: &str) -> bool {
    REQUESTS.iter().any(|request| request.has_code && request.callbacks.contains(&callback))
}

/// Every app has these, and sends them to other apps.
const GENERAL_ACTIONS: [&str; 2] = ["android.intent.action.MAIN", "android.intent.action.SEND"];

impl<'a> Builder<'a> {
    pub(super) fn link_objects(&mut self) {
        let (flow, package) = (self.flow, &self.flow.package);
        let declared =
            package.components.iter().map(|component| &component.name).chain(&package.roots.classes);
        declared.filter_map(|name| flow.program.class_named(name)).for_each(|class| _ = self.object(class));
        for method in flow.methods() {
            flow.instructions(method)
                .for_each(|(site, instruction)| self.link_instruction(site, instruction));
        }
        self.link_intents();
    }

    /// The methods of an object that run without a call that the graph follows.
    pub(super) fn entries(&mut self, class: ClassId) -> Vec<MethodId> {
        let (flow, program) = (self.flow, &self.flow.program);
        let Some(callbacks) = flow.reach.callbacks.get(&class) else { return Vec::new() };
        let is_entry = |method: &MethodId| {
            let is_librarys = |class: &ClassId| {
                program.classes[*class].origin == Origin::Library
                    && program.declared(*class, program.methods[*method].signature).is_some()
            };
            callbacks.contains(&(*method, Evidence::Sure))
                || callbacks.contains(&(*method, Evidence::Possible)) && !self.called.contains(method)
                || self.dispatched.contains(method)
                || program.classes[class].ancestors.iter().any(is_librarys)
        };
        let find = || {
            program.virtual_methods(class).filter(|method| flow.has_body(*method)).filter(is_entry).collect()
        };
        self.entries.entry(class).or_insert_with(find).clone()
    }

    fn link_entries(&mut self, source: Source, class: ClassId, variant: Variant) {
        for method in self.entries(class) {
            let signature = self.flow.program.signature(method);
            let is_requested = takes_code(&signature.name);
            match Listener::of(signature) {
                Some(_) if self.registered.contains(&(method, variant)) => {}
                Some(listener) => self.listen(source, method, variant, listener, Keys::UNKNOWN),
                None => {
                    let node = self.variant(method, variant);
                    self.link(source, if is_requested { Link::Holds } else { Link::Posts }, node);
                }
            }
        }
        for companion in companions(&self.flow.program, class) {
            let object = self.object(companion);
            self.link(source, Link::Shows, object);
        }
    }

    fn object(&mut self, class: ClassId) -> NodeId {
        if let Some(known) = self.objects.get(&class) {
            return *known;
        }
        let object = self.add(Node::Object(class));
        self.objects.insert(class, object);
        for name in ["<clinit>", "<init>"] {
            self.link_named(Source(object, None), Link::Posts, class, name);
        }
        self.link_entries(Source(object, None), class, None);
        object
    }

    /// Links a class that is named, as in an intent or a layout.
    fn link_class(&mut self, source: Source, id: ClassId) {
        let (flow, class) = (self.flow, &self.flow.program.classes[id]);
        let is_component = flow.package.components.iter().any(|component| component.name == class.name);
        if is_component
            || class.origin == Origin::Own
                && (flow.reach.callbacks.contains_key(&id) || class.flags & flag::ABSTRACT != 0)
        {
            let object = self.object(id);
            self.link(source, if is_component { Link::Starts } else { Link::Shows }, object);
        }
    }

    /// Links the name of a class or an intent's action.
    pub(super) fn link_name(&mut self, source: Source, name: &str) {
        let flow = self.flow;
        let takes_it =
            flow.package.components.iter().filter(|it| it.actions.iter().any(|action| action == name));
        let takes_it =
            takes_it.filter(|_| !GENERAL_ACTIONS.contains(&name)).map(|component| component.name.as_str());
        for class in takes_it.chain([name]).filter_map(|name| flow.program.class_named(name)) {
            self.link_class(source, class);
        }
    }

    /// The classes that a navigation graph has for an id.
    pub(super) fn destinations(&self, id: i64) -> Vec<&'a str> {
        let all = self.flow.package.destinations.get(&(id as u32)).into_iter().flatten();
        all.map(String::as_str).collect()
    }

    fn link_resource(&mut self, source: Source, number: i64) {
        if number >> 24 < 2 {
            return;
        }
        self.destinations(number).into_iter().for_each(|name| self.link_name(source, name));
        let Some((&id, document)) = self.flow.package.documents.get_key_value(&(number as u32)) else {
            return;
        };
        if let Some(&known) = self.resources.get(&id) {
            return self.link(source, Link::Shows, known);
        }
        let node = self.add(Node::Resource(id));
        self.resources.insert(id, node);
        self.link(source, Link::Shows, node);
        let source = Source(node, None);
        document
            .references
            .iter()
            .filter(|id| self.flow.package.documents.contains_key(id))
            .for_each(|id| self.link_resource(source, (*id).into()));
        document.classes.iter().for_each(|name| self.link_name(source, name));
        document.widgets.iter().for_each(|widget| self.link_widget(node, widget));
        for class in document.destinations.iter().filter_map(|(_, name)| self.flow.program.class_named(name))
        {
            let is_activity = self
                .flow
                .package
                .components
                .iter()
                .any(|it| it.name == self.flow.program.classes[class].name);
            let object = self.object(class);
            self.link(source, if is_activity { Link::Starts } else { Link::Holds }, object);
        }
    }

    fn link_instruction(&mut self, site: Site, instruction: &InsnKind) {
        let (flow, source) = (self.flow, self.source(site));
        match (flow.literal(site), instruction) {
            (Some(Value::Number(number)), _) => self.link_resource(source, number),
            (Some(Value::Text(text)), _) if may_be_class(&text) => self.link_name(source, &text),
            (Some(Value::Class(class)), _) if !self.is_only_named(site) => self.link_class(source, class),
            (_, &InsnKind::NewInstance { type_idx, .. }) => {
                if let Some(class) = flow
                    .program
                    .class_at(site.method, type_idx)
                    .filter(|class| flow.reach.callbacks.contains_key(class))
                {
                    self.link_entries(source, class, self.variant_made_at(site, class));
                }
            }
            (_, InsnKind::FillArrayData { payload_pc, .. }) => {
                let numbers =
                    flow.body(site.method).code.payloads.get(payload_pc).into_iter().flat_map(Dex::numbers);
                numbers.for_each(|number| self.link_resource(source, number));
            }
            _ => {
                if let Some(call) = flow.call(site) {
                    self.link_provider(site, &call);
                }
            }
        }
    }

    /// Whether a class literal only makes the tag of a log.
    fn is_only_named(&self, site: Site) -> bool {
        let next = self
            .flow
            .instructions(site.method)
            .nth(site.at as usize + 1)
            .and_then(|(next, _)| self.flow.call(next));
        let is_for_log =
            |call: Call| matches!(call.name(), "getSimpleName" | "desiredAssertionStatus" | "getLogger");
        next.is_some_and(is_for_log)
    }

    /// A class is linked where it is named, but an intent can get it much later, from a table for one.
    fn link_intents(&mut self) {
        let flow = self.flow;
        let (mut named, mut unknown) = (FxHashSet::default(), Vec::new());
        for (site, _) in flow.methods().flat_map(|method| flow.instructions(method)) {
            let Some(target) = flow.call(site).as_ref().and_then(target_of_intent) else { continue };
            let definitions = flow.body(site.method).definitions(site.at, target);
            let is_passed_in = matches!(definitions[..], [Definition::Parameter(_)]);
            let values = flow.values(site, target);
            for value in &values.known {
                let class = match value {
                    Value::Class(class) => Some(*class),
                    Value::Text(name) => flow.program.class_named(name),
                    _ => None,
                };
                named.extend(class);
                class
                    .filter(|_| !is_passed_in)
                    .into_iter()
                    .for_each(|class| self.link_class(self.source(site), class));
            }
            // `getClass()` and `X.class.getName()` are no mystery.
            let is_plain = |definition: &Definition| match *definition {
                Definition::At(at) => flow.call(Site { at, ..site }).is_some_and(|call| {
                    call.class_name.starts_with("java.lang.") && call.name() != "forName"
                }),
                Definition::Parameter(_) => false,
            };
            unknown.extend((values.is_open && !definitions.iter().all(is_plain)).then_some(site));
        }
        let activities =
            flow.package.components.iter().filter(|it| it.kind == ComponentKind::Activity && !it.is_launcher);
        let unnamed = activities
            .filter_map(|it| flow.program.class_named(&it.name))
            .filter(|class| !named.contains(class));
        unnamed
            .cartesian_product(unknown)
            .for_each(|(class, site)| self.link_class(self.source(site), class));
    }

    fn link_provider(&mut self, site: Site, call: &Call) {
        let name = match (call.class_name, call.name()) {
            (_, "managedQuery" | "startQuery") => "query",
            (_, "startInsert") => "insert",
            (_, "startUpdate") => "update",
            (_, "startDelete") => "delete",
            (class, "<init>") if class.ends_with(".CursorLoader") => "query",
            ("android.content.ContentResolver", name) => name,
            _ => return,
        };
        let flow = self.flow;
        let providers = flow.package.components.iter().filter(|it| it.kind == ComponentKind::Provider);
        for class in providers.filter_map(|provider| flow.program.class_named(&provider.name)) {
            let methods =
                flow.program.virtual_methods(class).filter(|it| &*flow.program.signature(*it).name == name);
            methods.for_each(|method| self.link_method(self.source(site), Link::Calls, method));
        }
    }

    pub(super) fn link_requests(&mut self, method: MethodId) {
        let flow = self.flow;
        let calls = flow.instructions(method).filter_map(|(site, _)| Some((site, flow.call(site)?)));
        calls.for_each(|(site, call)| self.link_request(site, &call));
    }

    fn link_request(&mut self, site: Site, call: &Call) {
        let flow = self.flow;
        let Some(request) = REQUESTS.iter().find(|request| request.calls.contains(&call.name())) else {
            return;
        };
        let Some(&receiver) =
            call.registers.first().filter(|_| flow.targets(call).next().is_none() || request.has_code)
        else {
            return;
        };
        let known = self
            .classes_of(&flow.values(site, receiver).known)
            .into_iter()
            .map(|(class, _)| class)
            .collect_vec();
        let is_guess = known.is_empty() && request.has_code;
        let classes = if is_guess { flow.reach.callbacks.keys().copied().sorted().collect() } else { known };
        let is_answer =
            |method: &MethodId| request.callbacks.contains(&&*flow.program.signature(*method).name);
        let answers = classes
            .into_iter()
            .flat_map(|class| self.entries(class))
            .filter(is_answer)
            .unique()
            .collect_vec();
        let codes =
            call.argument("I").filter(|_| request.has_code).and_then(|code| flow.all_values(site, code));
        for method in answers {
            let mut case = |code| self.case(method, Assumption { parameter: Some((1, code)), variant: None });
            let tested = case(branches::other("I")).tested;
            let is_meant =
                |code: &&Value| !is_guess || branches::key_of(code).is_some_and(|key| tested.contains(&key));
            let nodes = match &codes {
                Some(codes) => codes.iter().filter(is_meant).map(|code| case(code.clone()).node).collect(),
                None if is_guess => Vec::new(),
                None => vec![self.whole(method)],
            };
            nodes.into_iter().for_each(|node| self.link(self.source(site), Link::Posts, node));
        }
    }
}

/// The register with the class, or its name, that a call makes an intent's target.
fn target_of_intent(call: &Call) -> Option<u16> {
    match (call.class_name, call.name()) {
        ("android.content.Intent", "<init>" | "setClass") => call.argument("Ljava/lang/Class;"),
        ("android.content.Intent", "setClassName") => call.arguments().last().map(|(register, _)| register),
        _ => None,
    }
}
