//! The flags that choose an outside fuzzer.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_android::adb::Private;
use drover_common::blob::{Blobs, Digest};
use drover_common::refuse;
use serde::{Deserialize, Serialize};

use super::tools::Tool;
use crate::devices::{ANY_EMULATOR, Place};
use crate::task::Settings;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Flags {
    /// The folder with your copy of Ape, Fastbot2 or Stoat, or the one that --command runs in
    #[arg(long, value_name = "DIR")]
    pub(crate) tool: Option<PathBuf>,

    /// Another fuzzer's command line, which --strategy names. It runs on the worker, with {serial}, {package}, {apk},
    /// {out}, {seconds}, {minutes}, {seed} and {port} filled in
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
}

/// An outside fuzzer, as a campaign runs it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Outsider {
    pub(super) tool: Tool,
    /// The tool's files, by their paths on the device.
    pub(super) uploads: Vec<(String, Digest)>,
    /// The name of each subject's file.
    pub(super) apk_names: Vec<String>,
}

impl Flags {
    /// Whether the strategy is none of our own.
    pub(crate) fn is_outside(&self, strategy: Option<&str>) -> Result<bool> {
        let is_outside = self.command.is_some() || strategy.is_some_and(Tool::is_known);
        if self.tool.is_some() && !is_outside {
            refuse!("--tool is for --strategy ape, fastbot2 or stoat, or for --command");
        }
        Ok(is_outside)
    }

    /// Checks that the tool fits the other settings, and uploads its files.
    pub(crate) fn outsider(
        &self,
        strategy: Option<&str>,
        settings: &Settings,
        apk: &Path,
        blobs: &dyn Blobs,
    ) -> Result<Outsider> {
        let Some(name) = strategy else { refuse!("give the tool of --command a name, with --strategy") };
        let device = &settings.device;
        match Place::named(device) {
            Place::Jvm => refuse!("{name} needs real Android: say --device avd:NAME, or a serial number"),
            Place::Serial(serial)
                if serial != ANY_EMULATOR && settings.choice.care.allowed.len() < Private::ALL.len() =>
            {
                refuse!(
                    "{name} grants every permission and may touch anything on {device}: \
                     say --device avd:NAME, or --allow all"
                )
            }
            _ => {}
        }
        // A tool's logs and screenshots could hold a log-in's secrets.
        if settings.events.is_some() || settings.login.is_some() || !settings.block.is_empty() {
            refuse!("{name} runs for the time of --for, and takes no --events, --login or --block");
        }
        let folder = self.tool.as_deref().map(std::path::absolute).transpose()?;
        let tool = Tool::new(name, self.command.as_deref(), folder.clone())?;
        let upload = |(file, to): (PathBuf, String)| match fs::read(&file) {
            Ok(bytes) => Ok((to, blobs.put(&bytes)?)),
            Err(error) => refuse!("{name} needs {}: {error}", file.display()),
        };
        let uploads = tool.files(folder.as_deref())?.into_iter().map(upload).collect::<Result<_>>()?;
        Ok(Outsider { tool, uploads, apk_names: apk_names(apk, settings) })
    }
}

/// An app that came in a bundle is named by its package.
fn apk_names(apk: &Path, settings: &Settings) -> Vec<String> {
    let files = walkdir::WalkDir::new(apk).max_depth(1).into_iter().flatten();
    let files = files.filter(|file| {
        file.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("apk"))
    });
    let named: Vec<_> =
        files.filter_map(|file| Some((Digest::of(fs::read(file.path()).ok()?), file))).collect();
    let name = |app: &drover_android::app::App| match named.iter().find(|(digest, _)| *digest == app.apks[0])
    {
        Some((_, file)) => file.file_name().to_string_lossy().into_owned(),
        None => format!("{}.apk", app.package.replace('/', "_")),
    };
    settings.subjects.iter().map(|subject| name(&subject.app)).collect()
}
