//! `coord app replay`: runs a script on a fresh install.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use drover_android::phone::End;
use drover_android::trace::Frame;
use drover_common::blob::MemoryBlobs;
use drover_common::engine::Stop;
use drover_common::finding::{FailureKind, Runs};
use drover_common::refuse;
use drover_common::target::Location;
use itertools::Itertools;
use serde::Serialize;

use crate::bug::Bug;
use crate::devices::{self, Bench, Place};
use crate::options::{checked, subjects};
use crate::script::{Script, Selector};
use crate::session::{Missing, Session};
use crate::task::Subject;

#[derive(Clone, Debug, clap::Args)]
pub struct Replay {
    /// One step a line, as in a finding's script.txt
    script: PathBuf,

    /// An APK, a bundle of split APKs, or a folder of one app's splits
    #[arg(long, value_name = "FILE|DIR")]
    apk: PathBuf,

    #[command(flatten)]
    device: devices::Flags,

    /// A folder whose files are put in the phone's shared storage
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,

    /// How often to run it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    times: u32,

    /// Save the last screen as a PNG, if the app survives
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Replayed {
    /// In how many runs the app failed as it first did.
    pub runs: Runs,
    kind: Option<FailureKind>,
    title: Option<String>,
    exception: Option<String>,
    frames: Vec<String>,
    trace: Option<String>,
    device: String,
    /// The activity and the widgets' selectors at the end, if the app survived.
    activity: Option<String>,
    widgets: Vec<String>,
}

impl Replay {
    /// Blocks.
    pub fn run(&self, stop: &Stop) -> Result<Replayed> {
        let script = Script::parse(&checked(&self.script, Script::parse)?)?;
        let (blobs, folder) = (MemoryBlobs::default(), tempfile::tempdir()?);
        let subjects = subjects(&self.apk, &self.device, script.sdk, self.files.as_deref(), &blobs)?;
        let [subject] = &subjects[..] else { refuse!("{} holds several apps: name one", self.apk.display()) };
        let location = Location::Device(self.device.name().to_owned());
        let place = Place::of(&location)?;
        if let Err(error) = place.inspect() {
            refuse!("{error:#}");
        }
        Bench::new(folder.path()).with_phone(
            place,
            &self.device.choice(None)?,
            subject,
            &blobs,
            stop,
            |phone| self.play(&script, subject, &mut Session::new(phone, &subject.files, &blobs, stop)?),
        )
    }

    fn play(&self, script: &Script, subject: &Subject, session: &mut Session) -> Result<Replayed> {
        let name = self.script.display();
        let mut bugs = Vec::new();
        for _ in 0..self.times {
            let played = session.play(&script.steps, Missing::Stop, |_| Ok(()))?;
            match (played.end, played.missed) {
                (Some(End::Discard { cause, detail }), _) if bugs.is_empty() => {
                    bail!("the device could not follow the app ({cause}): {detail}")
                }
                (None, Some(index))
                    if bugs.is_empty()
                        && session.screen().is_foreign
                        && session.screen().widgets.is_empty() =>
                {
                    refuse!(
                        "{name}, line {}: another app is in front, which is touched only on jvm and avd:NAME",
                        script.lines[index]
                    )
                }
                (None, Some(index)) if bugs.is_empty() => refuse!(
                    "{name}, line {}: `{}` finds no such widget. The screen has:\n  {}",
                    script.lines[index],
                    script.steps[index],
                    Selector::all(session.screen()).join("\n  ")
                ),
                (end, _) => bugs.extend(end.and_then(|end| Bug::of(&end, &subject.app.package))),
            }
        }
        if let Some(file) = self.screenshot.as_ref().filter(|_| bugs.is_empty()) {
            let png = session.screenshot()?;
            if png.is_empty() {
                refuse!(
                    "there is no screenshot of a screen that may show a secret, or more of a phone than the app"
                );
            }
            std::fs::write(file, png).with_context(|| format!("cannot write {}", file.display()))?;
        }
        let first = bugs.first();
        let alike = bugs.iter().filter(|bug| first.is_some_and(|first| first.signature == bug.signature));
        Ok(Replayed {
            runs: Runs { failed: alike.count() as u32, of: self.times },
            kind: first.map(|bug| bug.kind),
            title: first.map(|bug| bug.title.clone()),
            exception: first.map(|bug| bug.trace.root().exception.clone()),
            frames: first.iter().flat_map(|bug| bug.trace.frames().map(Frame::name)).collect(),
            trace: first.map(|bug| bug.trace.to_string()),
            device: session.device(),
            activity: session.screen().activity.clone(),
            widgets: Selector::all(session.screen()),
        })
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let (Some(title), Some(trace)) = (&self.title, &self.trace) {
            return write!(f, "{title}, in {}\nDevice: {}\n{trace}", self.runs, self.device);
        }
        let place = self.activity.as_deref().unwrap_or("the home screen");
        let widgets =
            self.widgets.iter().format_with("", |widget, write| write(&format_args!("\n  {widget}")));
        write!(f, "No crash. It ended on {place}:{widgets}")
    }
}
