//! The two ways to see and touch a screen over adb.

use anyhow::Result;
use drover_common::engine::Stop;

use super::dump::Dump;
use crate::phone::Pace;
use crate::ui::{Point, Widget};

/// A press of this many milliseconds is long at each of Android's settings but the slowest.
pub(super) const LONG_PRESS_MILLIS: u32 = 1100;
pub(super) const SWIPE_MILLIS: u32 = 200;

/// Of `KeyEvent`.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Home = 3,
    Back = 4,
    Shift = 59,
    Enter = 66,
    Delete = 67,
    Menu = 82,
    ForwardDelete = 112,
}

pub(super) trait Controls {
    /// Has no window if the app in front does not answer.
    fn dump(&self, pace: Pace, stop: &Stop) -> Result<Dump>;

    /// With a finger on each point.
    fn tap(&self, points: &[Point], stop: &Stop) -> Result<()>;

    fn double_tap(&self, point: Point, stop: &Stop) -> Result<()>;

    fn long_press(&self, point: Point, stop: &Stop) -> Result<()>;

    fn swipe(&self, from: Point, to: Point, stop: &Stop) -> Result<()>;

    fn press(&self, key: Key, stop: &Stop) -> Result<()>;

    /// Replaces the text of `field`, which has the focus.
    fn fill(&self, field: &Widget, text: &str, stop: &Stop) -> Result<()>;
}
