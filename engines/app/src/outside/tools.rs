//! Each outside fuzzer's files, command line and results.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use drover_common::refuse;
use drover_common::store::check_name;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

const STOAT_SCRIPT: &str = "run_stoat_testing.rb";

const PLACEHOLDERS: [&str; 8] = ["serial", "package", "apk", "out", "seconds", "minutes", "seed", "port"];
/// A shell's `${name}` is none.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\$?)\{([a-z]+)\}").expect("a valid pattern"));

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Tool {
    Monkey,
    Ape,
    Fastbot2,
    /// The folder of its script, which is the same on every worker.
    Stoat(PathBuf),
    Other {
        name: String,
        words: Vec<String>,
        folder: Option<PathBuf>,
    },
}

/// One start of a tool.
pub(super) struct Start<'a> {
    pub serial: &'a str,
    pub package: &'a str,
    pub apk: &'a Path,
    pub out: &'a Path,
    pub time: Duration,
    pub seed: u64,
    /// A free port of the worker.
    pub port: u16,
}

pub(super) enum Launch {
    OnDevice(Vec<String>),
    OnWorker { words: Vec<String>, folder: PathBuf },
}

impl Start<'_> {
    fn minutes(&self) -> u64 {
        self.time.as_secs().div_ceil(60).max(1)
    }

    fn value(&self, placeholder: &str) -> String {
        match placeholder {
            "serial" => self.serial.to_owned(),
            "package" => self.package.to_owned(),
            "apk" => self.apk.display().to_string(),
            "out" => self.out.display().to_string(),
            "seconds" => self.time.as_secs().max(1).to_string(),
            "minutes" => self.minutes().to_string(),
            "seed" => self.seed.to_string(),
            _ => self.port.to_string(),
        }
    }

    fn fill(&self, word: &str) -> String {
        let value =
            |found: &Captures| if found[1].is_empty() { self.value(&found[2]) } else { found[0].to_owned() };
        PLACEHOLDER.replace_all(word, value).into_owned()
    }

    fn words(&self, line: &str) -> Vec<String> {
        line.split_whitespace().map(|word| self.fill(word)).collect()
    }
}

impl Tool {
    pub(super) fn is_known(name: &str) -> bool {
        ["monkey", "ape", "fastbot2", "stoat"].contains(&&*name.to_lowercase())
    }

    pub(super) fn new(name: &str, command: Option<&str>, folder: Option<PathBuf>) -> Result<Self> {
        if let Some(command) = command {
            check_name("tool", name)?;
            let Some(words) = shlex::split(command).filter(|words| !words.is_empty()) else {
                refuse!("--command is empty, or has a quote that is not closed");
            };
            let mut used = PLACEHOLDER.captures_iter(command).filter(|found| found[1].is_empty());
            if let Some(unknown) = used.find(|found| !PLACEHOLDERS.contains(&&found[2])) {
                refuse!("--command has {}, which is none of {{{}}}", &unknown[0], PLACEHOLDERS.join("}, {"));
            }
            return Ok(Self::Other { name: name.to_owned(), words, folder });
        }
        Ok(match (&*name.to_lowercase(), folder) {
            ("monkey", _) => Self::Monkey,
            (_, None) => refuse!("name the folder with your copy of {name}, with --tool"),
            ("ape", _) => Self::Ape,
            ("fastbot2", _) => Self::Fastbot2,
            (_, Some(folder)) => {
                let mut places = ["", "bin", "Stoat/bin"].into_iter().map(|below| folder.join(below));
                let Some(bin) = places.find(|bin| bin.join(STOAT_SCRIPT).is_file()) else {
                    refuse!("{} has no bin/{STOAT_SCRIPT}", folder.display());
                };
                Self::Stoat(bin)
            }
        })
    }

    /// As Themis's scripts know it.
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Monkey => "monkey",
            Self::Ape => "ape",
            Self::Fastbot2 => "fastbot",
            Self::Stoat(_) => "stoat",
            Self::Other { name, .. } => name,
        }
    }

    /// The files of the user's copy that go on the device, and their paths there.
    pub(super) fn files(&self, folder: Option<&Path>) -> Result<Vec<(PathBuf, String)>> {
        let folder = folder.unwrap_or(Path::new(""));
        let file =
            |name: &str, to: &str| (folder.join(name), format!("{to}/{}", name.trim_start_matches("libs/")));
        Ok(match self {
            Self::Ape => vec![file("ape.jar", "/data/local/tmp")],
            Self::Fastbot2 => {
                let jars =
                    ["monkeyq.jar", "framework.jar", "fastbot-thirdpart.jar"].map(|jar| file(jar, "/sdcard"));
                let abis = ["arm64-v8a", "armeabi-v7a", "x86", "x86_64"];
                let libraries =
                    abis.map(|abi| file(&format!("libs/{abi}/libfastbot_native.so"), "/data/local/tmp"));
                let libraries: Vec<_> =
                    libraries.into_iter().filter(|(library, _)| library.is_file()).collect();
                if libraries.is_empty() {
                    refuse!("{} has no libs/ABI/libfastbot_native.so", folder.display());
                }
                jars.into_iter().chain(libraries).collect()
            }
            _ => Vec::new(),
        })
    }

    pub(super) fn launch(&self, start: &Start) -> Launch {
        const MAIN: &str =
            "com.android.commands.monkey.Monkey -p {package} -s {seed} --running-minutes {minutes}";
        let on_device = |line: &str| Launch::OnDevice(start.words(line));
        match self {
            Self::Monkey => on_device(
                "monkey -p {package} -s {seed} -v --throttle 200 --ignore-crashes --ignore-timeouts \
                 --ignore-security-exceptions --ignore-native-crashes 1000000000",
            ),
            Self::Ape => on_device(&format!(
                "env CLASSPATH=/data/local/tmp/ape.jar app_process /data/local/tmp/ {MAIN} --ape sata -v"
            )),
            Self::Fastbot2 => on_device(&format!(
                "env CLASSPATH=/sdcard/monkeyq.jar:/sdcard/framework.jar:/sdcard/fastbot-thirdpart.jar \
                 app_process /system/bin {MAIN} --agent reuseq --throttle 200 -v -v"
            )),
            Self::Stoat(folder) => {
                // Themis gives the model one hour of six.
                let model = (start.time.as_secs() / 6).max(1);
                let sampling = start.time.as_secs().saturating_sub(model).max(1);
                // Stoat kills each adb and each Stoat that it sees, so it gets a list of processes of its own.
                // Told that its device is real, it boots no emulator.
                let line = format!(
                    "unshare --user --map-current-user --pid --fork --mount-proc --kill-child ruby {STOAT_SCRIPT} \
                     --app_dir {{apk}} --real_device_serial {{serial}} --stoat_port {{port}} \
                     --model_time {model}s --mcmc_time {sampling}s --disable_auto_install"
                );
                Launch::OnWorker { words: start.words(&line), folder: folder.clone() }
            }
            Self::Other { words, folder, .. } => Launch::OnWorker {
                words: words.iter().map(|word| start.fill(word)).collect(),
                folder: folder.as_deref().unwrap_or(start.out).to_owned(),
            },
        }
    }

    /// Whether it was told just when to end, and so may be left to write its results.
    pub(super) fn ends_itself(&self, start: &Start) -> bool {
        let is_in_minutes = start.time.as_secs() == start.minutes() * 60;
        match self {
            Self::Monkey => false,
            Self::Ape | Self::Fastbot2 => is_in_minutes,
            Self::Stoat(_) => true,
            Self::Other { words, .. } => words
                .iter()
                .any(|word| word.contains("{seconds}") || is_in_minutes && word.contains("{minutes}")),
        }
    }

    /// The files and folders on the device in which it leaves its results.
    pub(super) fn results(&self, start: &Start) -> Vec<String> {
        match self {
            Self::Ape => start.words("/sdcard/sata-{package}-ape-sata-running-minutes-{minutes}"),
            Self::Fastbot2 => {
                start.words("/sdcard/crash-dump.log /sdcard/oom-traces.log /sdcard/fastbot_{package}.fbm")
            }
            _ => Vec::new(),
        }
    }
}
