//! Sees and touches through openatx's `u2.jar`, which stays running on the device and speaks JSON-RPC.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use drover_common::engine::Stop;
use drover_common::process;
use serde_json::{Value, json};

use super::controls::{Controls, Key, LONG_PRESS_MILLIS, SWIPE_MILLIS};
use super::custody::{Custody, FOLDER};
use super::dump::Dump;
use super::{DeviceProcess, poll};
use crate::Device;
use crate::phone::Pace;
use crate::ui::{Point, Widget};

const START_TIME: Duration = Duration::from_secs(60);
const TAP_MILLIS: u32 = 50;
/// The agent moves a finger in steps of this many milliseconds.
const STEP_MILLIS: u32 = 5;
/// How long an app gets to react, before the screen is watched until it holds still.
const REACTION_MILLIS: u32 = 300;
/// A screen with a clock or a progress bar never holds still.
const MAX_SETTLING: Duration = Duration::from_secs(2);
const MAX_DEPTH: u32 = 200;
const MAX_ANSWER_BYTES: u64 = 64 << 20;

const OWN_FOLDER: &str = "/data/local/tmp/u2";
/// Under these, its debug lines would put what is typed in the device's log.
const TELLING_TAGS: [&str; 3] = ["UIAutomatorStub", "UiObject", "UiObject2"];

/// Which fields of a selector count.
const BY_FOCUS: u32 = 0x02_0000;
const BY_PACKAGE: u32 = 0x08_0000;

/// The jar that `DROVER_U2_JAR` names, or else that of Python's `uiautomator2`, if that is installed.
pub fn find_jar(stop: &Stop) -> Option<PathBuf> {
    std::env::var_os("DROVER_U2_JAR").map(PathBuf::from).or_else(|| {
        let mut python = Command::new("python3");
        // `-c` would also look in the current folder.
        python.current_dir("/");
        python.args(["-c", "import importlib.util as u; print(u.find_spec('uiautomator2').origin)"]);
        let found = process::run(python, Duration::from_secs(20), stop).ok()?;
        Some(PathBuf::from(found.stdout.trim()).parent()?.join("assets/u2.jar")).filter(|jar| jar.is_file())
    })
}

pub(super) struct Agent {
    device: Device,
    package: String,
    port: u16,
    process: DeviceProcess,
}

impl Agent {
    pub(super) fn start(custody: &mut Custody, jar: &[u8], stop: &Stop) -> Result<Self> {
        custody.claim(OWN_FOLDER, stop)?;
        TELLING_TAGS.iter().try_for_each(|tag| custody.set_property(&format!("log.tag.{tag}"), "I", stop))?;
        let Custody { device, package, .. } = &*custody;
        let path = format!("{FOLDER}/u2.jar");
        device.push(&path, jar, stop)?;
        // Below the ports that Linux hands out, and away from the 9008 that other clients connect to.
        let port =
            20_000 + (std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) % 10_000) as u16;
        let (class_path, number) = (format!("CLASSPATH={path}"), port.to_string());
        let process =
            device.spawn(&["env", &class_path, "app_process", "/", "com.wetest.uia2.Main", "-p", &number]);
        let agent = Self { device: device.clone(), package: package.clone(), port, process };
        let is_up =
            || agent.post(&json!({ "jsonrpc": "2.0", "id": 1, "method": "ping", "params": [] })).is_ok();
        if poll(START_TIME, stop, || {
            Ok(if agent.process.has_ended() { Some(false) } else { is_up().then_some(true) })
        })? == Some(true)
        {
            return Ok(agent);
        }
        let said = String::from_utf8_lossy(&agent.process.take_output()).into_owned();
        bail!(device.broken(if said.contains("already registered") {
            "another tool, such as Appium or uiautomator2, is driving its screen: stop that first".to_owned()
        } else {
            format!("u2.jar does not start (`--agent none` does without it): {}", said.trim())
        }))
    }

    /// The result, or the name of the exception that the agent met.
    fn ask(&self, method: &str, params: &Value, stop: &Stop) -> Result<Result<Value, String>> {
        stop.check()?;
        // It prints the clipboard and the toasts, which are none of our business.
        self.process.take_output();
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let mut answer =
            self.post(&request).map_err(|error| self.device.broken(format!("u2.jar: {error}")))?;
        Ok(match answer.get("error") {
            Some(error) => Err(error["message"].to_string()),
            None => Ok(answer["result"].take()),
        })
    }

    fn call(&self, method: &str, params: &Value, stop: &Stop) -> Result<Value> {
        match self.ask(method, params, stop)? {
            // The widget went away meanwhile.
            Err(error) if error.contains("UiObjectNotFound") || error.contains("StaleObject") => {
                Ok(Value::Null)
            }
            answer => answer.map_err(|error| self.device.broken(format!("u2.jar's {method} threw {error}"))),
        }
    }

    fn post(&self, request: &Value) -> io::Result<Value> {
        let (mut stream, body) = (self.device.dial(self.port)?, request.to_string());
        let head =
            "POST /jsonrpc/0 HTTP/1.0\r\nConnection: close\r\nContent-Type: application/json; charset=UTF-8";
        stream.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
        let answer = io::read_to_string(stream.take(MAX_ANSWER_BYTES))?;
        let (_, body) = answer.split_once("\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(serde_json::from_str(body)?)
    }

    fn read_screen(&self, stop: &Stop) -> Result<Dump> {
        // Its XML writer throws at some characters, which is no fault of the device.
        let xml = self.ask("dumpWindowHierarchy", &json!([false, MAX_DEPTH]), stop)?.unwrap_or_default();
        Ok(xml.as_str().and_then(|xml| Dump::read(xml).ok()).unwrap_or_default())
    }

    fn click(&self, Point(x, y): Point, millis: u32, stop: &Stop) -> Result<()> {
        self.call("click", &json!([x, y, millis]), stop).map(drop)
    }

    fn selector(&self, mask: u32) -> Value {
        json!({ "mask": mask, "packageName": self.package, "focused": true })
    }
}

impl Controls for Agent {
    fn dump(&self, pace: Pace, stop: &Stop) -> Result<Dump> {
        if pace == Pace::Hurried {
            return self.read_screen(stop);
        }
        self.call("waitForIdle", &json!([REACTION_MILLIS]), stop)?;
        let mut last = None;
        poll(MAX_SETTLING, stop, || {
            let mut dump = self.read_screen(stop)?;
            dump.windows.sort_by_key(|window| (window.package.clone(), window.widgets.len()));
            Ok((last.replace(dump) == last).then_some(()))
        })?;
        Ok(last.unwrap_or_default())
    }

    fn tap(&self, points: &[Point], stop: &Stop) -> Result<()> {
        let [first, second, ..] = points else {
            return points.iter().try_for_each(|point| self.click(*point, TAP_MILLIS, stop));
        };
        let [first, second] = [first, second].map(|Point(x, y)| json!({ "x": x, "y": y }));
        let params =
            json!([self.selector(BY_PACKAGE), first, second, first, second, TAP_MILLIS / STEP_MILLIS]);
        self.call("gesture", &params, stop).map(drop)
    }

    fn double_tap(&self, point: Point, stop: &Stop) -> Result<()> {
        self.click(point, TAP_MILLIS, stop)?;
        // Android takes a shorter gap for a bouncing finger.
        std::thread::sleep(Duration::from_millis(TAP_MILLIS.into()));
        self.click(point, TAP_MILLIS, stop)
    }

    fn long_press(&self, point: Point, stop: &Stop) -> Result<()> {
        self.click(point, LONG_PRESS_MILLIS, stop)
    }

    fn swipe(&self, from: Point, to: Point, stop: &Stop) -> Result<()> {
        self.call("swipe", &json!([from.0, from.1, to.0, to.1, SWIPE_MILLIS / STEP_MILLIS]), stop).map(drop)
    }

    fn press(&self, key: Key, stop: &Stop) -> Result<()> {
        self.call("pressKeyCode", &json!([key as u32]), stop).map(drop)
    }

    fn fill(&self, _: &Widget, text: &str, stop: &Stop) -> Result<()> {
        self.call("setText", &json!([self.selector(BY_PACKAGE | BY_FOCUS), text]), stop).map(drop)
    }
}
