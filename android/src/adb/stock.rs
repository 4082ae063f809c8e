//! Sees and touches through `uiautomator` and `input`, which every Android has. Each call starts a VM there.

use anyhow::Result;
use drover_common::engine::Stop;

use super::controls::{Controls, Key, LONG_PRESS_MILLIS, SWIPE_MILLIS};
use super::custody::FOLDER;
use super::dump::Dump;
use crate::Device;
use crate::phone::Pace;
use crate::ui::{Point, Widget};

/// A password's length may not show in a dump.
const UNSEEN_CHARACTERS: usize = 32;
const MAX_CHARACTERS: usize = 2000;

pub(super) struct Stock(pub Device);

impl Stock {
    fn input(&self, command: &str, numbers: &[i32], stop: &Stop) -> Result<()> {
        let words =
            ["input", command].map(str::to_owned).into_iter().chain(numbers.iter().map(i32::to_string));
        self.0.output(&words.collect::<Vec<_>>(), stop).map(drop)
    }
}

impl Controls for Stock {
    fn dump(&self, _: Pace, stop: &Stop) -> Result<Dump> {
        // When it "could not get idle state" it writes nothing, and still exits with 0.
        let script = r#"uiautomator dump "$1" > /dev/null; cat "$1" 2> /dev/null; rm -f "$1""#;
        Ok(Dump::read(&self.0.script(script, &[&format!("{FOLDER}/dump.xml")], stop)?).unwrap_or_default())
    }

    /// `input` has one finger, so several points get taps that race.
    fn tap(&self, points: &[Point], stop: &Stop) -> Result<()> {
        let taps: String = points.iter().map(|Point(x, y)| format!("input tap {x} {y} & ")).collect();
        self.0.script(&(taps + "wait"), &[], stop).map(drop)
    }

    fn double_tap(&self, Point(x, y): Point, stop: &Stop) -> Result<()> {
        self.0
            .script(&format!("input tap {x} {y} & sleep 0.15; input tap {x} {y}; wait"), &[], stop)
            .map(drop)
    }

    fn long_press(&self, Point(x, y): Point, stop: &Stop) -> Result<()> {
        self.input("swipe", &[x, y, x, y, LONG_PRESS_MILLIS as i32], stop)
    }

    fn swipe(&self, from: Point, to: Point, stop: &Stop) -> Result<()> {
        self.input("swipe", &[from.0, from.1, to.0, to.1, SWIPE_MILLIS as i32], stop)
    }

    fn press(&self, key: Key, stop: &Stop) -> Result<()> {
        self.input("keyevent", &[key as i32], stop)
    }

    fn fill(&self, field: &Widget, text: &str, stop: &Stop) -> Result<()> {
        // The cursor may be anywhere.
        let length = (field.text.chars().count() + UNSEEN_CHARACTERS).min(MAX_CHARACTERS);
        self.input("keyevent", &[Key::Delete as i32, Key::ForwardDelete as i32].repeat(length), stop)?;
        // adbd may log a command line, and the text may be a secret.
        let file = format!("{FOLDER}/text");
        self.0.push(&file, pieces(text).as_bytes(), stop)?;
        let script = r#"for piece in $(cat "$1"; rm "$1"); do input text "$piece"; done"#;
        self.0.script(&format!("set -f; {script}"), &[&file], stop).map(drop)
    }
}

/// `input text` types only what a US keyboard has, and reads `%s` as a space. So a `%` ends a piece.
fn pieces(text: &str) -> String {
    let typeable: String = text.chars().filter(|c| matches!(c, ' '..='~')).take(MAX_CHARACTERS).collect();
    typeable.split_inclusive('%').map(|piece| piece.replace(' ', "%s") + "\n").collect()
}
