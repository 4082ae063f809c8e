//! Runs `coord` as a user would, beside real servers. Whatever a test starts ends with the test's thread.

mod process;
mod servers;
mod site;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use drover_common::testing::{seed, tool};
pub use process::{Ran, Running, Signal};
pub use servers::{Nats, S3};
pub use site::{Site, words};

/// Far more than anything takes on a busy machine: it only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(240);

/// A [`Site`] for the calling package's `coord`, or for another of its programs.
#[macro_export]
macro_rules! site {
    () => {
        $crate::site!("coord")
    };
    ($program:literal) => {
        $crate::Site::new(env!(concat!("CARGO_BIN_EXE_", $program)), env!("CARGO_TARGET_TMPDIR"))
    };
}

/// Asks until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(
            (started.elapsed() / 10).clamp(Duration::from_millis(20), Duration::from_millis(500)),
        );
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}

/// A path in the checkout, such as `tests/data/hotspot-bugs`.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}
