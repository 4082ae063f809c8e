//! Reads the folders of `--programs`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_common::blob::{Blobs, Digest};
use drover_common::fault::Fault;
use drover_common::{refuse, wire};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::vm::TextFile;

/// Of one program's files together.
const MAX_BYTES: u64 = 8 << 20;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OwnProgram {
    pub name: String,
    pub sources: Vec<TextFile>,
    pub flags: Vec<String>,
}

pub(crate) fn upload(folder: &Path, blobs: &dyn Blobs) -> Result<Vec<Digest>> {
    let entries = files_in(folder, 1)?;
    let is_one_program = entries.iter().any(|path| is_source(path));
    let folders = if is_one_program {
        vec![folder.to_owned()]
    } else {
        entries.into_iter().filter(|path| path.is_dir()).collect()
    };
    if folders.is_empty() {
        refuse!("{} has no programs: each needs a folder with a Test.java", folder.display());
    }
    folders.iter().map(|folder| blobs.put(&wire::encode(&read(folder)?))).collect()
}

fn read(folder: &Path) -> Result<OwnProgram> {
    let is_flags = |path: &&PathBuf| {
        let name = path.strip_prefix(folder).unwrap_or(path).as_os_str();
        name.eq_ignore_ascii_case("flags") || name.eq_ignore_ascii_case("flags.txt")
    };
    let files = files_in(folder, usize::MAX)?;
    let wanted = files.iter().filter(|path| is_source(path) || is_flags(path));
    if wanted.filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum::<u64>() > MAX_BYTES {
        refuse!("{} is over the limit of {} MiB for a program", folder.display(), MAX_BYTES >> 20);
    }
    let mut sources = Vec::new();
    for path in files.iter().filter(|path| is_source(path)) {
        sources
            .push((path.strip_prefix(folder)?.with_extension("java").display().to_string(), text_of(path)?));
    }
    if sources.is_empty() {
        refuse!("{} has no .java file", folder.display());
    }
    let mut flags = Vec::new();
    for path in files.iter().filter(is_flags) {
        let Some(words) = shlex::split(&text_of(path)?) else {
            refuse!("{} has a quote that is not closed", path.display())
        };
        flags.extend(vm_flags(words, &path.display().to_string())?);
    }
    let name = folder.canonicalize()?.file_name().unwrap_or_default().display().to_string();
    Ok(OwnProgram { name, sources, flags })
}

/// One word for each flag. The launcher would take any other word for the main class.
pub(crate) fn vm_flags(words: Vec<String>, origin: &str) -> Result<Vec<String>> {
    let mut flags: Vec<String> = Vec::new();
    for word in words {
        match flags.last_mut() {
            _ if word.starts_with('-') && word.len() > 1 => flags.push(word),
            Some(flag) if flag.starts_with("--") && !flag.contains('=') => *flag += &format!("={word}"),
            _ => refuse!("{origin}: `{word}` is not a VM flag, which starts with `-`"),
        }
    }
    Ok(flags)
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java")) && path.is_file()
}

/// Leaves out what editors and archivers add.
fn files_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, Fault> {
    let is_litter = |entry: &DirEntry| {
        entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "__MACOSX"
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).sort_by_file_name();
    let paths =
        walk.into_iter().filter_entry(|entry| !is_litter(entry)).map(|entry| entry.map(DirEntry::into_path));
    paths
        .collect::<Result<_, _>>()
        .map_err(|error| Fault::BadInput(format!("cannot read the programs: {error}")))
}

fn text_of(path: &Path) -> Result<String> {
    Ok(drover_common::input::text(path, MAX_BYTES >> 20)?.replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_files(files: &[(&str, &[u8])]) -> Result<(Vec<TextFile>, Vec<String>), String> {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        read(folder.path()).map(|program| (program.sources, program.flags)).map_err(|error| error.to_string())
    }

    #[test]
    fn files_saved_on_windows_read_like_clean_ones() {
        let clean =
            read_files(&[("Test.java", b"class Test {\n}\n"), ("flags", b"-Xbatch --add-opens=a/b=c")]);
        let saved = read_files(&[
            ("Test.JAVA", b"\xef\xbb\xbfclass Test {\r\n}\r\n"),
            ("._Test.java", b"\xff"),
            ("Flags.txt", b"\xef\xbb\xbf# Why\r\n\r\n-Xbatch\r\n--add-opens a/b=c\r\n"),
        ]);
        assert_eq!(saved.unwrap(), clean.unwrap());
    }

    #[test]
    fn what_cannot_be_read_names_its_cause() {
        let source = ("Test.java", &b"class Test {}"[..]);
        let error = |files: &[(&str, &[u8])]| read_files(files).unwrap_err();
        assert!(error(&[source, ("flags", b"My flags\n-Xbatch")]).contains("`My` is not a VM flag"));
        assert!(error(&[source, ("flags", b"-Dx='a")]).contains("quote"));
        assert!(error(&[("Test.java", b"caf\xe9")]).contains("UTF-8"));
        assert!(error(&[("notes.txt", b"")]).contains("no .java file"));
        assert!(error(&[("Test.java", &vec![b' '; 9 << 20])]).contains("limit of 8 MiB"));
    }
}
