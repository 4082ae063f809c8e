//! Folders as compressed tar files, cut into blobs.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use tar::{EntryType, Header, HeaderMode};

use crate::blob::{Blobs, Digest};
use crate::{refuse, wire};

/// Bounds the memory that moving a build of any size takes.
const PART_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Archive {
    parts: Vec<Digest>,
}

impl Archive {
    /// The same files give the same archive. Links within the folder stay links; those that lead out of
    /// it, as in Debian's JDKs, are replaced by what they point at.
    pub fn pack(folder: &Path, blobs: &dyn Blobs) -> Result<Self> {
        let root = folder.canonicalize()?;
        let mut tar = tar::Builder::new(GzEncoder::new(tempfile::tempfile()?, Compression::fast()));
        tar.mode(HeaderMode::Deterministic);
        add_folder(&mut tar, &root, Path::new(""), &mut vec![root.clone()])?;
        let mut packed: File = tar.into_inner()?.finish()?;
        packed.rewind()?;
        let mut parts = Vec::new();
        loop {
            let mut part = Vec::new();
            if (&packed).take(PART_BYTES).read_to_end(&mut part)? == 0 {
                return Ok(Self { parts });
            }
            parts.push(blobs.put(&part)?);
        }
    }

    pub fn digest(&self) -> Digest {
        Digest::of(wire::encode(&self.parts))
    }

    pub fn unpack(&self, blobs: &dyn Blobs, into: &Path) -> Result<()> {
        let parts = Parts { blobs, rest: self.parts.iter(), current: Cursor::default() };
        unpack_tar(MultiGzDecoder::new(parts), into)
    }
}

/// `ancestors` are the real folders on the way here, the root first.
fn add_folder(
    tar: &mut tar::Builder<impl io::Write>,
    root: &Path,
    relative: &Path,
    ancestors: &mut Vec<PathBuf>,
) -> Result<()> {
    let folder = root.join(relative);
    let entries = fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    for name in names.into_iter().map(|name| relative.join(name)) {
        let path = root.join(&name);
        // A link that leads nowhere has nothing to pack.
        let Ok(real) = path.canonicalize() else { continue };
        if let (true, Ok(inside)) = (path.is_symlink(), real.strip_prefix(root)) {
            let up: PathBuf = relative.components().map(|_| Component::ParentDir).collect();
            let mut header = Header::new_gnu();
            header.set_entry_type(EntryType::Symlink);
            header.set_size(0);
            header.set_mode(0o777);
            tar.append_link(&mut header, &name, Path::new(".").join(up).join(inside))?;
        } else if real.is_file() {
            tar.append_path_with_name(&real, &name)
                .with_context(|| format!("cannot pack {}", path.display()))?;
        } else if real.is_dir() && !ancestors.iter().any(|ancestor| ancestor.starts_with(&real)) {
            tar.append_dir(&name, &real)?;
            ancestors.push(real);
            add_folder(tar, root, &name, ancestors)?;
            ancestors.pop();
        }
    }
    Ok(())
}

/// Writes nothing outside `into`, and leaves no link that leads out of it.
pub fn unpack_tar(tar: impl Read, into: &Path) -> Result<()> {
    let root = into.canonicalize()?;
    let mut links = Vec::new();
    let mut tar = tar::Archive::new(tar);
    for entry in tar.entries()? {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            refuse!("the archive's entry {} lies outside its folder", name.display());
        }
        let kind = entry.header().entry_type();
        // Folders keep the default mode, since a read-only one could not be filled.
        if kind.is_file() || kind.is_symlink() || kind.is_hard_link() {
            // This refuses to write, or to make a hard link, through a link that leads out.
            entry.unpack_in(&root)?;
            links.push(root.join(name));
        }
    }
    for link in links.into_iter().filter(|path| path.is_symlink()) {
        let is_inside = |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(&root));
        if link.parent().is_some_and(is_inside) && !is_inside(&link) {
            fs::remove_file(link)?;
        }
    }
    Ok(())
}

struct Parts<'a> {
    blobs: &'a dyn Blobs,
    rest: std::slice::Iter<'a, Digest>,
    current: Cursor<Vec<u8>>,
}

impl Read for Parts<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Some(digest) = self.rest.next()
        {
            self.current = Cursor::new(self.blobs.get(digest).map_err(io::Error::other)?);
        }
        self.current.read(buffer)
    }
}
