//! The literals of a class or a method, which make good inputs for a fuzzer.

use ddc_dex::annotations::{EncodedValue, read_encoded_value};
use ddc_dex::insn::{InsnKind, Payload};
use ddc_dex::reader::Cursor;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Class, Code, Dex, Method};

/// DEX code does not tell floats from integers, so a float is given as its bits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Constant {
    Number(i64),
    Text(String),
}

impl Dex {
    /// Literals, switch keys and array data, each once, in the order of the code.
    pub fn constants(&self, code: &Code) -> Vec<Constant> {
        let mut constants = Vec::new();
        for instruction in &code.insns {
            match instruction.kind {
                InsnKind::Const { val, .. } => constants.push(Constant::Number(val)),
                InsnKind::BinLit { lit, .. } => constants.push(Constant::Number(lit.into())),
                InsnKind::ConstString { str_idx, .. } => {
                    constants.push(Constant::Text(self.string(str_idx).to_owned()));
                }
                InsnKind::PackedSwitch { payload_pc, .. }
                | InsnKind::SparseSwitch { payload_pc, .. }
                | InsnKind::FillArrayData { payload_pc, .. } => {
                    let numbers = code.payloads.get(&payload_pc).into_iter().flat_map(Self::numbers);
                    constants.extend(numbers.map(Constant::Number));
                }
                _ => {}
            }
        }
        constants.into_iter().unique().collect()
    }

    /// The keys of a switch, or the elements of an array.
    pub fn numbers(payload: &Payload) -> Vec<i64> {
        match payload {
            Payload::Packed { first_key, targets } => (i64::from(*first_key)..).take(targets.len()).collect(),
            Payload::Sparse { pairs } => pairs.iter().map(|(key, _)| i64::from(*key)).collect(),
            Payload::ArrayData { elem_width: width @ 1..=8, data, .. } => {
                data.chunks_exact(usize::from(*width)).map(signed).collect()
            }
            Payload::ArrayData { .. } => Vec::new(),
        }
    }
}

/// A little-endian number of one to eight bytes.
fn signed(bytes: &[u8]) -> i64 {
    let mut wide = [0; 8];
    wide[8 - bytes.len()..].copy_from_slice(bytes);
    i64::from_le_bytes(wide) >> (64 - 8 * bytes.len())
}

impl Method<'_> {
    pub fn constants(&self) -> Vec<Constant> {
        self.code().map(|code| self.dex.constants(&code)).unwrap_or_default()
    }
}

impl Class<'_> {
    /// The initial values of its static fields, then the constants of its code.
    pub fn constants(self) -> Vec<Constant> {
        let initial = self.static_values().into_iter().map(|(_, value)| value);
        initial.chain(self.methods().flat_map(|method| method.constants())).unique().collect()
    }

    /// The indices of the static fields that start as an integer or a string, with that value.
    pub fn static_values(self) -> Vec<(u32, Constant)> {
        const ARRAY: u8 = 0x1c;
        const ANNOTATION: u8 = 0x1d;
        let (raw, offset) = (self.dex.raw(), self.definition.static_values_off as usize);
        let mut cursor = Cursor::at(raw, offset);
        let Some(count) = cursor.read_uleb128().filter(|_| offset != 0) else { return Vec::new() };
        let fields = self.dex.class_data(self.definition).static_fields;
        let mut at = cursor.pos;
        let values = fields.iter().take(count as usize).map_while(|field| {
            // No field can start as one of these, and their sizes were not checked.
            raw.get(at).filter(|header| !matches!(*header & 0x1f, ARRAY | ANNOTATION))?;
            let (value, size) = read_encoded_value(raw, at)?;
            let bytes = &raw[at + 1..at + size];
            at += size;
            Some(match value {
                // The parser does not extend their signs.
                EncodedValue::Byte(_)
                | EncodedValue::Short(_)
                | EncodedValue::Int(_)
                | EncodedValue::Long(_) => Some((field.field_idx, Constant::Number(signed(bytes)))),
                EncodedValue::String(index) => {
                    Some((field.field_idx, Constant::Text(self.dex.string(index).to_owned())))
                }
                _ => None,
            })
        });
        values.flatten().collect()
    }
}
