//! What kind of Android a device runs.

use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::refuse;

use crate::Device;

/// Android 7.
const OLDEST_SDK: u32 = 24;

const PROPERTIES: [&str; 8] = [
    "sys.boot_completed",
    "ro.build.version.sdk",
    "ro.build.version.release",
    "ro.product.model",
    "ro.build.fingerprint",
    "ro.product.cpu.abi",
    "ro.kernel.qemu",
    "ro.boot.qemu",
];

#[derive(Clone, Debug)]
pub struct System {
    pub sdk: u32,
    pub release: String,
    pub model: String,
    pub fingerprint: String,
    pub is_64_bit: bool,
    pub is_emulator: bool,
}

impl System {
    /// Fails unless Android has booted.
    pub fn of(device: &Device, stop: &Stop) -> Result<Self> {
        let said = device.script(r#"for name; do echo "$(getprop "$name")"; done"#, &PROPERTIES, stop)?;
        let [booted, sdk, release, model, fingerprint, abi, old_qemu, qemu] =
            said.lines().collect::<Vec<_>>()[..]
        else {
            bail!(device.broken(format!("getprop printed {said:?}")));
        };
        let (Ok(sdk), "1") = (sdk.parse(), booted) else { bail!(device.broken("Android has not booted")) };
        if sdk < OLDEST_SDK {
            refuse!("{} runs Android {release}, and apps are tested on 7 or later", device.serial());
        }
        Ok(Self {
            sdk,
            release: release.to_owned(),
            model: model.to_owned(),
            fingerprint: fingerprint.to_owned(),
            is_64_bit: abi.contains("64"),
            is_emulator: [old_qemu, qemu].contains(&"1"),
        })
    }

    /// Whether a device that was lost answers again in time.
    pub fn returns(device: &Device, time: Duration, stop: &Stop) -> Result<bool> {
        Ok(super::poll(time, stop, || Ok(Self::of(device, stop).ok()))?.is_some())
    }
}

impl std::fmt::Display for System {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let kind = if self.is_emulator { "emulator" } else { "phone" };
        write!(f, "{kind} {}, Android {} (API {})", self.model, self.release, self.sdk)
    }
}
