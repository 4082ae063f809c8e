//! Keeps an app under test away from what is private on a person's phone.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::ui::{Ability, Widget};

/// What an app is denied on a phone, unless its owner allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Private {
    Calls,
    Messages,
    Contacts,
    Accounts,
    Calendar,
    Storage,
}

use Private::{Accounts, Calendar, Calls, Contacts, Messages, Storage};

/// Parts of the names of permissions.
const PERMISSIONS: [(Private, &[&str]); 6] = [
    (Calls, &["CALL_PHONE", "_CALL_LOG", "_CALLS", "READ_PHONE_", "VOICEMAIL", "USE_SIP", "ACCEPT_HANDOVER"]),
    (Messages, &["_SMS", "_MMS", "WAP_PUSH", "CELL_BROADCASTS"]),
    (Contacts, &["_CONTACTS"]),
    (Accounts, &["GET_ACCOUNTS"]),
    (Calendar, &["_CALENDAR"]),
    (Storage, &["_EXTERNAL_STORAGE", "READ_MEDIA_", "ACCESS_MEDIA_"]),
];

/// How the system's question ends in English, and what a yes to it grants.
const QUESTIONS: [(&str, &[Private]); 16] = [
    ("make and manage phone calls?", &[Calls]),
    ("access your phone call logs?", &[Calls]),
    ("send and view SMS messages?", &[Messages]),
    ("access your contacts?", &[Contacts, Accounts]),
    ("access your calendar?", &[Calendar]),
    ("and files on your device?", &[Storage]),
    ("photos and media on your device?", &[Storage]),
    ("photos and videos on this device?", &[Storage]),
    ("music and audio on this device?", &[Storage]),
    ("s location?", &[]),
    ("take pictures and record video?", &[]),
    ("record audio?", &[]),
    ("send you notifications?", &[]),
    ("of nearby devices?", &[]),
    ("access your physical activity?", &[]),
    ("about your vital signs?", &[]),
];

impl Private {
    pub const ALL: [Self; 6] = [Calls, Messages, Contacts, Accounts, Calendar, Storage];

    /// As `--allow` takes it.
    pub fn name(self) -> &'static str {
        ["calls", "messages", "contacts", "accounts", "calendar", "storage"][self as usize]
    }

    /// What an app may ask for, by the output of `dumpsys package`.
    pub(super) fn requested(dumpsys: &str) -> BTreeSet<Self> {
        let names = dumpsys.split([' ', ':', '\n']).filter_map(|word| word.split_once(".permission."));
        let is_asked =
            |parts: &[&str]| names.clone().any(|(_, name)| parts.iter().any(|part| name.contains(part)));
        PERMISSIONS.iter().filter(|(_, parts)| is_asked(parts)).map(|(private, _)| *private).collect()
    }
}

pub(super) fn is_dialogs_package(package: &str) -> bool {
    package.ends_with(".packageinstaller") || package.ends_with(".permissioncontroller")
}

/// A permission dialog as the `jvm` device shows one: its question, `Allow` and `Deny`. `Allow` is left out if it
/// could grant something that is `withheld`, as it could if the question is not known. Empty for any other screen.
pub(super) fn dialog(widgets: &[Widget], withheld: &BTreeSet<Private>) -> Vec<Widget> {
    let Some(question) = widgets.iter().find(|widget| widget.id == "permission_message") else {
        return Vec::new();
    };
    let known =
        QUESTIONS.iter().find(|(end, _)| question.text.starts_with("Allow ") && question.text.ends_with(end));
    let grants = known.map_or(&Private::ALL[..], |(_, grants)| grants);
    let is_harmless = !grants.iter().any(|private| withheld.contains(private));
    let button = |id: &str, label: &str| {
        let button = widgets.iter().find(|widget| widget.id.starts_with(id) && widget.can(Ability::Tap))?;
        Some(Widget { depth: 0, text: label.to_owned(), ..button.clone() })
    };
    let buttons =
        [button("permission_allow", "Allow").filter(|_| is_harmless), button("permission_deny", "Deny")];
    [Widget { depth: 0, ..question.clone() }].into_iter().chain(buttons.into_iter().flatten()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offers_allow(question: &str, withheld: &[Private]) -> bool {
        let widget = |id: &str, text: &str| Widget {
            id: id.into(),
            text: text.into(),
            abilities: Ability::Tap as u8,
            ..Widget::default()
        };
        let widgets =
            [widget("permission_message", question), widget("permission_allow_one_time_button", "Once")];
        dialog(&widgets, &withheld.iter().copied().collect()).iter().any(|widget| widget.text == "Allow")
    }

    #[test]
    fn a_question_is_answered_with_yes_only_if_that_cannot_grant_what_is_withheld() {
        assert!(offers_allow("Allow Contacts+ to record audio?", &[Contacts]));
        assert!(!offers_allow("Allow Shop to access your contacts?", &[Accounts]));
        assert!(!offers_allow("Darf Shop Audio aufnehmen?", &[Storage]));
        assert!(offers_allow("Darf Shop Audio aufnehmen?", &[]));
        let dumpsys = "  android.permission.READ_SMS: restricted=true\n  android.permission.CAMERA\n  android.permission.READ_MEDIA_AUDIO";
        assert_eq!(Private::requested(dumpsys), [Messages, Storage].into());
    }
}
