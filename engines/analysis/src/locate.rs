//! Finds the inputs of a graph that a widget on a real screen stands for.

use drover_android::ui::Screen;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Input, NodeId};
use crate::listeners::{Family, Gesture};
use crate::package::Key;

/// A row has a title and a summary, and a little more. Beyond that the texts are other widgets'.
const MAX_TEXTS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    Id(String),
    /// In lower case, since buttons capitalise.
    Text(String),
    /// A row of the list with this id, or of any list.
    RowOf(Option<String>),
}

impl Name {
    fn text(text: &str) -> Self {
        Self::Text(text.trim().to_lowercase())
    }
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub input: NodeId,
    pub gesture: Gesture,
    /// Empty if it may be on any.
    pub activities: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Locator(FxHashMap<Name, Vec<Entry>>);

impl Locator {
    pub(crate) fn of(graph: &Graph) -> Self {
        let mut locator = Self::default();
        let mut add = |name, (id, input): (NodeId, &Input)| {
            let activities = graph.activities_of(id).map(str::to_owned).collect();
            locator.add(name, Entry { input: id, gesture: input.gesture, activities });
        };
        let inputs = graph.inputs().into_group_map_by(|(_, input)| input.key.as_ref());
        for (id, input) in inputs.values().flatten().copied().sorted_by_key(|(id, _)| *id) {
            let name = match input.key {
                Some(Key::Id(id)) => graph.flow.package.id_name(id.into()),
                _ => None,
            };
            match (input.family, name) {
                (Family::Row, name) if name.is_some() || input.key.is_none() => {
                    add(Name::RowOf(name), (id, input));
                }
                (_, Some(name)) => add(Name::Id(name), (id, input)),
                _ => {}
            }
        }
        for widget in &graph.widgets {
            let family = widget.declared.family;
            let near = |key| {
                inputs
                    .get(&key)
                    .into_iter()
                    .flatten()
                    .filter(|(id, _)| graph.share_screen(*id, widget.holder))
            };
            let own =
                near(widget.declared.key.as_ref()).filter(|(_, input)| input.key.is_some()).collect_vec();
            // A callback for all items or preferences has a case for those that it does not test for.
            let is_left_over = |(_, input): &&(NodeId, &Input)| {
                let callback = input.callback.map(|(method, _)| method);
                matches!(family, Family::Menu | Family::Preference)
                    && input.family == family
                    && !own.iter().any(|(_, own)| own.callback.map(|(method, _)| method) == callback)
            };
            let id = graph.id_of(widget).filter(|_| family == Family::Menu).map(Name::Id);
            let is_told_by_id = family == Family::View && matches!(widget.declared.key, Some(Key::Id(_)));
            let texts =
                widget.declared.labels.iter().filter(|_| !is_told_by_id).map(|label| Name::text(label));
            for name in texts.chain(id) {
                own.iter()
                    .copied()
                    .chain(near(None).filter(is_left_over))
                    .for_each(|input| add(name.clone(), *input));
            }
        }
        locator
    }

    pub(crate) fn add(&mut self, name: Name, entry: Entry) {
        let entries = self.0.entry(name).or_default();
        if !entries.iter().any(|known| known.input == entry.input) {
            entries.push(entry);
        }
    }

    /// Empty if the widget is not tied to code.
    pub(crate) fn inputs(&self, screen: &Screen, index: usize, gesture: Gesture) -> Vec<NodeId> {
        let activity = screen.activity.as_ref();
        let found = |name: Name| {
            let is_here = |entry: &&Entry| {
                entry.activities.is_empty() || entry.activities.iter().any(|it| Some(it) == activity)
            };
            let entries = self
                .0
                .get(&name)
                .into_iter()
                .flatten()
                .filter(|entry| entry.gesture == gesture)
                .filter(is_here);
            Some(entries.map(|entry| entry.input).collect_vec())
                .filter(|inputs| !inputs.is_empty() && !screen.is_foreign)
        };
        let mut names = names(screen, index);
        let mut depth = screen.widgets[index].depth;
        let mut around = screen.widgets[..index].iter().rev().filter(|widget| {
            let is_around = widget.depth < depth;
            depth = depth.min(widget.depth);
            is_around
        });
        let of_list = || {
            let list = around.next()?;
            let is_list =
                ["ListView", "GridView", "Gallery"].iter().any(|ending| list.class.ends_with(ending));
            let is_popup = list.class.contains("Menu")
                || list.class.contains("DropDown")
                || list.class == "RecycleListView";
            found(Name::RowOf(Some(list.id.clone())))
                .or_else(|| found(Name::RowOf(None)).filter(|_| is_list && !is_popup))
        };
        names.find_map(found).or_else(of_list).unwrap_or_default()
    }
}

/// What a widget may be known by, the surest first.
pub(crate) fn names(screen: &Screen, index: usize) -> impl Iterator<Item = Name> {
    let widget = &screen.widgets[index];
    let inside = screen.widgets[screen.below(index)].iter().map(|widget| &widget.text);
    let texts = [&widget.text, &widget.description, &widget.hint].into_iter().chain(inside);
    let texts = texts.filter(|text| !text.is_empty()).take(MAX_TEXTS).map(|text| Name::text(text));
    std::iter::once(Name::Id(widget.id.clone())).chain(texts)
}
