//! A process's scratch folder.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

const PREFIX: &str = "drover-work-";
const LOCK: &str = "in-use";

/// Removed when dropped, or by the next process if this one is killed.
pub struct WorkDir {
    folder: TempDir,
    _lock: File,
}

impl WorkDir {
    pub fn create(parent: Option<&Path>) -> Result<Self> {
        let parent = parent.map_or_else(std::env::temp_dir, Path::to_owned);
        let create = || -> std::io::Result<Self> {
            fs::create_dir_all(&parent)?;
            sweep(&parent)?;
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent.canonicalize()?)?;
            // Locked before it gets its name, so that no sweep finds it free.
            let lock = tempfile::NamedTempFile::new_in(&folder)?;
            lock.as_file().lock()?;
            Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
        };
        create().with_context(|| format!("cannot work in {} (--work-dir moves it)", parent.display()))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn sweep(parent: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(parent)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            // Another user's leftovers are not ours to remove.
            _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}
