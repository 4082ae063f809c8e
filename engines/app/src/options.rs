//! The flags of an `explore` campaign, which are also the keys of its file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use drover_analysis::Model;
use drover_android::app::App;
use drover_common::blob::{Blobs, Files};
use drover_common::input;
use drover_common::refuse;
use drover_common::wire::Payload;

use crate::explore::BlockList;
use crate::script::Script;
use crate::strategy::StrategyName;
use crate::task::{Settings, Subject};
use crate::{devices, outside};

/// Every reset copies them again.
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_GRAPH_MIB: u64 = 512;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// An APK, a bundle of split APKs (.apks, .xapk, .apkm), or a folder of apps or of one app's splits
    #[arg(long, value_name = "FILE|DIR")]
    pub apk: Option<PathBuf>,

    #[command(flatten)]
    pub device: devices::Flags,

    /// Replay what the jvm device finds on avd:NAME, on a serial number, or on `none` [default: `emulator`, any of a
    /// cluster's]
    #[arg(long, value_name = "DEVICE")]
    pub confirm_on: Option<String>,

    /// A folder whose files are put in the phone's shared storage
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,

    /// How the next input is chosen: guided, random, systematic or model; or an outside fuzzer: monkey, ape, fastbot2,
    /// stoat, or a name for that of --command [default: guided]
    #[arg(long, value_name = "NAME")]
    pub strategy: Option<String>,

    #[command(flatten)]
    pub outside: outside::Flags,

    /// A graph that DroidGraph made (JSON), in place of our own analysis
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,

    /// How many inputs each instance sends [default: 5000, 20000 to reproduce a crash, or no limit with --for]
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
    pub fn devices(&self) -> Vec<String> {
        self.device.names(self.confirm_on.as_deref())
    }

    /// Resolves the paths of a campaign file that is in `folder`.
    pub fn relative_to(&mut self, folder: &Path) {
        for path in [
            &mut self.apk,
            &mut self.files,
            &mut self.block,
            &mut self.login,
            &mut self.graph,
            &mut self.outside.tool,
        ]
        .into_iter()
        .flatten()
        {
            *path = folder.join(&*path);
        }
    }

    /// Checks the flags, and uploads the apps.
    pub fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        Ok(Payload::of(&self.check(blobs)?))
    }

    pub(crate) fn check(&self, blobs: &dyn Blobs) -> Result<Settings> {
        let Some(apk) = &self.apk else { refuse!("name the app to explore with --apk") };
        if self.events == Some(0) || !(1..=1024).contains(&self.instances.unwrap_or(1)) {
            refuse!("--events must be at least 1, and --instances from 1 to 1024");
        }
        let strategy = self.strategy.as_deref();
        let is_outside = self.outside.is_outside(strategy)?;
        let mut settings = Settings {
            block: self
                .block
                .as_deref()
                .map(|file| checked(file, BlockList::parse))
                .transpose()?
                .unwrap_or_default(),
            login: self.login.as_deref().map(|file| checked(file, Script::parse)).transpose()?,
            subjects: subjects(apk, &self.device, None, self.files.as_deref(), blobs)?,
            device: self.device.name().to_owned(),
            choice: self.device.choice(self.confirm_on.as_deref())?,
            outsider: None,
            droidgraph: None,
            goals: Vec::new(),
            strategy: strategy.filter(|_| !is_outside).map(own_strategy).transpose()?.unwrap_or_default(),
            events: self.events,
            instances: self.instances.unwrap_or(1),
            seed: self.seed.unwrap_or_else(|| rand::random::<u32>().into()),
        };
        if is_outside {
            settings.outsider = Some(self.outside.outsider(strategy, &settings, apk, blobs)?);
        }
        if let Some(file) = &self.graph {
            if settings.subjects.len() > 1 {
                refuse!("--graph is of one app, and --apk names several");
            }
            let json = input::text(file, MAX_GRAPH_MIB)?;
            Model::from_droidgraph(json.as_bytes()).with_context(|| file.display().to_string())?;
            settings.droidgraph = Some(blobs.put(json.as_bytes())?);
        }
        Ok(settings)
    }
}

fn own_strategy(name: &str) -> Result<StrategyName> {
    match clap::ValueEnum::from_str(name, true) {
        Ok(strategy) => Ok(strategy),
        Err(_) => refuse!(
            "--strategy is guided, random, systematic, model, monkey, ape, fastbot2 or stoat; {name} would need a --command"
        ),
    }
}

/// The text of a file that `parse` accepts.
pub(crate) fn checked<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<String> {
    let text = input::text(file, 1)?;
    parse(&text).with_context(|| file.display().to_string())?;
    Ok(text)
}

pub(crate) fn subjects(
    apk: &Path,
    device: &devices::Flags,
    scripts_sdk: Option<u32>,
    files: Option<&Path>,
    blobs: &dyn Blobs,
) -> Result<Vec<Subject>> {
    let files = files.map(|folder| upload(folder, blobs)).transpose()?.unwrap_or_default();
    let subject = |app| Ok(Subject { sdk: device.sdk(&app, scripts_sdk)?, app, files: files.clone() });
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
