//! The agent's DEX files, which are built on first use, and the line to a running agent.

use std::fs;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use drover_android::java::dexer::{self, Dexer};
use drover_android::java::javac::{Javac, Language};
use drover_android::java::jdk::Jdk;
use drover_common::blob::Digest;
use drover_common::cache;
use drover_common::engine::Stop;
use drover_common::target::Location;
use include_dir::{Dir, include_dir};

pub(super) static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../agents/service");

const GREETING: &[u8] = b"drover-agent\n";
const TICK: Duration = Duration::from_millis(50);
/// Twice the largest trace.
const MAX_REPLY_BYTES: usize = 1 << 20;

/// The Java files below a folder of `agents/service`, by path.
pub(super) fn sources(folder: &'static Dir) -> Vec<(String, String)> {
    let files = folder.files().map(|file| (file.path().display().to_string(), file.contents_utf8()));
    let own = files.filter_map(|(path, text)| Some((path, text?.to_owned())));
    own.chain(folder.dirs().flat_map(sources)).filter(|(path, _)| path.ends_with(".java")).collect()
}

/// The folder that has `agent.dex`, and `probe.dex` with what goes into a traced process.
pub(super) fn built(stop: &Stop) -> Result<PathBuf> {
    let mut sources = sources(&SOURCES);
    sources.retain(|(path, _)| !path.starts_with("tracer/"));
    let key = Digest::of(format!("{sources:?} {:?}", dexer::find_jar(None)?));
    cache::folder(&format!("service-agent-{}", key.short()), |folder| {
        let jdk = Jdk::at(&Location::DefaultVm)?;
        jdk.require_javac()?;
        let compiled = Javac::start(&jdk, stop)?.compile(Language::Java8, &sources, stop)?;
        let classes = compiled.map_err(|errors| anyhow!(errors))?;
        let mut dexer = Dexer::new(jdk, None, folder)?;
        let mut dex = |file: &str, starts: &[&str]| {
            let wanted =
                classes.iter().filter(|(name, _)| starts.iter().any(|start| name.starts_with(start)));
            let input = wanted.map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
            anyhow::Ok(fs::write(folder.join(file), dexer.dex(&input, &[], stop)?)?)
        };
        dex("agent.dex", &["drover."])?;
        dex("probe.dex", &["drover.service.Probe", "drover.service.Trace"])
    })
}

/// Why no reply came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Silence {
    OverLimit,
    /// The agent has ended, or the device has.
    Gone,
}

pub(super) struct Line(BufReader<UnixStream>);

impl Line {
    /// Fails with what was printed in place of the agent's greeting.
    pub(super) fn open(socket: UnixStream, limit: Duration) -> Result<Self, String> {
        let (mut reader, mut said) = (BufReader::new(socket), Vec::new());
        reader.get_ref().set_read_timeout(Some(limit)).ok();
        while !said.ends_with(GREETING) {
            if !matches!(reader.read_until(b'\n', &mut said), Ok(1..)) || said.len() > MAX_REPLY_BYTES {
                return Err(String::from_utf8_lossy(&said).into_owned());
            }
        }
        reader.get_ref().set_read_timeout(Some(TICK)).ok();
        reader.get_ref().set_write_timeout(Some(limit)).ok();
        Ok(Self(reader))
    }

    pub(super) fn ask(
        &mut self,
        request: &[u8],
        limit: Duration,
        stop: &Stop,
    ) -> Result<Result<Vec<u8>, Silence>> {
        let deadline = Instant::now() + limit;
        if self.0.get_mut().write_all(&framed(request)).is_err() {
            return Ok(Err(Silence::Gone));
        }
        match self.read(4, deadline, stop)?.map(|length| bytes::Buf::get_u32(&mut &length[..]) as usize) {
            Ok(length) if length <= MAX_REPLY_BYTES => self.read(length, deadline, stop),
            Ok(_) => Ok(Err(Silence::Gone)),
            Err(silence) => Ok(Err(silence)),
        }
    }

    fn read(&mut self, length: usize, deadline: Instant, stop: &Stop) -> Result<Result<Vec<u8>, Silence>> {
        let mut bytes = Vec::with_capacity(length);
        loop {
            match self.0.by_ref().take((length - bytes.len()) as u64).read_to_end(&mut bytes) {
                _ if bytes.len() == length => return Ok(Ok(bytes)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => stop.check()?,
                _ => return Ok(Err(Silence::Gone)),
            }
            if Instant::now() > deadline {
                return Ok(Err(Silence::OverLimit));
            }
        }
    }
}

/// With its length in front.
pub(crate) fn framed(message: &[u8]) -> Vec<u8> {
    drover_android::java::channel::encode([message])
}
