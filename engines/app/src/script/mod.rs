//! Scripts: steps that name widgets, in a form that people can read and edit.

mod selector;
mod syntax;
mod words;

use std::time::Duration;

use drover_android::phone::{Input, Pace};
use drover_android::ui::{Ability, Bounds, Point, Screen};
use serde::{Deserialize, Serialize};

pub(crate) use self::selector::Selector;
pub(crate) use self::syntax::{Script, print, quote};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub action: Action,
    pub pace: Pace,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    /// With a finger on each widget.
    Touch(Touch, Vec<Selector>),
    /// Within a widget, or across the screen.
    Swipe(Direction, Option<Selector>),
    Type {
        text: String,
        field: Selector,
    },
    /// Types what the environment holds under this name.
    TypeSecret {
        name: String,
        field: Selector,
    },
    Plain(Plain),
    Wait(Duration),
    /// Puts a file in shared storage; with no text, a folder that the app may not read.
    File {
        path: String,
        text: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Touch {
    Tap,
    DoubleTap,
    LongPress,
}

/// The finger's.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Direction {
    Up,
    Down,
    Left,
    Right,
    /// From the left edge, which opens a drawer.
    FromEdge,
}

/// The steps that need no widget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Plain {
    Launch,
    Back,
    Menu,
    Enter,
    Rotate,
    Home,
    DestroyActivities,
    Kill,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, pace: Pace::Settled }
    }
}

impl Action {
    /// Whether the widgets that it names are on the screen.
    pub(crate) fn fits(&self, screen: &Screen) -> bool {
        matches!(self, Self::File { .. }) || self.input(screen).is_some()
    }

    pub(crate) fn input(&self, screen: &Screen) -> Option<Input> {
        let typing = |text: &str, field: &Selector| {
            let field = field.find(screen).filter(|field| field.can(Ability::Edit))?;
            Some(Input::Type { points: [field.bounds.centre()], text: text.to_owned() })
        };
        Some(match self {
            Self::Touch(touch, widgets) => {
                let points = widgets
                    .iter()
                    .map(|widget| Some(widget.find(screen)?.bounds.centre()))
                    .collect::<Option<_>>()?;
                match touch {
                    Touch::Tap => Input::Tap { points },
                    Touch::DoubleTap => Input::DoubleTap { points },
                    Touch::LongPress => Input::LongPress { points },
                }
            }
            Self::Swipe(direction, widget) => {
                let area = match widget {
                    Some(widget) => widget.find(screen)?.bounds,
                    None => screen.activity.as_ref().and(Some(screen.bounds))?,
                };
                Input::Swipe { points: direction.across(area) }
            }
            Self::Type { text, field } => typing(text, field)?,
            // Only a session knows the text.
            Self::TypeSecret { field, .. } => typing("", field)?,
            Self::Plain(Plain::Launch) => Input::Launch,
            Self::Plain(Plain::Back) => Input::Back,
            Self::Plain(Plain::Menu) => Input::Menu,
            Self::Plain(Plain::Enter) => Input::Enter,
            Self::Plain(Plain::Rotate) => Input::Rotate,
            Self::Plain(Plain::Home) => Input::Home,
            Self::Plain(Plain::DestroyActivities) => Input::DestroyActivities,
            Self::Plain(Plain::Kill) => Input::Kill,
            Self::Wait(time) => Input::Wait { millis: time.as_millis() as u64 },
            Self::File { .. } => return None,
        })
    }
}

impl Direction {
    fn across(self, area: Bounds) -> [Point; 2] {
        match self {
            Self::Up => [area.at(50, 85), area.at(50, 15)],
            Self::Down => [area.at(50, 15), area.at(50, 85)],
            Self::Left => [area.at(90, 50), area.at(10, 50)],
            Self::Right => [area.at(10, 50), area.at(90, 50)],
            Self::FromEdge => [area.at(1, 50), area.at(90, 50)],
        }
    }
}
