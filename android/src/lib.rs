//! Android devices, and the APKs that go on them.

pub mod apk;
mod device;
pub mod sdk;
mod shell;
pub mod testing;

pub use device::{Device, DeviceFolder};
