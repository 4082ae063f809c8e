//! Java stack traces.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Packages that apps bundle but did not write.
const LIBRARIES: [&str; 17] = [
    "android.",
    "androidx.",
    "com.actionbarsherlock.",
    "com.bumptech.",
    "com.google.android.",
    "com.google.common.",
    "com.google.firebase.",
    "com.google.gson.",
    "com.squareup.",
    "dagger.",
    "io.reactivex.",
    "j$.",
    "kotlin",
    "okhttp3.",
    "okio.",
    "retrofit2.",
    "rx.",
];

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
    pub fn is_apps_own(&self) -> bool {
        self.in_apk && !is_library(&self.class)
    }

    pub fn name(&self) -> String {
        format!("{}.{}", self.class, self.method)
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
                let line = frame.line.map(|line| format!(":{line}")).unwrap_or_default();
                writeln!(
                    f,
                    "\tat {}({}{line})",
                    frame.name(),
                    frame.file.as_deref().unwrap_or("Unknown Source")
                )?;
            }
        }
        Ok(())
    }
}
