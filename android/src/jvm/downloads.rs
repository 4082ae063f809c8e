//! The jars that the device is made of. They come once through Maven, so that its mirrors and proxies apply.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use drover_common::blob::Digest;
use drover_common::engine::Stop;
use drover_common::{cache, refuse};
use zip::ZipArchive;

use super::java;

/// Rows of a set's name and `group:artifact:version`. Nothing else is fetched for them.
const PINNED: &str = include_str!("../../../agents/device/jars.txt");
const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies";

/// The fonts for Latin text, symbols and Chinese. Loading all 200 would slow every start.
const FONTS: [&str; 7] = [
    "fonts.xml",
    "Roboto",
    "NotoSerif-",
    "DroidSansMono",
    "CutiveMono",
    "NotoColorEmoji",
    "NotoSansCJK-Regular",
];

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    PINNED.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(' '))
}

/// The API levels that there is an Android for, in order.
pub fn sdks() -> Vec<u32> {
    rows().filter_map(|(set, _)| set.strip_prefix("android-")?.parse().ok()).collect()
}

/// The jars of a set, in a fixed order.
pub fn jars(set: &str, stop: &Stop) -> Result<Vec<PathBuf>> {
    let folder = cache::folder(&name(set), |folder| download(set, folder, stop))?;
    let mut jars = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    jars.sort();
    Ok(jars)
}

/// The folder of Android's native graphics and SQLite, with their fonts and ICU data.
pub(super) fn native_runtime(stop: &Stop) -> Result<PathBuf> {
    cache::folder(&name("native"), |folder| {
        let download_to = tempfile::tempdir_in(folder)?;
        download("native", download_to.path(), stop)?;
        let jar = fs::read_dir(download_to.path())?.next().context("Maven copied no jar")??.path();
        let mut jar = ZipArchive::new(fs::File::open(jar)?)?;
        for index in 0..jar.len() {
            let mut entry = jar.by_index(index)?;
            let Some(path) = entry.enclosed_name().filter(|_| entry.is_file()) else { continue };
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            let place = match path.parent().and_then(Path::to_str) {
                Some("native/linux/x86_64") => folder.join(&*file),
                Some("fonts") if FONTS.iter().any(|font| file.starts_with(font)) => folder.join(&path),
                Some("icu" | "hyphen-data") => folder.join(&path),
                _ => continue,
            };
            fs::create_dir_all(place.parent().unwrap_or(folder))?;
            std::io::copy(&mut entry, &mut fs::File::create(place)?)?;
        }
        Ok(())
    })
}

fn artifacts(set: &str) -> Vec<&'static str> {
    rows().filter(|(name, _)| *name == set).map(|(_, artifact)| artifact.trim()).collect()
}

fn name(set: &str) -> String {
    format!("jars-{set}-{}", Digest::of(artifacts(set).concat()).short())
}

fn download(set: &str, folder: &Path, stop: &Stop) -> Result<()> {
    let Ok(maven) = which::which("mvn") else {
        refuse!(
            "Drover gets the jars for Android through Maven, once: install `mvn`, or copy a filled cache here"
        );
    };
    let mut pom =
        "<project><modelVersion>4.0.0</modelVersion><groupId>drover</groupId><artifactId>device</artifactId>\
                   <version>1</version><dependencies>"
            .to_owned();
    for artifact in artifacts(set) {
        pom += "<dependency>";
        for (tag, value) in ["groupId", "artifactId", "version"].into_iter().zip(artifact.split(':')) {
            write!(pom, "<{tag}>{value}</{tag}>")?;
        }
        pom += "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>";
    }
    let project = tempfile::tempdir()?;
    fs::write(project.path().join("pom.xml"), pom + "</dependencies></project>")?;
    tracing::info!("fetching jars ({set}) through Maven");
    let mut command = Command::new(maven);
    command.current_dir(project.path()).args(["--quiet", "--batch-mode", "--strict-checksums", COPY]);
    command.arg(format!("-DoutputDirectory={}", folder.display()));
    if std::env::var_os("MAVEN_OPTS").is_none() {
        command.env("MAVEN_OPTS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1");
    }
    java::run("Maven", command, stop)
}
