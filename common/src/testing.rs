//! What the tests of every crate share.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

/// The seed of a random test: `DROVER_SEED`, or a new one. A failing test shows it.
pub fn seed() -> u64 {
    let seed = match std::env::var("DROVER_SEED") {
        Ok(text) => text.parse().expect("DROVER_SEED is a number"),
        Err(_) => RandomState::new().hash_one(0) >> 16,
    };
    println!("DROVER_SEED={seed}");
    seed
}

/// The folder that `scripts/tools/NAME.sh` installs.
pub fn tool(name: &str) -> PathBuf {
    let default = || dirs::home_dir().expect("a home folder").join(".cache/drover/tools");
    let folder = std::env::var_os("DROVER_TOOLS").map_or_else(default, PathBuf::from).join(name);
    assert!(folder.is_dir(), "{} is missing: run scripts/tools/{name}.sh", folder.display());
    folder
}
