//! The callbacks through which Android hands user input to an app.

use serde::Serialize;

use crate::program::Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Gesture {
    Tap,
    LongPress,
    Type,
    Other,
}

/// What a callback listens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    View,
    /// The rows of a list. The list is the widget.
    Row,
    Menu,
    Preference,
    /// A dialog's buttons and choices.
    Dialog,
    /// Raw touches, keys and the like. Other input depends on them, so they are never switched off.
    Raw,
}

pub(crate) struct Listener {
    pub name: &'static str,
    /// A part of the descriptor, which tells it from other methods of that name.
    takes: &'static str,
    /// How the framework's interface ends. Empty for a library's, and for a method of the screen itself.
    pub interface: &'static str,
    pub gesture: Gesture,
    pub family: Family,
}

const fn on(
    name: &'static str,
    takes: &'static str,
    interface: &'static str,
    gesture: Gesture,
    family: Family,
) -> Listener {
    Listener { name, takes, interface, gesture, family }
}

/// Stands for a method that `android:onClick` names.
pub(crate) static XML_CLICK: Listener = on("", "", "", Gesture::Tap, Family::View);

static LISTENERS: &[Listener] = {
    use Family::{Dialog, Menu, Preference, Raw, Row, View};
    use Gesture::{LongPress, Other, Tap, Type};
    &[
        on("onClick", "(Landroid/view/View;)", "View$OnClickListener", Tap, View),
        on("onClick", "DialogInterface;I)", "DialogInterface$OnClickListener", Tap, Dialog),
        on("onClick", "DialogInterface;IZ)", "$OnMultiChoiceClickListener", Tap, Dialog),
        // ButterKnife's.
        on("doClick", "(Landroid/view/View;)", "View$OnClickListener", Tap, View),
        on("onLongClick", "(Landroid/view/View;)", "$OnLongClickListener", LongPress, View),
        on("onCreateContextMenu", "ContextMenu;", "$OnCreateContextMenuListener", LongPress, Row),
        on("onCheckedChanged", "CompoundButton;", "Button$OnCheckedChangeListener", Tap, View),
        on("onCheckedChanged", "Group;", "Group$OnCheckedChangeListener", Tap, Row),
        on("onItemClick", "AdapterView;", "$OnItemClickListener", Tap, Row),
        on("onItemLongClick", "AdapterView;", "$OnItemLongClickListener", LongPress, Row),
        on("onItemSelected", "AdapterView;", "$OnItemSelectedListener", Tap, Row),
        on("onItemCheckedStateChanged", "ActionMode;", "$MultiChoiceModeListener", LongPress, Row),
        on("onChildClick", "ListView;", "$OnChildClickListener", Tap, Row),
        on("onGroupClick", "ListView;", "$OnGroupClickListener", Tap, Row),
        on("onListItemClick", "ListView;", "", Tap, Row),
        on("onOptionsItemSelected", "MenuItem;", "", Tap, Menu),
        on("onContextItemSelected", "MenuItem;", "", Tap, Menu),
        on("onMenuItemSelected", "MenuItem;", "", Tap, Menu),
        on("onMenuItemClick", "MenuItem;", "$OnMenuItemClickListener", Tap, Menu),
        on("onActionItemClicked", "MenuItem;", "ActionMode$Callback", Tap, Menu),
        on("onNavigationItemSelected", "MenuItem;", "", Tap, Menu),
        on("onNavigationItemSelected", "(IJ)", "$OnNavigationListener", Tap, Dialog),
        on("onPreferenceClick", "Preference;", "$OnPreferenceClickListener", Tap, Preference),
        on("onPreferenceChange", "Preference;", "$OnPreferenceChangeListener", Tap, Preference),
        on("onPreferenceTreeClick", "Preference;", "", Tap, Preference),
        on("onSharedPreferenceChanged", "String;", "$OnSharedPreferenceChangeListener", Tap, Preference),
        on("beforeTextChanged", "CharSequence;", "TextWatcher", Type, View),
        on("onTextChanged", "CharSequence;", "TextWatcher", Type, View),
        on("afterTextChanged", "Editable;", "TextWatcher", Type, View),
        on("onEditorAction", "TextView;", "$OnEditorActionListener", Type, View),
        on("onQueryTextChange", "String;", "$OnQueryTextListener", Type, View),
        on("onQueryTextSubmit", "String;", "$OnQueryTextListener", Type, View),
        on("onProgressChanged", "SeekBar;", "$OnSeekBarChangeListener", Tap, View),
        on("onStartTrackingTouch", "SeekBar;", "$OnSeekBarChangeListener", Tap, View),
        on("onStopTrackingTouch", "SeekBar;", "$OnSeekBarChangeListener", Tap, View),
        on("onRatingChanged", "RatingBar;", "$OnRatingBarChangeListener", Tap, View),
        on("onValueChange", "NumberPicker;", "$OnValueChangeListener", Other, View),
        on("onDateChanged", "DatePicker;", "$OnDateChangedListener", Other, View),
        on("onTimeChanged", "TimePicker;", "$OnTimeChangedListener", Other, View),
        on("onDateSet", "DatePicker;", "$OnDateSetListener", Tap, Dialog),
        on("onTimeSet", "TimePicker;", "$OnTimeSetListener", Tap, Dialog),
        on("onRefresh", "()V", "", Other, View),
        on("onSwiped", "ViewHolder;", "", Other, View),
        on("onTabSelected", "Tab;", "$TabListener", Tap, Raw),
        on("onPageSelected", "(I)V", "", Other, Raw),
        on("onFocusChange", "View;Z", "$OnFocusChangeListener", Other, Raw),
        on("onTouch", "MotionEvent;", "$OnTouchListener", Tap, Raw),
        on("onTouchEvent", "MotionEvent;", "", Other, Raw),
        on("onSingleTapUp", "MotionEvent;", "GestureListener", Tap, Raw),
        on("onSingleTapConfirmed", "MotionEvent;", "GestureListener", Tap, Raw),
        on("onDoubleTap", "MotionEvent;", "GestureListener", Other, Raw),
        on("onLongPress", "MotionEvent;", "GestureListener", LongPress, Raw),
        on("onFling", "MotionEvent;", "GestureListener", Other, Raw),
        on("onKey", "KeyEvent;", "$OnKeyListener", Other, Raw),
        on("onKeyDown", "KeyEvent;", "", Other, Raw),
        on("onKeyUp", "KeyEvent;", "", Other, Raw),
        on("onBackPressed", "()V", "", Other, Raw),
        on("handleOnBackPressed", "()V", "", Other, Raw),
    ]
};

impl Listener {
    pub(crate) fn of(signature: &Signature) -> Option<&'static Self> {
        LISTENERS.iter().find(|one| one.name == &*signature.name && signature.descriptor.contains(one.takes))
    }

    /// The parameter that tells which widget is meant, by its register among the arguments and its descriptor.
    pub(crate) fn selector<'a>(&self, signature: &'a Signature) -> Option<(usize, &'a str)> {
        let endings: &[_] = match self.family {
            Family::View => &["/View;", "/CompoundButton;", "/TextView;", "/SeekBar;", "/MenuItem;"],
            Family::Row => &["/AdapterView;"],
            Family::Menu => &["/MenuItem;"],
            Family::Preference => &["/Preference;", "/String;"],
            Family::Dialog | Family::Raw => &[],
        };
        signature.parameters().find(|(_, kind)| endings.iter().any(|ending| kind.ends_with(ending)))
    }
}
