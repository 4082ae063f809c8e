//! A javac that stays warm and compiles in memory.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::process::{Agent, Answer};
use serde::{Deserialize, Serialize};

use super::channel::{self, Fields};
use super::jdk::{CHANNEL, Jdk, START_LIMIT, TOOL_FLAGS};

const AGENT: (&str, &str) = ("WarmJavac.java", include_str!("../../../agents/javac/WarmJavac.java"));
const LIMIT: Duration = Duration::from_secs(300);

/// Class files by binary name.
pub type Classes = BTreeMap<String, Vec<u8>>;

/// The classes, or javac's errors.
pub type Compiled = Result<Classes, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Java8,
    /// Whatever the JDK compiles by default.
    Latest,
    /// The same, with Java 8's code to join strings. Linking the newer kind takes a VM milliseconds at each place.
    LatestInline,
}

impl Language {
    pub fn options(self) -> &'static str {
        match self {
            Self::Java8 => "-nowarn -source 8 -target 8",
            Self::Latest => "-nowarn",
            Self::LatestInline => "-nowarn -XDstringConcat=inline",
        }
    }
}

pub struct Javac(Agent);

impl Javac {
    pub fn start(jdk: &Jdk, stop: &Stop) -> Result<Self> {
        let mut command = jdk.java();
        command.args(TOOL_FLAGS).args(["-Xms160m", "-Xmn128m", "-Xmx512m", "-cp"]);
        command.arg(jdk.agent(&[CHANNEL, AGENT])?).arg("WarmJavac");
        let mut agent = Agent::spawn(command)?;
        reply(agent.listen(START_LIMIT, stop)?)?;
        Ok(Self(agent))
    }

    pub fn compile(
        &mut self,
        language: Language,
        sources: &[(String, String)],
        stop: &Stop,
    ) -> Result<Compiled> {
        let options = format!("{} -proc:none -Xlint:none -Xmaxerrs 3", language.options());
        let files = sources.iter().flat_map(|(path, text)| [path.as_bytes(), text.as_bytes()]);
        let request = channel::encode([options.as_bytes()].into_iter().chain(files));
        let message = reply(self.0.ask(&request, LIMIT, stop)?)?;
        let mut fields = Fields(&message);
        let errors = fields.text();
        if !errors.is_empty() {
            return Ok(Err(errors.trim().to_owned()));
        }
        let class = || Some((fields.text(), fields.next()?.to_vec()));
        Ok(Ok(std::iter::from_fn(class).collect()))
    }
}

fn reply(answer: Answer) -> Result<Vec<u8>> {
    match answer {
        Answer::Reply { message, .. } => Ok(message),
        Answer::Ended(javac) => bail!("javac ended with {}: {}{}", javac.ending, javac.stdout, javac.stderr),
    }
}
