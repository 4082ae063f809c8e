//! What a log says of its processes: their names, and when they ended.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::Sighting;
use super::line::Line;

/// An app's own handler of uncaught exceptions logs the trace and ends the process within so many seconds.
const LAST_WORDS_SECONDS: f64 = 2.0;
/// The same in lines of the log, for the formats that have no time.
const LAST_WORDS_LINES: usize = 10;

/// Android 5.1 and later, the versions before, and the lines about an end.
static LIFE: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^Start proc (?<pid>\d+):(?<name>[^/ ]+)",
        r"^Start proc (?<name>\S+) .* pid=(?<pid>\d+)",
        r"^Process (?<name>\S+) \(pid (?<pid>\d+)\) (?<died>has died)",
        r"^Killing (?<pid>\d+):(?<name>[^/ ]+)(?<killed>/)",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

#[derive(Default)]
pub(super) struct Processes {
    /// Ids are used again, so each has its names by line.
    names: HashMap<u32, Vec<(usize, String)>>,
    ends: Vec<Ending>,
}

struct Ending {
    pid: u32,
    line: usize,
    seconds: Option<f64>,
    /// False if the system ended the process.
    is_its_own: bool,
}

impl Processes {
    pub(super) fn note(&mut self, line: &Line) {
        let mut end = |pid, is_its_own| {
            self.ends.push(Ending { pid, line: line.number, seconds: line.seconds(), is_its_own });
        };
        match (line.source.tag, line.source.pid) {
            ("ActivityManager", _) if line.text.starts_with(['S', 'P', 'K']) => {
                let Some(parts) = LIFE.iter().find_map(|pattern| pattern.captures(line.text)) else { return };
                let Ok(pid) = parts["pid"].parse() else { return };
                let has_died = parts.name("died").is_some();
                if has_died || parts.name("killed").is_some() {
                    end(pid, has_died);
                }
                self.names.entry(pid).or_default().push((line.number, parts["name"].to_owned()));
            }
            ("Process", Some(pid)) if line.text == format!("Sending signal. PID: {pid} SIG: 9") => {
                end(pid, true);
            }
            ("AndroidRuntime", Some(pid)) if line.text.starts_with("VM exiting with result") => {
                end(pid, true);
            }
            _ => {}
        }
    }

    /// Names the processes, and takes a logged trace as fatal if it was its process's last words.
    pub(super) fn complete(mut self, found: &mut [Sighting]) {
        for Sighting { crash, .. } in &*found {
            if let (Some(pid), Some(name)) = (crash.pid, &crash.process) {
                self.names.entry(pid).or_default().push((crash.line, name.clone()));
            }
        }
        self.names.values_mut().for_each(|names| names.sort());
        for Sighting { crash, .. } in found.iter_mut().filter(|sighting| sighting.crash.process.is_none()) {
            let names = crash.pid.and_then(|pid| self.names.get(&pid));
            let latest =
                |names: &[(usize, _)]| names.partition_point(|(line, _)| *line <= crash.line).max(1) - 1;
            crash.process = names.map(|names| names[latest(names)].1.clone());
        }

        let mut living: HashMap<u32, Vec<usize>> = HashMap::new();
        let mut next = 0;
        for end in &self.ends {
            while let Some(sighting) = found.get(next).filter(|sighting| sighting.crash.line < end.line) {
                sighting.crash.pid.into_iter().for_each(|pid| living.entry(pid).or_default().push(next));
                next += 1;
            }
            let logged = living.remove(&end.pid).unwrap_or_default();
            let is_explained = logged.iter().any(|index| found[*index].crash.is_fatal);
            if let Some(last) = logged.last().filter(|_| end.is_its_own && !is_explained) {
                let last = &mut found[*last];
                let is_soon = match (last.seconds, end.seconds) {
                    (Some(logged), Some(ended)) => (0.0..=LAST_WORDS_SECONDS).contains(&(ended - logged)),
                    _ => end.line <= last.last_line + LAST_WORDS_LINES,
                };
                last.crash.is_fatal = is_soon && last.is_error;
            }
        }
    }
}
