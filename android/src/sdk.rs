//! Finds the tools of the Android SDK, or Debian's packages of them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_common::refuse;

const DEBIAN_FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";

/// A file of the SDK's newest build tools, such as `lib/d8.jar`.
pub fn build_tools_file(name: &str) -> Option<PathBuf> {
    newest(&root()?.join("build-tools"), name)
}

/// A build tool of the SDK, or else one on PATH.
pub(crate) fn tool(name: &str) -> Result<PathBuf> {
    match build_tools_file(name).or_else(|| which::which(name).ok()) {
        Some(path) => Ok(path),
        None => refuse!("{name} is missing: set ANDROID_HOME, or install aapt, apksigner and zipalign"),
    }
}

/// A program in a folder of the SDK, such as `emulator` or `platform-tools`, or else one on PATH.
pub(crate) fn program(folder: &str, name: &str) -> Result<PathBuf> {
    let in_sdk = root().map(|root| root.join(folder).join(name)).filter(|path| path.is_file());
    match in_sdk.or_else(|| which::which(name).ok()) {
        Some(path) => Ok(path),
        None => refuse!("{name} is missing: set ANDROID_HOME, or put it on PATH"),
    }
}

/// The framework's resources, which give a manifest's attributes their ids.
pub(crate) fn framework() -> Result<PathBuf> {
    let debian = || Some(PathBuf::from(DEBIAN_FRAMEWORK)).filter(|path| path.is_file());
    match root().and_then(|root| newest(&root.join("platforms"), "android.jar")).or_else(debian) {
        Some(path) => Ok(path),
        None => refuse!("android.jar is missing: set ANDROID_HOME, or install android-framework-res"),
    }
}

fn root() -> Option<PathBuf> {
    ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().find_map(std::env::var_os).map(PathBuf::from)
}

/// `file` in the last of the folders such as `34.0.0` or `android-9` that have it.
fn newest(versions: &Path, file: &str) -> Option<PathBuf> {
    let numbers = |entry: &std::fs::DirEntry| -> Vec<u32> {
        entry.file_name().to_string_lossy().split(['.', '-']).filter_map(|part| part.parse().ok()).collect()
    };
    let folders = versions.read_dir().ok()?.flatten().filter(|entry| entry.path().join(file).is_file());
    Some(folders.max_by_key(numbers)?.path().join(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_as_numbers() {
        let sdk = tempfile::tempdir().unwrap();
        for (version, file) in [("9.0.1", "aapt2"), ("30.0.3", "aapt2"), ("31.0.0", "other")] {
            std::fs::create_dir(sdk.path().join(version)).unwrap();
            std::fs::write(sdk.path().join(version).join(file), "").unwrap();
        }
        assert_eq!(newest(sdk.path(), "aapt2"), Some(sdk.path().join("30.0.3/aapt2")));
    }
}
