//! Android devices, and the APKs that go on them.

pub mod adb;
pub mod apk;
pub mod app;
pub mod bug;
mod device;
pub mod dex;
pub mod java;
pub mod jvm;
pub mod logcat;
mod manifest;
pub mod phone;
mod sandbox;
pub mod sdk;
mod shell;
pub mod testing;
pub mod trace;
pub mod ui;

pub use device::{Device, DeviceFolder};
