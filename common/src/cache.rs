//! Folders that are made once and then shared by every slot and process of a user.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// `DROVER_CACHE`, or `drover` in the user's cache folder.
pub fn root() -> Result<PathBuf> {
    let chosen = std::env::var_os("DROVER_CACHE").map(PathBuf::from);
    let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("drover")));
    Ok(std::path::absolute(root.context("there is no home folder for a cache: set DROVER_CACHE")?)?)
}

/// The cached folder `name`, which `fill` makes if it is missing. It appears whole or not at all.
pub fn folder(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = root()?;
    let folder = root.join(name);
    if folder.is_dir() {
        return Ok(folder);
    }
    let unwritable = || format!("cannot write to the cache in {} (DROVER_CACHE moves it)", root.display());
    fs::create_dir_all(&root).with_context(unwritable)?;
    let lock = fs::File::create(root.join(format!(".{name}.lock"))).with_context(unwritable)?;
    lock.lock()?;
    if !folder.is_dir() {
        let draft = tempfile::tempdir_in(&root).with_context(unwritable)?;
        fill(draft.path())?;
        fs::rename(draft.keep(), &folder).with_context(unwritable)?;
    }
    Ok(folder)
}
