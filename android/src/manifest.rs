//! The few facts of a binary `AndroidManifest.xml` that are needed before a device is chosen.

const STRING_POOL: u16 = 0x0001;
const RESOURCE_IDS: u16 = 0x0180;
const START_ELEMENT: u16 = 0x0102;
const IS_UTF8: u32 = 0x100;
const TYPE_STRING: u8 = 3;
/// Shrinkers drop the names of Android's attributes, but never their ids.
const MIN_SDK: u32 = 0x0101_020c;
const TARGET_SDK: u32 = 0x0101_0270;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Manifest {
    pub package: String,
    /// The name of a split APK; `None` for a base.
    pub split: Option<String>,
    pub min_sdk: u32,
    pub target_sdk: u32,
}

impl Manifest {
    pub(crate) fn read(xml: &[u8]) -> Option<Self> {
        let mut manifest = Self { min_sdk: 1, ..Self::default() };
        let (mut strings, mut ids): (&[u8], &[u8]) = (&[], &[]);
        let mut rest = xml.get(8..)?;
        while let Some(size) = word(rest, 4) {
            let chunk;
            (chunk, rest) = rest.split_at_checked(size.max(8) as usize)?;
            let body = chunk.get(usize::from(half(chunk, 2)?)..)?;
            match half(chunk, 0)? {
                STRING_POOL => strings = chunk,
                RESOURCE_IDS => ids = body,
                START_ELEMENT => manifest.take_element(body, strings, ids)?,
                _ => {}
            }
        }
        manifest.target_sdk = manifest.target_sdk.max(manifest.min_sdk);
        (!manifest.package.is_empty()).then_some(manifest)
    }

    fn take_element(&mut self, element: &[u8], strings: &[u8], ids: &[u8]) -> Option<()> {
        let tag = string(strings, word(element, 4)?)?;
        let (start, size) = (usize::from(half(element, 8)?), usize::from(half(element, 10)?));
        for index in 0..usize::from(half(element, 12)?) {
            let attribute = element.get(start + index * size..)?;
            let (name, value) = (word(attribute, 4)?, word(attribute, 16)?);
            let is_text = *attribute.get(15)? == TYPE_STRING;
            match (tag.as_str(), word(ids, name as usize * 4)) {
                ("uses-sdk", Some(MIN_SDK)) if !is_text => self.min_sdk = value,
                ("uses-sdk", Some(TARGET_SDK)) if !is_text => self.target_sdk = value,
                ("manifest", _) if is_text => match string(strings, name)?.as_str() {
                    "package" => self.package = string(strings, value)?,
                    "split" => self.split = string(strings, value),
                    _ => {}
                },
                _ => {}
            }
        }
        Some(())
    }
}

fn string(pool: &[u8], index: u32) -> Option<String> {
    let offset = word(pool, usize::from(half(pool, 2)?) + index as usize * 4)?;
    let text = pool.get(word(pool, 20)? as usize + offset as usize..)?;
    if word(pool, 16)? & IS_UTF8 == 0 {
        let units: Option<Vec<_>> = (1..=usize::from(half(text, 0)?)).map(|at| half(text, 2 * at)).collect();
        return Some(String::from_utf16_lossy(&units?));
    }
    // Two lengths come first, of one byte each or of two if the top bit is set.
    let text = text.get(1 + usize::from(*text.first()? >> 7)..)?;
    let text = text.get(1 + usize::from(*text.first()? >> 7)..)?;
    Some(String::from_utf8_lossy(text.split(|byte| *byte == 0).next()?).into_owned())
}

fn half(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}
