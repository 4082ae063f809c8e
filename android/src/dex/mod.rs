//! Reads DEX files: their classes, methods, instructions, lines and constants.

mod check;
mod constants;

use anyhow::Result;
use ddc_dex::reader::Cursor;
use ddc_dex::{ClassDef, DexFile, EncodedMethod, NO_INDEX};
use drover_common::refuse;

pub use constants::Constant;
pub use ddc_dex::{CodeItem as Code, annotations::EncodedValue, insn};

use crate::apk::Archive;

/// One DEX file. It dereferences to its tables of strings, types, fields and methods.
pub struct Dex {
    /// Its name in the APK.
    pub name: String,
    file: DexFile,
}

impl std::ops::Deref for Dex {
    type Target = DexFile;

    fn deref(&self) -> &DexFile {
        &self.file
    }
}

impl Dex {
    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self> {
        match check::check(&bytes).map_err(str::to_owned).and_then(|()| DexFile::parse(bytes)) {
            Ok(file) => Ok(Self { name: name.to_owned(), file }),
            Err(flaw) => refuse!("{name} is damaged: {flaw}"),
        }
    }

    /// Those of an APK or a jar, in the order in which Android loads them; or the one that `bytes` is.
    pub fn all_in(bytes: &[u8]) -> Result<Vec<Self>> {
        if bytes.starts_with(b"dex\n") {
            return Ok(vec![Self::parse("classes.dex", bytes.to_vec())?]);
        }
        Self::all_of(&mut Archive::open(bytes)?)
    }

    pub fn all_of(archive: &mut Archive) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        let mut name = "classes.dex".to_owned();
        while let Some(bytes) = archive.read(&name)? {
            all.push(Self::parse(&name, bytes)?);
            name = format!("classes{}.dex", all.len() + 1);
        }
        Ok(all)
    }

    pub fn classes(&self) -> impl Iterator<Item = Class<'_>> {
        self.class_defs.iter().map(|definition| Class { dex: self, definition })
    }

    /// The address at which each source line starts, in order, for the code at this offset.
    pub fn lines(&self, code_offset: u32) -> Vec<(u32, u32)> {
        let mut lines = Vec::new();
        if let Some(offset) = self.debug_info_off_at(code_offset).filter(|offset| *offset != 0) {
            read_lines(Cursor::at(self.raw(), offset as usize), &mut lines);
        }
        lines
    }
}

/// Runs the state machine of a `debug_info_item`.
fn read_lines(mut cursor: Cursor, lines: &mut Vec<(u32, u32)>) -> Option<()> {
    let (mut address, mut line) = (0u32, cursor.read_uleb128()? as u32);
    let mut ignored = cursor.read_uleb128()?;
    loop {
        for _ in 0..std::mem::take(&mut ignored) {
            cursor.read_uleb128()?;
        }
        match cursor.u1()? {
            0 => return Some(()),
            1 => address = address.wrapping_add(cursor.read_uleb128()? as u32),
            2 => line = line.wrapping_add(cursor.read_sleb128()? as u32),
            3 => ignored = 3,
            4 => ignored = 4,
            5 | 6 | 9 => ignored = 1,
            7 | 8 => {}
            special => {
                let step = u32::from(special - 10);
                address = address.wrapping_add(step / 15);
                line = line.wrapping_add(step % 15).wrapping_sub(4);
                lines.push((address, line));
            }
        }
    }
}

/// `java.lang.String` for `Ljava/lang/String;`. Other descriptors stay as they are.
pub fn class_name(descriptor: &str) -> String {
    match descriptor.strip_prefix('L').and_then(|name| name.strip_suffix(';')) {
        Some(name) => name.replace('/', "."),
        None => descriptor.to_owned(),
    }
}

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub dex: &'a Dex,
    pub definition: &'a ClassDef,
}

impl<'a> Class<'a> {
    pub fn descriptor(self) -> &'a str {
        self.dex.type_name(self.definition.class_idx)
    }

    pub fn name(self) -> String {
        class_name(self.descriptor())
    }

    /// As a descriptor.
    pub fn superclass(self) -> Option<&'a str> {
        let index = self.definition.superclass_idx;
        (index != NO_INDEX).then(|| self.dex.type_name(index))
    }

    pub fn methods(self) -> impl Iterator<Item = Method<'a>> {
        let data = self.dex.class_data(self.definition);
        let all = data.direct_methods.into_iter().chain(data.virtual_methods);
        all.map(move |encoded| Method { dex: self.dex, encoded })
    }

    /// The indices of the methods that have an annotation which reflection can see.
    pub fn annotated_methods(self) -> Vec<u32> {
        const VISIBLE_AT_RUN_TIME: u8 = 1;
        let raw = self.dex.raw();
        let word = |at: u32, index: u32| Cursor::at(raw, at as usize + 4 * index as usize).u4();
        let is_visible = |set: u32| {
            let annotations = (1..=word(set, 0).unwrap_or(0)).map_while(|index| word(set, index));
            annotations.into_iter().any(|at| raw.get(at as usize) == Some(&VISIBLE_AT_RUN_TIME))
        };
        let directory = self.definition.annotations_off;
        let count = |index| word(directory, index).filter(|_| directory != 0).unwrap_or(0).min(1 << 16);
        let entries = (count(1)..count(1) + count(2))
            .map_while(|entry| Some((word(directory, 4 + 2 * entry)?, word(directory, 5 + 2 * entry)?)));
        entries.filter(|(_, set)| is_visible(*set)).map(|(method, _)| method).collect()
    }
}

pub struct Method<'a> {
    pub dex: &'a Dex,
    pub encoded: EncodedMethod,
}

impl<'a> Method<'a> {
    pub fn name(&self) -> &'a str {
        self.dex.string(self.dex.method(self.encoded.method_idx).name_idx)
    }

    /// Such as `(ILjava/lang/String;)V`.
    pub fn descriptor(&self) -> std::sync::Arc<str> {
        self.dex.proto_desc(self.dex.method(self.encoded.method_idx).proto_idx)
    }

    /// `None` for an abstract or native method.
    pub fn code(&self) -> Option<Code> {
        self.dex.code_at(self.encoded.code_off)
    }

    pub fn lines(&self) -> Vec<(u32, u32)> {
        self.dex.lines(self.encoded.code_off)
    }
}
