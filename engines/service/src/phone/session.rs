//! One service on a phone: makes its calls, sees it fail, and brings it back.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::fault::Fault;
use drover_common::refuse;

use super::journal::Journal;
use super::log::Log;
use super::{Code, ENDS_THE_AGENT, Outcome, PATIENCE, Phone, Reply, Silence, mount};
use crate::bug::{Sighting, Symptom};
use crate::interface::Service;
use crate::value::Call;

/// How many of the latest calls a failure may depend on.
const MAX_HISTORY: usize = 4096;
/// A first boot after a crash can take minutes.
const RECOVERY_LIMIT: Duration = Duration::from_secs(300);
const BATTERY_INTERVAL: Duration = Duration::from_secs(30);

/// Services answer before the system is up, and fail in ways of their own then. Prints the boot's id.
const AWAIT_SYSTEM: &str = r#"n=0; while [ $((n += 1)) -le 100 ]; do
    case $(am get-started-user-state 0 2>&1) in *RUNNING* | *"nknown command"*) break ;; esac; sleep 0.5
done; cat /proc/sys/kernel/random/boot_id"#;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Wish {
    pub serial: String,
    pub service: String,
    /// The process's name, if the user gave it.
    pub process: Option<String>,
    pub call_limit: Duration,
}

pub(crate) struct Session {
    pub wish: Wish,
    pub phone: Phone,
    pub service: Service,
    code: Option<Rc<Code>>,
    is_traced: bool,
    pid: u32,
    boot: String,
    log: Log,
    journal: Journal,
    /// Since the process started.
    history: VecDeque<Call>,
    battery_seen: Option<Instant>,
    /// Whether the service, or the whole device, has stayed away after a failure.
    pub is_lost: bool,
    /// What Android's rescue was set to before.
    rescue: String,
}

impl Session {
    pub(crate) fn open(wish: Wish, stop: &Stop) -> Result<Self> {
        let mut phone = Phone::connect(&wish.serial, stop)?;
        let (serial, name) = (&wish.serial, &wish.service);
        // It may be starting, after another session's end.
        if phone.open(name, Duration::from_secs(10), false)?.is_none()
            && !phone.service_names()?.contains(name)
        {
            refuse!("{serial} has no service {name}: `coord service list` shows those that it has");
        }
        let service = phone.service(name)?;
        if !service.is_java {
            refuse!("{name} has no Java interface on {serial}, or does not answer");
        }
        let mut session = Self {
            journal: Journal::open(serial, name)?,
            rescue: mount::hold_off_rescue(&phone)?,
            wish,
            phone,
            service,
            code: None,
            is_traced: false,
            pid: 0,
            boot: String::new(),
            log: Log::default(),
            history: VecDeque::new(),
            battery_seen: None,
            is_lost: false,
        };
        session.await_service(None)?;
        // A worker that was killed has left its probes.
        if mount::take_out(&session.phone)? {
            session.restart()?;
        }
        session.take_log()?;
        Ok(session)
    }

    /// For when the agent may be a new one, which has not opened the service.
    pub(crate) fn reopen(&mut self) -> Result<()> {
        self.await_service(None)?;
        self.take_log().map(drop)
    }

    pub(crate) fn heed(&mut self, stop: &Stop) {
        self.phone.stop = stop.clone();
    }

    /// The calls of a worker that was lost, if the device has rebooted since they were made.
    pub(crate) fn calls_before_reboot(&mut self) -> Option<Vec<Call>> {
        self.journal.left_over.take().filter(|(boot, _)| *boot != self.boot).map(|(_, calls)| calls)
    }

    pub(crate) fn close_journal(&mut self) -> Result<()> {
        self.journal.start_over(&self.boot)
    }

    pub(crate) fn code(&mut self) -> Result<Rc<Code>> {
        let code =
            self.code.take().map_or_else(|| mount::find_code(&self.phone, &self.service).map(Rc::new), Ok)?;
        Ok(self.code.insert(code).clone())
    }

    /// Starts the process again, with or without probes, unless it is as wanted.
    pub(crate) fn set_traced(&mut self, is_traced: bool) -> Result<()> {
        if is_traced == self.is_traced {
            return Ok(());
        } else if is_traced {
            let code = self.code()?;
            mount::put_in(&self.phone, &code)?;
        } else {
            mount::take_out(&self.phone)?;
        }
        self.is_traced = is_traced;
        self.restart()
    }

    /// So that no earlier call has left any state in the process.
    pub(crate) fn freshen(&mut self) -> Result<()> {
        self.close_journal()?;
        self.restart()
    }

    fn restart(&mut self) -> Result<()> {
        self.kill()?;
        self.await_service(Some(self.pid))?;
        self.take_log().map(drop)
    }

    fn kill(&mut self) -> Result<()> {
        self.history.clear();
        // In another boot, the id is another process's.
        let script =
            r#"[ "$(cat /proc/sys/kernel/random/boot_id)" != "$2" ] || kill -9 "$1" 2> /dev/null; true"#;
        self.phone.as_root(script, &[&self.pid.to_string(), &self.boot]).map(drop)
    }

    fn take_log(&mut self) -> Result<String> {
        self.log.take(&self.phone.device, &self.phone.stop)
    }

    /// Waits for the service to answer, from another process than `dying`, and for the device if that is away.
    fn await_service(&mut self, dying: Option<u32>) -> Result<()> {
        let started = Instant::now();
        loop {
            match self.look_for_service(dying) {
                Ok(true) => return Ok(()),
                Err(error) if !matches!(error.downcast_ref(), Some(Fault::BrokenTarget { .. })) => {
                    return Err(error);
                }
                _ if started.elapsed() > RECOVERY_LIMIT => {
                    self.is_lost = true;
                    return Err(self.phone.device.broken(format!("{} has not come back", self.wish.service)));
                }
                _ => std::thread::sleep((started.elapsed() / 4).min(Duration::from_secs(1))),
            }
        }
    }

    fn look_for_service(&mut self, dying: Option<u32>) -> Result<bool> {
        let Wish { service, process, serial, .. } = &self.wish;
        let Some((told, writer)) = self.phone.open(service, Duration::from_secs(5), self.is_traced)? else {
            return Ok(false);
        };
        let pid = match process {
            Some(name) => self.phone.as_root(r#"pidof -s "$1"; true"#, &[name])?.trim().parse().unwrap_or(0),
            None => told,
        };
        match process {
            Some(name) if pid <= 1 => refuse!("{serial} has no process {name}"),
            None if pid <= 1 && self.pid == 0 => {
                refuse!(
                    "{serial} does not tell which process hosts {service}: name it with --process or --map"
                )
            }
            _ if pid <= 1 => return Ok(false),
            _ => {}
        }
        let boot = self.phone.as_root(AWAIT_SYSTEM, &[])?.trim().to_owned();
        if boot != self.boot {
            // A reboot takes the probes out.
            (self.boot, self.is_traced, self.log) = (boot, false, Log::default());
        } else if dying == Some(pid) {
            return Ok(false);
        }
        self.pid = pid;
        if self.is_traced && writer != pid {
            refuse!("{}", mount::cannot_trace(service, "its process has not loaded the probes"));
        }
        Ok(true)
    }

    /// After a failure the process is a new one, unless the session is lost.
    pub(crate) fn call(&mut self, call: &Call) -> Result<(Reply, Option<Sighting>)> {
        self.journal.note(call)?;
        self.history.drain(..self.history.len().saturating_sub(MAX_HISTORY - 1));
        self.history.push_back(call.clone());
        let mut request = Vec::new();
        call.write(b'C', &mut request);
        let (mut reply, silence) = match self.phone.ask(&request, self.wish.call_limit)? {
            Ok(reply) => (Reply::parse(&reply)?, None),
            Err(silence) => (Reply { outcome: Outcome::Failed, ..Reply::default() }, Some(silence)),
        };
        if matches!(reply.outcome, Outcome::NotBuilt(_)) {
            self.history.pop_back();
        }
        if reply.outcome != Outcome::Failed && !self.log.has_alarm() {
            return Ok((reply, None));
        }
        let sighting = self.examine(silence == Some(Silence::OverLimit), reply.outcome == Outcome::Failed)?;
        if sighting.is_some() {
            reply.outcome = Outcome::Failed;
        } else if reply.outcome == Outcome::Failed {
            self.history.pop_back();
            reply.outcome = Outcome::NotBuilt(ENDS_THE_AGENT.to_owned());
        }
        Ok((reply, sighting))
    }

    /// Gives the service's own threads this long to fail over the calls so far.
    pub(crate) fn settle(&mut self, time: Duration) -> Result<Option<Sighting>> {
        let request = [&b"W"[..], &(time.as_millis() as u32).to_be_bytes()].concat();
        let survives = self.phone.ask(&request, time + self.wish.call_limit.min(PATIENCE))? == Ok(vec![1]);
        self.examine(false, !survives)
    }

    fn examine(&mut self, hangs: bool, may_be_dead: bool) -> Result<Option<Sighting>> {
        let (pid, boot, was_traced) = (self.pid, self.boot.clone(), self.is_traced);
        let history = self.history.clone();
        // A device that is rebooting is silent too, and takes no command.
        let is_killed = hangs && self.kill().is_ok();
        let recovery = if may_be_dead { self.await_service(is_killed.then_some(pid)) } else { Ok(()) };
        if !self.is_lost {
            recovery?;
        }
        let log = match self.take_log() {
            Err(_) if self.is_lost => None,
            log => Some(log?),
        };
        let method = history.back().map_or("", Call::name);
        let symptom = match &log {
            Some(_) if self.boot != boot => Some(Symptom::Reboot),
            Some(_) if is_killed => Some(Symptom::Hang(method.to_owned())),
            Some(log) => {
                Symptom::in_log(log, pid).or((self.pid != pid || self.is_lost).then_some(Symptom::Death))
            }
            None => Some(Symptom::Reboot),
        };
        let Some(symptom) = symptom else { return Ok(None) };
        self.history.clear();
        if !self.is_lost {
            if self.pid == pid && self.boot == boot {
                self.restart()?;
            }
            self.set_traced(was_traced)?;
        }
        Ok(Some(Sighting { symptom, log: log.unwrap_or_default(), calls: history.into() }))
    }

    /// A weak battery slows a device into hangs that are no bugs.
    pub(crate) fn await_battery(&mut self, least: u8) -> Result<()> {
        let mut is_paused = false;
        while self.battery_seen.is_none_or(|seen| seen.elapsed() > BATTERY_INTERVAL) {
            let state = self.phone.as_root("dumpsys battery; true", &[])?;
            let field = |name| state.lines().find_map(|line| line.trim().strip_prefix(name));
            let level = field("level: ").filter(|_| field("present: ") != Some("false"));
            match level.and_then(|level| level.parse::<u8>().ok()).filter(|level| *level < least) {
                Some(_) if self.phone.stop.is_wrapping_up() => break,
                Some(level) => {
                    if !std::mem::replace(&mut is_paused, true) {
                        tracing::warn!(
                            "{} pauses until its battery, at {level}%, has {least}%",
                            self.wish.serial
                        );
                    }
                    std::thread::sleep(Duration::from_secs(2));
                }
                None => self.battery_seen = Some(Instant::now()),
            }
        }
        Ok(())
    }
}

impl Drop for Session {
    /// Leaves the device as it was found, if it is still there.
    fn drop(&mut self) {
        self.heed(&Stop::default());
        self.phone.device = self.phone.device.clone().with_patience(Duration::from_secs(5));
        if self.is_traced && mount::take_out(&self.phone).is_ok() && self.kill().is_ok() {
            // Android counts a restart once the process is up again.
            self.phone.open(&self.wish.service, PATIENCE, false).ok();
        }
        mount::restore_rescue(&self.phone, &self.rescue).ok();
    }
}
