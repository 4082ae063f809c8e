//! Finds the code that can run, by rapid type analysis: a call reaches only classes of which an object is made.

use drover_android::dex::insn::InsnKind;
use drover_android::dex::{Constant, Dex, EncodedValue};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::callbacks::{Callbacks, Evidence};
use crate::package::{Document, Package, may_be_class};
use crate::program::{Body, ClassId, MethodId, Origin, Program, SignatureId, flag};
use crate::{CallGraph, Settings};

/// What annotation processors add to a class's name for the companion that they look up by reflection.
const COMPANIONS: [&str; 9] = [
    "_Impl",
    "_ViewBinding",
    "$$ViewBinder",
    "$$ViewInjector",
    "$$Icepick",
    "$$InjectAdapter",
    "$$ModuleAdapter",
    "_LifecycleAdapter",
    "JsonAdapter",
];

/// Called by serialization, though they are private or static.
const SERIALIZERS: [&str; 5] = ["readObject", "writeObject", "readResolve", "writeReplace", "values"];

#[derive(Default)]
pub(crate) struct Reach {
    pub is_reached: Vec<bool>,
    /// Of the app's own methods that are reached.
    pub bodies: Vec<Option<Box<Body>>>,
    /// For each class, those at or below it that a call can meet.
    pub subtypes: Vec<Vec<ClassId>>,
    /// For each of the app's own classes of which an object is made.
    pub callbacks: FxHashMap<ClassId, Vec<(MethodId, Evidence)>>,
    pub documents: FxHashSet<u32>,
}

struct Search<'a> {
    program: &'a Program,
    package: &'a Package,
    callbacks: Callbacks<'a>,
    call_graph: CallGraph,
    reach: Reach,
    open: Vec<MethodId>,
    is_made: Vec<bool>,
    is_initialized: Vec<bool>,
    /// The virtual calls on each class.
    calls: Vec<Vec<SignatureId>>,
    seen_calls: FxHashSet<(ClassId, SignatureId)>,
    /// Names that `android:onClick` has.
    clicks: FxHashSet<&'a str>,
}

impl Reach {
    pub(crate) fn of(program: &Program, package: &Package, settings: &Settings) -> Self {
        let (classes, methods) = (program.classes.len(), program.methods.len());
        let reach = Self {
            is_reached: vec![false; methods],
            bodies: std::iter::repeat_with(|| None).take(methods).collect(),
            subtypes: vec![Vec::new(); classes],
            ..Self::default()
        };
        let mut search = Search {
            program,
            package,
            callbacks: Callbacks::new(program, &settings.callbacks),
            call_graph: settings.call_graph,
            reach,
            open: Vec::new(),
            is_made: vec![false; classes],
            is_initialized: vec![false; classes],
            calls: vec![Vec::new(); classes],
            seen_calls: FxHashSet::default(),
            clicks: FxHashSet::default(),
        };
        search.run();
        search.reach
    }
}

impl<'a> Search<'a> {
    fn run(&mut self) {
        if self.call_graph == CallGraph::Hierarchy {
            (0..self.program.classes.len() as u32).for_each(|class| self.admit(ClassId(class)));
        }
        self.package.components.iter().for_each(|component| self.reflect_named(&component.name));
        self.inflate(&self.package.roots);
        while !self.open.is_empty() {
            while let Some(method) = self.open.pop() {
                self.scan(method);
            }
            let clicked = |method: &MethodId| {
                let is_named = self.clicks.contains(&*self.program.signature(*method).name);
                is_named && !self.reach.subtypes[self.program.methods[*method].class].is_empty()
            };
            let clicked: Vec<_> =
                (0..self.program.methods.len() as u32).map(MethodId).filter(clicked).collect();
            clicked.into_iter().for_each(|method| self.reach(method));
        }
    }

    fn reach(&mut self, method: MethodId) {
        if !std::mem::replace(&mut self.reach.is_reached[method], true) {
            self.open.push(method);
        }
    }

    fn reach_named(&mut self, class: ClassId, name: &str) {
        self.program.methods_named(class, name).into_iter().for_each(|method| self.reach(method));
    }

    fn dispatch(&mut self, class: ClassId, signature: SignatureId) {
        self.program.resolve(class, signature).into_iter().for_each(|method| self.reach(method));
    }

    fn initialize(&mut self, class: ClassId) {
        if self.is_initialized[class] {
            return;
        }
        for &class in &self.program.classes[class].ancestors {
            if !std::mem::replace(&mut self.is_initialized[class], true) {
                self.reach_named(class, "<clinit>");
            }
        }
    }

    /// Lets calls meet this class.
    fn admit(&mut self, class: ClassId) {
        for &ancestor in &self.program.classes[class].ancestors {
            self.reach.subtypes[ancestor].push(class);
            for index in 0..self.calls[ancestor].len() {
                self.dispatch(class, self.calls[ancestor][index]);
            }
        }
    }

    fn make(&mut self, id: ClassId) {
        let class = &self.program.classes[id];
        if class.origin == Origin::Framework || std::mem::replace(&mut self.is_made[id], true) {
            return;
        }
        self.initialize(id);
        if self.call_graph != CallGraph::Hierarchy {
            self.admit(id);
        }
        let callbacks = self.callbacks.of(id);
        callbacks.iter().for_each(|(method, _)| self.reach(*method));
        if class.origin == Origin::Own {
            self.reach.callbacks.insert(id, callbacks);
            SERIALIZERS.iter().for_each(|name| self.reach_named(id, name));
            companions(self.program, id).for_each(|companion| self.reflect(companion));
        }
    }

    /// A class that is named, and so may be made by reflection.
    fn reflect(&mut self, class: ClassId) {
        if self.program.classes[class].flags & (flag::ABSTRACT | flag::INTERFACE) == 0 {
            self.make(class);
            self.reach_named(class, "<init>");
        } else {
            companions(self.program, class).for_each(|companion| self.reflect(companion));
        }
    }

    fn reflect_named(&mut self, name: &str) {
        self.program.class_named(name).into_iter().for_each(|class| self.reflect(class));
    }

    fn use_resource(&mut self, number: i64) {
        if let Ok(id) = u32::try_from(number)
            && let Some(document) = self.package.documents.get(&id)
            && self.reach.documents.insert(id)
        {
            self.inflate(document);
        }
    }

    fn inflate(&mut self, document: &'a Document) {
        let opened = document.widgets.iter().flat_map(|widget| &widget.opens);
        let destinations = document.destinations.iter().map(|(_, class)| class);
        document.classes.iter().chain(opened).chain(destinations).for_each(|name| self.reflect_named(name));
        document.references.iter().for_each(|id| self.use_resource((*id).into()));
        self.clicks.extend(document.widgets.iter().filter_map(|widget| widget.on_click.as_deref()));
    }

    fn call(&mut self, class: ClassId, signature: SignatureId, is_virtual: bool) {
        // Also for a virtual call: a deserializer makes objects that no code mentions.
        if let Some(method) = self.program.resolve(class, signature) {
            self.initialize(self.program.methods[method].class);
            self.reach(method);
        }
        if is_virtual && self.seen_calls.insert((class, signature)) {
            self.calls[class].push(signature);
            for index in 0..self.reach.subtypes[class].len() {
                self.dispatch(self.reach.subtypes[class][index], signature);
            }
        }
    }

    fn scan(&mut self, method: MethodId) {
        let (program, dex) = (self.program, self.program.dex(method));
        let Some(code) = dex.code_at(program.methods[method].code_offset) else { return };
        for instruction in code.insns.iter().map(|instruction| &instruction.kind) {
            let class = |index| program.class_at(method, index).into_iter();
            match *instruction {
                InsnKind::Const { val, .. } if val >> 24 > 1 => self.use_resource(val),
                InsnKind::ConstString { str_idx, .. } if may_be_class(dex.string(str_idx)) => {
                    self.reflect_named(dex.string(str_idx));
                }
                InsnKind::ConstClass { type_idx, .. } => {
                    class(type_idx).for_each(|class| self.reflect(class));
                }
                InsnKind::NewInstance { type_idx, .. } => class(type_idx).for_each(|class| self.make(class)),
                InsnKind::SGet { field_idx, .. } | InsnKind::SPut { field_idx, .. } => {
                    let Some(field) = program.field_at(method, field_idx) else { continue };
                    self.initialize(program.fields[field].class);
                    if let Some(Constant::Number(number)) = program.fields[field].initial {
                        self.use_resource(number);
                    }
                }
                InsnKind::FillArrayData { payload_pc, .. } => {
                    let numbers = code.payloads.get(&payload_pc).into_iter().flat_map(Dex::numbers);
                    numbers.for_each(|number| self.use_resource(number));
                }
                InsnKind::InvokeCustom { call_site_idx, .. } => {
                    for (class, signature) in lambda_bodies(program, method, call_site_idx) {
                        self.call(class, signature, true);
                    }
                }
                _ => {
                    if let Some(call) = program.call(method, instruction) {
                        self.call(call.class, call.id, call.is_virtual());
                    }
                }
            }
        }
        if program.class_of(method).origin == Origin::Own && !code.insns.is_empty() {
            self.reach.bodies[method] = Some(Box::new(Body::new(code)));
        }
    }
}

pub(crate) fn companions(program: &Program, class: ClassId) -> impl Iterator<Item = ClassId> {
    let class = &program.classes[class];
    let endings = COMPANIONS.iter().filter(|_| class.origin == Origin::Own);
    endings.filter_map(|ending| program.class_named(&format!("{}{ending}", class.name)))
}

/// The methods that an `invoke-custom` refers to. Only an app that was not desugared has any.
pub(crate) fn lambda_bodies(program: &Program, within: MethodId, site: u32) -> Vec<(ClassId, SignatureId)> {
    let dex = program.dex(within);
    let arguments = dex.call_site(site).into_iter().flat_map(|site| &site.linker_args);
    let bodies = arguments.filter_map(|argument| {
        let EncodedValue::MethodHandle(handle) = argument else { return None };
        program.method_at(within, dex.method_handle(*handle).filter(|handle| !handle.is_field)?.target_id)
    });
    bodies.collect()
}
