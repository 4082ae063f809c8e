//! A d8 or dx that stays warm.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use drover_common::engine::Stop;
use drover_common::process::{Agent, Answer, Ending};
use drover_common::refuse;
use tempfile::TempDir;

use super::channel::{self, Fields};
use super::jdk::{CHANNEL, Jdk, START_LIMIT, TOOL_FLAGS};
use crate::sdk;

pub const AGENT: [(&str, &str); 3] = [
    CHANNEL,
    ("Dexer.java", include_str!("../../../agents/art/dexer/Dexer.java")),
    ("Prologues.java", include_str!("../../../agents/art/dexer/Prologues.java")),
];

const LIMIT: Duration = Duration::from_secs(300);

/// Class files by binary name.
pub type Input<'a> = BTreeMap<&'a str, &'a [u8]>;

pub struct Dexer {
    jdk: Jdk,
    pub jar: PathBuf,
    folder: TempDir,
    agent: Option<Agent>,
    /// The last request and its dex file. A reference and the VM under test ask for the same.
    last: (Vec<u8>, Vec<u8>),
}

impl Dexer {
    /// `build` is a host build's folder, which may have a dexer of its own.
    pub fn new(jdk: Jdk, build: Option<&str>, work_dir: &Path) -> Result<Self> {
        Ok(Self {
            jdk,
            jar: find_jar(build)?,
            folder: tempfile::tempdir_in(work_dir)?,
            agent: None,
            last: Default::default(),
        })
    }

    /// Classes that the tool refuses are bad input.
    pub fn dex(&mut self, classes: &Input, edits: &[String], stop: &Stop) -> Result<Vec<u8>> {
        let edits = edits.join(" ");
        let classes = classes.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        let request = channel::encode([edits.as_bytes()].into_iter().chain(classes));
        if request != self.last.0 {
            // Taken, so that one that fails or is cancelled halfway is not asked again.
            let mut agent = self.agent.take().map_or_else(|| self.start(stop), Ok)?;
            match agent.ask(&request, LIMIT, stop)? {
                Answer::Reply { message, .. } => {
                    self.last = (request, Fields(&message).next().unwrap_or_default().to_vec());
                }
                Answer::Ended(tool) if matches!(tool.ending, Ending::Exited(_)) => {
                    let telling =
                        tool.stderr.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('\t'));
                    refuse!(
                        "{} refuses the classes: {}",
                        self.jar.display(),
                        telling.take(4).collect::<Vec<_>>().join("; ")
                    );
                }
                Answer::Ended(tool) => bail!("{} ended with {}", self.jar.display(), tool.ending),
            }
            self.agent = Some(agent);
        }
        Ok(self.last.1.clone())
    }

    fn start(&self, stop: &Stop) -> Result<Agent> {
        let mut command = self.jdk.java();
        command.args(TOOL_FLAGS).args(["-Xms320m", "-Xmn256m", "-Xmx512m", "-cp"]);
        command
            .arg(std::env::join_paths([&self.jdk.agent(&AGENT)?, &self.jar])?)
            .arg("Dexer")
            .current_dir(&self.folder);
        let mut agent = Agent::spawn(command)?;
        match agent.listen(START_LIMIT, stop)? {
            Answer::Reply { .. } => Ok(agent),
            Answer::Ended(tool) => {
                bail!("the dexer ended with {} as it started: {}", tool.ending, tool.stderr)
            }
        }
    }
}

/// d8 wherever there is one, and else dx.
pub fn find_jar(build: Option<&str>) -> Result<PathBuf> {
    if let Some(chosen) = std::env::var_os("DROVER_DEXER").map(PathBuf::from) {
        if !chosen.is_file() {
            refuse!("DROVER_DEXER names {}, which is no file", chosen.display());
        }
        return Ok(std::path::absolute(chosen)?);
    }
    let places = ["d8.jar", "r8.jar", "dx.jar"].into_iter().flat_map(|name| {
        [
            build.map(|build| Path::new(build).join("framework").join(name)),
            sdk::build_tools_file(&format!("lib/{name}")),
        ]
    });
    let debian = PathBuf::from("/usr/share/java/com.android.dx.jar");
    match places.flatten().chain([debian]).find(|jar| jar.is_file()) {
        Some(jar) => Ok(std::path::absolute(jar)?),
        None => refuse!(
            "ART needs d8 or dx: set ANDROID_HOME to an Android SDK, or DROVER_DEXER to a d8.jar or dx.jar"
        ),
    }
}
