//! The reachable code, with the calls of each method and the writes of each field.

mod query;

use std::sync::Arc;
use std::time::Instant;

use drover_android::dex::Constant;
use drover_android::dex::insn::InsnKind;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::package::{Key, Package};
use crate::program::{Body, Call, ClassId, FieldId, MethodId, Origin, Program, SignatureId, Site};
use crate::reach::Reach;

pub(crate) const STRING: &str = "Ljava/lang/String;";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Number(i64),
    Text(Arc<str>),
    Class(ClassId),
    New(ClassId, Site),
    /// An object of this class or one below it.
    This(ClassId),
    Widget(Key),
}

#[derive(Default)]
pub(crate) struct Values {
    pub known: SmallVec<Value, 2>,
    /// Whether it can be something else too.
    pub is_open: bool,
}

impl Values {
    pub(crate) fn numbers(&self) -> impl Iterator<Item = i64> {
        self.known
            .iter()
            .filter_map(|value| if let Value::Number(number) = value { Some(*number) } else { None })
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = Arc<str>> {
        self.known
            .iter()
            .filter_map(|value| if let Value::Text(text) = value { Some(text.clone()) } else { None })
    }

    pub(crate) fn widgets(&self) -> impl Iterator<Item = Key> {
        self.known
            .iter()
            .filter_map(|value| if let Value::Widget(key) = value { Some(key.clone()) } else { None })
    }
}

/// The app's reachable code, indexed for questions about values.
pub(crate) struct Flow {
    pub program: Program,
    pub package: Package,
    pub reach: Reach,
    pub writes: FxHashMap<FieldId, Vec<Site>>,
    direct_calls: FxHashMap<MethodId, Vec<Site>>,
    virtual_calls: FxHashMap<SignatureId, Vec<(ClassId, Site)>>,
    /// From then on no value is followed.
    deadline: Option<Instant>,
}

impl Flow {
    pub(crate) fn new(program: Program, package: Package, reach: Reach, deadline: Option<Instant>) -> Self {
        let (mut writes, mut direct_calls, mut virtual_calls): (
            FxHashMap<_, Vec<_>>,
            FxHashMap<_, Vec<_>>,
            FxHashMap<_, Vec<_>>,
        ) = Default::default();
        for (method, body) in (0..).map(MethodId).zip(&reach.bodies) {
            for (at, instruction) in body.iter().flat_map(|body| body.instructions()) {
                let site = Site { method, at };
                if let Some((field, _)) = program.written(method, instruction) {
                    writes.entry(field).or_default().push(site);
                } else if let Some(call) = program.call(method, instruction) {
                    if call.is_virtual() {
                        virtual_calls.entry(call.id).or_default().push((call.class, site));
                    } else if let Some(callee) = program.resolve(call.class, call.id) {
                        direct_calls.entry(callee).or_default().push(site);
                    }
                }
            }
        }
        Self { program, package, reach, writes, direct_calls, virtual_calls, deadline }
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(crate) fn has_body(&self, method: MethodId) -> bool {
        self.reach.bodies[method].is_some()
    }

    pub(crate) fn body(&self, method: MethodId) -> &Body {
        self.reach.bodies[method].as_ref().expect("only methods with a body are asked for")
    }

    /// The app's own methods that can run.
    pub(crate) fn methods(&self) -> impl Iterator<Item = MethodId> {
        (0..self.program.methods.len() as u32).map(MethodId).filter(|method| self.has_body(*method))
    }

    pub(crate) fn instructions(&self, method: MethodId) -> impl Iterator<Item = (Site, &InsnKind)> {
        self.body(method).instructions().map(move |(at, instruction)| (Site { method, at }, instruction))
    }

    pub(crate) fn instruction(&self, site: Site) -> &InsnKind {
        self.body(site.method).instruction(site.at)
    }

    pub(crate) fn call(&self, site: Site) -> Option<Call<'_>> {
        self.program.call(site.method, self.instruction(site))
    }

    /// Whether a call names a method of Android's or a library's.
    pub(crate) fn is_foreign(&self, call: &Call) -> bool {
        let program = &self.program;
        let declared = program.classes[call.class]
            .ancestors
            .iter()
            .find(|class| program.declared(**class, call.id).is_some());
        declared.is_none_or(|class| program.classes[*class].origin != Origin::Own)
    }

    /// The field that an instruction reads, directly or by a getter.
    pub(crate) fn field_got(&self, site: Site) -> Option<FieldId> {
        let read = |site: Site| self.program.read(site.method, self.instruction(site));
        read(site).or_else(|| {
            let getter = self.targets(&self.call(site)?).next()?;
            read(Site { method: getter, at: 0 }).filter(|_| self.body(getter).code.insns.len() == 2)
        })
    }

    /// The app's own methods that a call can run, going by types alone.
    pub(crate) fn targets(&self, call: &Call) -> impl Iterator<Item = MethodId> {
        let below = if call.is_virtual() { self.reach.subtypes[call.class].as_slice() } else { &[] };
        let classes = below.iter().copied().chain(below.is_empty().then_some(call.class));
        classes
            .filter_map(|class| self.program.resolve(class, call.id))
            .filter(|method| self.has_body(*method))
            .unique()
    }

    /// The calls in the app's own code that can run a method, going by types alone.
    pub(crate) fn callers(&self, id: MethodId) -> impl Iterator<Item = Site> {
        let (program, method) = (&self.program, &self.program.methods[id]);
        let fits = move |named: ClassId| {
            program.extends(method.class, named) || program.resolve(named, method.signature) == Some(id)
        };
        let virtual_calls = self.virtual_calls.get(&method.signature).filter(|_| method.is_virtual());
        let virtual_calls = virtual_calls.into_iter().flatten().filter(move |(named, _)| fits(*named));
        self.direct_calls.get(&id).into_iter().flatten().copied().chain(virtual_calls.map(|(_, site)| *site))
    }

    /// Whether it overrides something that code outside the app's own could call.
    fn may_be_called_back(&self, id: MethodId) -> bool {
        let (program, method) = (&self.program, &self.program.methods[id]);
        let is_foreign = |class: &ClassId| match program.classes[*class].origin {
            Origin::Own => false,
            Origin::Library => program.declared(*class, method.signature).is_some(),
            Origin::Framework => program.classes[*class].name != "java.lang.Object",
        };
        method.is_virtual() && program.classes[method.class].ancestors.iter().any(is_foreign)
    }

    /// The literal that an instruction loads. The fields of a library's class `R` count too.
    pub(crate) fn literal(&self, site: Site) -> Option<Value> {
        match *self.instruction(site) {
            InsnKind::Const { val, .. } => Some(Value::Number(val)),
            InsnKind::ConstString { str_idx, .. } => {
                Some(Value::Text(self.program.dex(site.method).string_arc(str_idx)))
            }
            InsnKind::ConstClass { type_idx, .. } => {
                self.program.class_at(site.method, type_idx).map(Value::Class)
            }
            InsnKind::SGet { field_idx, .. } => {
                let field = self.program.field_at(site.method, field_idx)?;
                match self.program.fields[field]
                    .initial
                    .as_ref()
                    .filter(|_| !self.writes.contains_key(&field))?
                {
                    Constant::Number(number) => Some(Value::Number(*number)),
                    Constant::Text(text) => Some(Value::Text(text.as_str().into())),
                }
            }
            _ => None,
        }
    }
}
