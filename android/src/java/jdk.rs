//! A JDK's launcher, and the agents compiled for it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use drover_common::blob::Digest;
use drover_common::engine::Stop;
use drover_common::target::Location;
use drover_common::{cache, process, refuse};

/// The oldest JDK whose WhiteBox API and module system the agents can use.
const OLDEST_RELEASE: u32 = 11;

/// For the agents that are tools of ours, and so need not run on a VM under test.
const HOST_RELEASE: u32 = 25;

/// For starting a VM or compiling an agent, which takes a debug build many seconds.
pub const START_LIMIT: Duration = Duration::from_secs(120);

/// For VMs that do our own work: the quick compiler alone pays back soonest.
pub const TOOL_FLAGS: [&str; 4] =
    ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xss8m"];

/// All that a launcher or its wrapper needs. The rest could change the VM's flags, or put a secret in a crash log.
const INHERITED_VARIABLES: [&str; 4] = ["PATH", "HOME", "JAVA_HOME", "LD_LIBRARY_PATH"];

pub const CHANNEL: (&str, &str) = ("Channel.java", include_str!("../../../agents/channel/Channel.java"));

#[derive(Clone)]
pub struct Jdk {
    launcher: PathBuf,
    properties: HashMap<String, String>,
}

impl Jdk {
    pub fn at(location: &Location) -> Result<Self> {
        let mut jdk = Self { launcher: find_launcher(location)?, properties: HashMap::new() };
        let settings = jdk.run(&["-XshowSettings:properties", "-version"])?;
        let pairs = settings.stderr.lines().filter_map(|line| line.trim().split_once(" = "));
        jdk.properties = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (launcher, release) = (jdk.launcher.display(), jdk.property("java.specification.version"));
        if !settings.succeeded() || release.is_empty() {
            refuse!(
                "{launcher} is not a working Java launcher ({}): {}",
                settings.ending,
                settings.stderr.trim()
            );
        }
        if jdk.release() < OLDEST_RELEASE {
            refuse!("{launcher} is Java {release}, and Drover needs JDK {OLDEST_RELEASE} or later");
        }
        Ok(jdk)
    }

    /// The JDK on PATH, which runs our own tools.
    pub fn host() -> Result<Self> {
        let jdk = Self::at(&Location::DefaultVm)?;
        if jdk.release() < HOST_RELEASE || !jdk.home().join("bin/javac").exists() {
            refuse!(
                "this needs a whole JDK {HOST_RELEASE} or later on PATH, and {} is none",
                jdk.home().display()
            );
        }
        Ok(jdk)
    }

    pub fn home(&self) -> &Path {
        Path::new(self.property("java.home"))
    }

    /// A system property, which is empty if it is not set.
    pub fn property(&self, name: &str) -> &str {
        self.properties.get(name).map_or("", String::as_str)
    }

    pub fn release(&self) -> u32 {
        self.property("java.specification.version").parse().unwrap_or(0)
    }

    pub fn java(&self) -> Command {
        let mut command = Command::new(&self.launcher);
        let inherited =
            std::env::vars_os().filter(|(name, _)| INHERITED_VARIABLES.iter().any(|kept| name == kept));
        command.env_clear().envs(inherited).env("LANG", "C.UTF-8");
        command
    }

    /// Asks the launcher something.
    pub fn run(&self, arguments: &[&str]) -> Result<process::Finished> {
        let mut command = self.java();
        command.args(arguments);
        process::run(command, START_LIMIT, &Stop::default())
    }

    pub fn require_javac(&self) -> Result<()> {
        if !self.run(&["--list-modules"])?.stdout.lines().any(|module| module.starts_with("jdk.compiler")) {
            refuse!("{} is a JRE, with no javac: install a whole JDK", self.launcher.display());
        }
        Ok(())
    }

    /// The folder of classes that these sources compile to, which is built on first use.
    pub fn agent(&self, sources: &[(&str, &str)]) -> Result<PathBuf> {
        self.agent_with(sources, &[])
    }

    /// As [`Self::agent`], for sources that use libraries.
    pub fn agent_with(&self, sources: &[(&str, &str)], jars: &[PathBuf]) -> Result<PathBuf> {
        let key = Digest::of(format!("{} {sources:?} {jars:?}", self.property("java.runtime.version")));
        cache::folder(&format!("agent-{}", key.short()), |folder| {
            let mut javac = self.java();
            javac
                .args(TOOL_FLAGS)
                .args(["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", "."])
                .current_dir(folder);
            // Linking a string concatenation would cost every new VM some 30 ms.
            javac.arg("-XDstringConcat=inline").arg("-cp").arg(std::env::join_paths(jars)?);
            for (name, text) in sources {
                fs::write(folder.join(name), text)
                    .with_context(|| format!("cannot write to {}", folder.display()))?;
                javac.arg(name);
            }
            let compiled = process::run(javac, START_LIMIT, &Stop::default())?;
            ensure!(
                compiled.succeeded(),
                "{} cannot compile Drover's agent: {}",
                self.launcher.display(),
                compiled.stderr
            );
            Ok(())
        })
    }
}

fn find_launcher(location: &Location) -> Result<PathBuf> {
    let launcher = match location {
        Location::DefaultVm => match which::which("java") {
            Ok(launcher) => launcher,
            Err(_) => refuse!("there is no `java` on PATH: install a JDK"),
        },
        Location::Path(path) if path.is_file() => path.clone(),
        Location::Path(path) => launcher_in(path)?,
        Location::Device(serial) => refuse!("{serial} is a device, not a JDK"),
    };
    Ok(std::path::absolute(launcher)?)
}

fn launcher_in(folder: &Path) -> Result<PathBuf> {
    // A JDK's home, its `bin`, and the output of an OpenJDK build.
    let places = ["bin/java", "java", "images/jdk/bin/java", "jdk/bin/java"];
    match places.iter().map(|place| folder.join(place)).find(|launcher| launcher.is_file()) {
        Some(launcher) => Ok(launcher),
        None => refuse!("{} is not a JDK: it has no bin/java", folder.display()),
    }
}
