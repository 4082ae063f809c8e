//! Moves: one input, or the few that only make sense together, such as filling in a form and sending it.

use std::collections::HashMap;

use drover_android::ui::{Ability, Screen};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::script::{Plain, Touch};
use crate::strategy::choices::{self, Choice};
use crate::strategy::look::{self, Role, fingerprint, gist};

/// Names a view, a place, a control or a family.
pub(crate) type Key = u64;

/// Rows that differ only in their numbers count as this many different ones.
const ALIKE_ROWS: usize = 3;
/// How many buttons a form is sent with.
const SENDERS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Kind {
    Launch,
    Tap,
    LongPress,
    /// Fills in the form validly, and then taps the widget, or presses Enter or Back.
    Send,
    SendByEnter,
    SendByBack,
    /// Fills in the form validly but for this field, and sends it.
    Spoil,
    /// Chooses several options, or selects several rows, and then taps the widget.
    Gather,
    Onward,
    Backward,
    ToEnd,
    SwipeLeft,
    SwipeRight,
    Pull,
    Drawer,
    Menu,
    Back,
    Wait,
    /// There and back again.
    Rotate,
    /// Leaves the app and returns to it: at once, after its activities were destroyed, or after its process was ended.
    Leave,
    Destroy,
    Kill,
    DoubleTap,
    TwoFingers,
    /// Taps the widget, and leaves or rotates before the app has finished with that.
    Race,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    /// The same wherever the same control shows, however the rest of the screen has changed.
    pub key: Key,
    /// Shared by moves that probably run the same code, such as taps on the rows of one list.
    pub family: Key,
    pub kind: Kind,
    pub widget: Option<usize>,
}

/// A screen, as the strategy sees it.
#[derive(Default)]
pub(crate) struct Scene {
    /// Differs with anything but numbers and the contents of fields.
    pub view: Key,
    /// Differs only with the activity, the dialog and the kinds of widget.
    pub place: Key,
    /// An activity with its dialogs, or a screen of a Compose app.
    pub area: Key,
    pub is_foreign: bool,
    pub moves: Vec<Move>,
    pub fields: Vec<usize>,
    /// The buttons that may send the form, the likeliest first.
    pub senders: Vec<usize>,
    /// What [`Kind::Gather`] chooses among.
    pub options: Vec<usize>,
    /// Whether a tap on a row selects it.
    pub is_selecting: bool,
}

/// An activity, or a dialog or a menu of it. Widgets do other things while rows are being selected.
pub(super) fn window_of(screen: &Screen) -> Key {
    fingerprint((&screen.activity, look::overlay(screen).map(gist), look::selection_bar(screen).is_some()))
}

impl Scene {
    /// `origin` tells apart the ways into its window.
    pub(crate) fn of(screen: &Screen, origin: Key) -> Self {
        let window = window_of(screen);
        let area = fingerprint((&screen.activity, look::heading(screen).map(gist)));
        let place = fingerprint((window, look::likeness(screen), area));
        let mut scene = Self { place, area, is_foreign: screen.is_foreign, ..Self::default() };
        if screen.activity.is_none() {
            // A fresh install's screen has no size.
            scene.view = Key::from(*screen != Screen::default());
            scene.moves.push(Move { key: scene.view, family: 0, kind: Kind::Launch, widget: None });
            return scene;
        }
        let choices = choices::on(screen);
        scene.add_widgets(screen, &choices, window, origin);
        scene.add_keys(screen, &choices, window);
        scene.add_form(screen);
        scene.add_gathering(screen, &choices);
        let texts =
            screen.widgets.iter().filter(|widget| !widget.can(Ability::Edit) && !widget.text.is_empty());
        let keys = scene.moves.iter().map(|one| one.key).collect_vec();
        scene.view = fingerprint((keys, texts.map(|widget| gist(&widget.text)).collect_vec()));
        scene
    }

    pub(crate) fn find(&self, key: Key) -> Option<Move> {
        self.moves.iter().find(|one| one.key == key).copied()
    }

    pub(super) fn add(&mut self, kind: Kind, widget: Option<usize>, key: Key, family: Key) {
        let (key, family) = (fingerprint((key, kind)), fingerprint((family, kind)));
        if self.find(key).is_none() {
            self.moves.push(Move { key, family, kind, widget });
        }
    }

    fn add_widgets(&mut self, screen: &Screen, choices: &[Choice], window: Key, origin: Key) {
        let mut namesakes = HashMap::new();
        for choice in choices {
            let (kind, index) = match *choice {
                Choice::Touch(Touch::Tap, index) => (Kind::Tap, index),
                Choice::Touch(_, index) => (Kind::LongPress, index),
                Choice::Type(index) => (Kind::Spoil, index),
                Choice::Scroll { widget, is_onward: true } => (Kind::Onward, widget),
                Choice::Scroll { widget, .. } => (Kind::Backward, widget),
                _ => continue,
            };
            let (widget, list) = (&screen.widgets[index], look::list_of(screen, index));
            let sort = fingerprint((window, &widget.class, &widget.id, list.map(|list| &list.id)));
            let family = fingerprint((sort, self.area));
            if matches!(kind, Kind::Onward | Kind::Backward) {
                // Each stretch of a list is scrolled from once.
                let inside =
                    screen.widgets[screen.below(index)].iter().filter(|inner| !inner.can(Ability::Edit));
                let content = inside.map(|inner| (&inner.id, gist(&inner.text))).dedup().collect_vec();
                self.add(kind, Some(index), fingerprint((family, content)), family);
                self.add(Kind::ToEnd, Some(index), family, family);
                continue;
            }
            // A drop-down list is the same whichever entry it shows.
            let label = if widget.class.contains("Spinner") { "" } else { look::label(screen, index) };
            let confirms = kind == Kind::Tap && list.is_none() && look::role(screen, index) == Role::Confirm;
            let name = fingerprint((
                if label.is_empty() || confirms { family } else { sort },
                gist(label),
                look::is_on(screen, index),
                confirms.then_some(origin),
            ));
            let family = if look::is_command(screen, index) { name } else { family };
            let nth = *namesakes.entry((name, kind)).and_modify(|count| *count += 1).or_insert(0);
            if kind == Kind::Spoil && !look::is_in_picker(screen, index) {
                self.fields.push(index);
            }
            if list.is_none() || nth < ALIKE_ROWS || kind == Kind::Spoil {
                self.add(kind, Some(index), fingerprint((name, nth)), family);
            }
            if kind == Kind::Tap && list.is_some_and(|list| list.class.contains("Recycler")) {
                self.add(Kind::SwipeLeft, Some(index), family, window);
                self.add(Kind::SwipeRight, Some(index), family, window);
            }
        }
    }

    fn add_keys(&mut self, screen: &Screen, choices: &[Choice], window: Key) {
        let is_overlay = look::overlay(screen).is_some();
        let has_menu_button = screen.widgets.iter().any(look::is_overflow);
        let has = |class| screen.widgets.iter().any(|widget| widget.class.contains(class));
        for choice in choices {
            let kinds: &[Kind] = match choice {
                Choice::Plain(Plain::Back) => &[Kind::Back],
                Choice::Plain(Plain::Rotate) => &[Kind::Rotate],
                Choice::Plain(Plain::Home) => &[Kind::Leave, Kind::Destroy, Kind::Kill],
                Choice::Wait => &[Kind::Wait],
                // The key mostly opens the menu that the button does, so once is enough.
                Choice::Plain(Plain::Menu) if !is_overlay && has_menu_button => {
                    self.add(Kind::Menu, None, window, window);
                    &[]
                }
                Choice::Plain(Plain::Menu) if !is_overlay => &[Kind::Menu],
                Choice::Swipe if !is_overlay => &[Kind::SwipeLeft, Kind::SwipeRight, Kind::Pull],
                _ => &[],
            };
            let family = fingerprint((self.area, is_overlay));
            kinds.iter().for_each(|kind| self.add(*kind, None, self.place, family));
        }
        if choices.contains(&Choice::Swipe) && (has("Drawer") || has("Sliding") || has("Compose")) {
            self.add(Kind::Drawer, None, window, window);
        }
        if let Some(surface) = look::surface(screen).filter(|_| !screen.is_foreign) {
            self.add(Kind::DoubleTap, Some(surface), self.place, window);
            self.add(Kind::TwoFingers, Some(surface), self.place, window);
        }
    }

    fn taps(&self) -> impl Iterator<Item = (usize, Move)> {
        self.moves.iter().filter(|one| one.kind == Kind::Tap).filter_map(|one| Some((one.widget?, *one)))
    }

    fn add_gathering(&mut self, screen: &Screen, choices: &[Choice]) {
        let bar = look::selection_bar(screen);
        let is_option = |index: &usize| match bar {
            Some(_) => look::list_of(screen, *index).is_some(),
            None => look::is_option(screen, *index),
        };
        self.is_selecting = bar.is_some();
        self.options = choices::tappable(choices).into_iter().filter(is_option).collect();
        if self.options.is_empty() || screen.is_foreign {
            return;
        }
        let acts = |(index, _): &(usize, Move)| match &bar {
            Some(bar) => bar.contains(index),
            None => look::role(screen, *index) == Role::Confirm && !self.options.contains(index),
        };
        for (index, tap) in self.taps().filter(acts).take(SENDERS).collect_vec() {
            self.add(Kind::Gather, Some(index), tap.key, tap.family);
        }
    }

    fn add_form(&mut self, screen: &Screen) {
        if self.fields.is_empty() {
            return;
        }
        let ids = self.fields.iter().map(|field| &screen.widgets[*field].id).collect_vec();
        let family = fingerprint((&screen.activity, &ids));
        if ids.iter().all(|id| *id == "search_src_text") {
            return self.add(Kind::SendByEnter, None, family, family);
        }
        let role = |index| look::role(screen, index);
        let buttons = self.taps().filter(|(index, _)| {
            let widget = &screen.widgets[*index];
            let is_row = look::list_of(screen, *index).is_some_and(|list| !list.class.contains("Scroll"));
            (role(*index) == Role::Confirm || role(*index) == Role::Other && !is_row)
                && !look::is_switch(widget)
                && !widget.can(Ability::Edit)
        });
        // Buttons mostly follow the fields that they send.
        let rank = |index: usize| (role(index) != Role::Confirm, index < self.fields[0]);
        let buttons = buttons.sorted_by_key(|(index, _)| rank(*index)).take(SENDERS).collect_vec();
        let is_plain = buttons.first().is_some_and(|(index, _)| role(*index) == Role::Confirm);
        for (index, tap) in
            buttons.into_iter().filter(|(index, _)| !is_plain || role(*index) == Role::Confirm)
        {
            self.senders.push(index);
            self.add(Kind::Send, Some(index), tap.key, family);
        }
        self.add(Kind::SendByEnter, None, self.place, family);
        if !is_plain {
            self.add(Kind::SendByBack, None, self.place, family);
        }
    }
}
