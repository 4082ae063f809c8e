//! One Android version, linked with our agent and ready to host apps; and apps converted for it. All is cached.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use drover_common::blob::{Blobs, Digest};
use drover_common::engine::Stop;
use drover_common::{cache, refuse};
use include_dir::{Dir, File, include_dir};
use itertools::Itertools;
use regex::Regex;
use zip::ZipArchive;

use super::downloads;
use super::java::{self, EXPORTS, Java, class_path};
use crate::app::App;
use crate::trace;

static AGENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../agents/device/drover");

/// Translating takes long and depends on little, so it is kept when the rest of the agent changes.
const TRANSLATOR: [&str; 2] = ["convert/Translate.java", "convert/InlinedConstructors.java"];

static COMMON_CLASSES: LazyLock<Regex> = LazyLock::new(|| {
    let android = "animation|database|graphics|preference|text|transition|util|view|widget|content/res";
    let pattern = format!("^(android/({android})|com/android/internal/(policy|view|widget))/(\\w+/)?[^/]+$");
    Regex::new(&pattern).expect("a valid pattern")
});

#[rustfmt::skip]
const DEVICE_FLAGS: [&str; 21] = [
    // ART loads a missing class only when it is used, where the verifier would refuse its user at once.
    "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
    "-XX:-OmitStackTraceInFastThrow", "-XX:-DontCompileHugeMethods", "-XX:+UseTransparentHugePages",
    // Robolectric loads Android's native libraries, and Android's own classes use Unsafe.
    "--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow",
    "-Xms128m", "-Xmn64m", "-Xmx512m", "-XX:MetaspaceSize=96m", "-XX:ReservedCodeCacheSize=160m", "-XX:CICompilerCount=1",
    // The app sees the same phone on every host.
    "-XX:ActiveProcessorCount=4", "-Duser.timezone=UTC", "-Duser.language=en", "-Duser.country=US", "-Duser.name=app",
    "-Duser.home=/proc/self/cwd", "-Djava.io.tmpdir=/proc/self/cwd/data", "-Djava.awt.headless=true",
];

#[derive(Clone)]
pub(super) struct Runtime {
    pub java: Java,
    pub sdk: u32,
    android: PathBuf,
    libraries: Vec<PathBuf>,
    native: PathBuf,
    /// What the linker wrote.
    linked: PathBuf,
    key: String,
}

/// The cached folders of an app.
pub(super) struct Installed {
    apks: PathBuf,
    pub converted: PathBuf,
}

impl Runtime {
    pub(super) fn prepare(sdk: u32, stop: &Stop) -> Result<Self> {
        let java = Java::find()?;
        let android = downloads::jars(&format!("android-{sdk}"), stop)?.pop().context("no Android jar")?;
        let (shadows, libraries) = (downloads::jars("shadows", stop)?, downloads::jars("libraries", stop)?);
        let native = downloads::native_runtime(stop)?;
        let sources = sources(&AGENT);
        let inputs: Vec<_> = [&android].into_iter().chain(&shadows).chain(&libraries).collect();
        let names: Vec<_> = inputs.iter().map(|jar| jar.file_name()).collect();
        let key = digest(&sources, format!("{} {names:?}", java.version));
        let linked = cache::folder(&format!("android-{sdk}-{key}"), |folder| {
            tracing::info!("preparing Android (API {sdk}) for the jvm device, once");
            let classes = compile(&java, &sources, &inputs, folder, stop)?;
            let mut link = java.command();
            link.args(EXPORTS)
                .args(["-Xmn256m", "-cp"])
                .arg(class_path([&classes].into_iter().chain(inputs))?);
            link.args(["drover.link.Link", &sdk.to_string()])
                .args([folder, &classes, &android])
                .args(&shadows);
            java::run("linking Android", link, stop)
        })?;
        Ok(Self { java, sdk, android, libraries, native, linked, key })
    }

    fn jars(&self) -> Vec<PathBuf> {
        let first =
            [self.linked.join("classes.jar"), self.linked.join("framework.jar"), self.android.clone()];
        first.into_iter().chain(self.libraries.iter().cloned()).collect()
    }

    /// A JVM in the sandbox with the device's class path.
    fn confined(&self, inputs: &[&Path], folder: &Path) -> Result<Command> {
        let jars = self.jars();
        let own = [&self.linked, &self.native].into_iter().chain(&jars).map(PathBuf::as_path);
        let mut command =
            self.java.confined(&own.chain(inputs.iter().copied()).collect::<Vec<_>>(), folder)?;
        command.arg("-cp").arg(class_path(&jars)?);
        Ok(command)
    }

    /// The converters read what a stranger wrote, so they too run in the sandbox.
    pub(super) fn install(&self, app: &App, blobs: &dyn Blobs, stop: &Stop) -> Result<Installed> {
        let translator: Vec<_> = TRANSLATOR.iter().filter_map(|path| AGENT.get_file(path)).collect();
        let name = format!("app-{}", digest(&translator, format!("{:?}", app.apks)));
        // An error with a cause is the machinery's, such as a JVM that did not start.
        let convert = |command| match java::run("converting it", command, stop) {
            Err(error) if stop.check().is_ok() && error.source().is_none() => {
                refuse!("{} cannot run on the jvm device: {error}", app.package)
            }
            other => other,
        };
        let translated = cache::folder(&name, |folder| {
            tracing::info!("converting {} for the jvm device, once", app.package);
            fs::create_dir(folder.join("apks"))?;
            let mut translate = self.confined(&[], folder)?;
            translate.args(["-Xmn192m", "-Xmx3g", "-Xss16m", "drover.convert.Translate", "translated.jar"]);
            for (index, apk) in app.apks.iter().enumerate() {
                let file =
                    if index == 0 { "apks/base.apk".to_owned() } else { format!("apks/split{index}.apk") };
                fs::write(folder.join(&file), blobs.get(apk)?)?;
                translate.arg(file);
            }
            convert(translate)
        })?;
        let converted = cache::folder(&format!("{name}-{}", self.key), |folder| {
            let mut adapt = self.confined(&[&translated], folder)?;
            adapt.args(["-Xmn128m", "-Xmx2g", "drover.convert.Adapt", "."]);
            adapt.args([&translated.join("translated.jar"), &self.linked.join("classes.jar"), &self.android]);
            adapt.args(trace::LIBRARIES);
            convert(adapt)
        })?;
        Ok(Installed { apks: translated.join("apks"), converted })
    }

    /// The device for an app, with `folder` as its storage.
    pub(super) fn device(&self, app: &Installed, archive: Archive, folder: &Path) -> Result<Command> {
        let shared = self.archive_folder()?;
        let mut command = self.confined(&[&app.apks, &app.converted, &shared], folder)?;
        let (kernel, jdk) = (self.linked.join("kernel.jar"), self.linked.join("jdk"));
        command.args(EXPORTS).args(DEVICE_FLAGS).arg(self.boot_class_path());
        command.arg(format!("-javaagent:{}={}", kernel.display(), jdk.display()));
        command.arg(match archive {
            Archive::Use => format!("-XX:SharedArchiveFile={}", shared.join("classes.jsa").display()),
            Archive::Learn => "-XX:DumpLoadedClassList=loaded.txt".to_owned(),
        });
        command.args(["drover.Main", &self.sdk.to_string()]);
        command.args([&self.android, &self.native, &app.apks, &app.converted]);
        Ok(command)
    }

    fn boot_class_path(&self) -> String {
        format!("-Xbootclasspath/a:{}", self.linked.join("kernel.jar").display())
    }

    fn archive_name(&self) -> String {
        // An archive is tied to the paths of its jars, so a cache that was moved needs another.
        format!(
            "android-{}-{}-classes-{}",
            self.sdk,
            self.key,
            Digest::of(self.linked.as_os_str().as_encoded_bytes()).short()
        )
    }

    fn archive_folder(&self) -> Result<PathBuf> {
        Ok(cache::root()?.join(self.archive_name()))
    }

    /// Makes the archive of parsed classes that shortens the start, unless it is there. `learn` returns the list
    /// that a run with [`Archive::Learn`] wrote. An app can add only names to it, and the classes come from our jars.
    pub(super) fn share_classes(&self, learn: impl FnOnce() -> Result<Vec<u8>>, stop: &Stop) -> Result<()> {
        cache::folder(&self.archive_name(), |folder| {
            let loaded = String::from_utf8_lossy(&learn()?).into_owned();
            let lines = loaded.lines().filter(|line| !line.contains("source:"));
            let names =
                lines.map(
                    |line| if line.starts_with('@') { line } else { line.split(' ').next().unwrap_or(line) },
                );
            // Other apps than this one use other widgets.
            let framework = ZipArchive::new(fs::File::open(self.linked.join("framework.jar"))?)?;
            let common =
                framework.file_names().flatten().filter(|file| COMMON_CLASSES.is_match(file)).collect_vec();
            let names = names.chain(common.iter().filter_map(|file| file.strip_suffix(".class")));
            fs::write(folder.join("classes.txt"), names.unique().join("\n") + "\n")?;
            let mut dump = self.confined(&[], folder)?;
            dump.arg(self.boot_class_path()).args(["-Xshare:dump", "-Xmx512m", "-Xlog:disable"]);
            dump.args(["-XX:SharedClassListFile=classes.txt", "-XX:SharedArchiveFile=classes.jsa"]);
            if let Err(error) = java::run("archiving classes", dump, stop) {
                stop.check()?;
                tracing::warn!("the jvm device will start more slowly: {error}");
            }
            Ok(())
        })?;
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Archive {
    Use,
    Learn,
}

fn sources(folder: &'static Dir) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(sources)).collect()
}

fn digest(sources: &[&File], rest: String) -> String {
    let texts = sources.iter().map(|source| source.contents());
    Digest::of(texts.chain([rest.as_bytes()]).collect::<Vec<_>>().concat()).short()
}

fn compile(java: &Java, sources: &[&File], jars: &[&PathBuf], folder: &Path, stop: &Stop) -> Result<PathBuf> {
    let build = tempfile::tempdir_in(folder)?;
    let mut javac = java.command();
    javac.current_dir(&build).args([
        "-m",
        "jdk.compiler/com.sun.tools.javac.Main",
        "-proc:none",
        "-nowarn",
        "-d",
        "classes",
    ]);
    // Linking string concatenations would cost every start some 100 ms.
    javac.args(EXPORTS).args(["-XDstringConcat=inline", "-cp"]).arg(class_path(jars)?);
    for source in sources {
        let file = build.path().join(source.path());
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(&file, source.contents())?;
        javac.arg(file);
    }
    java::run("compiling the device's agent", javac, stop)?;
    let mut jar = java.command();
    jar.current_dir(&build).args([
        "-m",
        "jdk.jartool/sun.tools.jar.Main",
        "cf0M",
        "../classes.jar",
        "-C",
        "classes",
        ".",
    ]);
    java::run("packing the device's agent", jar, stop)?;
    Ok(folder.join("classes.jar"))
}
