//! One ART, on this host or on a device, with a folder to run things in.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use drover_android::{Device, DeviceFolder};
use drover_common::engine::Stop;
use drover_common::process::{self, Ending, Finished};
use drover_common::refuse;
use drover_common::target::{Description, Location};
use tempfile::TempDir;

pub(super) const FIND_ART: &str = include_str!("../../../../agents/art/find-art.sh");

/// For small commands, and for a VM that only starts.
pub(super) const SHORT_LIMIT: Duration = Duration::from_secs(60);

/// A device may take this long to wake up and start a VM.
const DEVICE_LATENCY: Duration = Duration::from_millis(500);

const PID_MARK: &str = "drover-pid ";

pub(super) struct Machine {
    place: Place,
    /// Whether the debug build was asked for.
    pub debug: bool,
    pub description: Description,
    pub isa: String,
    /// The compiler option that enables this CPU's instruction set features.
    pub cpu_option: String,
    /// A host build's `out/host/linux-x86`.
    pub root: Option<String>,
    vm: Vec<String>,
    dex2oat: Vec<String>,
}

enum Place {
    Host(TempDir),
    Device(Device, DeviceFolder),
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Tool {
    #[strum(to_string = "dalvikvm")]
    Vm,
    Dex2oat,
}

impl Machine {
    pub(super) fn open(location: &Location, debug: bool, work_dir: &Path, stop: &Stop) -> Result<Self> {
        let (place, name) = match location {
            Location::Device(serial) => {
                let device = Device::new(serial)?;
                let folder = device.folder(stop)?;
                (Place::Device(device, folder), "device".into())
            }
            Location::Path(path) => (Place::Host(tempfile::tempdir_in(work_dir)?), path.to_string_lossy()),
            Location::DefaultVm => refuse!("the JDK on PATH is no ART"),
        };
        let script = format!("{FIND_ART}\nfind_art \"$0\" $1 && describe_art");
        let words = ["sh", "-c", &script, &name, if debug { "debug" } else { "" }];
        let found = place.run(&words.map(str::to_owned), SHORT_LIMIT, stop)?;
        if !found.succeeded() {
            let name = place.device().map_or(&*name, Device::serial);
            refuse!("{name} is no ART that can be tested: {}", found.stderr.trim());
        }

        let all = |key: &str| -> Vec<String> {
            let values = found.stdout.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix(' '));
            values.map(str::to_owned).collect()
        };
        let one = |key| all(key).pop().with_context(|| format!("{name} did not tell its {key}"));
        let description = Description {
            family: super::FAMILY.to_owned(),
            version: format!("ART {} {}", one("isa")?, one("build")?),
            bits: one("bits")?.parse()?,
            cpu_features: crate::cpu::relevant(&one("cpu-features")?),
        };
        Ok(Self {
            debug,
            description,
            isa: one("isa")?,
            cpu_option: one("cpu-option")?,
            root: Some(one("root")?).filter(|root| !root.is_empty()),
            vm: all("vm"),
            dex2oat: all("dex2oat"),
            place,
        })
    }

    pub(super) fn device(&self) -> Option<&Device> {
        self.place.device()
    }

    pub(super) fn path(&self, name: &str) -> String {
        match &self.place {
            Place::Host(folder) => format!("{}/{name}", folder.path().display()),
            Place::Device(_, folder) => format!("{}/{name}", folder.path()),
        }
    }

    /// Where one run's files go.
    pub(super) fn run_folder(&self) -> String {
        self.path("run")
    }

    /// Empties the run's folder, so that nothing compiled from an earlier dex file is ever used for a later one.
    pub(super) fn clear(&self, stop: &Stop) -> Result<()> {
        let folders = ["run", &format!("run/oat/{}", self.isa), &format!("run/dalvik-cache/{}", self.isa)];
        let [run, oat, cache] = folders.map(|name| self.path(name));
        match &self.place {
            Place::Host(_) => {
                fs::remove_dir_all(run).ok();
                [oat, cache].iter().try_for_each(fs::create_dir_all)?;
            }
            Place::Device(device, _) => {
                device.output(&["sh", "-c", r#"rm -rf "$0" && mkdir -p "$@""#, &run, &oat, &cache], stop)?;
            }
        }
        Ok(())
    }

    /// Writes a file into the run's folder, and returns its path.
    pub(super) fn write(&self, name: &str, bytes: &[u8], stop: &Stop) -> Result<String> {
        let name = format!("run/{name}");
        self.install(&name, bytes, stop).map(|()| self.path(&name))
    }

    /// Writes a file that outlasts runs.
    pub(super) fn install(&self, name: &str, bytes: &[u8], stop: &Stop) -> Result<()> {
        let path = self.path(name);
        match self.device() {
            Some(device) => device.push(&path, bytes, stop),
            None => fs::write(&path, bytes).with_context(|| format!("cannot write {path}")),
        }
    }

    pub(super) fn read(&self, path: &str, stop: &Stop) -> Result<Vec<u8>> {
        self.device().map_or_else(|| Ok(fs::read(path)?), |device| device.pull(path, stop))
    }

    /// The whole command, which starts with `env`.
    pub(super) fn command(&self, tool: Tool, arguments: &[String]) -> Vec<String> {
        let words = match tool {
            Tool::Vm => &self.vm,
            Tool::Dex2oat => &self.dex2oat,
        };
        let run = self.run_folder();
        // With no addr2line under ANDROID_BUILD_TOP, a crash takes 50 ms to report instead of 2 s.
        let ours = [
            format!("ANDROID_DATA={run}"),
            format!("ANDROID_BUILD_TOP={run}"),
            "ANDROID_LOG_TAGS=*:i".into(),
        ];
        [&words[..1], &ours, &words[1..], arguments].concat()
    }

    pub(super) fn run(&self, command: &[String], limit: Duration, stop: &Stop) -> Result<Finished> {
        match self.device() {
            Some(device) => run_with_tombstone(device, command, limit + DEVICE_LATENCY, stop),
            None => self.place.run(command, limit, stop),
        }
    }
}

impl Place {
    fn device(&self) -> Option<&Device> {
        if let Self::Device(device, _) = self { Some(device) } else { None }
    }

    fn run(&self, words: &[String], limit: Duration, stop: &Stop) -> Result<Finished> {
        if let Some(device) = self.device() {
            return device.run(words, limit, stop);
        }
        let mut command = Command::new(&words[0]);
        // The rest of the environment could point ART at another build, or put a secret in a log.
        command.args(&words[1..]).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        process::run(command, limit, stop)
    }
}

/// Android reports a native crash in its own log, not on the process's stderr.
fn run_with_tombstone(device: &Device, command: &[String], limit: Duration, stop: &Stop) -> Result<Finished> {
    let announce = ["sh".to_owned(), "-c".to_owned(), format!(r#"echo {PID_MARK}$$ >&2; exec "$0" "$@""#)];
    let mut finished = device.run(&[&announce, command].concat(), limit, stop)?;
    let Some((pid, rest)) = finished.stderr.strip_prefix(PID_MARK).and_then(|said| said.split_once('\n'))
    else {
        return Ok(finished);
    };
    let report = if matches!(finished.ending, Ending::Signalled(_)) {
        tombstone(device, pid, stop)?
    } else {
        String::new()
    };
    finished.stderr = format!("{rest}{report}");
    Ok(finished)
}

/// Android's last report of a crash of the process with this id or name, which is empty if there is none.
pub(super) fn tombstone(device: &Device, process: &str, stop: &Stop) -> Result<String> {
    let log = device.run(&["logcat", "-d", "-b", "crash", "-v", "raw"], SHORT_LIMIT, stop)?.stdout;
    Ok(super::crash::tombstone_of(&log, process).unwrap_or_default().to_owned())
}
