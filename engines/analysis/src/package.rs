//! What an app declares outside its code: components, layouts, menus, preferences and navigation.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use drover_android::apk::{Archive, Element, Resources};
use drover_android::dex::Dex;
use drover_common::refuse;
use itertools::Itertools;
use serde::Serialize;

use crate::listeners::Family;

/// `android.R.id.list` and `android.R.id.home`.
pub(crate) const LIST: u32 = 0x0102_000a;
pub(crate) const HOME: u32 = 0x0102_002c;

/// The framework's ids that apps give their own widgets.
const FRAMEWORK_IDS: [(&str, u32); 3] =
    [("@android:id/list", LIST), ("@android:id/home", HOME), ("@android:id/edit", 0x0102_0003)];
/// The framework's strings that label buttons.
const FRAMEWORK_TEXTS: [(&str, &str); 4] =
    [("ok", "OK"), ("yes", "OK"), ("cancel", "Cancel"), ("no", "Cancel")];

/// What ties a widget to code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Id(u32),
    Preference(Arc<str>),
    /// For a widget with neither, such as a dialog's button.
    Label(Arc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ComponentKind {
    Application,
    #[strum(serialize = "activity", serialize = "activity-alias")]
    Activity,
    Service,
    Receiver,
    Provider,
}

pub(crate) struct Component {
    pub kind: ComponentKind,
    pub name: String,
    /// Of its intent filters.
    pub actions: Vec<String>,
    pub is_launcher: bool,
}

/// A widget as an XML file has it.
#[derive(Clone)]
pub(crate) struct Declared {
    pub key: Option<Key>,
    pub family: Family,
    pub class: String,
    /// Its text, title, description and hint.
    pub labels: Vec<String>,
    pub on_click: Option<String>,
    /// The classes and intent actions that a preference opens.
    pub opens: Vec<String>,
    /// The widgets that it vanishes or is disabled with: those around it, and a preference's dependency.
    pub within: Vec<Key>,
    /// Whether it starts hidden or disabled, or shows only one of its children.
    pub is_off: bool,
}

/// One resource, in all its configurations.
#[derive(Default)]
pub(crate) struct Document {
    pub widgets: Vec<Declared>,
    pub references: Vec<u32>,
    /// Whatever may be a class that is made along with it.
    pub classes: Vec<String>,
    /// In a navigation graph, the class that each action and destination leads to.
    pub destinations: Vec<(u32, String)>,
}

pub(crate) struct Package {
    pub name: String,
    pub components: Vec<Component>,
    /// What the manifest, styles, strings and service files name besides.
    pub roots: Document,
    pub resources: Resources,
    /// Layouts, menus, preferences and navigation graphs.
    pub documents: BTreeMap<u32, Document>,
    /// Those of all documents.
    pub destinations: HashMap<u32, Vec<String>>,
}

impl Package {
    pub(crate) fn read(apks: &[impl AsRef<[u8]>]) -> Result<(Self, Vec<Dex>)> {
        let mut archives: Vec<_> = apks.iter().map(|apk| Archive::open(apk.as_ref())).try_collect()?;
        let manifests: Vec<_> = archives.iter_mut().filter_map(Archive::manifest).collect();
        let Some(name) = manifests.first().and_then(|manifest| manifest.attr("package")) else {
            refuse!("the APK has no readable AndroidManifest.xml");
        };
        let mut package = Self {
            name: name.to_owned(),
            components: Vec::new(),
            roots: Document::default(),
            resources: Resources::default(),
            documents: BTreeMap::new(),
            destinations: HashMap::new(),
        };
        let (mut dexes, mut roots) = (Vec::new(), Document::default());
        for archive in &mut archives {
            package.resources.add(archive);
            dexes.extend(Dex::all_of(archive)?);
            let services = archive.names().filter(|name| name.starts_with("META-INF/services/"));
            for file in services.map(String::from).collect_vec() {
                let text = archive.read(&file)?.unwrap_or_default();
                roots.classes.extend(String::from_utf8_lossy(&text).split_whitespace().map(str::to_owned));
            }
        }
        for element in manifests.iter().flat_map(Element::descendants) {
            match package.component(element) {
                Some(component) => package.components.push(component),
                None => package.note_names(element, &mut roots),
            }
        }
        roots.references.extend(package.resources.in_bags());
        roots.classes.extend(package.resources.texts().filter(|text| may_be_class(text)));
        package.roots = roots;
        for (id, values) in package.resources.files(&["layout", "menu", "navigation", "xml"]) {
            let mut document = Document::default();
            for value in values {
                document.references.extend(Resources::reference(&value));
                if let Some(root) = archives.iter_mut().find_map(|archive| archive.xml(&value)) {
                    package.read_document(&root, &mut document);
                }
            }
            package.documents.insert(id, document);
        }
        package.destinations =
            package.documents.values().flat_map(|it| it.destinations.clone()).into_group_map();
        Ok((package, dexes))
    }

    /// The string with this resource id.
    pub(crate) fn text(&self, id: i64) -> Option<String> {
        let id = u32::try_from(id).ok().filter(|id| id >> 24 != 0)?;
        self.resources.text(id).or_else(|| framework_text(&self.resources.name(id)?))
    }

    /// Whether a number is a resource of the type `id`.
    pub(crate) fn is_id(&self, number: i64) -> bool {
        self.id_name(number).is_some()
    }

    /// As a device reports it.
    pub(crate) fn id_name(&self, number: i64) -> Option<String> {
        let name = self.resources.name(u32::try_from(number).ok().filter(|id| id >> 24 != 0)?)?;
        name.trim_start_matches("android:").strip_prefix("id/").map(str::to_owned)
    }

    fn class_name(&self, name: &str) -> String {
        if name.starts_with('.') { format!("{}{name}", self.name) } else { name.to_owned() }
    }

    fn component(&self, element: &Element) -> Option<Component> {
        let kind = element.name().parse().ok()?;
        let name = element.attr("targetActivity").or(element.attr("name"))?;
        let filters = || element.childrens().filter(|child| child.name() == "intent-filter");
        let named = |tag| {
            let children = filters().flat_map(Element::childrens).filter(move |child| child.name() == tag);
            children.filter_map(|child| child.attr("name"))
        };
        Some(Component {
            kind,
            name: if name.contains('.') { self.class_name(name) } else { format!("{}.{name}", self.name) },
            actions: named("action").map(str::to_owned).collect(),
            is_launcher: named("category").any(|category| category.ends_with("LAUNCHER")),
        })
    }

    fn note_names(&self, element: &Element, document: &mut Document) {
        let values = element.attributes().map(|attribute| attribute.value());
        for value in values.chain([element.name()]) {
            match Resources::reference(value) {
                Some(id) => document.references.push(id),
                None if may_be_class(value) => document.classes.push(self.class_name(value)),
                None => {}
            }
        }
    }

    fn label(&self, element: &Element, attribute: &str) -> Option<String> {
        let value = element.attr(attribute)?;
        let label = match (Resources::reference(value), value.strip_prefix('@')) {
            (Some(id), _) => self.resources.text(id),
            (None, Some(name)) => framework_text(name),
            (None, None) => Some(value.to_owned()),
        };
        label.filter(|label| !label.is_empty())
    }

    fn read_document(&self, root: &Element, document: &mut Document) {
        let family = match root.name().rsplit('.').next() {
            Some("navigation") => return self.read_navigation(root, document),
            Some("menu") => Family::Menu,
            Some("PreferenceScreen" | "preference-headers") => Family::Preference,
            _ => Family::View,
        };
        let mut open = vec![(root, Vec::new())];
        while let Some((element, mut within)) = open.pop() {
            let widget = self.widget(element, family, &within);
            self.note_names(element, document);
            document.classes.retain(|class| !widget.opens.contains(class));
            within.extend(widget.key.clone());
            let children = element.childrens().filter(|child| child.name() != "intent").collect_vec();
            open.extend(children.into_iter().rev().map(|child| (child, within.clone())));
            let is_known = |known: &Declared| known.key == widget.key && known.on_click == widget.on_click;
            if (widget.key.is_some() || widget.on_click.is_some()) && !document.widgets.iter().any(is_known) {
                document.widgets.push(widget);
            }
        }
    }

    fn widget(&self, element: &Element, family: Family, within: &[Key]) -> Declared {
        let labels = ["text", "title", "contentDescription", "hint"].into_iter();
        let labels = labels.filter_map(|attribute| self.label(element, attribute)).collect_vec();
        let preference = |attribute| {
            self.label(element, attribute)
                .filter(|_| family == Family::Preference)
                .map(|key| Key::Preference(key.into()))
        };
        let key = preference("key").or_else(|| id_in(element, "id").map(Key::Id));
        let intents = element.childrens().filter(|child| child.name() == "intent");
        let opens = intents.filter_map(|intent| intent.attr("targetClass").or(intent.attr("action")));
        Declared {
            key: key.or_else(|| labels.first().map(|label| Key::Label(label.as_str().into()))),
            family,
            class: element.name().to_owned(),
            labels,
            on_click: self.label(element, "onClick"),
            opens: opens.chain(element.attr("fragment")).map(|name| self.class_name(name)).collect(),
            within: within.iter().cloned().chain(preference("dependency")).collect(),
            is_off: ["Switcher", "Flipper", "Animator"].iter().any(|ending| element.name().ends_with(ending))
                || element.attr("visibility").is_some_and(|value| !matches!(value, "0" | "visible"))
                || ["visible", "enabled", "clickable"].iter().any(|name| element.attr(name) == Some("false")),
        }
    }

    fn read_navigation(&self, root: &Element, document: &mut Document) {
        let all = || std::iter::once(root).chain(root.descendants());
        // A nested graph stands for its start, which may be a graph again.
        let class_of = |start: &Element| {
            let next = |element: &&Element| {
                let id = id_in(element, "destination").or(id_in(element, "startDestination"))?;
                all().find(|other| id_in(other, "id") == Some(id))
            };
            let mut chain = std::iter::successors(Some(start), next).take(8);
            chain.find_map(|element| element.attr("name")).map(|name| self.class_name(name))
        };
        document.classes.extend(class_of(root));
        for element in all() {
            document.references.extend(id_in(element, "graph"));
            document.destinations.extend(id_in(element, "id").and_then(|id| Some((id, class_of(element)?))));
        }
    }
}

fn id_in(element: &Element, attribute: &str) -> Option<u32> {
    let value = element.attr(attribute)?;
    Resources::reference(value)
        .or_else(|| FRAMEWORK_IDS.iter().find(|(name, _)| *name == value).map(|(_, id)| *id))
}

fn framework_text(name: &str) -> Option<String> {
    let name = name.strip_prefix("android:string/")?;
    FRAMEWORK_TEXTS.iter().find(|(known, _)| *known == name).map(|(_, text)| (*text).to_owned())
}

pub(crate) fn may_be_class(text: &str) -> bool {
    text.contains('.')
        && !text.starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_alphanumeric() || "._$".contains(letter))
}
