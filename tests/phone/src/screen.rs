//! The JVM device's screen as Android's tools describe one.

use drover_android::ui::{Ability, Bounds, Widget};
use quick_xml::escape::escape;

use crate::handset::{Handset, Nag};

pub(crate) const SIZE: (i32, i32) = (360, 640);
pub(crate) const HOME: &str = "com.android.launcher3/.Launcher";
const PERMISSIONS: &str = "com.android.permissioncontroller/.permission.ui.GrantPermissionsActivity";
const REVIEW: &str = "com.android.permissioncontroller/.permission.ui.ReviewPermissionsActivity";

pub(crate) fn bounds(Bounds(left, top, right, bottom): Bounds) -> String {
    format!("[{left},{top}][{right},{bottom}]")
}

impl Handset {
    /// The component in front.
    pub(crate) fn front(&self) -> String {
        match (&self.screen.activity, &self.packages.installed) {
            _ if self.nags.last() == Some(&Nag::ReviewPermissions) => REVIEW.to_owned(),
            _ if self.asks_permission() => PERMISSIONS.to_owned(),
            _ if self.screen.is_foreign => "com.android.documentsui/.PickActivity".to_owned(),
            (Some(activity), Some(installed)) => format!("{}/{activity}", installed.app.package),
            _ => HOME.to_owned(),
        }
    }

    /// Only the agent tells a hint from a text, and lists the system's windows too.
    pub(crate) fn dump(&self, is_agents: bool) -> String {
        let front = self.front();
        let package = front.split('/').next().unwrap_or_default();
        let is_turned = self.screen.bounds.2 > self.screen.bounds.3;
        let mut xml = format!(
            "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\r\n<hierarchy rotation=\"{}\">",
            u8::from(is_turned)
        );
        let frame = |bounds| Widget { class: "FrameLayout".to_owned(), bounds, ..Widget::default() };
        if is_agents {
            xml += &(node(&frame(Bounds(0, 0, SIZE.0, 1)), "com.android.systemui", true) + "</node>");
        }
        if let Some(nag) = self.nags.last() {
            let (package, id) =
                if *nag == Nag::OldApp { ("android", "button1") } else { (package, "continue_button") };
            let button =
                Widget { id: id.to_owned(), abilities: Ability::Tap as u8, ..frame(Bounds(9, 9, 99, 99)) };
            return xml + &node(&button, package, is_agents) + "</node></hierarchy>";
        }
        let mut widgets = self.screen.widgets.clone();
        if self.screen.is_foreign || self.screen.activity.is_none() {
            widgets.iter_mut().for_each(|widget| widget.depth = 1);
            widgets.insert(0, frame(Bounds(0, 0, SIZE.0, SIZE.1)));
        }
        if self.asks_permission() {
            self.word_dialog(&mut widgets[1..]);
        }
        let mut open = Vec::new();
        for widget in &widgets {
            while open.pop_if(|depth| *depth >= widget.depth).is_some() {
                xml += "</node>";
            }
            open.push(widget.depth);
            xml += &node(widget, package, is_agents);
        }
        xml + &"</node>".repeat(open.len()) + "</hierarchy>"
    }

    /// The JVM device does not say which permission is asked for, so this guesses.
    fn word_dialog(&self, widgets: &mut [Widget]) {
        let requested = self.packages.installed.iter().flat_map(|installed| &installed.permissions);
        let is_contacts = requested.into_iter().any(|name| name.ends_with("_CONTACTS"));
        widgets[0].text =
            format!("Allow App to {}?", if is_contacts { "access your contacts" } else { "record audio" });
        for (widget, id) in widgets.iter_mut().zip([
            "permission_message",
            "permission_allow_button",
            "permission_deny_button",
        ]) {
            id.clone_into(&mut widget.id);
            widget.text = widget.text.replace("Deny", "Don’t allow");
        }
    }
}

fn node(widget: &Widget, package: &str, has_hints: bool) -> String {
    let is_field = widget.can(Ability::Edit);
    let class =
        if is_field && !widget.class.ends_with("AutoCompleteTextView") { "EditText" } else { &widget.class };
    let attributes = [
        ("index", "0".to_owned()),
        ("text", if widget.text.is_empty() && is_field { &widget.hint } else { &widget.text }.clone()),
        (
            "resource-id",
            if widget.id.is_empty() { String::new() } else { format!("{package}:id/{}", widget.id) },
        ),
        ("class", format!("android.widget.{class}")),
        ("package", package.to_owned()),
        ("content-desc", widget.description.clone()),
        ("checked", widget.can(Ability::Checked).to_string()),
        ("clickable", (widget.can(Ability::Tap) || is_field).to_string()),
        (
            "enabled",
            (widget.takes_touches() || !["EditText", "SeekBar", "RatingBar"].contains(&class)).to_string(),
        ),
        ("scrollable", widget.can(Ability::Scroll).to_string()),
        ("long-clickable", (widget.can(Ability::LongPress) || is_field).to_string()),
        ("password", (widget.input_type & 0xfff == 0x81).to_string()),
        ("bounds", bounds(widget.bounds)),
    ];
    let hint = has_hints.then(|| ("hint", widget.hint.clone()));
    // Android's dumper puts a dot for each character that XML forbids.
    let clean = |value: &str| {
        escape(value)
            .replace('\n', "&#10;")
            .replace(|c: char| c.is_control() || c > '\u{fffd}' && c < '\u{10000}', ".")
    };
    let attributes =
        attributes.into_iter().chain(hint).map(|(name, value)| format!(" {name}=\"{}\"", clean(&value)));
    format!("<node{}>", attributes.collect::<String>())
}
