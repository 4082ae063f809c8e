//! The files inside an APK or a jar.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Write};

use anyhow::Result;
use apk_info_axml::AXML;
use apk_info_xml::Element;
use drover_common::refuse;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const MAX_BYTES: u64 = 1 << 30;

pub struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        match ZipArchive::new(Cursor::new(bytes)) {
            Ok(zip) => Ok(Self(zip)),
            Err(_) => refuse!("it is not a zip file, or it was cut short"),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.0.file_names().flatten()
    }

    /// A compiled XML file. References in it read like `@7f090030`.
    pub fn xml(&mut self, name: &str) -> Option<Element> {
        Some(AXML::new(&mut &self.read(name).ok()??[..], None).ok()?.root)
    }

    pub fn manifest(&mut self) -> Option<Element> {
        self.xml("AndroidManifest.xml")
    }

    /// `None` if there is no such file.
    pub fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.0.index_for_name(name) else { return Ok(None) };
        match self.0.by_index(index).map_err(io::Error::from).and_then(read_bounded) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) => refuse!("cannot unpack {name}: {error}"),
        }
    }
}

pub(crate) fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than 1 GiB"));
    }
    Ok(bytes)
}

/// A copy of an APK in which these files are replaced or added. Its signature no longer holds.
pub fn with_files(apk: &[u8], files: &BTreeMap<String, Vec<u8>>) -> Result<Vec<u8>> {
    let (Archive(mut old), mut new) = (Archive::open(apk)?, ZipWriter::new(Cursor::new(Vec::new())));
    let mut options = SimpleFileOptions::default();
    for index in 0..old.len() {
        let entry = old.by_index_raw(index)?;
        if entry.name().is_ok_and(|name| files.contains_key(&*name)) {
            // An app may ask for its code to be run straight from the APK, which must then not be compressed.
            options = options.compression_method(entry.compression());
        } else {
            new.raw_copy_file(entry)?;
        }
    }
    for (name, bytes) in files {
        new.start_file(name, options)?;
        new.write_all(bytes)?;
    }
    Ok(new.finish()?.into_inner())
}
