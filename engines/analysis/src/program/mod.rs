//! All DEX files of an app as one program, in which each class, method and field has one number.

mod body;
mod load;

use std::sync::Arc;

use drover_android::dex::insn::{InsnKind, InvokeKind};
use drover_android::dex::{Constant, Dex};
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use body::{Body, Definition};

/// A number that indexes a `Vec`.
macro_rules! id {
    (@index $name:ident, $($list:ty),*) => {$(
        impl<T> std::ops::Index<$name> for $list {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0 as usize]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $list {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0 as usize]
            }
        }
    )*};
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub(crate) struct $name(pub u32);

        $crate::program::id!(@index $name, Vec<T>, [T]);
    )*};
}
pub(crate) use id;

id!(ClassId, MethodId, FieldId, SignatureId);

/// DEX access flags.
pub(crate) mod flag {
    pub(crate) const PUBLIC: u32 = 1;
    pub(crate) const PRIVATE: u32 = 2;
    pub(crate) const PROTECTED: u32 = 4;
    pub(crate) const STATIC: u32 = 8;
    pub(crate) const INTERFACE: u32 = 0x200;
    pub(crate) const ABSTRACT: u32 = 0x400;
    pub(crate) const SYNTHETIC: u32 = 0x1000;
    pub(crate) const CONSTRUCTOR: u32 = 0x10000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Own,
    /// In the APK, but well known. It is taken as a part of Android that happens to be readable.
    Library,
    /// Not in the APK.
    Framework,
}

pub(crate) struct Class {
    pub name: String,
    pub origin: Origin,
    pub flags: u32,
    pub parent: Option<ClassId>,
    /// Itself, then its superclasses in order, then all interfaces. Those above the framework's are unknown.
    pub ancestors: Vec<ClassId>,
    pub methods: Vec<MethodId>,
}

pub(crate) struct Method {
    pub class: ClassId,
    pub signature: SignatureId,
    pub flags: u32,
    pub is_annotated: bool,
    pub dex: usize,
    /// 0 if it has no code.
    pub code_offset: u32,
}

impl Method {
    pub(crate) fn is(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub(crate) fn is_virtual(&self) -> bool {
        !self.is(flag::PRIVATE | flag::STATIC | flag::CONSTRUCTOR)
    }
}

pub(crate) struct Field {
    pub class: ClassId,
    pub name: Arc<str>,
    pub kind: ClassId,
    pub initial: Option<Constant>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub name: Arc<str>,
    pub descriptor: Arc<str>,
}

impl Signature {
    /// Each parameter's descriptor, after the number of registers that those before it take.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut rest = self.descriptor.get(1..).and_then(|rest| rest.split(')').next()).unwrap_or_default();
        let mut next = 0;
        std::iter::from_fn(move || {
            let element = rest.trim_start_matches('[');
            let last = if element.starts_with('L') { element.find(';')? } else { 0 };
            let parameter;
            (parameter, rest) = rest.split_at_checked(rest.len() - element.len() + last + 1)?;
            let slot = next;
            next += if matches!(parameter, "J" | "D") { 2 } else { 1 };
            Some((slot, parameter))
        })
    }

    pub(crate) fn returns(&self) -> &str {
        self.descriptor.rsplit(')').next().unwrap_or_default()
    }
}

/// An instruction, by its position in its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub method: MethodId,
    pub at: u32,
}

pub(crate) struct Call<'a> {
    pub kind: InvokeKind,
    /// As the instruction names it.
    pub class: ClassId,
    pub class_name: &'a str,
    pub id: SignatureId,
    pub signature: &'a Signature,
    /// The receiver's, if there is one, then the arguments'.
    pub registers: &'a [u16],
}

impl<'a> Call<'a> {
    pub(crate) fn name(&self) -> &'a str {
        &self.signature.name
    }

    pub(crate) fn is_virtual(&self) -> bool {
        matches!(self.kind, InvokeKind::Virtual | InvokeKind::Interface)
    }

    pub(crate) fn receiver(&self) -> Option<u16> {
        self.registers.first().copied().filter(|_| self.kind != InvokeKind::Static)
    }

    /// The register and the descriptor of each.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (u16, &'a str)> + use<'a> {
        let (first, registers) = (usize::from(self.kind != InvokeKind::Static), self.registers);
        self.signature
            .parameters()
            .filter_map(move |(slot, kind)| Some((*registers.get(first + slot)?, kind)))
    }

    /// The register of the first argument with this descriptor.
    pub(crate) fn argument(&self, descriptor: &str) -> Option<u16> {
        self.arguments().find(|(_, kind)| *kind == descriptor).map(|(register, _)| register)
    }
}

/// What the indices in one DEX file's instructions stand for.
#[derive(Default)]
struct Tables {
    classes: Vec<ClassId>,
    methods: Vec<(ClassId, SignatureId)>,
    fields: Vec<FieldId>,
}

#[derive(Default)]
pub(crate) struct Program {
    pub dexes: Vec<Dex>,
    pub classes: Vec<Class>,
    pub methods: Vec<Method>,
    pub fields: Vec<Field>,
    pub signatures: Vec<Signature>,
    tables: Vec<Tables>,
    by_descriptor: FxHashMap<Arc<str>, ClassId>,
    declared: FxHashMap<(ClassId, SignatureId), MethodId>,
}

impl Program {
    /// A class that the APK defines.
    pub(crate) fn class_named(&self, name: &str) -> Option<ClassId> {
        let class = self.class_described(&format!("L{};", name.replace('.', "/")))?;
        (self.classes[class].origin != Origin::Framework).then_some(class)
    }

    pub(crate) fn class_described(&self, descriptor: &str) -> Option<ClassId> {
        self.by_descriptor.get(descriptor).copied()
    }

    pub(crate) fn extends(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.classes[class].ancestors.contains(&ancestor)
    }

    pub(crate) fn declared(&self, class: ClassId, signature: SignatureId) -> Option<MethodId> {
        self.declared.get(&(class, signature)).copied()
    }

    /// The code that an object of this class runs for the signature; `None` if that is the framework's.
    pub(crate) fn resolve(&self, class: ClassId, signature: SignatureId) -> Option<MethodId> {
        let inherited =
            self.classes[class].ancestors.iter().filter_map(|class| self.declared(*class, signature));
        inherited.into_iter().find(|method| !self.methods[*method].is(flag::ABSTRACT))
    }

    pub(crate) fn methods_named(&self, class: ClassId, name: &str) -> Vec<MethodId> {
        let methods = self.classes[class].methods.iter().copied();
        methods.filter(|method| &*self.signature(*method).name == name).collect()
    }

    /// The virtual methods with code that an object of this class has.
    pub(crate) fn virtual_methods(&self, class: ClassId) -> impl Iterator<Item = MethodId> {
        let all =
            self.classes[class].ancestors.iter().flat_map(|class| &self.classes[*class].methods).copied();
        all.filter(|method| self.methods[*method].is_virtual() && self.methods[*method].code_offset != 0)
            .unique_by(|method| self.methods[*method].signature)
    }

    /// Those with code, whether or not it can run.
    pub(crate) fn own_methods(&self) -> impl Iterator<Item = MethodId> {
        let own =
            self.classes.iter().filter(|class| class.origin == Origin::Own).flat_map(|class| &class.methods);
        own.copied().filter(|method| self.methods[*method].code_offset != 0)
    }

    pub(crate) fn signature(&self, method: MethodId) -> &Signature {
        &self.signatures[self.methods[method].signature]
    }

    pub(crate) fn class_of(&self, method: MethodId) -> &Class {
        &self.classes[self.methods[method].class]
    }

    /// `class.method`, as in a stack trace.
    pub(crate) fn name(&self, method: MethodId) -> String {
        format!("{}.{}", self.class_of(method).name, self.signature(method).name)
    }

    /// `class.method(descriptor)`, as a device reports coverage.
    pub(crate) fn full_name(&self, method: MethodId) -> String {
        self.name(method) + &self.signature(method).descriptor
    }

    pub(crate) fn dex(&self, method: MethodId) -> &Dex {
        &self.dexes[self.methods[method].dex]
    }

    /// What a type index means in the code of `within`.
    pub(crate) fn class_at(&self, within: MethodId, index: u32) -> Option<ClassId> {
        self.tables[self.methods[within].dex].classes.get(index as usize).copied()
    }

    pub(crate) fn field_at(&self, within: MethodId, index: u32) -> Option<FieldId> {
        self.tables[self.methods[within].dex].fields.get(index as usize).copied()
    }

    pub(crate) fn method_at(&self, within: MethodId, index: u32) -> Option<(ClassId, SignatureId)> {
        self.tables[self.methods[within].dex].methods.get(index as usize).copied()
    }

    /// Every method that some code names, as it names it.
    pub(crate) fn references(&self) -> impl Iterator<Item = (ClassId, SignatureId)> {
        self.tables.iter().flat_map(|tables| &tables.methods).copied()
    }

    pub(crate) fn call<'a>(&'a self, within: MethodId, instruction: &'a InsnKind) -> Option<Call<'a>> {
        let InsnKind::Invoke { kind, regs, method_idx } = instruction else { return None };
        let (class, id) = self.method_at(within, *method_idx)?;
        let (class_name, signature) = (&self.classes[class].name, &self.signatures[id]);
        Some(Call { kind: *kind, class, class_name, id, signature, registers: regs })
    }

    pub(crate) fn holds_object(&self, field: FieldId) -> bool {
        !matches!(&*self.classes[self.fields[field].kind].name, "Z" | "B" | "S" | "C" | "I" | "J" | "F" | "D")
    }

    /// The field that an instruction reads.
    pub(crate) fn read(&self, within: MethodId, instruction: &InsnKind) -> Option<FieldId> {
        let (InsnKind::IGet { field_idx, .. } | InsnKind::SGet { field_idx, .. }) = instruction else {
            return None;
        };
        self.field_at(within, *field_idx)
    }

    /// The field that an instruction writes, and the register that it takes the value from.
    pub(crate) fn written(&self, within: MethodId, instruction: &InsnKind) -> Option<(FieldId, u16)> {
        let (InsnKind::IPut { field_idx, value, .. } | InsnKind::SPut { field_idx, value }) = instruction
        else {
            return None;
        };
        Some((self.field_at(within, *field_idx)?, *value))
    }
}
