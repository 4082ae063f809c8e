//! Which methods Android may call. Its classes are not in the APK, so overriding has to be inferred.

use anyhow::Result;
use drover_common::refuse;
use rustc_hash::FxHashSet;

use crate::listeners::Listener;
use crate::program::{ClassId, MethodId, Origin, Program, SignatureId, flag};

/// Types of which Android calls only `on…`, `dispatch…` and [`NAMES`], by how their names end. Any other type of
/// the framework may declare any method.
const FAMILIAR: [&str; 27] = [
    "Activity",
    "ActivityGroup",
    ".Application",
    ".AppWidgetProvider",
    ".AsyncTask",
    ".BroadcastReceiver",
    ".Callable",
    ".Cloneable",
    ".Comparable",
    ".Comparator",
    "Dialog",
    ".Enum",
    "Exception",
    "Fragment",
    ".Handler",
    "Listener",
    "$LoaderCallbacks",
    ".Parcelable",
    ".Runnable",
    ".Serializable",
    "app.Service",
    "app.IntentService",
    ".ServiceConnection",
    ".SQLiteOpenHelper",
    ".TextWatcher",
    ".Thread",
    ".TimerTask",
];

const OF_OBJECT: [&str; 5] = ["clone", "equals", "finalize", "hashCode", "toString"];

const NAMES: [&str; 33] = [
    "afterTextChanged",
    "attachBaseContext",
    "beforeTextChanged",
    "call",
    "cancel",
    "compare",
    "compareTo",
    "describeContents",
    "dismiss",
    "doInBackground",
    "dump",
    "fillInStackTrace",
    "finish",
    "getApplicationContext",
    "getAssets",
    "getCause",
    "getClassLoader",
    "getLocalizedMessage",
    "getMessage",
    "getParentActivityIntent",
    "getResources",
    "getSharedPreferences",
    "getSystemService",
    "getTheme",
    "handleMessage",
    "isValidFragment",
    "propertyChange",
    "run",
    "setTheme",
    "setUserVisibleHint",
    "shouldUpRecreateTask",
    "show",
    "writeToParcel",
];

/// A line of a user's list of further callbacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Further {
    class: String,
    /// `None` for all methods of the class.
    method: Option<String>,
}

impl Further {
    /// Reads lines of `a.Class`, `a.Class#method` or `<a.Class: void method(int)>`, so FlowDroid's and Mole's lists too.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']));
        let parse = |(number, line): (u32, &str)| {
            let (class, method) = match crate::soot::Signature::parse(line) {
                Some(signature) => (signature.class, Some(signature.name)),
                None => line.split_once('#').map_or((line, None), |(class, method)| (class, Some(method))),
            };
            if class.contains(char::is_whitespace) {
                refuse!(
                    "line {number} of the callbacks is not a class, Class#method or <Class: type method(types)>"
                );
            }
            Ok(Self { class: class.to_owned(), method: method.map(str::to_owned) })
        };
        lines.map(parse).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    Sure,
    /// It might override something. It is taken for a callback if nothing else calls it.
    Possible,
}

pub(crate) struct Callbacks<'a> {
    program: &'a Program,
    further: &'a [Further],
    /// The framework's methods that some code names, a call of `super` for one.
    named: FxHashSet<(ClassId, SignatureId)>,
}

impl<'a> Callbacks<'a> {
    pub(crate) fn new(program: &'a Program, further: &'a [Further]) -> Self {
        let named =
            program.references().filter(|(class, _)| program.classes[*class].origin == Origin::Framework);
        Self { program, further, named: named.collect() }
    }

    /// The methods that the framework, or reflection, may call on an object of this class.
    pub(crate) fn of(&self, class: ClassId) -> Vec<(MethodId, Evidence)> {
        let program = self.program;
        let ancestors = || program.classes[class].ancestors.iter().map(|id| (*id, &program.classes[*id]));
        let foreign =
            ancestors().filter(|(_, it)| it.origin == Origin::Framework && it.name != "java.lang.Object");
        let foreign: Vec<_> = foreign.collect();
        let is_open = foreign.iter().any(|(_, it)| !FAMILIAR.iter().any(|ending| it.name.ends_with(ending)));
        let listed =
            self.further.iter().filter(|further| ancestors().any(|(_, it)| it.name == further.class));
        let listed: Vec<_> = listed.collect();

        let evidence = |id: MethodId| {
            let (method, signature) = (&program.methods[id], program.signature(id));
            let name = &*signature.name;
            let is_listed = |further: &&Further| match (&further.method, program.class_named(&further.class))
            {
                (Some(listed), _) => listed == name,
                (None, Some(class)) => program.declared(class, method.signature).is_some(),
                (None, None) => false,
            };
            if listed.iter().any(is_listed) || name.starts_with("onEvent") {
                return Some(Evidence::Sure);
            }
            if method.is_annotated {
                return Some(Evidence::Possible);
            }
            if !method.is(flag::PUBLIC | flag::PROTECTED) {
                return None;
            }
            if OF_OBJECT.contains(&name) {
                return Some(Evidence::Possible);
            }
            let is_named = foreign.iter().any(|(class, _)| self.named.contains(&(*class, method.signature)));
            if foreign.is_empty() {
                None
            } else if is_named || NAMES.contains(&name) || Listener::of(signature).is_some() {
                Some(Evidence::Sure)
            } else {
                (is_open || name.starts_with("on") || name.starts_with("dispatch"))
                    .then_some(Evidence::Possible)
            }
        };
        program.virtual_methods(class).filter_map(|method| Some((method, evidence(method)?))).collect()
    }
}
