//! The devices that apps run on: the JVM, emulators that a worker boots, and whatever adb reaches.

mod bench;
mod confirm;
mod flags;

use std::collections::BTreeSet;

use anyhow::Result;
use drover_android::adb::{Emulator, System};
use drover_android::{Device, jvm};
use drover_common::engine::Stop;
use drover_common::refuse;
use drover_common::target::{Description, Location};

pub(crate) use self::bench::{Bench, blame};
pub(crate) use self::confirm::{Confirmation, Confirming};
pub(crate) use self::flags::Choice;
pub use self::flags::Flags;

/// What a worker also calls the first of its AVDs, so that a campaign can ask for any.
pub const ANY_EMULATOR: &str = "emulator";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place<'a> {
    Jvm,
    /// `avd:NAME`: each unit gets an emulator of its own.
    Avd(&'a str),
    /// A person's phone or emulator.
    Serial(&'a str),
}

impl<'a> Place<'a> {
    pub fn named(device: &'a str) -> Self {
        match device.strip_prefix("avd:") {
            Some(avd) => Self::Avd(avd),
            None if device == jvm::NAME => Self::Jvm,
            None => Self::Serial(device),
        }
    }

    pub(crate) fn of(location: &'a Location) -> Result<Self> {
        match location {
            Location::Device(device) if device == ANY_EMULATOR => {
                refuse!("`{device}` is any emulator of a cluster: here, name one as avd:NAME")
            }
            Location::Device(device) => Ok(Self::named(device)),
            _ => refuse!("apps run on a device, not on a VM"),
        }
    }

    /// Boots nothing.
    pub fn inspect(self) -> Result<Description> {
        let stop = Stop::default();
        let (version, is_64_bit) = match self {
            Self::Jvm => (format!("on JDK {}", jvm::host()?), true),
            Self::Avd(avd) => Emulator::check(avd, &stop).map(|()| (format!("AVD {avd}"), true))?,
            Self::Serial(serial) => System::of(&Device::new(serial)?, &stop)
                .map(|system| (system.fingerprint, system.is_64_bit))?,
        };
        let bits = if is_64_bit { 64 } else { 32 };
        Ok(Description { family: "android".to_owned(), version, bits, cpu_features: BTreeSet::new() })
    }
}
