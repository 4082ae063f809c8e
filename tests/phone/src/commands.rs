//! Android's shell commands, with the output that AOSP gives them.

use std::fs;

use anyhow::{Result, ensure};
use drover_android::phone::{Input, Pace};
use drover_android::ui::Point;
use itertools::Itertools;

use crate::handset::{Handset, Nag};
use crate::screen::{HOME, SIZE};
use crate::unknown;

const MAIN: &str = "android.intent.action.MAIN";
const LAUNCHER: &str = "android.intent.category.LAUNCHER";
/// `ViewConfiguration`'s.
pub(crate) const LONG_PRESS_MILLIS: i32 = 500;

impl Handset {
    pub(crate) fn answer(&mut self, words: &[&str]) -> Result<String> {
        self.note(&words.join(" "))?;
        let done = |()| String::new();
        match *words {
            ["getprop", name] => Ok(self.property(name) + "\n"),
            ["setprop", name, value] if name.starts_with("log.tag.") => {
                self.settings.insert(name.to_owned(), value.to_owned());
                self.settings.retain(|_, value| !value.is_empty());
                Ok(String::new())
            }
            ["pm", ..] => self.pm(&words[1..]),
            [
                "cmd",
                "package",
                "query-activities",
                "--components",
                "-a",
                MAIN,
                "-c",
                LAUNCHER,
                "-p",
                package,
            ] => {
                Ok(self.packages.get(package)?.icon.clone().unwrap_or("No activities found".to_owned())
                    + "\n")
            }
            [
                "cmd",
                "package",
                "resolve-activity",
                "--components",
                "-a",
                MAIN,
                "-c",
                "android.intent.category.HOME",
            ] => Ok(format!("{HOME}\n")),
            ["am", "start", "-a", MAIN, "-c", LAUNCHER, "-f", _, "-n", component] => {
                let icon = self.packages.installed.as_ref().and_then(|installed| installed.icon.as_deref());
                ensure!(icon == Some(component), "Error: Activity class {{{component}}} does not exist.");
                self.send(Input::Launch).map(|()| format!("Starting: Intent {{ cmp={component} }}\n"))
            }
            ["am", "kill" | "force-stop", _] => {
                for input in [Input::Home, Input::Kill] {
                    self.settle(Pace::Settled)?;
                    self.send(input)?;
                }
                self.settle(Pace::Settled).map(done)
            }
            ["pidof", _] => self.pid.map(|pid| format!("{pid}\n")).ok_or_else(|| anyhow::anyhow!("")),
            ["input", ..] => self.input(&words[1..]).map(done),
            // The pause within a double tap.
            ["sleep", "0.15"] => Ok(String::new()),
            ["sleep", seconds] => {
                self.send(Input::Wait { millis: (seconds.parse::<f64>()? * 1000.0) as u64 }).map(done)
            }
            ["uiautomator", "dump", file] => {
                self.settle(Pace::Settled)?;
                fs::write(self.path(file), self.dump(false))?;
                Ok(format!("UI hierchary dumped to: {file}\n"))
            }
            ["screencap", "-p", file] => Ok(fs::write(self.path(file), self.screenshot()?).map(done)?),
            ["settings", ..] => self.settings(&words[1..]),
            ["wm", "size"] => Ok(format!("Physical size: {}x{}\n", SIZE.0, SIZE.1)),
            ["wm", "dismiss-keyguard"] => Ok(String::new()),
            ["dumpsys", ..] => self.dumpsys(&words[1..]),
            ["logcat", ..] => self.log.read(&words[1..]),
            ["log", pid, level, tag, text] => {
                self.log.write(pid.parse()?, level, tag, text);
                Ok(String::new())
            }
            ["rpc", request] => self.rpc(request),
            _ => unknown(words),
        }
    }

    fn property(&self, name: &str) -> String {
        match name {
            "sys.boot_completed" => "1".to_owned(),
            "ro.build.version.sdk" => self.sdk.to_string(),
            "ro.build.version.release" => if self.sdk == 34 { "14" } else { "7.0" }.to_owned(),
            "ro.product.model" => "Stand-in".to_owned(),
            "ro.build.fingerprint" => format!("drover/stand-in/{}", self.sdk),
            "ro.product.cpu.abi" => "x86_64".to_owned(),
            "ro.kernel.qemu" if self.is_emulator => "1".to_owned(),
            _ => self.settings.get(name).cloned().unwrap_or_default(),
        }
    }

    fn input(&mut self, words: &[&str]) -> Result<()> {
        let numbers: Vec<i32> = words[1..].iter().map_while(|word| word.parse().ok()).collect();
        match (words, &numbers[..]) {
            (["tap", ..], &[x, y]) => self.send(Input::Tap { points: vec![Point(x, y)] }),
            (["swipe", ..], &[x, y, to_x, to_y, millis])
                if (x, y) == (to_x, to_y) && millis > LONG_PRESS_MILLIS =>
            {
                self.send(Input::LongPress { points: vec![Point(x, y)] })
            }
            (["swipe", ..], &[x, y, to_x, to_y, _]) => {
                self.send(Input::Swipe { points: [Point(x, y), Point(to_x, to_y)] })
            }
            (["text", text], _) => {
                ensure!(
                    text.is_ascii(),
                    "java.lang.NullPointerException: Attempt to get length of null array"
                );
                self.edit(|typed| *typed += &text.replace("%s", " "))
            }
            (["keyevent", "KEYCODE_WAKEUP"], _) => Ok(()),
            (["keyevent", ..], [_, ..]) => numbers.iter().try_for_each(|key| self.key(*key)),
            _ => unknown(words),
        }
    }

    pub(crate) fn key(&mut self, code: i32) -> Result<()> {
        match code {
            3 => self.send(Input::Home),
            4 => self.send(Input::Back),
            59 => Ok(()),
            66 => self.send(Input::Enter),
            67 | 112 => self.edit(String::clear),
            82 => self.send(Input::Menu),
            _ => unknown(&["key", &code.to_string()]),
        }
    }

    fn settings(&mut self, words: &[&str]) -> Result<String> {
        let name = words.iter().skip(1).take(2).join(" ");
        match *words {
            ["get", _, _] => {
                return Ok(self.settings.get(&name).map_or("null", |value| value).to_owned() + "\n");
            }
            ["list", _] => {
                return Ok(self.settings.iter().map(|(name, value)| format!("{name}={value}\n")).join(""));
            }
            ["delete", _, _] => _ = self.settings.remove(&name),
            ["put", _, key, value] => {
                let old = self.settings.insert(name, value.to_owned());
                if key == "user_rotation" && old.as_deref().unwrap_or("0") != value {
                    self.send(Input::Rotate)?;
                }
            }
            _ => return unknown(words),
        }
        Ok(String::new())
    }

    fn dumpsys(&mut self, words: &[&str]) -> Result<String> {
        Ok(match *words {
            ["window", "policy"] => {
                format!("    KeyguardServiceDelegate\n      showing={}\n", self.home.join("locked").exists())
            }
            ["window", section @ ("displays" | "windows")] if (section == "displays") == (self.sdk >= 29) => {
                let front = self.front();
                let record = format!("ActivityRecord{{5c1 u0 {front} t7}}");
                let app = if self.sdk < 30 {
                    format!("AppWindowToken{{a2 token=Token{{9f {record}}}}}")
                } else {
                    record
                };
                let title = if self.nags.last() == Some(&Nag::OldApp) {
                    "DeprecatedTargetSdkVersionDialog"
                } else {
                    &front
                };
                format!("  mCurrentFocus=Window{{41d u0 {title}}}\n  mFocusedApp={app}\n")
            }
            ["window", "displays" | "windows"] => String::new(),
            ["input_method"] => format!("  mInputShown={0}\n  mIsInputViewShown={0}\n", self.has_keyboard),
            ["package", package] => {
                let permissions =
                    self.packages.get(package)?.permissions.iter().map(|name| format!("      {name}\n"));
                format!(
                    "Packages:\n  Package [{package}]:\n    requested permissions:\n{}",
                    permissions.format("")
                )
            }
            ["dropbox", "--print", "data_app_anr"] => self.log.drop_box.clone(),
            _ => return unknown(words),
        })
    }
}
