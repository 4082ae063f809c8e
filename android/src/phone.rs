//! The interface through which an app is driven, on any kind of device.

use anyhow::Result;
use drover_common::engine::Stop;
use serde::Serialize;

use crate::trace::Trace;
use crate::ui::{Point, Screen};

/// A device with one app on it.
pub trait Phone {
    /// Says which device this is, in a finding.
    fn description(&self) -> String;

    /// Makes it as if the app had just been installed, and shows the home screen.
    fn reset(&mut self, stop: &Stop) -> Result<()>;

    /// Puts a file in shared storage or, with no content, a folder that the app may not read.
    fn put(&mut self, path: &str, content: Option<&[u8]>, stop: &Stop) -> Result<()>;

    fn perform(&mut self, input: &Input, pace: Pace, stop: &Stop) -> Result<Observation>;

    /// How many times fewer events than on the jvm device a search for a short script can afford.
    fn slowness(&self) -> usize {
        1
    }

    /// A PNG. Empty if the screen must not be kept.
    fn screenshot(&mut self, stop: &Stop) -> Result<Vec<u8>>;

    /// The methods that [`Observation::covered`] numbers, as `class.method(descriptor)`; none without coverage.
    fn methods(&self) -> Result<Vec<String>>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Input {
    /// Taps the app's icon.
    Launch,
    /// With a finger on each point.
    Tap {
        points: Vec<Point>,
    },
    DoubleTap {
        points: Vec<Point>,
    },
    LongPress {
        points: Vec<Point>,
    },
    Swipe {
        points: [Point; 2],
    },
    /// Replaces the text of the field at the point.
    Type {
        points: [Point; 1],
        text: String,
    },
    /// The keyboard's action key.
    Enter,
    Back,
    Menu,
    Rotate,
    Home,
    /// Destroys the activities that are out of sight, as a phone short of memory does.
    DestroyActivities,
    /// Ends the app's process and keeps its data.
    Kill,
    Wait {
        millis: u64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// The app gets time to become idle.
    #[default]
    Settled,
    /// The next input arrives while the work that this one started is still going on.
    Hurried,
}

/// What came of an input.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub screen: Screen,
    pub end: Option<End>,
    /// The app's activities that came to the front.
    pub shown: Vec<String>,
    /// The app's own methods that ran, and those of bundled libraries that ran for the first time since the last reset.
    pub covered: Vec<u32>,
}

/// How the app's process ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Crash(Trace),
    /// Android would have said that the app is not responding.
    Hang(Trace),
    /// It ended itself.
    Exit,
    /// The device is to blame, or may be. The cause comes from a small fixed set.
    Discard {
        cause: &'static str,
        detail: String,
    },
}
