//! The JDK that hosts the device.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use drover_common::engine::Stop;
use drover_common::process;

use crate::java::jdk::Jdk;
use crate::sandbox;

/// For a step that fills the cache. Converting a large app takes minutes.
const TOOL_LIMIT: Duration = Duration::from_secs(30 * 60);

/// The quick compiler alone pays back soonest.
const FLAGS: [&str; 5] = [
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-XX:-UseContainerSupport",
    "-Dfile.encoding=UTF-8",
];

/// The JDK's internals that the device uses, as flags for `javac` and `java`.
pub(super) const EXPORTS: [&str; 2] = [
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED",
];

#[derive(Clone)]
pub(super) struct Java {
    pub home: PathBuf,
    pub version: String,
}

impl Java {
    pub(super) fn find() -> Result<Self> {
        let jdk = Jdk::host()?;
        Ok(Self { home: jdk.home().to_owned(), version: jdk.property("java.runtime.version").to_owned() })
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(self.home.join("bin/java"));
        command.env_clear().env("LANG", "C.UTF-8").args(FLAGS);
        command
    }

    /// A JVM that can read only the JDK and `readable`, and write only in `folder`.
    pub(super) fn confined(&self, readable: &[&Path], folder: &Path) -> Result<Command> {
        let mut paths: Vec<_> = readable.iter().map(|path| path.to_path_buf()).collect();
        // Distributions keep parts of a JDK elsewhere, behind links; conda has its libraries beside it.
        let parts = ["conf", "lib"].into_iter().flat_map(|part| walkdir::WalkDir::new(self.home.join(part)));
        paths.extend(parts.flatten().filter(|part| part.path_is_symlink()).map(|link| link.into_path()));
        paths.extend(self.home.parent().filter(|_| self.home.ends_with("lib/jvm")).map(Path::to_owned));
        paths.push(self.home.clone());
        let mut command = self.command();
        sandbox::confine(&mut command, &paths, folder)?;
        // Each arena of malloc would take address space, which is limited, and keep memory.
        command.env("LANG", "C.UTF-8").env("MALLOC_ARENA_MAX", "2").arg("-XX:CompressedClassSpaceSize=256m");
        Ok(command)
    }
}

/// Runs a step of filling the cache.
pub(super) fn run(what: &str, command: Command, stop: &Stop) -> Result<()> {
    tracing::debug!("{what}");
    let finished = process::run(command, TOOL_LIMIT, stop)?;
    let said = finished.stdout + &finished.stderr;
    let said: Vec<_> = said.lines().filter(|line| !line.trim().is_empty()).take(12).collect();
    ensure!(
        finished.ending == process::Ending::Exited(0),
        "{what} ended with {}: {}",
        finished.ending,
        said.join("\n")
    );
    Ok(())
}

pub(super) fn class_path(
    jars: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>,
) -> Result<std::ffi::OsString> {
    Ok(std::env::join_paths(jars)?)
}
