//! Steps in plain words, for a person with a phone.

use drover_android::phone::Pace;
use itertools::Itertools;

use super::selector::Key;
use super::{Action, Direction, Plain, Selector, Step, Touch};

impl Step {
    pub(crate) fn in_words(&self) -> String {
        let action = match &self.action {
            Action::Touch(touch, widgets) => {
                let verb = match touch {
                    Touch::Tap => "Tap",
                    Touch::DoubleTap => "Double-tap",
                    Touch::LongPress => "Touch and hold",
                };
                let together = if widgets.len() > 1 { " at the same time" } else { "" };
                format!("{verb} {}{together}", widgets.iter().map(widget).join(" and "))
            }
            Action::Swipe(Direction::FromEdge, _) => "Swipe in from the left edge".to_owned(),
            Action::Swipe(direction, None) => format!("Swipe {direction}"),
            Action::Swipe(direction, Some(area)) => format!("Swipe {direction} in {}", widget(area)),
            Action::Type { text, field } if text.is_empty() => format!("Clear {}", widget(field)),
            Action::Type { text, field } => format!("Type \"{text}\" into {}", widget(field)),
            Action::TypeSecret { name, field } => format!("Type the secret {name} into {}", widget(field)),
            Action::Plain(plain) => sentence(*plain).to_owned(),
            Action::Wait(time) => format!("Wait {}", humantime::format_duration(*time)),
            Action::File { path, text: Some(_) } => format!("Put the file {path} in shared storage"),
            Action::File { path, text: None } => {
                format!("Have an unreadable folder {path} in shared storage")
            }
        };
        action + if self.pace == Pace::Hurried { ", and go on at once." } else { "." }
    }
}

fn sentence(plain: Plain) -> &'static str {
    match plain {
        Plain::Launch => "Open the app",
        Plain::Back => "Press Back",
        Plain::Menu => "Open the menu",
        Plain::Enter => "Press the keyboard's action key",
        Plain::Rotate => "Rotate the phone",
        Plain::Home => "Press Home",
        Plain::DestroyActivities => {
            "Let Android destroy the app's activities (the developer option \"Don't keep activities\")"
        }
        Plain::Kill => "Let Android end the app's process (adb shell am kill)",
    }
}

fn widget(Selector { key, value, is_part, nth }: &Selector) -> String {
    let name = match key {
        Key::Text | Key::Desc => format!("\"{value}{}\"", if *is_part { "…" } else { "" }),
        Key::Hint => format!("the field \"{value}\""),
        Key::Id => format!("the widget with the id {value}"),
        Key::Class => format!("the {value}"),
    };
    if *nth > 1 { format!("{name} (number {nth} of those)") } else { name }
}
