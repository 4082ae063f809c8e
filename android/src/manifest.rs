//! The few facts of `AndroidManifest.xml` that are needed before a device is chosen.

use crate::apk::Archive;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Manifest {
    pub package: String,
    /// The name of a split APK; `None` for a base.
    pub split: Option<String>,
    pub min_sdk: u32,
    pub target_sdk: u32,
}

impl Manifest {
    pub(crate) fn of(apk: &[u8]) -> Option<Self> {
        let root = Archive::open(apk).ok()?.manifest()?;
        let uses_sdk = root.childrens().find(|child| child.name() == "uses-sdk");
        let level = |name| uses_sdk?.attr(name)?.parse().ok();
        let min_sdk = level("minSdkVersion").unwrap_or(1);
        Some(Self {
            package: root.attr("package").filter(|package| !package.is_empty())?.to_owned(),
            split: root.attr("split").map(str::to_owned),
            min_sdk,
            target_sdk: level("targetSdkVersion").unwrap_or(0).max(min_sdk),
        })
    }
}
