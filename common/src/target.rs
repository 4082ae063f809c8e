//! What units run on: a JDK, an ART build or a device.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The name of the JDK on PATH.
pub const DEFAULT_VM: &str = "default";

/// Where a worker finds a target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Location {
    /// The JDK on PATH.
    DefaultVm,
    /// A VM's folder or launcher.
    Path(PathBuf),
    /// A device's serial number.
    Device(String),
}

/// What an engine found out about a target. Workers announce it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// `hotspot` or `art`.
    pub family: String,
    /// Tells this build from others, such as `17.0.15+6-Debian-1deb12u1`.
    pub version: String,
    pub bits: u8,
    pub cpu_features: BTreeSet<String>,
}

/// A target as a slot holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// What campaigns call it: a worker's `--vm NAME`, a build's name, or a serial number.
    pub name: String,
    pub location: Location,
    pub description: Description,
}

/// A VM registered with `coord builds add`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub name: String,
    pub branch: String,
    /// Its place in the branch; later builds have greater numbers.
    pub order: u64,
    pub description: Description,
}
