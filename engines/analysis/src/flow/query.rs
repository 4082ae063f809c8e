//! Follows a value back through registers, fields, parameters and results, on demand.

use std::sync::Arc;

use drover_android::dex::insn::InsnKind;
use smallvec::SmallVec;

use super::{Flow, STRING, Value, Values};
use crate::package::{Key, LIST};
use crate::program::{Call, Definition, MethodId, Origin, Site, flag};

/// A listener that is handed through a builder, a field and a holder takes about ten.
const MAX_STEPS: usize = 80;
/// Of questions that are asked to answer another.
const MAX_NESTING: u8 = 3;

const CHAR_SEQUENCE: &str = "Ljava/lang/CharSequence;";

impl Flow {
    /// What `register` can hold before the instruction at `site`.
    pub(crate) fn values(&self, site: Site, register: u16) -> Values {
        self.values_for(None, site, register)
    }

    /// The same when the site's method is called from one place.
    pub(crate) fn values_for(&self, caller: Option<Site>, site: Site, register: u16) -> Values {
        Query { call: caller.zip(Some(site.method)), ..Query::new(self, 0, false) }.run(site, register)
    }

    /// The same if all of it can be known, which is much quicker to refute.
    pub(crate) fn all_values(&self, site: Site, register: u16) -> Option<SmallVec<Value, 2>> {
        let values = Query::new(self, 0, true).run(site, register);
        (!values.is_open).then_some(values.known)
    }

    /// The texts that a call is given as a label, directly or as resources.
    pub(crate) fn labels(&self, caller: Option<Site>, site: Site, call: &Call) -> Vec<Arc<str>> {
        Query { call: caller.zip(Some(site.method)), ..Query::new(self, 0, false) }.labels(site, call)
    }

    /// The menu item that a call adds: its keys and its titles.
    pub(crate) fn added_item(&self, site: Site, call: &Call) -> Option<(Vec<Key>, Vec<Arc<str>>)> {
        Query::new(self, 0, false).added_item(site, call)
    }
}

struct Query<'a> {
    flow: &'a Flow,
    nesting: u8,
    wants_all: bool,
    /// The only call of a method that counts.
    call: Option<(Site, MethodId)>,
    /// Also those that are done, so that none is followed twice.
    places: SmallVec<(Site, u16), 8>,
    values: Values,
}

impl<'a> Query<'a> {
    fn new(flow: &'a Flow, nesting: u8, wants_all: bool) -> Self {
        Self { flow, nesting, wants_all, call: None, places: SmallVec::new(), values: Values::default() }
    }

    fn run(mut self, site: Site, register: u16) -> Values {
        if self.nesting > MAX_NESTING || self.flow.is_out_of_time() {
            return Values { is_open: true, ..self.values };
        }
        self.places.push((site, register));
        let mut next = 0;
        while let Some(&(site, register)) =
            self.places.get(next).filter(|_| !(self.wants_all && self.values.is_open))
        {
            for definition in self.flow.body(site.method).definitions(site.at, register) {
                let is_followed = match definition {
                    Definition::Parameter(slot) => self.parameter(site.method, slot),
                    Definition::At(at) => self.made_at(Site { at, ..site }),
                };
                self.values.is_open |= is_followed.is_none();
            }
            next += 1;
        }
        self.values
    }

    fn ask(&self, site: Site, register: u16) -> Values {
        Query { call: self.call, ..Query::new(self.flow, self.nesting + 1, false) }.run(site, register)
    }

    fn found(&mut self, value: Value) -> Option<()> {
        if !self.values.known.contains(&value) {
            self.values.known.push(value);
        }
        Some(())
    }

    /// `None` if there are none, or too many.
    fn follow(&mut self, places: impl IntoIterator<Item = (Site, u16)>) -> Option<()> {
        let places: SmallVec<_, 8> = places.into_iter().take(MAX_STEPS).collect();
        if places.is_empty() || self.places.len() + places.len() > MAX_STEPS {
            return None;
        }
        for place in places {
            if !self.places.contains(&place) {
                self.places.push(place);
            }
        }
        Some(())
    }

    fn parameter(&mut self, method: MethodId, slot: u16) -> Option<()> {
        let flow = self.flow;
        if slot == 0 && !flow.program.methods[method].is(flag::STATIC) {
            return self.found(Value::This(flow.program.methods[method].class));
        }
        self.values.is_open |= flow.may_be_called_back(method);
        let passed = |site| Some((site, *flow.call(site)?.registers.get(usize::from(slot))?));
        match self.call {
            Some((caller, callee)) if callee == method => self.follow(passed(caller)),
            _ => self.follow(flow.callers(method).filter_map(passed)),
        }
    }

    fn made_at(&mut self, site: Site) -> Option<()> {
        let (flow, instruction) = (self.flow, self.flow.instruction(site));
        if let Some(literal) = flow.literal(site) {
            return self.found(literal);
        }
        if let InsnKind::NewInstance { type_idx, .. } = *instruction {
            return self.found(Value::New(flow.program.class_at(site.method, type_idx)?, site));
        }
        if let Some(field) = flow.program.read(site.method, instruction) {
            let stored = |write: &Site| {
                Some((*write, flow.program.written(write.method, flow.instruction(*write))?.1))
            };
            return self.follow(flow.writes.get(&field)?.iter().filter_map(stored));
        }
        self.result(site, &flow.call(site)?)
    }

    fn result(&mut self, site: Site, call: &Call) -> Option<()> {
        let (flow, returns) = (self.flow, call.signature.returns());
        let widgets = self.widgets_found_by(site, call);
        if !widgets.is_empty() {
            return widgets.into_iter().try_for_each(|key| self.found(Value::Widget(key)));
        }
        if matches!(call.name(), "getString" | "getText") && call.signature.descriptor.starts_with("(I)") {
            let ids = self.ask(site, call.argument("I")?);
            self.values.is_open |= ids.is_open;
            return ids.numbers().try_for_each(|id| self.found(Value::Text(flow.package.text(id)?.into())));
        }
        let is_foreign = flow.program.classes[call.class].origin != Origin::Own;
        if matches!(call.name(), "castView" | "requireNonNull" | "checkNotNull") {
            return self.follow([(site, call.arguments().next()?.0)]);
        }
        // A builder's methods return the builder.
        if is_foreign
            && call.name().starts_with("set")
            && flow.program.class_described(returns) == Some(call.class)
        {
            return self.follow([(site, call.receiver()?)]);
        }
        if is_foreign {
            return None;
        }
        let returned = |(site, instruction): (Site, &InsnKind)| match instruction {
            InsnKind::Return { src } => Some((site, *src)),
            _ => None,
        };
        self.follow(flow.targets(call).flat_map(|target| flow.instructions(target).filter_map(returned)))
    }

    /// Shrinkers rename the helpers around `findViewById`, so any call that turns an id into an object counts.
    fn widgets_found_by(&mut self, site: Site, call: &Call) -> Vec<Key> {
        let flow = self.flow;
        if !call.signature.returns().starts_with('L') || call.signature.returns() == STRING {
            return Vec::new();
        }
        if let Some((keys, _)) = self.added_item(site, call) {
            return keys;
        }
        if call.name() == "getListView" {
            return vec![Key::Id(LIST)];
        }
        if call.name() == "findPreference" {
            let keys =
                call.arguments().map(|(register, _)| self.ask(site, register)).next().unwrap_or_default();
            self.values.is_open |= keys.is_open;
            return keys.texts().map(Key::Preference).collect();
        }
        let Some(register) = call.argument("I") else { return Vec::new() };
        if matches!(call.name(), "findViewById" | "requireViewById" | "findItem") {
            let ids = self.ask(site, register);
            self.values.is_open |= ids.is_open;
            return ids.numbers().map(|id| Key::Id(id as u32)).collect();
        }
        match flow.body(site.method).definitions(site.at, register)[..] {
            [Definition::At(at)]
                if let Some(Value::Number(id)) = flow.literal(Site { at, ..site })
                    && flow.package.is_id(id) =>
            {
                vec![Key::Id(id as u32)]
            }
            _ => Vec::new(),
        }
    }

    fn labels(&self, site: Site, call: &Call) -> Vec<Arc<str>> {
        if let Some(register) = call.argument(CHAR_SEQUENCE) {
            return self.ask(site, register).texts().collect();
        }
        let Some((register, _)) = call.arguments().filter(|(_, kind)| *kind == "I").last() else {
            return Vec::new();
        };
        self.ask(site, register)
            .numbers()
            .filter_map(|id| self.flow.package.text(id))
            .map(Arc::from)
            .collect()
    }

    fn added_item(&self, site: Site, call: &Call) -> Option<(Vec<Key>, Vec<Arc<str>>)> {
        if !matches!(call.name(), "add" | "addSubMenu") || !call.class_name.ends_with("Menu") {
            return None;
        }
        let titles = self.labels(site, call);
        let keys = match call.arguments().nth(1) {
            Some((id, _)) => self.ask(site, id).numbers().map(|id| Key::Id(id as u32)).collect(),
            None => titles.iter().cloned().map(Key::Label).collect(),
        };
        Some((keys, titles))
    }
}
