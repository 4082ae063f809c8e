//! `pm`. The phone has room for one app.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use drover_android::app::App;
use drover_common::blob::MemoryBlobs;

use crate::handset::Handset;
use crate::unknown;

const BYPASS: &str = "--bypass-low-target-sdk-block";

#[derive(Default)]
pub(crate) struct Packages {
    pub installed: Option<Installed>,
    pub blobs: MemoryBlobs,
    /// Whether each session so far may install an old app.
    sessions: Vec<bool>,
}

pub(crate) struct Installed {
    pub app: App,
    pub icon: Option<String>,
    pub permissions: Vec<String>,
    apks: Vec<String>,
}

impl Packages {
    pub(crate) fn get(&self, package: &str) -> Result<&Installed> {
        self.installed
            .as_ref()
            .filter(|installed| installed.app.package == package)
            .context("Failure [not installed]")
    }
}

impl Handset {
    pub(crate) fn pm(&mut self, words: &[&str]) -> Result<String> {
        match *words {
            ["list", "packages", "-u", part] => {
                let names = self.packages.installed.iter().map(|installed| &installed.app.package);
                return Ok(names
                    .filter(|name| name.contains(part))
                    .map(|name| format!("package:{name}\n"))
                    .collect());
            }
            ["path", package] => {
                let apks = self.packages.get(package).into_iter().flat_map(|installed| &installed.apks);
                return Ok(apks.map(|apk| format!("package:{apk}\n")).collect());
            }
            ["install-create", ref options @ ..] => {
                let is_known =
                    |option: &&str| ["-t", "-g"].contains(option) || *option == BYPASS && self.sdk >= 34;
                ensure!(options.iter().all(is_known), "java.lang.IllegalArgumentException: Unknown option");
                self.packages.sessions.push(self.sdk < 34 || options.contains(&BYPASS));
                let session = self.packages.sessions.len();
                fs::create_dir_all(self.path(&format!("/data/app/{session}")))?;
                return Ok(format!("Success: created install session [{session}]\n"));
            }
            ["install-write", session, name, apk] => {
                fs::copy(self.path(apk), self.path(&format!("/data/app/{session}/{name}")))?;
            }
            ["install-commit", session] => self.commit(session.parse()?)?,
            ["clear", package] => self.packages.get(package).map(drop).and_then(|()| self.clear())?,
            ["uninstall", package] => {
                self.packages.get(package)?;
                self.packages.installed = None;
                self.forget_app()?;
            }
            _ => return unknown(words),
        }
        Ok("Success\n".to_owned())
    }

    fn commit(&mut self, session: usize) -> Result<()> {
        ensure!(self.packages.installed.is_none(), "Failure [INSTALL_FAILED_ALREADY_EXISTS]");
        let folder = format!("/data/app/{session}");
        let app = App::read_all(&self.path(&folder), &self.packages.blobs)
            .context("Failure [INSTALL_FAILED_INVALID_APK]")?
            .remove(0);
        ensure!(
            app.target_sdk >= 23 || self.packages.sessions[session - 1],
            "Failure [INSTALL_FAILED_DEPRECATED_SDK_VERSION]"
        );
        let mut installed = Installed { app, icon: None, permissions: Vec::new(), apks: Vec::new() };
        for apk in self.path(&folder).read_dir()? {
            let apk = apk?;
            installed.apks.push(format!("{folder}/{}", apk.file_name().display()));
            let badging = Command::new("aapt").args(["dump", "badging"]).arg(apk.path()).output()?.stdout;
            for line in String::from_utf8_lossy(&badging).lines() {
                match line.split('\'').collect::<Vec<_>>()[..] {
                    ["uses-permission: name=", name, ..] => installed.permissions.push(name.to_owned()),
                    // aapt names no launcher that is an alias.
                    ["launchable-activity: name=", _, ..] | ["main"] => {
                        installed.icon = Some(format!("{}/.Icon", installed.app.package));
                    }
                    _ => {}
                }
            }
        }
        self.packages.installed = Some(installed);
        Ok(())
    }
}
