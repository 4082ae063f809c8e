//! Installs an app on a device, and afterwards undoes all that was changed there.
//!
//! How to undo each change is written to the device itself, so that the next run can clean up after one that
//! was killed or unplugged.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Component, Path};
use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::blob::Blobs;
use drover_common::engine::Stop;
use drover_common::process::shell_words;
use drover_common::refuse;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::permissions::Private;
use super::system::System;
use crate::Device;
use crate::app::App;

/// All our files on a device.
pub(super) const FOLDER: &str = "/data/local/tmp/drover";

/// An APK of a gigabyte over slow Wi-Fi.
const TRANSFER_TIME: Duration = Duration::from_secs(600);
/// Apps that target an older API level get their permissions without asking.
const ASKING_SDK: u32 = 23;
/// From this level on, Android refuses such apps unless it is told not to.
const STRICT_SDK: u32 = 34;

/// Installs the APKs in the folder `$1`, with the further arguments as options.
const INSTALL: &str = r#"install() {
    apks=$1; shift
    id=$(pm install-create "$@" 2>&1)
    case $id in Success*) id=${id#*\[} id=${id%\]*} ;; *) echo "$id"; return 1 ;; esac
    for apk in "$apks"/*.apk; do
        pm install-write "$id" "${apk##*/}" "$apk" > /dev/null || { pm install-abandon "$id" > /dev/null; return 1; }
    done
    pm install-commit "$id" 2>&1
}"#;

/// What a campaign may do to a device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Care {
    pub allowed: BTreeSet<Private>,
    /// Whether an installed app of the same package may be removed, with its data.
    pub may_replace: bool,
    /// Set for an emulator that forgets everything when it ends. Other apps may be used there too.
    pub is_disposable: bool,
}

impl Care {
    pub fn disposable() -> Self {
        Self { allowed: Private::ALL.into(), may_replace: true, is_disposable: true }
    }
}

/// A device with the app on it. Dropping this undoes every change.
pub struct Custody {
    pub device: Device,
    pub system: System,
    pub package: String,
    pub(super) care: Care,
    /// What the app may ask for and must not get.
    pub(super) withheld: BTreeSet<Private>,
    /// Counts down, so that the names of the steps sort the last change first.
    next_step: u32,
    own_files: BTreeSet<String>,
    _lock: File,
}

impl Custody {
    /// With `grants`, the app gets all its permissions at once.
    pub fn take(
        device: &Device,
        app: &App,
        care: &Care,
        grants: bool,
        blobs: &dyn Blobs,
        stop: &Stop,
    ) -> Result<Self> {
        // It would undo our changes while we work.
        let Some(lock) = super::lock(device.serial())? else {
            refuse!("another coord is testing an app on {}", device.serial());
        };
        let mut custody = Self {
            _lock: lock,
            system: System::of(device, stop)?,
            device: device.clone(),
            package: app.package.clone(),
            care: care.clone(),
            withheld: BTreeSet::new(),
            next_step: 999_999,
            own_files: BTreeSet::new(),
        };
        if custody.system.sdk < app.min_sdk {
            refuse!(
                "{} needs API level {}, and {} has {}",
                app.package,
                app.min_sdk,
                device.serial(),
                custody.system.sdk
            );
        }
        custody.undo("*", stop)?;
        device.output(&["mkdir", "-p", &format!("{FOLDER}/undo")], stop)?;
        custody.unlock_screen(stop)?;
        custody.make_room(stop)?;
        custody.install(app, grants, blobs, stop)?;
        custody.withheld =
            &Private::requested(&device.output(&["dumpsys", "package", &app.package], stop)?) - &care.allowed;
        if app.target_sdk < ASKING_SDK && !custody.withheld.is_empty() {
            let names = custody.withheld.iter().map(|private| private.name()).join(",");
            refuse!(
                "{} is so old that Android would give it the {names} of {} without asking: \
                 use an emulator, or say --allow {names}",
                app.package,
                device.serial()
            );
        }
        Ok(custody)
    }

    fn unlock_screen(&self, stop: &Stop) -> Result<()> {
        // A lock with a PIN stays.
        self.device.script("input keyevent KEYCODE_WAKEUP; wm dismiss-keyguard", &[], stop)?;
        let is_open = || {
            let policy = self.device.output(&["dumpsys", "window", "policy"], stop)?;
            Ok((!policy.split_whitespace().any(|word| word == "showing=true")).then_some(()))
        };
        if super::poll(Duration::from_secs(5), stop, is_open)?.is_none() {
            refuse!("{} is locked: unlock its screen", self.device.serial());
        }
        Ok(())
    }

    fn install_options(&self) -> &'static str {
        if self.system.sdk >= STRICT_SDK { "-t --bypass-low-target-sdk-block" } else { "-t" }
    }

    /// Removes the owner's copy of the app, if that is allowed.
    fn make_room(&mut self, stop: &Stop) -> Result<()> {
        let (package, serial) = (self.package.clone(), self.device.serial().to_owned());
        // `-u` also lists an app that is gone but has left its data.
        let listed = self.device.output(&["pm", "list", "packages", "-u", &package], stop)?;
        if !listed.lines().any(|line| line.trim().strip_prefix("package:") == Some(&package)) {
            return Ok(());
        }
        if !self.care.may_replace {
            refuse!(
                "{package} is already on {serial}, and testing would wipe its data: \
                 uninstall it, or say --replace-app"
            );
        }
        let kept = format!("{FOLDER}/kept");
        let keep = r#"mkdir "$2" && for apk in $(pm path "$1"); do cp "${apk#package:}" "$2" || exit; done"#;
        self.device.script(keep, &[&package, &kept], stop)?;
        let (name, options) = (shell_words([&package]), self.install_options());
        let restore =
            format!("{INSTALL}\n[ -n \"$(pm path {name})\" ] || install {kept} {options} | grep -v Success");
        self.note("app", &restore, stop)?;
        let said = self.device.script(r#"pm uninstall "$1" 2>&1; true"#, &[&package], stop)?;
        if !said.contains("Success") {
            refuse!("{package} cannot be removed from {serial}: {}", said.trim());
        }
        Ok(())
    }

    fn install(&mut self, app: &App, grants: bool, blobs: &dyn Blobs, stop: &Stop) -> Result<()> {
        let device = self.device.clone().with_patience(TRANSFER_TIME);
        for (index, apk) in app.apks.iter().enumerate() {
            device.push(&format!("{FOLDER}/app/{index}.apk"), &blobs.get(apk)?, stop)?;
        }
        // An install's path is new each time, so the step spares a copy that the owner installs later.
        let script = format!(
            r#"{INSTALL}
            install {FOLDER}/app {options} {grant} && printf '[ "$(pm path %s)" != "%s" ] || pm uninstall %s > /dev/null' \
                "$1" "$(pm path "$1")" "$1" > {step}
            rm -r {FOLDER}/app"#,
            options = self.install_options(),
            grant = if grants { "-g" } else { "" },
            step = self.step("app"),
        );
        let said = device.script(&script, &[&app.package], stop)?;
        let is_apps_fault = said.contains("[INSTALL_")
            && !["STORAGE", "USER_RESTRICTED", "INTERNAL_ERROR"].iter().any(|trouble| said.contains(trouble));
        match said.trim() {
            said if said.contains("Success") => Ok(()),
            said if is_apps_fault => refuse!("{} would not install {}: {said}", device.serial(), app.package),
            said => bail!(device.broken(format!("cannot install {}: {said}", app.package))),
        }
    }

    /// Changes one of Android's settings until the end.
    pub fn set(&mut self, table: &str, name: &str, value: &str, stop: &Stop) -> Result<()> {
        let restore = match self.device.output(&["settings", "get", table, name], stop)?.trim() {
            "null" => shell_words(["settings", "delete", table, name]),
            old => shell_words(["settings", "put", table, name, old]),
        };
        self.note("setting", &(restore + " > /dev/null"), stop)?;
        self.device.output(&["settings", "put", table, name, value], stop).map(drop)
    }

    pub(super) fn set_property(&mut self, name: &str, value: &str, stop: &Stop) -> Result<()> {
        let old = self.device.output(&["getprop", name], stop)?;
        self.note("setting", &shell_words(["setprop", name, old.trim()]), stop)?;
        self.device.output(&["setprop", name, value], stop).map(drop)
    }

    /// Removes a file or folder at the end, unless it is there already. Returns whether it will.
    pub fn claim(&mut self, path: &str, stop: &Stop) -> Result<bool> {
        let is_new = self.device.script(r#"[ -e "$1" ] || echo new"#, &[path], stop)?.contains("new");
        if is_new {
            self.note("tool", &shell_words(["rm", "-rf", path]), stop)?;
        }
        Ok(is_new)
    }

    /// Puts a file on the device until the end. One that is in its place comes back then.
    pub fn lend(&mut self, path: &str, content: &[u8], stop: &Stop) -> Result<()> {
        for level in Path::new(path).ancestors().filter_map(Path::to_str).collect_vec().into_iter().rev() {
            if self.claim(level, stop)? {
                return self.device.push(path, content, stop);
            }
        }
        let aside = format!("{path}.before-drover");
        self.note("tool", &shell_words(["mv", &aside, path]), stop)?;
        self.device.output(&["mv", path, &aside], stop)?;
        self.device.push(path, content, stop)
    }

    /// Puts a file in shared storage, until the next reset. The owner's files are never written over.
    pub fn put(&mut self, relative: &str, content: &[u8], stop: &Stop) -> Result<()> {
        let serial = self.device.serial();
        if !self.care.allowed.contains(&Private::Storage) {
            refuse!("putting {relative} in the shared storage of {serial} takes --allow storage");
        }
        if !Path::new(relative).components().all(|part| matches!(part, Component::Normal(_))) {
            refuse!("{relative} is not a path within shared storage");
        }
        let path = format!("/sdcard/{relative}");
        if !self.own_files.contains(&path) {
            let levels: Vec<_> = Path::new(&path).ancestors().filter_map(Path::to_str).collect();
            let missing =
                self.device.script(r#"for path; do [ -e "$path" ] || echo; done"#, &levels, stop)?;
            let Some((file, folders)) = levels[..missing.lines().count()].split_first() else {
                refuse!("{serial} already has {path}, which a test must not write over");
            };
            let folders =
                folders.iter().map(|folder| format!("; rmdir {} 2> /dev/null", shell_words([folder])));
            self.note("file", &(shell_words(["rm", "-f", file]) + &folders.collect::<String>()), stop)?;
            self.own_files.insert(path.clone());
        }
        self.device.push(&path, content, stop)
    }

    pub(super) fn remove_files(&mut self, stop: &Stop) -> Result<()> {
        if std::mem::take(&mut self.own_files).is_empty() { Ok(()) } else { self.undo("*.file", stop) }
    }

    fn step(&mut self, kind: &str) -> String {
        self.next_step -= 1;
        format!("{FOLDER}/undo/{:06}.{kind}", self.next_step)
    }

    fn note(&mut self, kind: &str, undoing: &str, stop: &Stop) -> Result<()> {
        let step = self.step(kind);
        self.device.script(r#"printf '%s\n' "$1" > "$2""#, &[undoing, &step], stop).map(drop)
    }

    /// Carries out the steps whose names match. After all of them, our folder goes too.
    fn undo(&self, pattern: &str, stop: &Stop) -> Result<()> {
        let last = if pattern == "*" { format!("rm -rf {FOLDER}") } else { "true".to_owned() };
        let script = format!(
            r#"for step in {FOLDER}/undo/{pattern}; do [ ! -f "$step" ] || sh "$step"; rm -f "$step"; done; {last}"#
        );
        let said = self.device.script(&script, &[], stop)?;
        if !said.trim().is_empty() {
            tracing::warn!("while cleaning up {}: {}", self.device.serial(), said.trim());
        }
        Ok(())
    }
}

impl Drop for Custody {
    fn drop(&mut self) {
        if let Err(error) = self.undo("*", &Stop::default())
            && !self.care.is_disposable
        {
            tracing::warn!("{error:#}; the next run on it will undo what this one changed");
        }
    }
}
