//! PADRAIG's `test_suite.txt`: a run as commands for a phone's shell, one a line.

use std::fmt::Write;

use drover_android::phone::Input;
use drover_android::ui::{Point, Screen};
use itertools::Itertools;

use crate::script::Action;
use crate::secrets;

pub(super) struct Suite<'a> {
    package: &'a str,
    launcher: Option<&'a str>,
    is_rotated: bool,
    pub text: String,
}

/// `input text` takes `%s` for a space.
fn quoted(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    shlex::try_quote(&text.replace(' ', "%s")).expect("it has no NUL").into_owned()
}

impl<'a> Suite<'a> {
    pub(super) fn new(package: &'a str, launcher: Option<&'a str>) -> Self {
        Self { package, launcher, is_rotated: false, text: String::new() }
    }

    fn line(&mut self, command: &str) {
        writeln!(self.text, "{command}").expect("a string takes any text");
    }

    pub(super) fn reinstall(&mut self) {
        if self.is_rotated {
            self.rotate();
        }
        self.line(&format!("pm clear {}", quoted(self.package)));
    }

    fn rotate(&mut self) {
        self.is_rotated ^= true;
        self.line("settings put system accelerometer_rotation 0");
        self.line(&format!("settings put system user_rotation {}", u8::from(self.is_rotated)));
    }

    pub(super) fn add(&mut self, action: &Action, screen: &Screen) {
        let tap = |Point(x, y): &Point| format!("input tap {x} {y}");
        let key = |name: &str| format!("input keyevent KEYCODE_{name}");
        let package = quoted(self.package);
        let command = match action.input(screen) {
            None => return,
            Some(Input::Rotate) => return self.rotate(),
            Some(Input::Launch) => match self.launcher {
                Some(launcher) => format!("am start -n {package}/{}", quoted(launcher)),
                None => format!("monkey -p {package} -c android.intent.category.LAUNCHER 1"),
            },
            Some(Input::Tap { points }) if points.len() == 1 => tap(&points[0]),
            // The shell has one finger, so this is as near as it gets.
            Some(Input::Tap { points }) => points.iter().map(tap).join(" & "),
            Some(Input::DoubleTap { points }) => format!("{0} & {0}", tap(&points[0])),
            Some(Input::LongPress { points }) => {
                format!("input swipe {0} {1} {0} {1} 1000", points[0].0, points[0].1)
            }
            Some(Input::Swipe { points: [Point(x, y), Point(to_x, to_y)] }) => {
                format!("input swipe {x} {y} {to_x} {to_y} 300")
            }
            Some(Input::Type { points: [point], text }) => {
                let old = screen.widgets.iter().rfind(|widget| widget.bounds.centre() == point);
                self.line(&tap(&point));
                self.line(
                    &(key("MOVE_END")
                        + &" KEYCODE_DEL".repeat(old.map_or(0, |old| old.text.chars().count()))),
                );
                match action {
                    Action::TypeSecret { name, .. } => format!("input text \"${}\"", secrets::variable(name)),
                    _ if text.is_empty() => return,
                    _ => format!("input text {}", quoted(&text)),
                }
            }
            Some(Input::Enter) => key("ENTER"),
            Some(Input::Back) => key("BACK"),
            Some(Input::Menu) => key("MENU"),
            Some(Input::Home) => key("HOME"),
            Some(Input::DestroyActivities | Input::Kill) => format!("am kill {package}"),
            Some(Input::Wait { millis }) => format!("sleep {}", millis.div_ceil(1000)),
        };
        self.line(&command);
    }
}
