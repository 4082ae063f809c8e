//! The `jvm` device: Android's own framework code in a sandboxed JVM. Its inside is `agents/device`.

mod blame;
mod downloads;
mod java;
mod runtime;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use drover_common::blob::Blobs;
use drover_common::engine::Stop;
use drover_common::process::{Agent, Answer, Ending};
use drover_common::refuse;
use serde::Deserialize;
use serde_json::json;

pub use self::downloads::{jars, sdks};
use self::runtime::{Archive, Installed, Runtime};
use crate::app::App;
use crate::phone::{End, Input, Observation, Pace, Phone};
use crate::sandbox::{self, Budget};
use crate::ui::{Bounds, Screen, Widget};

/// What `--device` calls it.
pub const NAME: &str = "jvm";

/// The device finds hangs itself, so this only ends a JVM that is stuck.
const ANSWER_LIMIT: Duration = Duration::from_secs(90);
/// What ended processes leave behind stays in the JVM. Past these bounds it is replaced at the next reset.
const RETIRING_MEMORY: u64 = 750 << 20;
const RETIRING_FILES: usize = 500;

/// The Android version for an app: the one asked for, or else the oldest that it was written for.
pub fn choose_sdk(app: &App, asked: Option<u32>) -> Result<u32> {
    let (sdks, package) = (sdks(), &app.package);
    let suited = sdks.iter().find(|sdk| **sdk >= app.target_sdk).or(sdks.last());
    let sdk = asked.or(suited.copied()).context("no Android is pinned")?;
    if !sdks.contains(&sdk) {
        refuse!("the jvm device has no API level {sdk}; it has {sdks:?}");
    }
    if sdk < app.min_sdk {
        refuse!("{package} needs API level {} or later, not {sdk}; the jvm device has {sdks:?}", app.min_sdk);
    }
    Ok(sdk)
}

/// The version of the JDK that would host the device.
pub fn host() -> Result<String> {
    Ok(java::Java::find()?.version)
}

/// Fills the cache for every Android version, and proves that a JVM starts in the sandbox.
pub fn check(folder: &Path, stop: &Stop) -> Result<()> {
    let mut confined = java::Java::find()?.confined(&[], folder)?;
    confined.args(["-Xmx64m", "-version"]);
    java::run("a JVM in the sandbox", confined, stop)?;
    sdks().into_iter().try_for_each(|sdk| Runtime::prepare(sdk, stop).map(drop))
}

pub struct JvmDevice {
    runtime: Runtime,
    installed: Installed,
    package: String,
    folder: PathBuf,
    archive: Archive,
    jvm: Option<(Agent, Budget)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    refusal: Option<String>,
    has_no_icon: bool,
    /// A thread of an ended process that could not be stopped, with its frames.
    survivor: Option<String>,
    png: String,
    activity: Option<String>,
    is_foreign: bool,
    size: (i32, i32),
    widgets: Vec<Widget>,
    shown: Vec<String>,
    covered: Vec<u32>,
    death: Option<blame::Death>,
}

impl JvmDevice {
    /// Converts the app if it is not in the cache. The device keeps its storage in a new folder in `parent`.
    pub fn new(app: &App, sdk: u32, blobs: &dyn Blobs, parent: &Path, stop: &Stop) -> Result<Self> {
        let runtime = Runtime::prepare(sdk, stop)?;
        let installed = runtime.install(app, blobs, stop)?;
        let folder = tempfile::tempdir_in(parent)?.keep();
        let package = app.package.clone();
        let mut device = Self { runtime, installed, package, folder, archive: Archive::Learn, jvm: None };
        let runtime = device.runtime.clone();
        runtime.share_classes(|| device.exercise(stop), stop)?;
        (device.archive, device.jvm) = (Archive::Use, None);
        Ok(device)
    }

    /// Has the JVM load what any run needs, and returns its list of classes.
    fn exercise(&mut self, stop: &Stop) -> Result<Vec<u8>> {
        self.reset(stop)?;
        let middle = self.perform(&Input::Launch, Pace::Settled, stop)?.screen.bounds.centre();
        for input in
            [Input::Tap { points: vec![middle] }, Input::Menu, Input::Rotate, Input::Back, Input::Home]
        {
            self.perform(&input, Pace::Settled, stop)?;
        }
        Ok(fs::read(self.folder.join("loaded.txt"))?)
    }

    fn start(&mut self) -> Result<()> {
        self.jvm = None;
        sandbox::remove_folder(&self.folder);
        fs::create_dir_all(self.folder.join("data"))?;
        let agent = Agent::spawn(self.runtime.device(&self.installed, self.archive, &self.folder)?)?;
        let budget = Budget::watch(agent.id(), self.folder.clone())?;
        self.jvm = Some((agent, budget));
        Ok(())
    }

    /// The inner error is how the JVM was lost.
    fn ask(&mut self, request: &serde_json::Value, stop: &Stop) -> Result<Result<Reply, End>> {
        let lost = |cause, detail| Ok(Err(End::Discard { cause, detail }));
        let Some((mut agent, budget)) = self.jvm.take() else {
            return lost("stand-in", "a thread of the app could not be stopped\n".to_owned());
        };
        let finished = match agent.ask(request.to_string().as_bytes(), ANSWER_LIMIT, stop)? {
            Answer::Ended(finished) => finished,
            Answer::Reply { message, .. } => {
                let Ok(reply) = serde_json::from_slice::<Reply>(&message) else {
                    return lost("stand-in", "the device's answer was garbled".to_owned());
                };
                match &reply.survivor {
                    Some(thread) => {
                        tracing::debug!("replacing the JVM, because this thread goes on: {thread}");
                    }
                    None => self.jvm = Some((agent, budget)),
                }
                return Ok(Ok(reply));
            }
        };
        let said = finished.stderr + &finished.stdout;
        match (budget.overrun(), finished.ending) {
            (Some(overrun), _) => lost("limits", format!("the app used {overrun}")),
            (None, Ending::OverLimit) => lost("stand-in", "the device stopped answering".to_owned()),
            (None, ending) => lost("stand-in", format!("the device's JVM ended with {ending}\n{said}")),
        }
    }

    fn require(&mut self, request: &serde_json::Value, stop: &Stop) -> Result<Reply> {
        match self.ask(request, stop)? {
            Ok(Reply { refusal: Some(why), .. }) => {
                refuse!("Android would not install {}: {why}", self.package)
            }
            Ok(reply) => Ok(reply),
            Err(End::Discard { detail, .. }) => bail!("{detail}"),
            Err(other) => bail!("{other:?}"),
        }
    }
}

impl Phone for JvmDevice {
    fn description(&self) -> String {
        format!(
            "jvm: Android's framework (API {}) on JDK {}, not a phone",
            self.runtime.sdk, self.runtime.java.version
        )
    }

    fn reset(&mut self, stop: &Stop) -> Result<()> {
        let request = json!({ "do": "reset" });
        let is_fit = self.jvm.as_ref().is_some_and(|(_, budget)| {
            budget.memory() < RETIRING_MEMORY && budget.open_files() < RETIRING_FILES
        });
        if is_fit && self.ask(&request, stop)?.is_ok() && self.jvm.is_some() {
            return Ok(());
        }
        self.start()?;
        self.require(&request, stop).map(drop)
    }

    fn put(&mut self, path: &str, content: Option<&[u8]>, stop: &Stop) -> Result<()> {
        let request = match content {
            Some(bytes) => {
                json!({ "do": "put_file", "path": path, "content": BASE64_STANDARD.encode(bytes) })
            }
            None => json!({ "do": "put_locked_folder", "path": path }),
        };
        self.require(&request, stop).map(drop)
    }

    fn perform(&mut self, input: &Input, pace: Pace, stop: &Stop) -> Result<Observation> {
        let mut request = serde_json::to_value(input)?;
        request["hurried"] = (pace == Pace::Hurried).into();
        let reply = match self.ask(&request, stop)? {
            Ok(reply) => reply,
            Err(end) => return Ok(Observation { end: Some(end), ..Observation::default() }),
        };
        if reply.has_no_icon {
            refuse!("{} has no launcher activity, so a person could not start it", self.package);
        }
        let Reply { activity, is_foreign, size, widgets, shown, covered, death, .. } = reply;
        let screen = Screen { activity, is_foreign, bounds: Bounds(0, 0, size.0, size.1), widgets };
        Ok(Observation { screen, end: death.map(blame::Death::judge), shown, covered })
    }

    fn screenshot(&mut self, stop: &Stop) -> Result<Vec<u8>> {
        Ok(BASE64_STANDARD.decode(self.require(&json!({ "do": "screenshot" }), stop)?.png)?)
    }

    fn methods(&self) -> Result<Vec<String>> {
        Ok(fs::read_to_string(self.installed.converted.join("methods.txt"))?
            .lines()
            .map(str::to_owned)
            .collect())
    }
}

impl Drop for JvmDevice {
    fn drop(&mut self) {
        self.jvm = None;
        sandbox::remove_folder(&self.folder);
    }
}
