//! The state that a piece of code depends on, and the code that sets it.

use std::sync::Arc;

use drover_android::dex::insn::InsnKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{Flow, STRING};
use crate::package::Key;
use crate::program::{Call, Definition, FieldId, MethodId, Origin, Site, flag};

/// Of instructions, for one question.
const MAX_STEPS: usize = 400;
/// How deep a slice goes into the methods whose results it uses, or up to those that pass a value in.
const MAX_CALLS: u8 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum State {
    Field(FieldId),
    /// Of a widget that is known, or of one that is not.
    Attribute(Option<Key>, &'static str),
    Preference(Option<Arc<str>>),
    /// Anything in a database.
    Database,
    /// That a database or a list has entries at all.
    Rows,
    Files,
    /// Whether a fragment still has its activity.
    Attachment,
    /// That a screen has been left.
    Exit,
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
        &["setVisibility", "setVisible", "setGroupVisible"],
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
        &[
            "getSelectedItem",
            "getSelectedItemPosition",
            "getSelectedItemId",
            "getCurrentItem",
            "isSelected",
            "isActivated",
        ],
        &["setSelection", "setCurrentItem", "setSelected", "setActivated"],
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
    let keys = values.widgets().map(Some).chain((values.widgets().next().is_none()).then_some(None));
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

    fn read_by(flow: &Flow, site: Site, call: &Call) -> Vec<Self> {
        match call.name() {
            _ if call.class_name.ends_with("SharedPreferences") => preferences(flow, site, call),
            _ if is_database(call) => vec![Self::Database],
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
                vec![Self::Rows]
            }
            "openFileOutput" | "deleteFile" => vec![Self::Files],
            "delete" | "renameTo" | "mkdir" | "mkdirs" | "createNewFile"
                if call.class_name == "java.io.File" =>
            {
                vec![Self::Files]
            }
            "<init>" if ["java.io.FileOutputStream", "java.io.FileWriter"].contains(&call.class_name) => {
                vec![Self::Files]
            }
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
            if let Some(call) = flow
                .call(site)
                .filter(|call| flow.program.resolve(call.class, call.id).is_none_or(|it| !flow.has_body(it)))
            {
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

/// The fields that a register was read from, directly or by a getter.
fn fields_in(flow: &Flow, site: Site, register: u16) -> Vec<FieldId> {
    let read = |site: Site| flow.program.read(site.method, flow.instruction(site));
    let fields = flow.body(site.method).definitions(site.at, register).into_iter().filter_map(|definition| {
        let Definition::At(at) = definition else { return None };
        let site = Site { at, ..site };
        read(site).or_else(|| {
            let getter = flow
                .targets(&flow.call(site)?)
                .next()
                .filter(|getter| flow.body(*getter).code.insns.len() <= 3)?;
            read(Site { method: getter, at: 0 })
        })
    });
    fields.collect()
}

/// Collects the state that instructions read, going back along their operands. Each is looked at once in all.
pub(super) struct Slicer<'a> {
    flow: &'a Flow,
    seen: FxHashSet<Site>,
    guarded: FxHashSet<(MethodId, u32)>,
}

impl<'a> Slicer<'a> {
    pub(super) fn new(flow: &'a Flow) -> Self {
        Self { flow, seen: FxHashSet::default(), guarded: FxHashSet::default() }
    }

    /// What decides whether an instruction runs.
    pub(super) fn conditions(&mut self, site: Site) -> Vec<State> {
        let body = self.flow.body(site.method);
        if !self.guarded.insert((site.method, body.block_of(site.at))) {
            return Vec::new();
        }
        body.guards(site.at).into_iter().flat_map(|at| self.operands(Site { at, ..site }, false)).collect()
    }

    /// What goes into an instruction. With `into_callers`, also through the method's parameters.
    pub(super) fn operands(&mut self, site: Site, into_callers: bool) -> Vec<State> {
        let (flow, mut states) = (self.flow, Vec::new());
        // The last tells whether the instruction's own result is used.
        let mut open = std::collections::VecDeque::from([(site, 0, into_callers, false)]);
        for _ in 0..MAX_STEPS {
            let Some((site, calls, into_callers, is_used)) = open.pop_front() else { break };
            if is_used && !self.seen.insert(site) {
                continue;
            }
            let body = flow.body(site.method);
            states.extend(flow.program.read(site.method, flow.instruction(site)).map(State::Field));
            if let Some(call) = flow.call(site) {
                let is_own = flow.program.classes[call.class].origin == Origin::Own;
                let mut targets = flow.targets(&call).filter(|_| is_own).take(4).peekable();
                if targets.peek().is_none() {
                    states.extend(State::read_by(flow, site, &call));
                }
                for target in targets.filter(|_| is_used && calls < MAX_CALLS) {
                    let decides = |(_, it): &(Site, &InsnKind)| {
                        matches!(it, InsnKind::Return { .. } | InsnKind::If { .. })
                    };
                    open.extend(
                        flow.instructions(target)
                            .filter(decides)
                            .map(|(site, _)| (site, calls + 1, false, true)),
                    );
                }
            }
            // An object is what its constructor and the calls on it make of it.
            if let InsnKind::NewInstance { dst, .. } = *flow.instruction(site) {
                let is_on_it = |(later, _): &(Site, &InsnKind)| {
                    flow.call(*later).is_some_and(|call| {
                        call.receiver() == Some(dst)
                            && body.definitions(later.at, dst).contains(&Definition::At(site.at))
                    })
                };
                open.extend(
                    flow.instructions(site.method)
                        .skip(site.at as usize)
                        .filter(is_on_it)
                        .map(|(site, _)| (site, calls, into_callers, true)),
                );
            }
            let mut follow = |site: Site, register, calls| {
                let definitions = flow.body(site.method).definitions(site.at, register);
                let made = definitions.iter().filter_map(|it| {
                    if let Definition::At(at) = it { Some(Site { at: *at, ..site }) } else { None }
                });
                open.extend(made.map(|site| (site, calls, into_callers, true)));
                definitions
            };
            for definition in body
                .operands(site.at)
                .into_iter()
                .flat_map(|register| follow(site, register, calls))
                .collect::<Vec<_>>()
            {
                if let Definition::Parameter(slot) = definition
                    && into_callers
                    && calls < MAX_CALLS
                    && (slot > 0 || flow.program.methods[site.method].is(flag::STATIC))
                {
                    for caller in flow.callers(site.method).take(8) {
                        let passed =
                            flow.call(caller).and_then(|call| call.registers.get(usize::from(slot)).copied());
                        passed.into_iter().for_each(|register| _ = follow(caller, register, calls + 1));
                    }
                }
            }
        }
        states
    }
}
