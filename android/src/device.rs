//! A device behind an adb server.
//!
//! `adb_client` blocks without a timeout, so each call runs on a thread of its own while the caller keeps
//! the deadline. Whatever keeps a device from answering is a [`Fault::BrokenTarget`].

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, SocketAddrV4, TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use adb_client::server_device::ADBServerDevice;
use adb_client::{ADBDeviceExt, RustADBError};
use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::fault::Fault;
use drover_common::process::{Ending, Finished, shell_words};
use drover_common::refuse;

use crate::shell::{self, Output};

const TICK: Duration = Duration::from_millis(25);

/// How long a working device takes at most over a small command or a file.
const PATIENCE: Duration = Duration::from_secs(60);

/// A command's limit is on its CPU time. One that sleeps is ended after this many times as long, which
/// lets a busy device run it at a fifth of its speed.
const WALL_CLOCK_FACTOR: u32 = 5;

#[derive(Clone)]
pub struct Device {
    serial: String,
    server: SocketAddrV4,
    adb: Arc<ADBServerDevice>,
    patience: Duration,
}

impl Device {
    /// A device of the adb server that `adb` itself would use. Nothing is started or contacted yet.
    pub fn new(serial: &str) -> Result<Self> {
        let server = server_address(|name| std::env::var(name).ok())?;
        let adb = Arc::new(ADBServerDevice::new(serial.to_owned(), Some(server)));
        Ok(Self { serial: serial.to_owned(), server, adb, patience: PATIENCE })
    }

    /// Sets how long the device may stay silent before it counts as gone.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub fn serial(&self) -> &str {
        &self.serial
    }

    /// Runs a command to its end, or until it has used `limit` of CPU time. No word is expanded or split.
    pub fn run(&self, words: &[impl AsRef<str>], limit: Duration, stop: &Stop) -> Result<Finished> {
        self.run_into(&shell_words(words), limit, &Output::default(), stop)
    }

    /// Starts a command that runs until it ends, or until the result is dropped.
    pub fn spawn(&self, words: &[impl AsRef<str>]) -> DeviceProcess {
        const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 3600);
        // Standard output carries the wrapping script's own lines.
        let command = shell_words(words) + " >&2";
        let (output, stop) = (Output::default(), Stop::default());
        let (device, sink, ended) = (self.clone(), output.clone(), stop.clone());
        let thread = std::thread::spawn(move || device.run_into(&command, FOR_EVER, &sink, &ended));
        DeviceProcess { output, stop, thread: Some(thread) }
    }

    fn run_into(&self, command: &str, limit: Duration, stderr: &Output, stop: &Stop) -> Result<Finished> {
        let script = shell::script(command, limit)?;
        let stdout = Output::default();
        let (mut out, mut err) = (stdout.clone(), stderr.clone());
        let call = self.start(move |adb| adb.shell_command(&script, Some(&mut out), Some(&mut err)));

        // The command's time starts when the device has started it.
        let mut result = self.wait(&call, self.patience, || stdout.process_group().is_some())?;
        let started = Instant::now();
        if result.is_none() && stdout.process_group().is_some() {
            let give_up = || stop.check().is_err() || stdout.is_flooded() || stderr.is_flooded();
            result = self.wait(&call, limit * WALL_CLOCK_FACTOR, give_up)?;
        }
        if result.is_some() {
            let finished = shell::finished(&stdout.text(), stderr.text(), limit);
            return finished.ok_or_else(|| self.broken("the connection was lost during a command"));
        }

        let Some(group) = stdout.process_group() else { return Err(self.silent()) };
        let kill = self.start(move |adb| adb.shell_command(&shell::kill(group), None, None));
        self.wait(&kill, self.patience, || false)?.ok_or_else(|| self.silent())?;
        stop.check()?;
        Ok(Finished {
            ending: Ending::OverLimit,
            stdout: shell::without_header(&stdout.text()).to_owned(),
            stderr: stderr.text(),
            cost: started.elapsed(),
        })
    }

    /// The output of a small command that has to succeed.
    pub fn output(&self, words: &[impl AsRef<str>], stop: &Stop) -> Result<String> {
        let Finished { ending, stdout, stderr, .. } = self.run(words, self.patience, stop)?;
        if ending != Ending::Exited(0) {
            let said = format!("{stdout}{stderr}");
            return Err(self.broken(format!(
                "`{}` ended with {ending}: {}",
                shell_words(words),
                said.trim()
            )));
        }
        Ok(stdout)
    }

    /// The output of a script that has to succeed. It gets `arguments` as `$1`, `$2` and so on.
    pub fn script(&self, script: &str, arguments: &[&str], stop: &Stop) -> Result<String> {
        let finished = self.run(&[&["sh", "-c", script, "sh"], arguments].concat(), self.patience, stop)?;
        if !finished.succeeded() {
            let command = script.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
            let said = finished.stdout + &finished.stderr;
            bail!(self.broken(format!("`{command} …` ended with {}: {}", finished.ending, said.trim())));
        }
        Ok(finished.stdout)
    }

    /// Starts a command whose input and output are the returned socket. It is hung up on when that is dropped,
    /// and the socket ends when the command or the device does.
    pub fn connect(&self, words: &[impl AsRef<str>]) -> Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        let (command, input, output) = (shell_words(words), theirs.try_clone()?, theirs.try_clone()?);
        self.start(move |adb| {
            let ended = adb.exec(&command, Box::new(input), Box::new(output));
            theirs.shutdown(Shutdown::Both).ok();
            ended
        });
        Ok(ours)
    }

    /// Connects to a port of the device. Unlike `adb forward`, this opens no port on the host.
    pub(crate) fn dial(&self, port: u16) -> std::io::Result<TcpStream> {
        let mut stream = TcpStream::connect_timeout(&self.server.into(), self.patience)?;
        stream.set_read_timeout(Some(self.patience))?;
        stream.set_nodelay(true)?;
        for request in [format!("host:transport:{}", self.serial), format!("tcp:{port}")] {
            send(&mut stream, &request)?;
            let mut status = [0; 4];
            stream.read_exact(&mut status)?;
            if &status != b"OKAY" {
                let why = std::io::read_to_string(stream)?;
                return Err(std::io::Error::other(why.get(4..).unwrap_or_default()));
            }
        }
        Ok(stream)
    }

    /// Has the server connect to an emulator's adb port, if it has not yet.
    pub(crate) fn announce(&self, port: u16) -> std::io::Result<()> {
        send(
            &mut TcpStream::connect_timeout(&self.server.into(), self.patience)?,
            &format!("host:emulator:{port}"),
        )
    }

    /// Writes a file, and the folders that lead to it.
    pub fn push(&self, path: &str, bytes: &[u8], stop: &Stop) -> Result<()> {
        let (path, bytes) = (path.to_owned(), bytes.to_vec());
        self.transfer(stop, move |adb| adb.push(bytes.as_slice(), &path))
    }

    pub fn pull(&self, path: &str, stop: &Stop) -> Result<Vec<u8>> {
        let path = path.to_owned();
        self.transfer(stop, move |adb| {
            let mut bytes = Vec::new();
            adb.pull(&path, &mut bytes).map(|()| bytes)
        })
    }

    /// A new folder in the device's temporary space.
    pub fn folder(&self, stop: &Stop) -> Result<DeviceFolder> {
        let path = self.output(&["mktemp", "-d"], stop)?.trim().to_owned();
        if !path.starts_with('/') || path.contains('\n') {
            bail!(self.broken(format!("mktemp printed {path:?}")));
        }
        Ok(DeviceFolder { device: self.clone(), path })
    }

    fn transfer<T: Send + 'static>(
        &self,
        stop: &Stop,
        call: impl FnOnce(&ADBServerDevice) -> adb_client::Result<T> + Send + 'static,
    ) -> Result<T> {
        let result = self.wait(&self.start(call), self.patience, || stop.check().is_err())?;
        stop.check()?;
        result.ok_or_else(|| self.silent())
    }

    fn start<T: Send + 'static>(
        &self,
        call: impl FnOnce(&ADBServerDevice) -> adb_client::Result<T> + Send + 'static,
    ) -> Receiver<adb_client::Result<T>> {
        let (sender, receiver) = mpsc::channel();
        let adb = Arc::clone(&self.adb);
        std::thread::spawn(move || sender.send(call(&adb)).ok());
        receiver
    }

    /// The call's result, or `None` once `time` has passed or `enough` says so.
    fn wait<T>(
        &self,
        call: &Receiver<adb_client::Result<T>>,
        time: Duration,
        enough: impl Fn() -> bool,
    ) -> Result<Option<T>> {
        let deadline = Instant::now() + time;
        loop {
            match call.recv_timeout(TICK) {
                Ok(result) => return result.map(Some).map_err(|error| self.explain(&error)),
                Err(RecvTimeoutError::Disconnected) => bail!("the adb client panicked"),
                Err(RecvTimeoutError::Timeout) if enough() || Instant::now() > deadline => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn explain(&self, error: &RustADBError) -> anyhow::Error {
        match error {
            RustADBError::IOError(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => {
                self.broken(format!("no adb server answers at {}: run `adb start-server`", self.server))
            }
            RustADBError::ADBRequestFailed(message) => self.broken(message),
            _ => self.broken(error),
        }
    }

    fn silent(&self) -> anyhow::Error {
        self.broken(format!("no answer within {} seconds", self.patience.as_secs()))
    }

    /// The fault that gives a unit back, for another device to take.
    pub fn broken(&self, problem: impl ToString) -> anyhow::Error {
        Fault::BrokenTarget { name: self.serial.clone(), problem: problem.to_string() }.into()
    }
}

/// A command that runs on a device beside its owner.
pub struct DeviceProcess {
    output: Output,
    stop: Stop,
    thread: Option<JoinHandle<Result<Finished>>>,
}

impl DeviceProcess {
    /// What it has printed since the last call. It is killed if 64 MiB wait to be taken.
    pub fn take_output(&self) -> Vec<u8> {
        self.output.take()
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Kills it if it is still running, which gives `None`. An error means that the device was lost.
    pub fn finish(&mut self) -> Result<Option<Ending>> {
        let has_ended = self.has_ended();
        self.stop.cancel();
        let ended = self.thread.take().and_then(|thread| thread.join().ok()).filter(|_| has_ended);
        Ok(ended.transpose()?.map(|finished| finished.ending))
    }
}

impl Drop for DeviceProcess {
    fn drop(&mut self) {
        self.finish().ok();
    }
}

/// A folder on a device, which is removed with this value if the device is still there.
pub struct DeviceFolder {
    device: Device,
    path: String,
}

impl DeviceFolder {
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl Drop for DeviceFolder {
    fn drop(&mut self) {
        let hurried = self.device.clone().with_patience(Duration::from_secs(5));
        hurried.output(&["rm", "-rf", &self.path], &Stop::default()).ok();
    }
}

fn send(server: &mut TcpStream, request: &str) -> std::io::Result<()> {
    server.write_all(format!("{:04x}{request}", request.len()).as_bytes())
}

/// Reads the variables that `adb` reads.
fn server_address(variable: impl Fn(&str) -> Option<String>) -> Result<SocketAddrV4> {
    let local = Ipv4Addr::LOCALHOST.to_string();
    let address = match variable("ADB_SERVER_SOCKET") {
        Some(socket) => match socket.strip_prefix("tcp:") {
            Some(address) if address.contains(':') => address.to_owned(),
            Some(port) => format!("{local}:{port}"),
            None => refuse!("ADB_SERVER_SOCKET is {socket}, but only tcp:HOST:PORT is supported"),
        },
        None => {
            let host = variable("ANDROID_ADB_SERVER_ADDRESS").unwrap_or(local);
            format!("{host}:{}", variable("ANDROID_ADB_SERVER_PORT").as_deref().unwrap_or("5037"))
        }
    };
    for candidate in address.to_socket_addrs().into_iter().flatten() {
        if let SocketAddr::V4(found) = candidate {
            return Ok(found);
        }
    }
    refuse!("the adb server's address {address} is no IPv4 host and port")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(name: &str, value: &str) -> Result<String> {
        Ok(server_address(|asked| (asked == name).then(|| value.to_owned()))?.to_string())
    }

    #[test]
    fn finds_the_server_as_adb_does() {
        assert_eq!(address("", "").unwrap(), "127.0.0.1:5037");
        assert_eq!(address("ANDROID_ADB_SERVER_PORT", "6000").unwrap(), "127.0.0.1:6000");
        assert_eq!(address("ADB_SERVER_SOCKET", "tcp:6001").unwrap(), "127.0.0.1:6001");
        assert_eq!(address("ADB_SERVER_SOCKET", "tcp:127.0.0.2:6002").unwrap(), "127.0.0.2:6002");
        assert!(address("ADB_SERVER_SOCKET", "localabstract:adb").is_err());
        assert!(address("ANDROID_ADB_SERVER_PORT", "many").is_err());
    }
}
