//! An APK's table of resources.

use std::collections::BTreeMap;

use apk_info_axml::ARSC;
use apk_info_axml::structs::{
    ResTableConfig, ResTableEntry, ResTablePackage, ResourceValue, ResourceValueType,
};

use super::Archive;

/// Aliases can form a ring.
const MAX_ALIASES: usize = 8;

/// The tables of a base APK and its splits.
#[derive(Default)]
pub struct Resources(Vec<ARSC>);

impl Resources {
    /// An APK without a readable table adds nothing.
    pub fn add(&mut self, apk: &mut Archive) {
        let bytes = apk.read("resources.arsc").ok().flatten();
        self.0.extend(bytes.and_then(|bytes| ARSC::new(&mut &bytes[..]).ok()));
    }

    /// The id in an attribute's value, such as `@7f090030`.
    pub fn reference(value: &str) -> Option<u32> {
        u32::from_str_radix(value.strip_prefix('@').filter(|id| id.len() == 8)?, 16).ok()
    }

    /// Such as `id/save`, or `android:id/home`.
    pub fn name(&self, id: u32) -> Option<String> {
        let framework = || apk_info_axml::structs::system_types::get_type_name(&id).map(str::to_owned);
        self.0.iter().find_map(|table| table.get_resource_name(id)).or_else(framework)
    }

    /// A string in the default language.
    pub fn text(&self, mut id: u32) -> Option<String> {
        for _ in 0..MAX_ALIASES {
            let (table, entry) = self.packages().find_map(|(table, package)| {
                let entry = package.find_entry(&ResTableConfig::default(), (id >> 16) as u8, id as u16);
                Some((table, entry.filter(|_| package.header.id == id >> 24)?))
            })?;
            let value = plain(table, entry)?;
            match Self::reference(&value) {
                Some(other) => id = other,
                None => return Some(value),
            }
        }
        None
    }

    /// The resources of these types, such as `layout`, with their values in every configuration: a file's
    /// path, or a reference for an alias.
    pub fn files(&self, types: &[&str]) -> BTreeMap<u32, Vec<String>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for (table, id, entry) in self.entries(types, |_| true) {
            files.entry(id).or_default().extend(plain(table, entry));
        }
        files
    }

    /// The strings of the default language.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.entries(&["string"], |config| *config == ResTableConfig::default())
            .filter_map(|(table, _, entry)| plain(table, entry))
    }

    /// The resources that styles and arrays refer to.
    pub fn in_bags(&self) -> impl Iterator<Item = u32> {
        let values = self.entries(&["style", "array"], |_| true).flat_map(|(_, _, entry)| match entry {
            ResTableEntry::Complex(bag) => bag.values.as_slice(),
            _ => &[],
        });
        values.filter(|item| item.value.data_type == ResourceValueType::Reference).map(|item| item.value.data)
    }

    fn packages(&self) -> impl Iterator<Item = (&ARSC, &ResTablePackage)> {
        self.0.iter().flat_map(|table| table.packages().map(move |package| (table, package)))
    }

    fn entries<'a>(
        &'a self,
        types: &'a [&str],
        is_for: fn(&ResTableConfig) -> bool,
    ) -> impl Iterator<Item = (&'a ARSC, u32, &'a ResTableEntry)> {
        self.packages().flat_map(move |(table, package)| {
            let is_wanted = move |kind: u8| {
                let name = package.type_strings.get(u32::from(kind).wrapping_sub(1));
                name.is_some_and(|name| types.contains(&&*name))
            };
            let lists = package
                .resources
                .iter()
                .filter(move |(config, _)| is_for(config))
                .flat_map(|(_, lists)| lists)
                .filter(move |(kind, _)| is_wanted(**kind));
            lists.flat_map(move |(kind, list)| {
                let present = (0..=u16::MAX).zip(&list.entries);
                let present = present.filter(|(_, entry)| !matches!(entry, ResTableEntry::NoEntry));
                present.map(move |(position, entry)| {
                    let sparse = list.entry_ids.as_ref().and_then(|ids| ids.get(usize::from(position)));
                    let index = u32::from(*sparse.unwrap_or(&position));
                    (table, package.header.id << 24 | u32::from(*kind) << 16 | index, entry)
                })
            })
        })
    }
}

/// A value as it would stand in an attribute.
fn plain(table: &ARSC, entry: &ResTableEntry) -> Option<String> {
    let compact;
    let value = match entry {
        ResTableEntry::Default(entry) => &entry.value,
        ResTableEntry::Compact(entry) => {
            let data_type = ResourceValueType::from((entry.flags >> 8) as u8);
            compact = ResourceValue { size: 8, res: 0, data_type, data: entry.data };
            &compact
        }
        ResTableEntry::Complex(_) | ResTableEntry::NoEntry => return None,
    };
    Some(match value.data_type {
        ResourceValueType::Reference => format!("@{:08x}", value.data),
        _ => table.value_to_string(value),
    })
}
