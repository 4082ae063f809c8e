//! One instance's folder in Themis's layout, and the findings in its log.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use drover_analysis::runs::{LOGCAT, is_event};
use drover_android::adb::{Custody, is_systems_fault};
use drover_android::{Device, logcat};
use drover_common::blob::{Blobs, Digest};
use drover_common::engine::Stop;
use drover_common::outcome::{Failure, Report};
use drover_common::wire::Payload;
use itertools::Itertools;
use tempfile::TempDir;

use super::plan::Left;
use crate::bug::{Bug, Recording, bare_failure};
use crate::devices::Place;
use crate::task::Subject;

/// Beside the results, since Stoat writes its own beside the APK.
const LENT_APK: &str = "app.apk";

const BLOB_BYTES: u64 = 16 << 20;
/// What is fetched from a device passes through memory.
const MAX_FETCHED_KIB: u64 = 1 << 20;
/// How much of the log before a crash goes with its finding.
const LINES_BEFORE: usize = 200;

pub(super) struct Results {
    folder: TempDir,
    tool: String,
    /// Up to the serial number.
    prefix: String,
    avd: String,
    /// The folder's name and the device in words, once there is one.
    begun: Option<(String, String)>,
}

impl Results {
    pub(super) fn new(parent: &Path, apk_name: &str, tool: &str, place: Place) -> Result<Self> {
        let avd = if let Place::Avd(avd) = place { avd } else { "device" }.to_owned();
        let (folder, prefix) = (tempfile::tempdir_in(parent)?, format!("{apk_name}.{tool}.result"));
        Ok(Self { folder, tool: tool.to_owned(), prefix, avd, begun: None })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn tool_log(&self) -> PathBuf {
        self.folder().join(format!("{}.log", self.tool))
    }

    pub(super) fn lend_apk(&self, apk: &[u8]) -> Result<PathBuf> {
        self.append(LENT_APK, apk)?;
        Ok(std::path::absolute(self.folder().join(LENT_APK))?)
    }

    /// The first device names the folder.
    pub(super) fn begin(&mut self, custody: &Custody) {
        let date = jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H-%M-%S");
        let name = format!("{}.{}.{}#{date}", self.prefix, custody.device.serial(), self.avd);
        self.begun.get_or_insert((name.replace('/', "_"), custody.system.to_string()));
    }

    pub(super) fn append(&self, file: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        Ok(File::options().create(true).append(true).open(self.folder().join(file))?.write_all(bytes)?)
    }

    /// Themis times a crash from the first line of this file, by the device's clock.
    pub(super) fn note_time(&self, device: &Device, stop: &Stop) -> Result<()> {
        let now = device.output(&["date", "+%Y-%m-%d-%H:%M:%S"], stop)?;
        self.append(format!("{}_testing_time_on_emulator.txt", self.tool), now.as_bytes())
    }

    /// Moves a file from the device, or a folder as a tar file, if it is there.
    pub(super) fn fetch(&self, device: &Device, path: &str, stop: &Stop) -> Result<()> {
        let script =
            r#"[ -e "$1" ] || exit 0; set -- "$1" $(du -sk "$1"); echo "$2"; [ ! -d "$1" ] || echo folder"#;
        let said = device.script(script, &[path], stop)?;
        let Some(Ok(kib)) = said.lines().next().map(str::parse::<u64>) else { return Ok(()) };
        let (parent, name) = path.rsplit_once('/').unwrap_or_default();
        if kib > MAX_FETCHED_KIB {
            tracing::warn!("{path} is larger than 1 GiB, and is not kept");
        } else if said.contains("folder") {
            let scratch = device.folder(stop)?;
            let tar = format!("{}/results.tar", scratch.path());
            device.output(&["tar", "-cf", &tar, "-C", parent, name], stop)?;
            self.append(format!("{name}.tar"), &device.pull(&tar, stop)?)?;
        } else {
            self.append(name, &device.pull(path, stop)?)?;
        }
        device.output(&["rm", "-rf", path], stop).map(drop)
    }

    pub(super) fn last_words(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.tool_log())?).lines().tail(10).join("\n"))
    }

    pub(super) fn into_report(
        self,
        subject: &Subject,
        test: &str,
        target: &str,
        complaint: Option<String>,
        blobs: &dyn Blobs,
    ) -> Result<Report> {
        let (mut report, mut left) = (Report::default(), Left { complaint, ..Left::default() });
        if let Some((name, device)) = self.begun.as_ref().filter(|_| self.tool_log().exists()) {
            let lines = BufReader::new(File::open(self.tool_log())?).split(b'\n').map_while(Result::ok);
            report.tally.tests = lines.filter(|line| is_event(&String::from_utf8_lossy(line))).count() as u64;
            let log = fs::read(self.folder().join(LOGCAT))?;
            report.failures = failures(&String::from_utf8_lossy(&log), subject, test, target, device, blobs)?;
            left.files = self.upload(name, blobs)?;
        }
        Ok(Report { detail: Payload::of(&left), ..report })
    }

    /// A folder of the tool's may hold thousands of files, and so becomes one tar file.
    fn upload(&self, name: &str, blobs: &dyn Blobs) -> Result<BTreeMap<String, Vec<Digest>>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.folder())? {
            let entry = entry?;
            let (file, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
            if kind.is_dir() {
                let mut tar = tar::Builder::new(tempfile::tempfile_in(entry.path())?);
                tar.follow_symlinks(false);
                tar.append_dir_all(&file, entry.path())?;
                files.insert(format!("{name}/{file}.tar"), in_pieces(tar.into_inner()?, blobs)?);
            } else if kind.is_file() && file != LENT_APK {
                files.insert(format!("{name}/{file}"), in_pieces(File::open(entry.path())?, blobs)?);
            }
        }
        Ok(files)
    }
}

fn in_pieces(mut file: File, blobs: &dyn Blobs) -> Result<Vec<Digest>> {
    file.rewind()?;
    let mut pieces = Vec::new();
    loop {
        let mut piece = Vec::new();
        let length = (&file).take(BLOB_BYTES).read_to_end(&mut piece)?;
        pieces.push(blobs.put(&piece)?);
        if (length as u64) < BLOB_BYTES {
            return Ok(pieces);
        }
    }
}

/// The first of each bug is kept whole. A tool's inputs are not ours, so there is no script.
fn failures(
    log: &str,
    subject: &Subject,
    test: &str,
    target: &str,
    device: &str,
    blobs: &dyn Blobs,
) -> Result<Vec<Failure>> {
    let package = &subject.app.package;
    let (mut failures, mut kept) = (Vec::new(), BTreeSet::new());
    for crash in logcat::crashes(log).iter().filter(|crash| crash.is_of(package) && !is_systems_fault(crash))
    {
        let Some(bug) = crash.end().and_then(|end| Bug::of(&end, package)) else { continue };
        let mut failure = bare_failure(&bug, format!("{test}, line {} of {LOGCAT}", crash.line), target);
        if kept.insert(bug.signature.clone()) {
            let recording = Recording::new(subject, &bug, &[], device);
            failure.files = recording.files("original", &bug, blobs)?;
            failure.files.retain(|path, _| !["run.sh", "original/script.txt"].contains(&path.as_str()));
            let before = log.lines().take(crash.line).tail(LINES_BEFORE).join("\n");
            failure.files.insert("original/log-before.txt".to_owned(), blobs.put(before.as_bytes())?);
            failure.replay = Payload::of(&recording);
        }
        failures.push(failure);
    }
    Ok(failures)
}
