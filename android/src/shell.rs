//! The script that wraps each command on a device.
//!
//! `adb_client` reports the same for a command that failed and for a connection that dropped. So the script
//! prints its process id first and the command's status and CPU time last: output without that trailer was
//! cut short.

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Result, ensure};
use drover_common::process::{Ending, Finished};

const TRAILER: &str = "drover-exit-status";

/// adb's requests carry their length in four hex digits, and some of that goes to the service's name.
const MAX_SCRIPT_BYTES: usize = 60_000;

const MAX_OUTPUT_BYTES: usize = 64 << 20;

/// adbd makes the shell the leader of a new process group, and sends it SIGHUP when the connection drops.
pub(crate) fn script(command: &str, limit: Duration) -> Result<String> {
    ensure!(!command.contains('\0'), "a command for a device cannot hold a NUL");
    let seconds = limit.as_secs() + 1;
    let script = format!(
        "echo $$; trap 'kill -s KILL -- -$$' HUP; (ulimit -c 0; ulimit -t {seconds}; exec {command}) & \
         wait $! 2>/dev/null; printf '\\n{TRAILER} %s\\n' $?; times"
    );
    ensure!(script.len() <= MAX_SCRIPT_BYTES, "a command of {} bytes is too long for adb", command.len());
    Ok(script)
}

pub(crate) fn kill(process_group: u32) -> String {
    format!("kill -s KILL -- -{process_group}")
}

pub(crate) fn without_header(stdout: &str) -> &str {
    stdout.split_once('\n').map_or("", |(_, rest)| rest)
}

/// What the script's output says of the command, if it is whole.
pub(crate) fn finished(stdout: &str, stderr: String, limit: Duration) -> Option<Finished> {
    let (stdout, trailer) = without_header(stdout).rsplit_once(&format!("\n{TRAILER} "))?;
    // `times` prints the user and system time of the shell, and then those of its children.
    let [status, _, _, user, system] = trailer.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let cost = clock_time(user)? + clock_time(system)?;
    // A shell reports signal N as 128 + N. Those of the CPU limit are SIGKILL and SIGXCPU.
    let ending = match status.parse().ok()? {
        137 | 152 if cost >= limit.mul_f32(0.9) => Ending::OverLimit,
        status @ 129..=192 => Ending::Signalled(status - 128),
        status => Ending::Exited(status),
    };
    Some(Finished { ending, stdout: stdout.to_owned(), stderr, cost })
}

/// Reads `1m02.50s`.
fn clock_time(text: &str) -> Option<Duration> {
    let (minutes, seconds) = text.strip_suffix('s')?.split_once('m')?;
    Duration::try_from_secs_f64(minutes.parse::<f64>().ok()? * 60.0 + seconds.parse::<f64>().ok()?).ok()
}

/// One of a command's outputs, which can be read while the adb client's thread still writes it.
#[derive(Clone, Default)]
pub(crate) struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }

    pub(crate) fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.bytes())
    }

    pub(crate) fn is_flooded(&self) -> bool {
        self.bytes().len() >= MAX_OUTPUT_BYTES
    }

    /// Never 0 or 1, which `kill` takes to mean its own group and every process.
    pub(crate) fn process_group(&self) -> Option<u32> {
        let bytes = self.bytes();
        let line = &bytes[..bytes.iter().position(|&byte| byte == b'\n')?];
        str::from_utf8(line).ok()?.trim().parse().ok().filter(|&id| id > 1)
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().expect("no panic under this lock")
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if !self.is_flooded() {
            self.bytes().extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_trailer_of_androids_shell_and_rejects_a_cut_one() {
        let whole = format!("412\nout\n{TRAILER} 7\n0m00.00s 0m00.01s\n1m02.25s 0m00.25s\n");
        let read = |text: &str| finished(text, String::new(), Duration::from_secs(600));
        let result = read(&whole).unwrap();
        assert_eq!((result.ending, &*result.stdout), (Ending::Exited(7), "out"));
        assert_eq!(result.cost, Duration::from_millis(62_500));
        assert!((0..whole.len() - 1).all(|length| read(&whole[..length]).is_none()));
    }
}
