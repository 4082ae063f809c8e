//! An app as users hand it in: an APK, a bundle of split APKs, or a folder of either.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::refuse;
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use crate::apk::archive::read_bounded;
use crate::manifest::Manifest;

const EXTENSIONS: [&str; 4] = ["apk", "apks", "apkm", "xapk"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    pub package: String,
    pub min_sdk: u32,
    pub target_sdk: u32,
    /// The base first, then its splits.
    pub apks: Vec<Digest>,
}

impl App {
    /// The apps at `path`, whose APKs are put in `blobs`. There is at least one.
    pub fn read_all(path: &Path, blobs: &dyn Blobs) -> Result<Vec<Self>> {
        let mut files = match fs::read_dir(path) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(|file| is_apk(file)).collect(),
            Err(_) => vec![path.to_owned()],
        };
        files.sort();
        let mut parts = Vec::new();
        for file in &files {
            let name = file.display().to_string();
            match fs::File::open(file).and_then(read_bounded) {
                Ok(bytes) => collect(&name, &bytes, blobs, &mut parts)?,
                Err(error) => refuse!("cannot read {name}: {error}"),
            }
        }
        let (bases, splits): (Vec<_>, Vec<_>) = parts.into_iter().partition(|(part, _)| part.split.is_none());
        let has_base = |split: &Manifest| bases.iter().any(|(base, _)| base.package == split.package);
        if let Some((split, _)) = splits.iter().find(|(split, _)| !has_base(split)) {
            refuse!(
                "{} has only a split of {}: name the folder that also has its base APK",
                path.display(),
                split.package
            );
        }
        if bases.is_empty() {
            refuse!("there is no APK in {}", path.display());
        }
        let app = |(base, apk): (Manifest, Digest)| {
            let own = splits.iter().filter(|(split, _)| split.package == base.package);
            let apks = std::iter::once(apk).chain(own.map(|(_, apk)| *apk)).collect();
            Self { package: base.package, min_sdk: base.min_sdk, target_sdk: base.target_sdk, apks }
        };
        Ok(bases.into_iter().map(app).collect())
    }
}

fn is_apk(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn collect(name: &str, bytes: &[u8], blobs: &dyn Blobs, parts: &mut Vec<(Manifest, Digest)>) -> Result<()> {
    if let Some(manifest) = Manifest::of(bytes) {
        parts.push((manifest, blobs.put(bytes)?));
        return Ok(());
    }
    let Ok(mut bundle) = ZipArchive::new(Cursor::new(bytes)) else {
        refuse!("{name} is not an APK: it is not a zip file, or it was cut short");
    };
    if bundle.by_name("BundleConfig.pb").is_ok() {
        refuse!("{name} is an app bundle: make APKs of it with `bundletool build-apks`");
    }
    let before = parts.len();
    for index in 0..bundle.len() {
        let Ok(entry) = bundle.by_index(index) else { continue };
        // bundletool adds whole APKs for phones that cannot take splits.
        let is_wanted =
            entry.enclosed_name().is_some_and(|path| is_apk(&path) && !path.starts_with("standalones"));
        if is_wanted
            && let Ok(apk) = read_bounded(entry)
            && let Some(manifest) = Manifest::of(&apk)
            && !parts[before..].iter().any(|(known, _)| *known == manifest)
        {
            parts.push((manifest, blobs.put(&apk)?));
        }
    }
    if parts.len() == before {
        refuse!("{name} is not an APK: it has no readable AndroidManifest.xml");
    }
    Ok(())
}
