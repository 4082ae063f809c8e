//! The flags of an `explore` campaign, which are also the keys of its file.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use drover_android::app::App;
use drover_android::jvm;
use drover_common::blob::{Blobs, Files};
use drover_common::refuse;
use drover_common::wire::Payload;

use crate::explore::BlockList;
use crate::script::Script;
use crate::strategy::StrategyName;
use crate::task::{Settings, Subject};

/// Every reset copies them again.
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_TEXT_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// An APK, a bundle of split APKs (.apks, .xapk, .apkm), or a folder of apps or of one app's splits
    #[arg(long, value_name = "FILE|DIR")]
    pub apk: Option<PathBuf>,

    /// Where the app runs [default: jvm]
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<String>,

    /// The Android version, as an API level [default: the one that suits the app]
    #[arg(long, value_name = "N")]
    pub sdk: Option<u32>,

    /// A folder whose files are put in the phone's shared storage
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,

    /// How the next input is chosen [default: guided]
    #[arg(long, value_enum, ignore_case = true)]
    pub strategy: Option<StrategyName>,

    /// How many inputs each instance sends [default: 5000, or no limit with --for]
    #[arg(long, value_name = "N")]
    pub events: Option<u64>,

    /// How many explorers work on each app [default: 1]
    #[arg(long, value_name = "N")]
    pub instances: Option<u32>,

    /// The same seed repeats a run [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    /// Widgets and activities to keep away from, one a line, such as text="Log out" or activity=Payment
    #[arg(long, value_name = "FILE")]
    pub block: Option<PathBuf>,

    /// A script that is run after each install. Its `type-secret NAME` types $DROVER_SECRET_NAME
    #[arg(long, value_name = "FILE")]
    pub login: Option<PathBuf>,
}

impl Options {
    pub fn device(&self) -> String {
        self.device.clone().unwrap_or_else(|| jvm::NAME.to_owned())
    }

    /// Resolves the paths of a campaign file that is in `folder`.
    pub fn relative_to(&mut self, folder: &Path) {
        for path in [&mut self.apk, &mut self.files, &mut self.block, &mut self.login].into_iter().flatten() {
            *path = folder.join(&*path);
        }
    }

    /// Checks the flags, and uploads the apps.
    pub fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        let Some(apk) = &self.apk else { refuse!("name the app to explore with --apk") };
        if self.events == Some(0) || !(1..=1024).contains(&self.instances.unwrap_or(1)) {
            refuse!("--events must be at least 1, and --instances from 1 to 1024");
        }
        Ok(Payload::of(&Settings {
            block: self
                .block
                .as_deref()
                .map(|file| checked(file, BlockList::parse))
                .transpose()?
                .unwrap_or_default(),
            login: self.login.as_deref().map(|file| checked(file, Script::parse)).transpose()?,
            subjects: subjects(apk, self.sdk, self.files.as_deref(), blobs)?,
            device: self.device(),
            strategy: self.strategy.unwrap_or_default(),
            events: self.events,
            instances: self.instances.unwrap_or(1),
            seed: self.seed.unwrap_or_else(|| rand::random::<u32>().into()),
        }))
    }
}

/// The text of a file that `parse` accepts.
pub(crate) fn checked<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<String> {
    let (name, mut bytes) = (file.display(), Vec::new());
    if let Err(error) =
        fs::File::open(file).and_then(|file| file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes))
    {
        refuse!("cannot read {name}: {error}");
    }
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        refuse!("{name} is larger than 1 MiB");
    }
    let Ok(text) = String::from_utf8(bytes) else { refuse!("{name} is not UTF-8 text") };
    parse(&text).with_context(|| name.to_string())?;
    Ok(text)
}

pub(crate) fn subjects(
    apk: &Path,
    sdk: Option<u32>,
    files: Option<&Path>,
    blobs: &dyn Blobs,
) -> Result<Vec<Subject>> {
    let files = files.map(|folder| upload(folder, blobs)).transpose()?.unwrap_or_default();
    let subject = |app| Ok(Subject { sdk: jvm::choose_sdk(&app, sdk)?, app, files: files.clone() });
    App::read_all(apk, blobs)?.into_iter().map(subject).collect()
}

fn upload(folder: &Path, blobs: &dyn Blobs) -> Result<Files> {
    if !folder.is_dir() {
        refuse!("--files takes a folder, and {} is none", folder.display());
    }
    let (mut files, mut total) = (Files::new(), 0);
    for entry in walkdir::WalkDir::new(folder).follow_links(true) {
        let entry = match entry {
            Ok(entry) if entry.file_type().is_file() => entry,
            Ok(_) => continue,
            Err(error) => refuse!("--files: {error}"),
        };
        total += entry.metadata()?.len();
        if total > MAX_FILE_BYTES {
            refuse!("{} holds more than 64 MiB, which is the most that --files takes", folder.display());
        }
        let path = entry.path().strip_prefix(folder)?.to_string_lossy().into_owned();
        files.insert(path, blobs.put(&fs::read(entry.path())?)?);
    }
    Ok(files)
}
