//! Which app is in front, and what of its screen may be touched.

use std::cmp::Reverse;

use anyhow::Result;
use drover_common::engine::Stop;

use super::custody::Custody;
use super::dump::{Dump, Window};
use super::permissions;
use crate::ui::{Ability, Bounds, Point, Screen, Widget};

/// From this API level on, `dumpsys window` gives the focus for each display.
const DISPLAYS_SDK: u32 = 29;

/// The package of the system's own dialogs.
const SYSTEM: &str = "android";

#[derive(Debug, Default)]
pub(super) struct Front {
    pub package: String,
    pub activity: String,
    /// The title of the window that has the focus.
    pub window: String,
    pub has_keyboard: bool,
    /// Of the app's main process.
    pub pid: Option<u32>,
}

impl Front {
    /// Asking about the keyboard takes the device a while.
    pub(super) fn of(custody: &Custody, may_have_keyboard: bool, stop: &Stop) -> Result<Self> {
        let mut script =
            r#"dumpsys window "$1" | grep -e mCurrentFocus= -e mFocusedApp=; echo "pid=$(pidof "$2")""#
                .to_owned();
        if may_have_keyboard {
            script += "; dumpsys input_method | grep -e mInputShown= -e mIsInputViewShown=; true";
        }
        let section = if custody.system.sdk >= DISPLAYS_SDK { "displays" } else { "windows" };
        Ok(Self::read(&custody.device.script(&script, &[section, &custody.package], stop)?))
    }

    fn read(said: &str) -> Self {
        // A second display has no focus.
        let values = |key| said.lines().filter_map(move |line| line.trim().strip_prefix(key));
        let value = |key| values(key).find(|value| *value != "null").unwrap_or_default();
        let mut words = value("mFocusedApp=").split([' ', '}']);
        let (package, class) = words.find_map(|word| word.split_once('/')).unwrap_or_default();
        Self {
            package: package.to_owned(),
            activity: if class.starts_with('.') { format!("{package}{class}") } else { class.to_owned() },
            window: value("mCurrentFocus=")
                .splitn(3, ' ')
                .nth(2)
                .unwrap_or_default()
                .trim_end_matches('}')
                .to_owned(),
            has_keyboard: said.contains("mInputShown=true") && said.contains("mIsInputViewShown=true"),
            pid: value("pid=").split(' ').next().and_then(|pid| pid.parse().ok()),
        }
    }

    /// Whether the lock screen or the notifications lie over the activity.
    pub(super) fn is_hidden(&self) -> bool {
        ["StatusBar", "NotificationShade"].contains(&self.window.as_str())
    }

    /// The button that closes what Android shows before an old app, or on an emulator of ours about a slow one.
    pub(super) fn way_past(&self, dump: &Dump, custody: &Custody) -> Option<Point> {
        let is_warning =
            ["Deprecated", "Unsupported", "PageSize"].iter().any(|start| self.window.starts_with(start));
        let (package, id) = if is_warning && self.package == custody.package {
            (SYSTEM, "button1")
        } else if self.activity.ends_with(".ReviewPermissionsActivity") && custody.withheld.is_empty() {
            (&*self.package, "continue_button")
        } else if custody.care.is_disposable && !self.window.contains(&custody.package) {
            (SYSTEM, "aerr_wait")
        } else {
            return None;
        };
        let mut widgets =
            dump.windows.iter().filter(|window| window.package == package).flat_map(|window| &window.widgets);
        widgets.find(|widget| widget.id == id).map(|button| button.bounds.centre())
    }

    /// `None` if the activity in front shows nothing yet. `size` is the display's, upright.
    pub(super) fn screen(
        &self,
        dump: &Dump,
        custody: &Custody,
        launcher: &str,
        size: (i32, i32),
    ) -> Option<Screen> {
        let bounds = if dump.rotation.is_multiple_of(2) {
            Bounds(0, 0, size.0, size.1)
        } else {
            Bounds(0, 0, size.1, size.0)
        };
        if self.package == launcher || self.package.is_empty() {
            return Some(Screen { bounds, ..Screen::default() });
        }
        let is_foreign = self.package != custody.package || self.is_hidden();
        let mut screen =
            Screen { activity: Some(self.activity.clone()), is_foreign, bounds, widgets: Vec::new() };
        let is_dialog = permissions::is_dialogs_package(&self.package);
        if self.is_hidden() || is_foreign && !is_dialog && !custody.care.is_disposable {
            return Some(screen);
        }
        let (mut own, others): (Vec<_>, Vec<_>) =
            dump.windows.iter().partition(|window| window.package == self.package);
        // A dump has no order of windows, but a menu or a suggestion is smaller than what it lies on.
        own.sort_by_key(|window| Reverse(area(window.bounds())));
        if own.is_empty() {
            // The dialog about a crash or a hang of the app comes before the log has all of it.
            let has_dialog = others.iter().any(|window| window.package == SYSTEM);
            return (has_dialog && !self.window.contains(&custody.package))
                .then_some(Screen { is_foreign: true, ..screen });
        }
        let is_overlay = |window: &&Window| area(window.bounds()) < area(bounds) / 2;
        let overlays: Vec<_> = others.into_iter().filter(is_overlay).map(Window::bounds).collect();
        let is_clear = |widget: &&Widget| {
            widget.depth == 0 || !overlays.iter().any(|over| over.contains(widget.bounds.centre()))
        };
        screen.widgets =
            own.iter().flat_map(|window| &window.widgets).filter(is_clear).filter_map(as_in_jvm).collect();
        if is_dialog {
            screen.widgets = permissions::dialog(&screen.widgets, &custody.withheld);
        }
        Some(screen)
    }
}

fn area(Bounds(left, top, right, bottom): Bounds) -> i64 {
    i64::from((right - left).max(0)) * i64::from((bottom - top).max(0))
}

/// Lists widgets as the `jvm` device does, so that scripts carry over. `None` for a mere layout.
fn as_in_jvm(widget: &Widget) -> Option<Widget> {
    let mut widget = widget.clone();
    if widget.can(Ability::Edit) {
        widget.abilities = Ability::Edit as u8;
    } else if ["ListView", "GridView"].iter().any(|list| widget.class.ends_with(list)) {
        widget.abilities &= Ability::Scroll as u8;
    }
    if widget.can(Ability::Scroll) {
        // A dump does not say whether it is at its end.
        let is_sideways =
            ["Pager", "HorizontalScrollView", "Gallery"].iter().any(|name| widget.class.ends_with(name));
        widget.abilities |= Ability::Onward as u8 | if is_sideways { Ability::Sideways as u8 } else { 0 };
    }
    let is_named = !(widget.id.is_empty() && widget.text.is_empty() && widget.description.is_empty());
    let counts = widget.abilities != 0 || is_named || widget.class == "TextView";
    (widget.depth == 0 || counts && area(widget.bounds) > 0).then_some(widget)
}
