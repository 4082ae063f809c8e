//! How a service fails, and the files that show it again.

use anyhow::Result;
use drover_android::logcat::{self, Crash};
use drover_android::trace::{Frame, Trace};
use drover_common::blob::{Blobs, Digest, Files};
use drover_common::finding::FailureKind;
use drover_common::outcome::Failure;
use drover_common::process::shell_words;
use drover_common::wire::{self, Payload};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::phone::{Session, framed};
use crate::value::Call;

const REPLAY: &str = include_str!("../../../agents/service/replay.sh");

/// Code that fails on behalf of its caller.
const LIBRARIES: [&str; 7] =
    ["java.", "sun.", "libcore.", "dalvik.", "android.", "com.android.internal.", "drover."];
/// A death in one of these counts too, since services pass work on to them.
const SYSTEM_PROCESSES: [&str; 4] = ["system_server", "com.android.", "/system/", "/vendor/"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// With the stack that the log has.
    Crash(Trace),
    /// Android says that a process does not respond.
    NotResponding(String),
    /// A line at the log's highest level: its tag and its first words.
    FatalLine(String),
    /// The process has ended, and the log does not say why.
    Death,
    /// A call of this method has not returned.
    Hang(String),
    Reboot,
}

impl Symptom {
    /// The first failure of the process `pid`, or of the system.
    pub(crate) fn in_log(log: &str, pid: u32) -> Option<Self> {
        let matters = |crash: &Crash| {
            let process = crash.process.as_deref().unwrap_or_default();
            crash.is_fatal
                && (crash.pid == Some(pid) || SYSTEM_PROCESSES.iter().any(|start| process.starts_with(start)))
        };
        match logcat::crashes(log).into_iter().find(matters) {
            Some(crash) if crash.kind == FailureKind::Hang => {
                Some(Self::NotResponding(crash.process.unwrap_or_default()))
            }
            Some(crash) => Some(Self::Crash(crash.trace)),
            None => log.lines().find_map(|line| fatal_line(line, pid)),
        }
    }

    /// `method` is that of the last call, for the symptoms that name no place.
    fn describe(&self, service: &str, method: &str) -> String {
        match self {
            Self::Crash(trace) => {
                let exception = trace.root().exception.rsplit('.').next().unwrap_or_default();
                format!("{exception} in {}", place(trace).unwrap_or_else(|| service.to_owned()))
            }
            Self::NotResponding(process) => format!("{process} stops responding after a call of {service}"),
            Self::FatalLine(start) => format!("{service} logs a fatal error, {start}"),
            Self::Death => format!("{service} dies after {method}"),
            Self::Hang(method) => format!("{service} hangs in {method}"),
            Self::Reboot => format!("the device reboots after {service}.{method}"),
        }
    }
}

/// In logcat's threadtime format. What follows the first words may be a call's own text.
fn fatal_line(line: &str, pid: u32) -> Option<Symptom> {
    let (header, message) = line.split_once(": ")?;
    let [_, _, process, _, "F", ref tag @ ..] = header.split_whitespace().collect_vec()[..] else {
        return None;
    };
    let words = message.split(' ').take_while(|word| word.chars().all(char::is_alphabetic)).take(4).join(" ");
    (process.parse() == Ok(pid)).then(|| Symptom::FatalLine(format!("{}: {words}", tag.join(" "))))
}

/// With the line, because one method of a service often has several bugs of one kind.
fn place(trace: &Trace) -> Option<String> {
    let is_own = |frame: &&Frame| !LIBRARIES.iter().any(|start| frame.class.starts_with(start));
    if trace.root().exception.ends_with("StackOverflowError") {
        // The stack may end anywhere in the cycle.
        return trace.frames().filter(is_own).map(Frame::name).duplicates().min();
    }
    let frame = trace.frames().find(is_own).or(trace.frames().next())?;
    Some(frame.name() + &frame.line.map(|line| format!(":{line}")).unwrap_or_default())
}

/// One failure.
#[derive(Clone)]
pub(crate) struct Sighting {
    pub symptom: Symptom,
    pub log: String,
    /// All since the process started, or the latest of them.
    pub calls: Vec<Call>,
}

/// What triage needs.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recording {
    pub service: String,
    pub calls: Digest,
    pub reboots: bool,
}

impl Sighting {
    pub(crate) fn title(&self, service: &str) -> String {
        self.symptom.describe(service, self.calls.last().map_or("its start", Call::name))
    }

    /// The same for all failures that may be one bug, whichever call came last.
    pub(crate) fn likeness(&self) -> String {
        self.symptom.describe("", "")
    }

    pub(crate) fn failure(&self, test: String, session: &Session, blobs: &dyn Blobs) -> Result<Failure> {
        let service = session.wish.service.clone();
        let hangs = matches!(self.symptom, Symptom::Hang(_) | Symptom::NotResponding(_));
        let (title, calls) = (self.title(&service), blobs.put(&wire::encode(&self.calls))?);
        Ok(Failure {
            test,
            kind: if hangs { FailureKind::Hang } else { FailureKind::Crash },
            signature: format!("service: {title}"),
            title,
            target: session.wish.serial.clone(),
            files: self.files("original", session, blobs)?,
            replay: Payload::of(&Recording { service, calls, reboots: self.symptom == Symptom::Reboot }),
        })
    }

    /// `replay.sh` makes the calls of the case in `folder`.
    pub(crate) fn files(&self, folder: &str, session: &Session, blobs: &dyn Blobs) -> Result<Files> {
        let request = |call: &Call| {
            let mut request = Vec::new();
            call.write(b'C', &mut request);
            framed(&request)
        };
        let mark =
            if let Symptom::FatalLine(start) = &self.symptom { start.split(": ").last() } else { None };
        let settings = format!(
            "service={} case={folder} limit={} fatal={}",
            shell_words([&session.wish.service]),
            session.wish.call_limit.as_millis(),
            shell_words([mark.map(|words| format!(" F .*: {words}")).unwrap_or_default()]),
        );
        let files = [
            (
                format!("{folder}/calls.txt"),
                self.calls.iter().map(|call| format!("{call}\n")).collect::<String>().into(),
            ),
            (format!("{folder}/.calls"), self.calls.iter().flat_map(request).collect()),
            (format!("{folder}/device.log"), self.log.clone().into_bytes()),
            (".agent.dex".to_owned(), session.phone.dex.clone()),
            (
                "replay.sh".to_owned(),
                REPLAY.replace("service='' case='' limit='' fatal=''", &settings).into(),
            ),
        ];
        files.into_iter().map(|(path, bytes)| Ok((path, blobs.put(&bytes)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn title(lines: &[&str], pid: u32) -> Option<String> {
        let log: String =
            lines.iter().map(|line| format!("03-01 10:00:00.000   812   840 {line}\n")).collect();
        Symptom::in_log(&log, pid).map(|symptom| symptom.describe("alarm", "set"))
    }

    #[test]
    fn a_title_names_the_services_own_code_and_none_of_the_input() {
        let crash = [
            "E AndroidRuntime: *** FATAL EXCEPTION IN SYSTEM PROCESS: android.bg",
            "E AndroidRuntime: java.lang.NumberFormatException: For input string: \"x7\"",
            "E AndroidRuntime: \tat java.lang.Integer.parseInt(Integer.java:608)",
            "E AndroidRuntime: \tat com.android.server.Alarms.parse(Alarms.java:31)",
        ];
        assert_eq!(
            title(&crash, 812).unwrap(),
            "NumberFormatException in com.android.server.Alarms.parse:31"
        );
        let fatal = ["F Alarms  : Impossible state 7731"];
        assert_eq!(title(&fatal, 812).unwrap(), "alarm logs a fatal error, Alarms: Impossible state");
        assert_eq!(title(&fatal, 900), None, "another process's");
        assert_eq!(
            title(&["E Alarms: grade F given", "E Binder: java.lang.IllegalStateException"], 812),
            None
        );
    }
}
