//! The phone's state, and the `jvm` device that runs its app.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use drover_android::jvm::{self, JvmDevice};
use drover_android::phone::{End, Input, Pace, Phone};
use drover_android::ui::{Ability, Point, Screen};
use drover_common::engine::Stop;

use crate::log::Log;
use crate::packages::Packages;

/// What Android shows before an old app's first screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nag {
    OldApp,
    ReviewPermissions,
}

pub(crate) struct Handset {
    pub home: PathBuf,
    pub sdk: u32,
    pub is_emulator: bool,
    pub packages: Packages,
    pub settings: BTreeMap<String, String>,
    pub log: Log,
    pub screen: Screen,
    pub pid: Option<u32>,
    pub has_keyboard: bool,
    /// The last is in front.
    pub nags: Vec<Nag>,
    is_fresh: bool,
    /// The JVM's time stands still between inputs, so one is carried out only when it is known whether the
    /// client waits for the app to settle, and whether a tap was the start of a double tap or of typing.
    pending: Option<Input>,
    /// The field that was last tapped.
    focus: Option<Point>,
    /// Booted at an app's first launch.
    jvm: Option<JvmDevice>,
    /// Every command, and every touch that landed outside the app and its permission dialogs.
    journal: File,
}

impl Handset {
    pub(crate) fn new(home: &Path, is_emulator: bool) -> Result<Self> {
        Ok(Self {
            home: home.to_owned(),
            sdk: std::env::var("PHONE_SDK").map_or(Ok(34), |sdk| sdk.parse())?,
            is_emulator,
            packages: Packages::default(),
            settings: [("system accelerometer_rotation".to_owned(), "1".to_owned())].into(),
            log: Log::new(),
            screen: Screen::default(),
            pid: None,
            has_keyboard: false,
            nags: Vec::new(),
            is_fresh: true,
            pending: None,
            focus: None,
            jvm: None,
            journal: File::create(home.join("journal"))?,
        })
    }

    pub(crate) fn note(&mut self, line: &str) -> Result<()> {
        Ok(writeln!(self.journal, "{line}")?)
    }

    /// Where a path of the phone is on the host.
    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.home.join("root").join(path.trim_start_matches('/'))
    }

    pub(crate) fn send(&mut self, input: Input) -> Result<()> {
        if input == Input::Back && std::mem::take(&mut self.has_keyboard) {
            return Ok(());
        }
        if matches!(input, Input::Tap { .. }) && self.nags.pop().is_some() {
            return Ok(());
        }
        let is_touch = matches!(input, Input::Tap { .. } | Input::LongPress { .. } | Input::Swipe { .. });
        if let (Input::Tap { points }, Some(Input::Tap { points: earlier })) = (&input, &self.pending) {
            let both = Input::Tap { points: [&earlier[..], points].concat() };
            self.pending =
                Some(if points == earlier { Input::DoubleTap { points: points.clone() } } else { both });
            return Ok(());
        }
        self.settle(Pace::Hurried)?;
        if is_touch && (self.screen.activity.is_none() || self.screen.is_foreign && !self.asks_permission()) {
            self.note("touched another app")?;
        }
        if let Input::Tap { points } = &input {
            let mut fields = self.screen.widgets.iter().filter(|widget| widget.can(Ability::Edit));
            self.has_keyboard = fields.any(|field| field.bounds.contains(points[0]));
            self.focus = self.has_keyboard.then_some(points[0]).or(self.focus);
        }
        self.pending = Some(input);
        Ok(())
    }

    /// Changes the text that is being typed in the field with the focus, which starts empty.
    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut String)) -> Result<()> {
        let point = self.focus.context("androidx.test.uiautomator.UiObjectNotFoundException")?;
        let mut text = match self.pending.take() {
            Some(Input::Type { text, .. }) => text,
            _ => String::new(),
        };
        change(&mut text);
        self.pending = Some(Input::Type { points: [point], text });
        Ok(())
    }

    pub(crate) fn settle(&mut self, pace: Pace) -> Result<()> {
        let Some(input) = self.pending.take() else { return Ok(()) };
        let (Some(installed), stop) = (&self.packages.installed, Stop::default()) else { return Ok(()) };
        if input == Input::Launch && self.jvm.is_none() {
            let (app, blobs) = (&installed.app, &self.packages.blobs);
            self.jvm = Some(JvmDevice::new(app, jvm::choose_sdk(app, None)?, blobs, &self.home, &stop)?);
            self.clear()?;
            return self.perform(&input, pace);
        }
        self.perform(&input, pace)
    }

    fn perform(&mut self, input: &Input, pace: Pace) -> Result<()> {
        let (storage, stop) = (self.path("/sdcard"), Stop::default());
        let (Some(jvm), Some(installed)) = (&mut self.jvm, &self.packages.installed) else { return Ok(()) };
        if *input == Input::Launch && self.pid.is_none() {
            self.pid = Some(self.log.start(&installed.app.package));
            copy_files(&storage, "", jvm)?;
            let is_old = installed.app.target_sdk < 23 || self.home.join("nags").exists();
            if std::mem::take(&mut self.is_fresh) && is_old && self.sdk >= 29 {
                self.nags = vec![Nag::OldApp, Nag::ReviewPermissions];
            }
        }
        let seen = jvm.perform(input, pace, &stop)?;
        self.screen = seen.screen;
        if let Some(pid) = self.pid.take_if(|_| seen.end.is_some() || *input == Input::Kill) {
            self.log.end(&installed.app.package, pid, seen.end.as_ref().unwrap_or(&End::Exit));
        }
        Ok(())
    }

    /// As after an install.
    pub(crate) fn clear(&mut self) -> Result<()> {
        (self.screen, self.pid, self.pending, self.focus, self.has_keyboard) = Default::default();
        (self.nags, self.is_fresh) = (Vec::new(), true);
        self.jvm.as_mut().map_or(Ok(()), |jvm| jvm.reset(&Stop::default()))?;
        // The JVM device is upright again.
        self.settings.entry("system user_rotation".to_owned()).and_modify(|turns| *turns = "0".to_owned());
        Ok(())
    }

    pub(crate) fn forget_app(&mut self) -> Result<()> {
        self.jvm = None;
        self.clear()
    }

    pub(crate) fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.jvm.as_mut().context("nothing is on the screen")?.screenshot(&Stop::default())
    }

    pub(crate) fn asks_permission(&self) -> bool {
        self.screen.is_foreign && self.screen.widgets.first().is_some_and(|title| title.text == "permissions")
    }
}

fn copy_files(storage: &Path, below: &str, jvm: &mut JvmDevice) -> Result<()> {
    for entry in storage.join(below).read_dir()? {
        let entry = entry?;
        let path = format!("{below}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            copy_files(storage, &format!("{path}/"), jvm)?;
        } else {
            jvm.put(&path, Some(&std::fs::read(entry.path())?), &Stop::default())?;
        }
    }
    Ok(())
}
