//! What a person makes of a screen: its title, each widget's label, and which widgets are rows of a list.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use drover_android::ui::{Ability, Bounds, Screen, Widget};

const MAX_LABEL: usize = 60;

pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Equal for screens that offer the same kinds of widget, whatever their texts and however many of each.
pub(crate) fn likeness(screen: &Screen) -> u64 {
    let widgets = screen.widgets.iter().filter(|widget| widget.takes_touches() || widget.depth == 0);
    let kinds: BTreeSet<_> = widgets.map(|widget| (&widget.class, &widget.id)).collect();
    fingerprint((&screen.activity, kinds))
}

/// A text without its numbers, which come and go.
pub(crate) fn gist(text: &str) -> String {
    text.chars().filter(|c| !c.is_ascii_digit()).take(MAX_LABEL).collect()
}

/// The widgets that hold this one, innermost first.
pub(crate) fn around(screen: &Screen, index: usize) -> impl Iterator<Item = usize> {
    let mut depth = screen.widgets[index].depth;
    (0..index).rev().filter(move |outer| {
        let holds = screen.widgets[*outer].depth < depth;
        depth = depth.min(screen.widgets[*outer].depth);
        holds
    })
}

/// The row or the button that a label is in, or else the widget itself.
pub(crate) fn taker(screen: &Screen, index: usize) -> usize {
    let taker =
        std::iter::once(index).chain(around(screen, index)).find(|it| screen.widgets[*it].takes_touches());
    taker.filter(|outer| !screen.widgets[*outer].can(Ability::Scroll)).unwrap_or(index)
}

fn caption(widget: &Widget) -> Option<&str> {
    let text = if widget.can(Ability::Edit) { &widget.hint } else { &widget.text };
    [text, &widget.description].into_iter().map(|label| label.trim()).find(|label| !label.is_empty())
}

/// What a widget says, or the first thing inside it. A field or a switch is named by the text before it.
pub(crate) fn label(screen: &Screen, index: usize) -> &str {
    let widget = &screen.widgets[index];
    let own = screen.widgets[index..screen.below(index).end].iter().find_map(caption);
    let neighbour = || {
        let before = screen.widgets[..index].iter().rev().take(3);
        before.take_while(|other| !other.takes_touches()).find_map(caption)
    };
    let needs_neighbour = widget.can(Ability::Edit) || is_switch(widget);
    own.or_else(|| neighbour().filter(|_| needs_neighbour)).unwrap_or_default()
}

pub(crate) fn is_switch(widget: &Widget) -> bool {
    ["Switch", "CheckBox", "Toggle"].iter().any(|kind| widget.class.contains(kind))
}

pub(crate) fn is_icon(screen: &Screen, index: usize) -> bool {
    let is_bar =
        |class: &str| ["ActionMenu", "TabView", "NavigationItem"].iter().any(|bar| class.contains(bar));
    let widget = &screen.widgets[index];
    let is_at_top = widget.bounds.3 * 5 < screen.bounds.3;
    is_bar(&widget.class)
        || is_overflow(widget)
        || !widget.description.is_empty()
            && (widget.class.contains("ImageButton") || is_at_top && screen.below(index).is_empty())
}

/// The three dots. R8 renames their class, and adb does not tell it.
pub(crate) fn is_overflow(widget: &Widget) -> bool {
    widget.class.contains("OverflowMenu") || widget.description == "More options"
}

/// Whether it is Android's own picker of a number, a date or a time, or a part of one.
pub(crate) fn is_in_picker(screen: &Screen, index: usize) -> bool {
    screen.widgets[index].id == "numberpicker_input"
        || std::iter::once(index).chain(around(screen, index)).any(|it| is_picker(&screen.widgets[it]))
}

fn is_picker(widget: &Widget) -> bool {
    ["NumberPicker", "DatePicker", "TimePicker"].contains(&widget.class.as_str())
}

/// Whether the widget, or something inside it, is checked.
pub(crate) fn is_on(screen: &Screen, index: usize) -> bool {
    screen.widgets[index..screen.below(index).end].iter().any(|widget| widget.can(Ability::Checked))
}

/// Whether a tap on it only chooses something, which a button then acts on.
pub(crate) fn is_option(screen: &Screen, index: usize) -> bool {
    let is_checkable = |widget: &Widget| {
        is_switch(widget) || ["RadioButton", "Checked"].iter().any(|it| widget.class.contains(it))
    };
    screen.widgets[index..screen.below(index).end].iter().any(is_checkable) || is_in_picker(screen, index)
}

/// Whether it is an item of a menu or a drawer. Those are rows of a list, but each runs its own code.
pub(crate) fn is_command(screen: &Screen, index: usize) -> bool {
    let has = |id: &str| screen.widgets[screen.below(index)].iter().any(|inner| inner.id == id);
    has("design_menu_item_text") || has("title") && overlay(screen).is_some()
}

/// The widgets of the bar that shows while rows are being selected, apart from the button that closes it.
pub(crate) fn selection_bar(screen: &Screen) -> Option<std::ops::Range<usize>> {
    let close = screen.widgets.iter().position(|widget| widget.id == "action_mode_close_button")?;
    Some(screen.below(close).end..screen.below(around(screen, close).next()?).end)
}

/// A large picture, chart, map or canvas. It shows no sign of the gestures that it takes.
pub(crate) fn surface(screen: &Screen) -> Option<usize> {
    screen.widgets.iter().enumerate().position(|(index, widget)| {
        area(widget.bounds) * 4 > area(screen.bounds)
            && screen.below(index).is_empty()
            && widget.text.is_empty()
            && !["Layout", "List", "Recycler", "Grid", "Edit"].iter().any(|kind| widget.class.contains(kind))
    })
}

/// The first text of a Compose screen. With one activity and no ids, little else tells such screens apart.
pub(crate) fn heading(screen: &Screen) -> Option<&str> {
    let root = screen.widgets.iter().position(|widget| widget.class.contains("Compose"))?;
    let is_free = |index: &usize| taker(screen, *index) == *index && !screen.widgets[*index].takes_touches();
    let mut texts = screen.below(root).filter(is_free).chain(screen.below(root));
    Some(texts.find_map(|index| caption(&screen.widgets[index])).unwrap_or(""))
}

fn area(Bounds(left, top, right, bottom): Bounds) -> i64 {
    i64::from(right - left) * i64::from(bottom - top)
}

/// The list that the widget is in.
pub(crate) fn list_of(screen: &Screen, index: usize) -> Option<&Widget> {
    let is_list = |widget: &&Widget| {
        let is = |kind: &&str| widget.class.contains(*kind);
        ["ListView", "Recycler", "GridView"].iter().any(is)
            || widget.can(Ability::Scroll) && !["ScrollView", "Pager"].iter().any(is)
    };
    around(screen, index).map(|outer| &screen.widgets[outer]).find(is_list)
}

pub(crate) fn scrolls_sideways(widget: &Widget) -> bool {
    widget.can(Ability::Sideways) || ["Pager", "Horizontal"].iter().any(|kind| widget.class.contains(kind))
}

/// `Some` for a dialog or a menu, with its first line that is no button.
pub(crate) fn overlay(screen: &Screen) -> Option<&str> {
    let root = screen.widgets.first()?;
    // System bars take up to a sixth of the screen.
    let is_small = area(root.bounds) * 6 < area(screen.bounds) * 5;
    if !is_small && !screen.widgets.iter().any(|widget| widget.id == "parentPanel") {
        return None;
    }
    let is_title = |index: &usize| {
        !screen.widgets[*index].takes_touches()
            && list_of(screen, *index).is_none()
            && !is_in_picker(screen, *index)
    };
    Some(
        (0..screen.widgets.len())
            .filter(is_title)
            .find_map(|index| caption(&screen.widgets[index]))
            .unwrap_or(""),
    )
}

/// The widgets that an open drawer shades. A touch on them would only close it.
pub(crate) fn shaded(screen: &Screen) -> std::ops::Range<usize> {
    let behind = |layout: usize| {
        let Widget { depth, bounds: whole, .. } = screen.widgets[layout];
        let drawer = screen.below(layout).rfind(|index| screen.widgets[*index].depth == depth + 1)?;
        let Bounds(left, top, right, bottom) = screen.widgets[drawer].bounds;
        let is_drawer = right - left < whole.2 - whole.0 && (bottom - top) * 4 > (whole.3 - whole.1) * 3;
        is_drawer.then_some(layout + 1..drawer)
    };
    screen
        .widgets
        .iter()
        .position(|widget| widget.class.ends_with("DrawerLayout"))
        .and_then(behind)
        .unwrap_or(0..0)
}

/// The words of a label or an identifier, in lower case.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for c in text.chars() {
        if c.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        last = c;
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// What a button does, going by its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Role {
    /// Accepts a form, or goes on.
    Confirm,
    Dismiss,
    Destroy,
    /// Shows more choices: a menu or a drawer.
    Reveal,
    #[default]
    Other,
}

pub(crate) fn role(screen: &Screen, index: usize) -> Role {
    Role::of(label(screen, index), &screen.widgets[index].id)
}

impl Role {
    pub(crate) fn of(label: &str, id: &str) -> Self {
        const ROLES: [(Role, &str); 4] = [
            (Role::Dismiss, "cancel button2 close dismiss deny discard don later no up collapse"),
            (Role::Destroy, "delete remove clear reset erase logout exit quit"),
            (Role::Reveal, "more overflow drawer navigation"),
            (
                Role::Confirm,
                "ok okay button1 save add done submit login log sign register next continue create apply accept \
                 agree allow confirm send search go connect finish yes start started set update calculate skip got",
            ),
        ];
        // In a sentence or a long name, such a word says little.
        let said = Some(words(label)).filter(|said| said.len() <= 4).unwrap_or_default();
        let role = |words: Vec<String>| {
            let is_named = |names: &str| names.split(' ').any(|name| words.iter().any(|word| word == name));
            ROLES.iter().find(|(_, names)| is_named(names)).map(|(role, _)| *role)
        };
        role(said).or_else(|| role(words(id))).unwrap_or_default()
    }
}
