//! Runs one instance of an outside fuzzer. If its device is lost, it goes on for the rest of its time on the next.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use drover_analysis::runs::LOGCAT;
use drover_android::Device;
use drover_android::adb::{CRASH_FILTER, Care, Custody, DeviceProcess};
use drover_common::engine::Lease;
use drover_common::fault::Fault;
use drover_common::outcome::Report;
use drover_common::process::{Daemon, Ending};
use drover_common::refuse;
use drover_common::unit::Work;

use super::Outsider;
use super::plan::Instance;
use super::results::Results;
use super::tools::{Launch, Start};
use crate::devices::{Bench, Place};
use crate::task::{Settings, Subject};

const DEFAULT_TIME: Duration = Duration::from_secs(3600);
const TICK: Duration = Duration::from_millis(100);
/// How long a tool that keeps its own time may overrun it.
const GRACE: Duration = Duration::from_secs(60);
/// A tool that fails sooner than this cannot work. One that fails later is started again.
const WARM_UP: Duration = Duration::from_secs(60);
/// The last lines are still on their way to the log when a tool ends.
const LOG_DELAY: Duration = Duration::from_millis(500);

struct Run<'a> {
    outsider: &'a Outsider,
    subject: &'a Subject,
    lease: &'a Lease<'a>,
    results: Results,
    apk: PathBuf,
    seed: u64,
    time_left: Duration,
}

pub(crate) fn run(
    bench: &Bench,
    work: &Work,
    outsider: &Outsider,
    settings: &Settings,
    lease: &Lease,
) -> Result<Report> {
    let instance: Instance = work.task.read()?;
    let (subject, apk_name) = (&settings.subjects[instance.subject], &outsider.apk_names[instance.subject]);
    let place = Place::of(&lease.targets[0].location)?;
    let results = Results::new(bench.work_dir(), apk_name, outsider.tool.name(), place)?;
    let mut run = Run {
        outsider,
        subject,
        lease,
        apk: results.lend_apk(&lease.blobs.get(&subject.app.apks[0])?)?,
        results,
        seed: (settings.seed % (1 << 62)) + u64::from(instance.number),
        time_left: lease.campaign.limits.fuzz_for.unwrap_or(DEFAULT_TIME),
    };
    let ran =
        bench.with_device(place, &settings.choice, false, lease.stop, |device, care| run.on(device, care));
    // One app that cannot run must not end the campaign of the others.
    let complaint = match ran.map_err(Fault::from) {
        Ok(()) => None,
        Err(Fault::BadInput(why)) => Some(why),
        Err(fault) => return Err(fault.into()),
    };
    let test = format!("{} on {apk_name}, instance {}", outsider.tool.name(), instance.number + 1);
    run.results.into_report(subject, &test, &settings.device, complaint, lease.blobs)
}

impl Run<'_> {
    fn on(&mut self, device: &Device, care: &Care) -> Result<()> {
        let Lease { blobs, stop, .. } = *self.lease;
        let mut custody = Custody::take(device, &self.subject.app, care, true, blobs, stop)?;
        self.results.begin(&custody);
        // The tools turn the screen, and would leave it so.
        custody.set("system", "accelerometer_rotation", "0", stop)?;
        custody.set("system", "user_rotation", "0", stop)?;
        for (path, file) in &self.subject.files {
            custody.put(path, &blobs.get(file)?, stop)?;
        }
        for (path, file) in &self.outsider.uploads {
            custody.lend(path, &blobs.get(file)?, stop)?;
        }
        // Mole's and our own instrumentation logs under `<FUZZING>`.
        let since = device.output(&["date", "+%s.000"], stop)?;
        let log = device.spawn(
            &[&["logcat", "-v", "threadtime", "-T", since.trim(), "<FUZZING>:I"], &CRASH_FILTER[..]].concat(),
        );
        self.results.note_time(device, stop)?;
        let mut ended = Ok(());
        while ended.is_ok() && !self.time_left.is_zero() && !stop.is_wrapping_up() {
            ended = self.start_tool(&mut custody, &log);
        }
        std::thread::sleep(LOG_DELAY);
        self.results.append(LOGCAT, &log.take_output())?;
        ended.and_then(|()| self.results.note_time(device, stop))
    }

    fn start_tool(&mut self, custody: &mut Custody, log: &DeviceProcess) -> Result<()> {
        let (device, tool, stop) = (custody.device.clone(), &self.outsider.tool, self.lease.stop);
        let start = Start {
            serial: device.serial(),
            package: &self.subject.app.package,
            apk: &self.apk,
            out: self.results.folder(),
            time: self.time_left,
            seed: self.seed,
            port: TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port(),
        };
        // A new start must not repeat the old one, nor any other instance.
        self.seed += 1 << 10;
        let mut own_results = Vec::new();
        for path in tool.results(&start) {
            own_results.extend(custody.claim(&path, stop)?.then_some(path));
        }
        let limit = start.time + if tool.ends_itself(&start) { GRACE } else { Duration::ZERO };
        let mut process = Running::start(tool.launch(&start), &device, &self.results)?;
        let started = Instant::now();
        while !process.has_ended() && !log.has_ended() && started.elapsed() < limit && !stop.is_wrapping_up()
        {
            stop.check()?;
            std::thread::sleep(TICK);
            self.results.append(LOGCAT, &log.take_output())?;
            process.save_output(&self.results)?;
        }
        let ran_for = started.elapsed();
        self.time_left = self.time_left.saturating_sub(ran_for);
        let ending = process.finish(&self.results)?;
        // A tool on the worker fails too when its device does.
        device.output(&["true"], stop)?;
        if log.has_ended() {
            bail!(device.broken("its log was cut off"));
        }
        own_results.iter().try_for_each(|path| self.results.fetch(&device, path, stop))?;
        match ending {
            Some(Ending::Exited(0)) => self.time_left = Duration::ZERO,
            Some(ending) if ran_for < WARM_UP => {
                refuse!(
                    "{} ended with {ending} on {}:\n{}",
                    tool.name(),
                    start.package,
                    self.results.last_words()?
                )
            }
            _ => {}
        }
        Ok(())
    }
}

enum Running {
    OnDevice(DeviceProcess),
    OnWorker(Daemon),
}

impl Running {
    fn start(launch: Launch, device: &Device, results: &Results) -> Result<Self> {
        Ok(match launch {
            Launch::OnDevice(words) => Self::OnDevice(device.spawn(&words)),
            Launch::OnWorker { words, folder } => {
                if fs::read_dir(&folder).is_err() {
                    refuse!("this worker has no folder {}", folder.display());
                }
                let mut command = Command::new("sh");
                command.args(["-c", r#"exec "$@" >> "$0" 2>&1"#]).arg(results.tool_log()).args(words);
                command.current_dir(folder).env("ANDROID_SERIAL", device.serial());
                Self::OnWorker(Daemon::spawn(command)?)
            }
        })
    }

    fn has_ended(&self) -> bool {
        match self {
            Self::OnDevice(process) => process.has_ended(),
            Self::OnWorker(process) => process.has_ended(),
        }
    }

    fn save_output(&self, results: &Results) -> Result<()> {
        match self {
            Self::OnDevice(process) => results.append(results.tool_log(), &process.take_output()),
            Self::OnWorker(_) => Ok(()),
        }
    }

    /// `None` if it was still running.
    fn finish(&mut self, results: &Results) -> Result<Option<Ending>> {
        self.save_output(results)?;
        match self {
            Self::OnDevice(process) => process.finish(),
            Self::OnWorker(process) => {
                Ok(Some(process.finish()?.ending).filter(|ending| *ending != Ending::OverLimit))
            }
        }
    }
}
