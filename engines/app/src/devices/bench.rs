//! Hands a slot's units their devices, and starts a unit again when its device was lost and is back.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::Result;
use drover_android::Device;
use drover_android::adb::{self, AdbPhone, Care, Custody, Emulator, System};
use drover_android::jvm::{self, JvmDevice};
use drover_android::phone::Phone;
use drover_common::blob::Blobs;
use drover_common::engine::Stop;
use drover_common::fault::Fault;
use drover_common::refuse;
use drover_common::target::Target;

use super::flags::AgentName;
use super::{Choice, Place};
use crate::task::Subject;

/// After so many losses of its device, a unit goes back to the coordinator for another worker.
const MAX_LOSSES: u32 = 4;
/// A phone's reboot.
const RETURN_TIME: Duration = Duration::from_secs(90);

/// The emulators that no unit has. All slots share them, so only as many are booted as are used at once.
type Idle = Mutex<Vec<Emulator>>;
static IDLE: Mutex<Weak<Idle>> = Mutex::new(Weak::new());

pub(crate) struct Bench {
    work_dir: PathBuf,
    warm: Option<(Subject, JvmDevice)>,
    idle: Arc<Idle>,
}

impl Bench {
    pub(crate) fn new(work_dir: &Path) -> Self {
        let mut shared = IDLE.lock().expect("no panic under this lock");
        let idle = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&idle);
        Self { work_dir: work_dir.to_owned(), warm: None, idle }
    }

    pub(crate) fn work_dir(&self) -> &Path {
        &self.work_dir
    }

    pub(crate) fn prove(&self, target: &Target) -> Result<()> {
        let stop = Stop::default();
        match Place::of(&target.location)? {
            Place::Jvm => jvm::check(&self.work_dir, &stop),
            place => self.attempt(place, true, &stop, |device| System::of(device, &stop).map(drop)),
        }
        .map_err(|error| blame(error, &target.name))
    }

    /// `work` is called again, with the app installed afresh, if the device is lost meanwhile.
    pub(crate) fn with_phone<T>(
        &mut self,
        place: Place,
        choice: &Choice,
        subject: &Subject,
        blobs: &dyn Blobs,
        stop: &Stop,
        mut work: impl FnMut(&mut dyn Phone) -> Result<T>,
    ) -> Result<T> {
        if place == Place::Jvm {
            let device = match self.warm.take().filter(|(held, _)| held == subject) {
                Some((_, device)) => device,
                None => JvmDevice::new(&subject.app, subject.sdk, blobs, &self.work_dir, stop)?,
            };
            return work(&mut self.warm.insert((subject.clone(), device)).1);
        }
        self.with_device(place, choice, true, stop, |device, care| {
            let custody = Custody::take(device, &subject.app, care, false, blobs, stop)?;
            let jar = agent_jar(choice.agent, &custody.system, stop)?;
            work(&mut AdbPhone::new(custody, jar.as_deref(), stop)?)
        })
    }

    /// The same for a device of adb as it is. An emulator serves later units only if it is `reusable`.
    pub(crate) fn with_device<T>(
        &self,
        place: Place,
        choice: &Choice,
        reusable: bool,
        stop: &Stop,
        mut work: impl FnMut(&Device, &Care) -> Result<T>,
    ) -> Result<T> {
        let care = if matches!(place, Place::Avd(_)) { Care::disposable() } else { choice.care.clone() };
        let mut losses = 0;
        loop {
            let error = match self.attempt(place, reusable, stop, |device| work(device, &care)) {
                Err(error) if matches!(error.downcast_ref(), Some(Fault::BrokenTarget { .. })) => error,
                result => return result,
            };
            losses += 1;
            if losses > MAX_LOSSES {
                return Err(error);
            }
            tracing::warn!("{error}; trying again");
            if let Place::Serial(serial) = place
                && !System::returns(&Device::new(serial)?, RETURN_TIME, stop)?
            {
                return Err(error);
            }
        }
    }

    fn attempt<T>(
        &self,
        place: Place,
        reusable: bool,
        stop: &Stop,
        work: impl FnOnce(&Device) -> Result<T>,
    ) -> Result<T> {
        let avd = match place {
            Place::Jvm => refuse!("this needs an emulator or a phone, and not the {} device", jvm::NAME),
            Place::Serial(serial) => return work(&Device::new(serial)?),
            Place::Avd(avd) => avd,
        };
        let idle = || self.idle.lock().expect("no panic under this lock");
        idle().retain(|emulator| !emulator.has_ended());
        let waiting = idle().extract_if(.., |emulator| emulator.avd == avd).next();
        let emulator = waiting.map_or_else(|| Emulator::boot(avd, &self.work_dir, stop), Ok)?;
        let result = work(&emulator.device);
        if reusable && result.is_ok() {
            idle().push(emulator);
        }
        result
    }
}

/// An emulator's faults carry its serial number, but the worker must know which of its targets to rest.
pub(crate) fn blame(error: anyhow::Error, target: &str) -> anyhow::Error {
    match error.downcast() {
        Ok(Fault::BrokenTarget { problem, .. }) => {
            Fault::BrokenTarget { name: target.to_owned(), problem }.into()
        }
        Ok(fault) => fault.into(),
        Err(error) => error,
    }
}

/// The agent listens on every interface and asks for no key, so only an emulator gets it unasked.
fn agent_jar(asked: Option<AgentName>, system: &System, stop: &Stop) -> Result<Option<Vec<u8>>> {
    if !asked.map_or(system.is_emulator, |agent| agent == AgentName::U2) {
        return Ok(None);
    }
    match adb::find_jar(stop) {
        Some(jar) => match std::fs::read(&jar) {
            Ok(jar) => Ok(Some(jar)),
            Err(error) => refuse!("cannot read {}: {error}", jar.display()),
        },
        None if asked.is_some() => {
            refuse!("u2.jar is missing: `pip install uiautomator2`, or set DROVER_U2_JAR")
        }
        None => Ok(None),
    }
}
