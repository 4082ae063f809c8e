//! Numbers what the DEX files define and refer to.

use std::sync::Arc;

use drover_android::dex::{self, Dex};
use drover_android::trace::is_library;
use rustc_hash::FxHashMap;

use super::{
    Class, ClassId, Field, FieldId, Method, MethodId, Origin, Program, Signature, SignatureId, Tables,
};

#[derive(Default)]
struct Loader {
    program: Program,
    signatures: FxHashMap<Signature, SignatureId>,
    fields: FxHashMap<(ClassId, Arc<str>, ClassId), FieldId>,
    interfaces: FxHashMap<ClassId, Vec<ClassId>>,
}

impl Program {
    /// Classes in `package` are the app's own even if it looks like a library's.
    pub(crate) fn load(dexes: Vec<Dex>, package: &str) -> Self {
        let mut loader = Loader::default();
        for (index, dex) in dexes.iter().enumerate() {
            let tables = loader.tables(dex);
            dex.classes().for_each(|class| _ = loader.define(class, index, &tables, package));
            loader.program.tables.push(tables);
        }
        for class in 0..loader.program.classes.len() {
            loader.program.classes[class].ancestors = loader.ancestors(ClassId(class as u32));
        }
        for (index, dex) in dexes.iter().enumerate() {
            let fields = (0..dex.field_count() as u32).map_while(|field| loader.inherited(dex, index, field));
            loader.program.tables[index].fields = fields.collect();
        }
        Self { dexes, ..loader.program }
    }
}

impl Loader {
    fn tables(&mut self, dex: &Dex) -> Tables {
        let Program { classes, by_descriptor, signatures, .. } = &mut self.program;
        let class = |index| {
            *by_descriptor.entry(dex.type_name_arc(index)).or_insert_with_key(|descriptor| {
                let (name, origin) = (dex::class_name(descriptor), Origin::Framework);
                classes.push(Class {
                    name,
                    origin,
                    flags: 0,
                    parent: None,
                    ancestors: vec![],
                    methods: vec![],
                });
                ClassId(classes.len() as u32 - 1)
            })
        };
        let classes: Vec<_> = (0..dex.type_count() as u32).map(class).collect();
        let methods = (0..dex.method_count() as u32).map_while(|index| {
            let method = dex.method(index);
            let signature = Signature {
                name: dex.string_arc(method.name_idx),
                descriptor: dex.proto_desc(method.proto_idx),
            };
            let signature = *self.signatures.entry(signature).or_insert_with_key(|signature| {
                signatures.push(signature.clone());
                SignatureId(signatures.len() as u32 - 1)
            });
            Some((*classes.get(method.class_idx as usize)?, signature))
        });
        Tables { methods: methods.collect(), classes, fields: Vec::new() }
    }

    fn define(&mut self, source: dex::Class, dex_index: usize, tables: &Tables, package: &str) -> Option<()> {
        let (dex, definition) = (source.dex, source.definition);
        let class_at = |index: u32| tables.classes.get(index as usize).copied();
        let id = class_at(definition.class_idx)?;
        let class = &mut self.program.classes[id];
        // The first definition wins, and the JDK's own classes cannot be replaced.
        if class.origin != Origin::Framework || class.name.starts_with("java.") {
            return None;
        }
        let is_in_package = class.name.strip_prefix(package).is_some_and(|rest| rest.starts_with('.'));
        class.origin = if is_library(&class.name) && !is_in_package { Origin::Library } else { Origin::Own };
        class.flags = definition.access_flags;
        class.parent = class_at(definition.superclass_idx);
        self.interfaces.insert(id, dex.interfaces_of(definition).into_iter().filter_map(class_at).collect());

        let (members, annotated) = (dex.class_data(definition), source.annotated_methods());
        for method in members.direct_methods.iter().chain(&members.virtual_methods) {
            let (_, signature) = *tables.methods.get(method.method_idx as usize)?;
            let method_id = MethodId(self.program.methods.len() as u32);
            self.program.methods.push(Method {
                class: id,
                signature,
                flags: method.access_flags,
                is_annotated: annotated.contains(&method.method_idx),
                dex: dex_index,
                code_offset: method.code_off,
            });
            self.program.declared.insert((id, signature), method_id);
            class.methods.push(method_id);
        }
        let mut initial: FxHashMap<_, _> = source.static_values().into_iter().collect();
        for field in members.static_fields.iter().chain(&members.instance_fields) {
            let named = dex.field(field.field_idx);
            let (name, kind) = (dex.string_arc(named.name_idx), class_at(named.type_idx)?);
            self.add(Field { class: id, name, kind, initial: initial.remove(&field.field_idx) });
        }
        Some(())
    }

    fn add(&mut self, field: Field) -> FieldId {
        let id = FieldId(self.program.fields.len() as u32);
        self.fields.insert((field.class, field.name.clone(), field.kind), id);
        self.program.fields.push(field);
        id
    }

    /// Code names a field by any class that inherits it.
    fn inherited(&mut self, dex: &Dex, dex_index: usize, index: u32) -> Option<FieldId> {
        let (named, classes) = (dex.field(index), &self.program.tables[dex_index].classes);
        let (class, kind) = (*classes.get(named.class_idx as usize)?, *classes.get(named.type_idx as usize)?);
        let name = dex.string_arc(named.name_idx);
        let ancestors = &self.program.classes[class].ancestors;
        let known = ancestors.iter().find_map(|ancestor| self.fields.get(&(*ancestor, name.clone(), kind)));
        Some(known.copied().unwrap_or_else(|| self.add(Field { class, name, kind, initial: None })))
    }

    fn ancestors(&self, class: ClassId) -> Vec<ClassId> {
        let mut ancestors = vec![class];
        while let Some(parent) = self.program.classes[ancestors[ancestors.len() - 1]].parent
            && !ancestors.contains(&parent)
        {
            ancestors.push(parent);
        }
        let mut next = 0;
        while let Some(ancestor) = ancestors.get(next) {
            for interface in self.interfaces.get(ancestor).into_iter().flatten() {
                if !ancestors.contains(interface) {
                    ancestors.push(*interface);
                }
            }
            next += 1;
        }
        ancestors
    }
}
