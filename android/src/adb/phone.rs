//! Drives an app on a phone or an emulator.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::refuse;

use super::agent::Agent;
use super::controls::{Controls, Key};
use super::custody::{Custody, FOLDER};
use super::front::Front;
use super::poll;
use super::stock::Stock;
use super::watch::Watch;
use crate::phone::{End, Input, Observation, Pace, Phone};
use crate::ui::{Ability, Point, Screen};

/// Android calls an app hung five seconds after an input, and may take ten more to log it.
const WINDOW_TIME: Duration = Duration::from_secs(25);
const NUDGE_AFTER: Duration = Duration::from_secs(1);
/// How long an app may take to save its state and become one that `am kill` ends.
const BACKGROUND_TIME: Duration = Duration::from_secs(5);

const MAIN: &str = "android.intent.action.MAIN";
const LAUNCHER: &str = "android.intent.category.LAUNCHER";
/// `NEW_TASK` and `RESET_TASK_IF_NEEDED`, as a launcher sets them.
const LAUNCH_FLAGS: &str = "0x10200000";

const SETTINGS: [(&str, &str, &str); 4] = [
    ("system", "accelerometer_rotation", "0"),
    ("system", "user_rotation", "0"),
    ("global", "window_animation_scale", "0"),
    ("global", "transition_animation_scale", "0"),
];

pub struct AdbPhone {
    // Before the custody, so that the agent has ended when its files are removed.
    controls: Box<dyn Controls>,
    custody: Custody,
    /// The app's launcher activity, and the package of the home screen.
    icon: String,
    home: String,
    size: (i32, i32),
    watch: Watch,
    screen: Screen,
    pace: Pace,
    pid: Option<u32>,
    is_turned: bool,
}

impl AdbPhone {
    /// `agent` is the content of `u2.jar`; without it the stock commands are used.
    pub fn new(mut custody: Custody, agent: Option<&[u8]>, stop: &Stop) -> Result<Self> {
        let (device, package) = (custody.device.clone(), custody.package.clone());
        let activities = |command, intent: &[&str]| {
            device.output(
                &[&["cmd", "package", command, "--components", "-a", MAIN, "-c"], intent].concat(),
                stop,
            )
        };
        let icons = activities("query-activities", &[LAUNCHER, "-p", &package])?;
        let Some(icon) = icons.lines().find(|line| line.contains('/')) else {
            refuse!("{package} has no launcher activity, so a person could not start it");
        };
        let home = activities("resolve-activity", &["android.intent.category.HOME"])?;
        // An `Override size` follows the physical one.
        let sizes = device.output(&["wm", "size"], stop)?;
        let size = sizes.split_whitespace().last().and_then(|size| size.split_once('x'));
        let Some((Ok(width), Ok(height))) = size.map(|(width, height)| (width.parse(), height.parse()))
        else {
            bail!(device.broken(format!("`wm size` printed {sizes:?}")));
        };
        SETTINGS.iter().try_for_each(|(table, name, value)| custody.set(table, name, value, stop))?;
        let controls: Box<dyn Controls> = match agent {
            Some(jar) => Box::new(Agent::start(&mut custody, jar, stop)?),
            None => Box::new(Stock(device)),
        };
        Ok(Self {
            controls,
            custody,
            icon: icon.trim().to_owned(),
            home: home.split('/').next().unwrap_or_default().trim().to_owned(),
            size: (width, height),
            watch: Watch::default(),
            screen: Screen::default(),
            pace: Pace::Settled,
            pid: None,
            is_turned: false,
        })
    }

    fn command(&self, words: &[&str], stop: &Stop) -> Result<()> {
        self.custody.device.output(words, stop).map(drop)
    }

    fn is_app_in_front(&self, stop: &Stop) -> Result<bool> {
        let front = Front::of(&self.custody, false, stop)?;
        Ok(front.package == self.custody.package && !front.is_hidden())
    }

    /// On a person's phone, nothing but the app and the buttons of its permission dialogs is touched.
    fn may_send(&self, input: &Input, stop: &Stop) -> Result<bool> {
        let is_button = |point: &Point| {
            self.screen
                .widgets
                .iter()
                .any(|widget| widget.can(Ability::Tap) && widget.bounds.contains(*point))
        };
        Ok(match input {
            _ if self.custody.care.is_disposable => true,
            Input::Launch | Input::Back | Input::Home | Input::Rotate => true,
            Input::DestroyActivities | Input::Kill | Input::Wait { .. } => true,
            // A second tap could answer the next question.
            Input::Tap { points } if self.screen.is_foreign => {
                matches!(&points[..], [point] if is_button(point))
            }
            _ if self.screen.is_foreign || self.screen.activity.is_none() => false,
            _ => self.pace == Pace::Settled || self.is_app_in_front(stop)?,
        })
    }

    fn send(&mut self, input: &Input, stop: &Stop) -> Result<()> {
        let controls = &self.controls;
        match input {
            Input::Launch => self.command(
                &["am", "start", "-a", MAIN, "-c", LAUNCHER, "-f", LAUNCH_FLAGS, "-n", &self.icon],
                stop,
            ),
            Input::Tap { points } => controls.tap(points, stop),
            Input::DoubleTap { points } => {
                points.iter().try_for_each(|point| controls.double_tap(*point, stop))
            }
            Input::LongPress { points } => {
                points.iter().try_for_each(|point| controls.long_press(*point, stop))
            }
            Input::Swipe { points: [from, to] } => controls.swipe(*from, *to, stop),
            Input::Type { points: [point], text } => {
                controls.tap(&[*point], stop)?;
                let mut fields = self.screen.widgets.iter().filter(|widget| widget.can(Ability::Edit));
                match fields.rfind(|field| field.bounds.contains(*point)) {
                    Some(field) if self.is_app_in_front(stop)? => controls.fill(field, text, stop),
                    _ => Ok(()),
                }
            }
            Input::Enter => controls.press(Key::Enter, stop),
            Input::Back => controls.press(Key::Back, stop),
            Input::Menu => controls.press(Key::Menu, stop),
            Input::Home => controls.press(Key::Home, stop),
            Input::Rotate => self.turn(!self.is_turned, stop),
            // The shell cannot destroy activities alone, but ending a process that is out of sight does that too.
            Input::DestroyActivities if !self.screen.is_foreign && self.screen.activity.is_some() => Ok(()),
            Input::DestroyActivities | Input::Kill => self.kill(stop),
            Input::Wait { millis } => {
                let time = Duration::from_millis(*millis);
                let words = ["sleep", &time.as_secs_f64().to_string()];
                self.custody.device.run(&words, time + WINDOW_TIME, stop).map(drop)
            }
        }
    }

    fn turn(&mut self, is_turned: bool, stop: &Stop) -> Result<()> {
        self.is_turned = is_turned;
        self.command(&["settings", "put", "system", "user_rotation", if is_turned { "1" } else { "0" }], stop)
    }

    /// As Android does when it is short of memory, so that the activities' saved state stays.
    fn kill(&mut self, stop: &Stop) -> Result<()> {
        if !self.screen.is_foreign {
            self.controls.press(Key::Home, stop)?;
        }
        let script = r#"am kill "$1"; pidof "$1"; true"#;
        let is_gone = || {
            Ok(self.custody.device.script(script, &[&self.custody.package], stop)?.is_empty().then_some(()))
        };
        if poll(BACKGROUND_TIME, stop, is_gone)?.is_none() {
            self.command(&["am", "force-stop", &self.custody.package], stop)?;
        }
        self.pid = None;
        Ok(())
    }

    /// `None` while the app in front shows nothing.
    fn look(&mut self, pace: Pace, stop: &Stop) -> Result<Option<Observation>> {
        let mut dump = self.controls.dump(pace, stop)?;
        let has_field =
            dump.windows.iter().flat_map(|window| &window.widgets).any(|widget| widget.can(Ability::Edit));
        let front = Front::of(&self.custody, has_field, stop)?;
        if let Some(end) = self.watch.end(&self.custody, self.pid.or(front.pid), stop)? {
            // This also closes Android's dialog about it.
            self.command(&["am", "force-stop", &self.custody.package], stop)?;
            (self.watch, self.pid) = (Watch::start(&self.custody, stop)?, None);
            return Ok(Some(Observation { end: Some(end), ..Observation::default() }));
        }
        if let Some(button) = front.way_past(&dump, &self.custody) {
            return self.controls.tap(&[button], stop).map(|()| None);
        }
        // A keyboard hides widgets, and would take the next Back.
        if front.has_keyboard && front.package == self.custody.package {
            self.controls.press(Key::Back, stop)?;
            dump = self.controls.dump(Pace::Settled, stop)?;
        }
        let Some(screen) = front.screen(&dump, &self.custody, &self.home, self.size) else { return Ok(None) };
        let has_exited = std::mem::replace(&mut self.pid, front.pid).is_some() && front.pid.is_none();
        let shown = screen.activity.iter().filter(|_| !screen.is_foreign).cloned().collect();
        Ok(Some(Observation { screen, end: has_exited.then_some(End::Exit), shown, covered: Vec::new() }))
    }
}

impl Phone for AdbPhone {
    fn description(&self) -> String {
        self.custody.system.to_string()
    }

    fn reset(&mut self, stop: &Stop) -> Result<()> {
        // This also ends its processes, and takes back the permissions that it was given.
        self.command(&["pm", "clear", &self.custody.package], stop)?;
        self.custody.remove_files(stop)?;
        self.controls.press(Key::Home, stop)?;
        if self.is_turned {
            self.turn(false, stop)?;
        }
        (self.watch, self.screen, self.pid) = (Watch::start(&self.custody, stop)?, Screen::default(), None);
        Ok(())
    }

    fn put(&mut self, path: &str, content: Option<&[u8]>, stop: &Stop) -> Result<()> {
        match content {
            Some(content) => self.custody.put(path, content, stop),
            None => {
                refuse!("only the jvm device can make a folder, such as {path}, that the app may not read")
            }
        }
    }

    fn perform(&mut self, input: &Input, pace: Pace, stop: &Stop) -> Result<Observation> {
        if self.may_send(input, stop)? {
            self.send(input, stop)?;
        }
        let (started, mut is_nudged) = (Instant::now(), false);
        let seen = poll(WINDOW_TIME, stop, || {
            let seen = self.look(pace, stop)?;
            // Android notices a hang only when an input goes unanswered.
            if seen.is_none() && started.elapsed() > NUDGE_AFTER && !std::mem::replace(&mut is_nudged, true) {
                self.custody.device.script(
                    &format!("input keyevent {} > /dev/null 2>&1 &", Key::Shift as u32),
                    &[],
                    stop,
                )?;
            }
            Ok(seen)
        })?;
        let blank = || Observation {
            screen: Screen { widgets: Vec::new(), ..self.screen.clone() },
            ..Observation::default()
        };
        let observation = seen.unwrap_or_else(blank);
        (self.screen, self.pace) = (observation.screen.clone(), pace);
        Ok(observation)
    }

    fn screenshot(&mut self, stop: &Stop) -> Result<Vec<u8>> {
        // It would show more of a person's phone than the app.
        if !self.custody.care.is_disposable
            && (self.screen.widgets.is_empty() || self.screen.activity.is_none())
        {
            return Ok(Vec::new());
        }
        let file = format!("{FOLDER}/screen.png");
        // It fails on a screen that the app has marked as secure.
        self.custody.device.script(r#"screencap -p "$1" || : > "$1""#, &[&file], stop)?;
        self.custody.device.pull(&file, stop)
    }

    fn slowness(&self) -> usize {
        8
    }

    fn methods(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}
