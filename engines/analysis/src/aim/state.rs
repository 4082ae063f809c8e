//! The state that a piece of code depends on, and the code that sets it.

use std::sync::Arc;

use drover_android::dex::insn::InsnKind;
use rustc_hash::FxHashMap;

use crate::flow::{Flow, STRING};
use crate::graph::Graph;
use crate::package::Key;
use crate::program::{Call, Definition, FieldId, MethodId, Program, Site};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum State {
    Field(FieldId),
    /// Of a widget that is known, or of one that is not.
    Attribute(Option<Key>, &'static str),
    Preference(Option<Arc<str>>),
    /// Anything in a database.
    Database,
    /// That a database has entries at all.
    Rows,
    /// That an adapter has.
    Items,
    /// The one that started the activity.
    Intent,
    Files,
    /// Whether a fragment still has its activity.
    Attachment,
    /// That a screen has been left.
    Exit,
    /// That the dialog or popup in a field is shown.
    Showing(FieldId),
    /// That a drawer or a menu has been opened, or a pager turned.
    Opening,
    Paging,
    /// That a dialog has been closed.
    Dismissal,
    /// That one of these calls was made, to which a callback answers.
    Signal(&'static [&'static str]),
}

pub(super) const VISIBILITY: &str = "visibility";
pub(super) const ENABLED: &str = "enabled state";

/// Each attribute of widgets with its getters and setters.
const ATTRIBUTES: [(&str, &[&str], &[&str]); 9] = [
    (
        VISIBILITY,
        &["getVisibility", "isShown", "isVisible"],
        &["setVisibility", "setVisible", "setGroupVisible", "showNext", "showPrevious", "setDisplayedChild"],
    ),
    (
        ENABLED,
        &["isEnabled", "isClickable"],
        &["setEnabled", "setClickable", "setLongClickable", "setGroupEnabled"],
    ),
    (
        "checked state",
        &["isChecked", "getCheckedRadioButtonId"],
        &["setChecked", "toggle", "check", "clearCheck"],
    ),
    ("text", &["getText", "getQuery", "getTitle"], &["setText", "append", "setQuery", "setTitle"]),
    (
        "selection",
        &["getSelectedItem", "getSelectedItemPosition", "getSelectedItemId", "isSelected", "isActivated"],
        &["setSelection", "setSelected", "setActivated"],
    ),
    ("focus", &["isFocused", "hasFocus"], &["requestFocus", "clearFocus"]),
    ("value", &["getProgress", "getRating", "getValue"], &["setProgress", "setRating", "setValue"]),
    ("tag", &["getTag"], &["setTag"]),
    (
        "children",
        &["getChildCount", "getChildAt"],
        &["addView", "removeView", "removeViewAt", "removeAllViews"],
    ),
];

/// Callbacks, and the calls that set them off from afar.
const SIGNALS: [(&[&str], &[&str]); 9] = [
    (&["onReceive"], &["sendBroadcast", "sendBroadcastSync", "sendOrderedBroadcast", "sendStickyBroadcast"]),
    (
        &["onChanged"],
        &["setValue", "postValue", "notifyDataSetChanged", "executeInsert", "executeUpdateDelete"],
    ),
    (&["update"], &["notifyObservers"]),
    (&["onLoadFinished", "onChange"], &["notifyChange", "restartLoader"]),
    (&["onNext", "accept", "call"], &["onNext"]),
    (&["emit"], &["emit", "tryEmit", "setValue"]),
    (
        &["getView", "bindView", "onBindViewHolder"],
        &["notifyDataSetChanged", "notifyItemChanged", "notifyItemInserted", "notifyItemRemoved"],
    ),
    (&["onDraw"], &["invalidate", "postInvalidate"]),
    (&["onPrepareOptionsMenu"], &["invalidateOptionsMenu", "supportInvalidateOptionsMenu"]),
];
/// Of event buses, whose subscribers are annotated or named `onEvent…`.
const POSTS: &[&str] = &["post", "postSticky"];

const MUTATORS: [&str; 10] =
    ["add", "put", "remove", "clear", "set", "insert", "push", "pop", "append", "increment"];

fn is_database(call: &Call) -> bool {
    [
        "SQLiteDatabase",
        "SQLiteStatement",
        "SQLiteQueryBuilder",
        "ContentResolver",
        "RoomDatabase",
        "InsertionAdapter",
        "UpdateAdapter",
        "Cursor",
    ]
    .iter()
    .any(|ending| call.class_name.ends_with(ending))
}

fn is_of_widget(flow: &Flow, call: &Call) -> bool {
    let ancestors =
        flow.program.classes[call.class].ancestors.iter().map(|class| &flow.program.classes[*class].name);
    let mut names = ancestors.filter(|name| name.starts_with("android"));
    names.any(|name| name.contains(".widget.") || name.contains(".view.") || name.ends_with("Preference"))
}

/// The attribute that a call gets or sets, for each widget that it can be made on.
fn attributes(flow: &Flow, site: Site, call: &Call, is_set: bool) -> Option<Vec<State>> {
    let (name, ..) = ATTRIBUTES
        .iter()
        .find(|(_, getters, setters)| if is_set { setters } else { getters }.contains(&call.name()))?;
    let values = flow.values(site, call.receiver().filter(|_| is_of_widget(flow, call))?);
    let is_unknown = values.widgets().next().is_none();
    let keys = values.widgets().map(Some).chain((is_unknown && *name == "checked state").then_some(None));
    Some(keys.map(|key| State::Attribute(key, name)).collect())
}

fn preferences(flow: &Flow, site: Site, call: &Call) -> Vec<State> {
    let Some(keys) = call.argument(STRING).map(|key| flow.values(site, key)) else { return Vec::new() };
    let keys = keys.texts().map(Some).chain((keys.texts().next().is_none()).then_some(None));
    keys.map(State::Preference).collect()
}

impl State {
    /// What a callback waits for.
    pub(super) fn awaited_by(flow: &Flow, method: MethodId) -> Option<Self> {
        let name = &*flow.program.signature(method).name;
        let is_subscriber = name.starts_with("onEvent")
            || flow.program.methods[method].is_annotated && flow.callers(method).next().is_none();
        let calls = SIGNALS.iter().find(|(callbacks, _)| callbacks.contains(&name)).map(|(_, calls)| *calls);
        calls.or(is_subscriber.then_some(POSTS)).map(Self::Signal)
    }

    /// Whether it is of the kind that opens and shuts a way.
    pub(super) fn is_switch(&self, program: &Program) -> bool {
        match self {
            Self::Field(field) => matches!(&*program.classes[program.fields[*field].kind].name, "Z" | "I"),
            Self::Attribute(key, _) => key.is_some(),
            Self::Preference(key) => key.is_some(),
            _ => false,
        }
    }

    /// What an input that writes it does.
    pub(super) fn effect(&self, graph: &Graph) -> String {
        let program = &graph.flow.program;
        match self {
            Self::Field(field) => {
                let field = &program.fields[*field];
                format!("sets {}.{}", program.classes[field.class].name, field.name)
            }
            Self::Attribute(Some(key), attribute) => {
                format!("sets the {attribute} of {}", graph.key_name(key))
            }
            Self::Attribute(None, attribute) => format!("sets the {attribute} of a widget"),
            Self::Preference(Some(name)) => format!("sets the preference {name}"),
            Self::Preference(None) => "sets a preference".to_owned(),
            Self::Database => "changes the database".to_owned(),
            Self::Rows | Self::Items => "adds the rows that a list needs".to_owned(),
            Self::Intent => "sends an intent that the crash reads".to_owned(),
            Self::Files => "changes files".to_owned(),
            Self::Attachment => "can leave a fragment without its activity".to_owned(),
            Self::Showing(field) => format!("shows {}", program.fields[*field].name),
            Self::Opening => "opens a drawer or a menu".to_owned(),
            Self::Paging => "turns a page".to_owned(),
            Self::Exit | Self::Dismissal => "closes a window".to_owned(),
            Self::Signal(calls) => format!("sets off a callback, by {} or the like", calls[0]),
        }
    }

    pub(super) fn read_by(flow: &Flow, site: Site, call: &Call) -> Vec<Self> {
        match call.name() {
            _ if call.class_name.ends_with("SharedPreferences") => preferences(flow, site, call),
            name if is_database(call) && (name.contains("uery") || call.class_name.ends_with("Cursor")) => {
                vec![Self::Database]
            }
            "getCurrentItem" => vec![Self::Paging],
            "getIntent" => vec![Self::Intent],
            "getView" | "getContext" if call.class_name.contains("Fragment") => vec![Self::Attachment],
            "getActivity" | "requireActivity" | "requireContext" | "requireView" | "getFragmentManager"
                if !call.class_name.ends_with("Activity") && !call.class_name.ends_with("Intent") =>
            {
                vec![Self::Attachment]
            }
            "openFileInput" | "listFiles" => vec![Self::Files],
            "exists" | "<init>"
                if ["java.io.File", "java.io.FileInputStream", "java.io.FileReader"]
                    .contains(&call.class_name) =>
            {
                Vec::from_iter(
                    (call.name() == "exists" || call.class_name != "java.io.File").then_some(Self::Files),
                )
            }
            _ => attributes(flow, site, call, false).unwrap_or_default(),
        }
    }

    fn written_by(flow: &Flow, site: Site, call: &Call) -> Vec<Self> {
        let name = call.name();
        match name {
            _ if call.class_name.ends_with("SharedPreferences$Editor") => preferences(flow, site, call),
            _ if is_database(call)
                && (name.contains("nsert") || name.starts_with("replace") || name == "applyBatch") =>
            {
                vec![Self::Database, Self::Rows]
            }
            "update" | "delete" | "execSQL" | "executeUpdateDelete" | "handle" if is_database(call) => {
                vec![Self::Database]
            }
            "add" | "addAll" | "insert" | "notifyItemInserted" | "submitList"
                if call.class_name.ends_with("Adapter") =>
            {
                vec![Self::Items]
            }
            "startInsert" => vec![Self::Database, Self::Rows],
            "startUpdate" | "startDelete" => vec![Self::Database],
            "openFileOutput" | "deleteFile" => vec![Self::Files],
            "delete" | "renameTo" | "mkdir" | "mkdirs" | "createNewFile"
                if call.class_name == "java.io.File" =>
            {
                vec![Self::Files]
            }
            "<init>" if ["java.io.FileOutputStream", "java.io.FileWriter"].contains(&call.class_name) => {
                vec![Self::Files]
            }
            "show" | "showAsDropDown" | "showAtLocation" => call
                .receiver()
                .into_iter()
                .flat_map(|it| fields_in(flow, site, it))
                .map(Self::Showing)
                .collect(),
            "openDrawer" | "openOptionsMenu" | "openContextMenu" | "showContextMenu" => vec![Self::Opening],
            "setCurrentItem" => vec![Self::Paging],
            "finish" | "setResult" | "finishAffinity" => vec![Self::Exit],
            "dismiss" | "dismissAllowingStateLoss" | "dismissDialog" | "removeDialog" => {
                vec![Self::Dismissal]
            }
            _ => attributes(flow, site, call, true).unwrap_or_default(),
        }
    }
}

/// The instructions that set each piece of state.
pub(super) struct Writers(FxHashMap<State, Vec<Site>>);

impl Writers {
    pub(super) fn of(flow: &Flow) -> Self {
        let mut writers: FxHashMap<_, _> =
            flow.writes.iter().map(|(field, sites)| (State::Field(*field), sites.clone())).collect();
        for (site, instruction) in flow.methods().flat_map(|method| flow.instructions(method)) {
            let (mut states, mut changed) = (Vec::new(), None);
            if let Some(call) = flow.call(site).filter(|call| flow.is_foreign(call)) {
                states = State::written_by(flow, site, &call);
                let signals = SIGNALS
                    .iter()
                    .map(|(_, calls)| *calls)
                    .chain([POSTS].into_iter().filter(|_| call.class_name.ends_with("Bus")));
                states.extend(signals.filter(|calls| calls.contains(&call.name())).map(State::Signal));
                let is_mutator =
                    MUTATORS.iter().any(|start| call.name().starts_with(start)) && !is_of_widget(flow, &call);
                changed = call.receiver().filter(|_| is_mutator);
            } else if let InsnKind::APut { array, .. } = instruction {
                changed = Some(*array);
            }
            let fields = changed.into_iter().flat_map(|register| fields_in(flow, site, register));
            states
                .into_iter()
                .chain(fields.map(State::Field))
                .for_each(|state| writers.entry(state).or_default().push(site));
        }
        Self(writers)
    }

    pub(super) fn get(&self, state: &State) -> &[Site] {
        self.0.get(state).map_or(&[], Vec::as_slice)
    }
}

fn fields_in(flow: &Flow, site: Site, register: u16) -> Vec<FieldId> {
    let fields = flow.body(site.method).definitions(site.at, register).into_iter().filter_map(|definition| {
        let Definition::At(at) = definition else { return None };
        flow.field_got(Site { at, ..site })
    });
    fields.collect()
}
