//! Follows the errors in a device's log.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::Result;
use drover_android::Device;
use drover_common::engine::Stop;

use super::PATIENCE;

/// A failure's report is in the last few lines.
const MAX_BYTES: usize = 1 << 20;
/// What a line of a failure has. Whose failure it is, is found out later.
const ALARMS: [&str; 3] = [" F ", "FATAL EXCEPTION", "ANR in "];

#[derive(Default)]
pub(super) struct Log {
    logcat: Option<UnixStream>,
    text: String,
}

impl Log {
    /// Whether something that looks like a failure has been logged since the last look.
    pub(super) fn has_alarm(&mut self) -> bool {
        let line_start = self.read();
        ALARMS.iter().any(|alarm| self.text[line_start..].contains(alarm))
    }

    /// Returns where the first line with news starts.
    fn read(&mut self) -> usize {
        if self.text.len() > MAX_BYTES {
            self.text.drain(..self.text.ceil_char_boundary(MAX_BYTES / 2));
        }
        let start = self.text.rfind('\n').map_or(0, |end| end + 1);
        let mut news = Vec::new();
        // It fails once it would have to wait, and so succeeds only when logcat has ended.
        self.logcat.take_if(|logcat| logcat.read_to_end(&mut news).is_ok());
        self.text += &String::from_utf8_lossy(&news);
        start
    }

    /// All that was logged from the last time up to now. It logs a mark, and reads until that comes back.
    pub(super) fn take(&mut self, device: &Device, stop: &Stop) -> Result<String> {
        let (mark, started) = (format!("mark-{:x}", rand::random::<u64>()), Instant::now());
        self.read();
        let is_new = self.logcat.is_none();
        if is_new {
            let logcat = device.connect(&[
                "logcat",
                "-b",
                "main,system,crash",
                "-v",
                "threadtime",
                "-T",
                "1",
                "*:E",
            ])?;
            self.logcat.insert(logcat).set_nonblocking(true)?;
        }
        // A logcat that is still starting may miss it.
        while started.elapsed() < PATIENCE {
            device.output(&["log", "-p", "e", "-t", "drover", &mark], stop)?;
            for _ in 0..200 {
                self.read();
                if let Some(at) = self.text.find(&mark) {
                    let taken: String =
                        self.text.drain(..self.text[..at].rfind('\n').map_or(0, |end| end + 1)).collect();
                    return Ok(if is_new { String::new() } else { taken });
                }
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        Err(device.broken("logcat does not show what is logged"))
    }
}
