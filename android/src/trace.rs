//! Java stack traces.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use drover_common::{input, refuse};
use serde::{Deserialize, Serialize};

use crate::logcat::{self, Crash};

/// Stands for the exception in a hang's trace.
pub(crate) const HANG: &str = "ANR";
const MAX_MIB: u64 = 64;

/// Packages that apps bundle but did not write.
pub(crate) const LIBRARIES: [&str; 25] = [
    "android.",
    "androidx.",
    "butterknife.",
    "com.actionbarsherlock.",
    "com.bumptech.",
    "com.fasterxml.",
    "com.google.android.",
    "com.google.common.",
    "com.google.firebase.",
    "com.google.gson.",
    "com.google.protobuf.",
    "com.squareup.",
    "dagger.",
    "de.greenrobot.",
    "io.reactivex.",
    "j$.",
    "kotlin",
    "okhttp3.",
    "okio.",
    "org.acra.",
    "org.apache.",
    "org.greenrobot.",
    "org.slf4j.",
    "retrofit2.",
    "rx.",
];

/// Packages that come with Android, apart from the libraries among them.
const PLATFORM: [&str; 17] = [
    "android.",
    "com.android.i18n.",
    "com.android.icu.",
    "com.android.internal.",
    "com.android.okhttp.",
    "com.android.org.",
    "com.android.server.",
    "com.android.webview.",
    "dalvik.",
    "java.",
    "javax.",
    "jdk.",
    "libcore.",
    "org.apache.harmony.",
    "org.chromium.",
    "org.json.",
    "sun.",
];
const NOT_PLATFORM: [&str; 3] = ["android.arch.", "android.databinding.", "android.support."];

/// Whether a class of an APK, or a method given with its class, is of a well-known library.
pub fn is_library(name: &str) -> bool {
    LIBRARIES.iter().any(|package| name.starts_with(package))
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub class: String,
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub in_apk: bool,
}

impl Frame {
    /// Only the class's name tells whether it is in the APK.
    pub(crate) fn of(class: &str, method: &str) -> Self {
        let is_in = |packages: &[&str]| packages.iter().any(|package| class.starts_with(package));
        let in_apk = !is_in(&PLATFORM) || is_in(&NOT_PLATFORM);
        Self { class: class.to_owned(), method: method.to_owned(), file: None, line: None, in_apk }
    }

    /// Reads `at a.B.run(B.java:12)`. Crash reporters put a space before the bracket, and a JVM a module first.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (name, place) = text.strip_prefix("at")?.strip_prefix(char::is_whitespace)?.split_once('(')?;
        let name = Some(name.trim()).filter(|name| !name.contains(' '))?;
        let (class, method) = name.rsplit_once('.')?;
        let class = class.rsplit('/').find(|part| part.contains('.')).unwrap_or(class);
        let (place, _) = place.split_once(')')?;
        let (file, line) =
            place.split_once(':').map_or((place, None), |(file, line)| (file, line.parse().ok()));
        let is_named = !["", "Unknown Source", "unavailable"].contains(&file) && !file.starts_with("Native ");
        Some(Self { file: is_named.then(|| file.to_owned()), line, ..Self::of(class, method) })
    }

    pub fn is_apps_own(&self) -> bool {
        self.in_apk && !is_library(&self.class)
    }

    pub fn name(&self) -> String {
        format!("{}.{}", self.class, self.method)
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}({}{line})", self.name(), self.file.as_deref().unwrap_or("Unknown Source"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub exception: String,
    pub message: String,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

/// An exception and its causes, outermost first. For a hang, one cause with the main thread's frames.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub thread: String,
    pub causes: Vec<Cause>,
}

impl Trace {
    /// The crash in a text that a person pasted or saved: its first fatal one, or else its first trace.
    pub fn parse(text: &str) -> Option<Self> {
        let worth = |crash: &Crash| (crash.trace.frames().next().is_none(), !crash.is_fatal);
        logcat::crashes(text).into_iter().min_by_key(worth).map(|crash| crash.trace)
    }

    /// The same, of a file.
    pub fn read(file: &Path) -> Result<Self> {
        match Self::parse(&input::log(file, MAX_MIB)?) {
            Some(trace) => Ok(trace),
            None => refuse!(
                "{} has no stack trace: that is an exception's name, and lines that start with `at`",
                file.display()
            ),
        }
    }

    pub fn is_hang(&self) -> bool {
        self.root().exception == HANG
    }

    pub fn root(&self) -> &Cause {
        self.causes.last().expect("a trace has an exception")
    }

    /// The frames of all causes, starting with the root's innermost.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.causes.iter().rev().flat_map(|cause| &cause.frames)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Thread: {}", self.thread)?;
        for (index, Cause { exception, message, frames }) in self.causes.iter().enumerate() {
            let lead = if index == 0 { "" } else { "Caused by: " };
            writeln!(f, "{lead}{exception}{}{message}", if message.is_empty() { "" } else { ": " })?;
            for frame in frames {
                writeln!(f, "\tat {frame}")?;
            }
        }
        Ok(())
    }
}
