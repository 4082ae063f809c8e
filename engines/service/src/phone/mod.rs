//! A rooted device with the agent on it.

mod agent;
mod code;
mod journal;
mod log;
mod mount;
mod reply;
mod session;

use std::time::Duration;

use anyhow::Result;
use drover_android::Device;
use drover_common::blob::Digest;
use drover_common::engine::Stop;
use drover_common::process::shell_words;
use drover_common::refuse;

use self::agent::Line;
pub(crate) use self::agent::{Silence, framed};
pub(crate) use self::code::{Code, Site, SiteKind};
pub(crate) use self::reply::{Branch, Comparison, Operands, Outcome, Reply, Trace};
pub(crate) use self::session::{Session, Wish};
use crate::interface::Service;
use crate::value::{Call, Value, Workbench, write_tagged};

/// For whatever the agent does without the service.
const PATIENCE: Duration = Duration::from_secs(60);

/// With `adb root`, with the `su` of a debug build, and with Magisk's.
const WAYS_TO_ROOT: [&str; 3] = ["sh -c", "su 0 sh -c", "su -c"];

pub(crate) struct Phone {
    device: Device,
    way_to_root: &'static str,
    pub dex: Vec<u8>,
    /// Named by its content, so that two releases can share a device.
    dex_path: String,
    line: Option<Line>,
    stop: Stop,
}

impl Phone {
    pub(crate) fn connect(serial: &str, stop: &Stop) -> Result<Self> {
        let device = Device::new(serial)?;
        let mut ways = WAYS_TO_ROOT.into_iter();
        let way_to_root = loop {
            let Some(way) = ways.next() else {
                refuse!("{serial} gives no root shell: run `adb root`, or let the shell use `su`");
            };
            if device.run(&["sh", "-c", &format!("{way} 'id -u'")], PATIENCE, stop)?.stdout.trim() == "0" {
                break way;
            }
        };
        let dex = std::fs::read(agent::built(stop)?.join("agent.dex"))?;
        let dex_path = format!("/data/local/tmp/drover-service/{}.dex", Digest::of(&dex).short());
        let phone = Self { device, way_to_root, dex, dex_path, line: None, stop: stop.clone() };
        phone.install(&phone.dex_path, &phone.dex)?;
        Ok(phone)
    }

    /// Android 14 loads no code that can be written to.
    fn install(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let draft = format!("{path}.new");
        self.device.push(&draft, bytes, &self.stop)?;
        self.as_root(r#"chmod 444 "$1" && mv -f "$1" "$2""#, &[&draft, path]).map(drop)
    }

    /// The output of a script that has to succeed.
    fn as_root(&self, script: &str, arguments: &[&str]) -> Result<String> {
        let script = format!("set -- {}; {script}", shell_words(arguments));
        self.device.script(&format!(r#"{} "$1""#, self.way_to_root), &[&script], &self.stop)
    }

    /// Starts an agent if there is none. One that gives no reply is not asked again.
    fn ask(&mut self, request: &[u8], limit: Duration) -> Result<Result<Vec<u8>, Silence>> {
        let mut line = self.line.take().map_or_else(|| self.start_agent(), Ok)?;
        let reply = line.ask(request, limit, &self.stop)?;
        self.line = reply.is_ok().then_some(line);
        Ok(reply)
    }

    fn start_agent(&self) -> Result<Line> {
        let errors = format!("{}.log", self.dex_path);
        let start = format!(
            "CLASSPATH={} exec app_process /system/bin drover.service.Agent 2> {errors}",
            self.dex_path
        );
        let script = match self.way_to_root {
            // Given a terminal, su would make one of its own, which changes bytes.
            way if way.starts_with("su") => format!(r#"cat | {way} "$0" | cat"#),
            _ => start.clone(),
        };
        Line::open(self.device.connect(&["sh", "-c", &script, &start])?, PATIENCE).or_else(|said| {
            let errors = self.as_root(r#"head -n 5 "$1" || true"#, &[&errors])?;
            Err(self.device.broken(format!("the agent does not start: {}", (said + &errors).trim())))
        })
    }

    fn ask_for_text(&mut self, letter: u8, about: &str) -> Result<Option<String>> {
        let mut request = Vec::new();
        write_tagged(letter, about, &mut request);
        self.ask(&request, PATIENCE)?.ok().map(|reply| reply::text(&mut &reply[..])).transpose()
    }

    pub(crate) fn service_names(&mut self) -> Result<Vec<String>> {
        let names =
            self.ask_for_text(b'N', "")?.ok_or_else(|| self.device.broken("the agent lists no services"))?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    pub(crate) fn service(&mut self, name: &str) -> Result<Service> {
        Ok(Service::parse(name, &self.ask_for_text(b'S', name)?.unwrap_or_default()))
    }

    /// Makes this the service that calls go to, if it answers in time. Returns the id of its process, which is 0 if
    /// that is not known, and with `traced` the id of the process that writes traces.
    pub(crate) fn open(&mut self, name: &str, wait: Duration, traced: bool) -> Result<Option<(u32, u32)>> {
        let mut request = Vec::new();
        write_tagged(b'O', name, &mut request);
        request.extend((wait.as_millis() as u32).to_be_bytes());
        request.push(traced.into());
        let Ok(reply) = self.ask(&request, wait + PATIENCE)? else { return Ok(None) };
        let mut reply = &reply[..];
        let (pid, writer) = (bytes::Buf::try_get_i32(&mut reply)?, bytes::Buf::try_get_u32(&mut reply)?);
        Ok(u32::try_from(pid).ok().map(|pid| (pid, writer)))
    }

    /// Builds a call of the open service's and puts it in a parcel, but does not send it. Says why that fails.
    pub(crate) fn rehearse(&mut self, call: &Call) -> Result<Option<String>> {
        let mut request = Vec::new();
        call.write(b'R', &mut request);
        Ok(match self.ask(&request, PATIENCE)?.map(|reply| Reply::parse(&reply)) {
            Ok(reply) => reply?.outcome.objection(),
            Err(_) => Some(ENDS_THE_AGENT.to_owned()),
        })
    }
}

const ENDS_THE_AGENT: &str = "building it ends the agent";

impl Workbench for Phone {
    fn describe(&mut self, class: &str) -> Result<String> {
        Ok(self.ask_for_text(b'T', class)?.unwrap_or_default())
    }

    fn objection_to(&mut self, value: &Value) -> Result<Option<String>> {
        let mut request = vec![b'V'];
        value.write(&mut request);
        Ok(match self.ask(&request, PATIENCE)? {
            Ok(reply) => Some(reply::text(&mut &reply[..])?).filter(|objection| !objection.is_empty()),
            Err(_) => Some(ENDS_THE_AGENT.to_owned()),
        })
    }
}
