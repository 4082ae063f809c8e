//! What a search on a device needs to know to head for a crash.

use drover_android::dex::Constant;
use drover_android::ui::Screen;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{Need, Role};
use super::{Aim, Crash, Level};
use crate::graph::{Graph, NodeId};
use crate::listeners::{Family, Gesture};
use crate::locate::{self, Locator, Name};
use crate::package::Key;

/// The more promising is the less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// After it, so many more inputs can run the crashing code.
    Leads {
        distance: u32,
    },
    /// It sets state that the crash or the way there depends on, or it leads to an input that does.
    Prepares {
        distance: u32,
    },
    /// It is not tied to code, so it stays in play.
    Unknown,
    Irrelevant,
}

impl From<&Need> for Verdict {
    fn from(need: &Need) -> Self {
        match need.role {
            Role::Leads => Self::Leads { distance: need.inputs },
            Role::Prepares => Self::Prepares { distance: need.inputs },
        }
    }
}

#[derive(Clone)]
pub struct Guide {
    locator: Locator,
    inputs: FxHashMap<NodeId, Verdict>,
    irrelevant: FxHashSet<NodeId>,
    read: FxHashMap<Name, Verdict>,
    untied: FxHashMap<(String, Gesture), Verdict>,
    screens: FxHashMap<String, Verdict>,
    methods: FxHashMap<String, u32>,
    constants: Vec<Constant>,
}

impl Guide {
    pub fn new(graph: &Graph, crash: &Crash) -> Self {
        let Aim { needs, doubt, .. } = Aim::new(graph, crash, Level::Event);
        let needed = needs.nodes.iter().sorted_by_key(|(id, need)| (**need, **id)).collect_vec();
        let (mut untied, mut methods) = (FxHashMap::default(), FxHashMap::default());
        for (id, need) in needed.iter().rev() {
            if let Some(input) = graph.input(**id).filter(|input| input.key.is_none()) {
                untied.extend(
                    graph
                        .activities_of(**id)
                        .map(|activity| ((activity.to_owned(), input.gesture), Verdict::from(*need))),
                );
            }
            // Running a method with cases does not show that the right one ran.
            if let Some(method) = graph.method(**id).filter(|_| need.role == Role::Leads) {
                methods.insert(graph.flow.program.full_name(method), need.edges);
            }
        }
        // A dialog has to be answered somehow, and its labels are those of every other dialog.
        let can_be_skipped = |family| doubt.is_none() && !matches!(family, Family::Dialog | Family::Raw);
        let read = needs.widgets.iter().filter_map(|(key, need)| {
            let Key::Id(id) = key else { return None };
            Some((Name::Id(graph.flow.package.id_name((*id).into())?), need.into()))
        });
        let activities = graph.activities().collect_vec();
        let near =
            needed.iter().filter(|(_, need)| need.inputs <= 1).filter_map(|(id, _)| graph.method(**id));
        Self {
            locator: Locator::of(graph),
            inputs: needed
                .iter()
                .filter(|(id, _)| graph.input(**id).is_some())
                .map(|(id, need)| (**id, (*need).into()))
                .collect(),
            irrelevant: graph
                .inputs()
                .filter(|(_, input)| can_be_skipped(input.family))
                .map(|(id, _)| id)
                .collect(),
            read: read.collect(),
            untied,
            screens: needs
                .screens
                .iter()
                .map(|(screen, need)| (activities[*screen].to_owned(), need.into()))
                .collect(),
            methods,
            constants: graph.constants_of(&near.unique().collect_vec()),
        }
    }

    pub fn widget(&self, screen: &Screen, widget: usize, gesture: Gesture) -> Verdict {
        let verdict = |input: NodeId| match self.inputs.get(&input) {
            Some(verdict) => *verdict,
            None if self.irrelevant.contains(&input) => Verdict::Irrelevant,
            None => Verdict::Unknown,
        };
        let read = locate::names(screen, widget).filter_map(|name| self.read.get(&name).copied());
        let verdict = self.locator.inputs(screen, widget, gesture).into_iter().map(verdict).chain(read).min();
        verdict.unwrap_or(Verdict::Unknown)
    }

    /// The best of the activity's needed inputs whose widget is not known. It may be any [`Verdict::Unknown`] one.
    pub fn untied(&self, activity: &str, gesture: Gesture) -> Option<Verdict> {
        self.untied.get(&(activity.to_owned(), gesture)).copied()
    }

    /// The distance is the number of inputs from there; 0 if its lifecycle can run the crashing code.
    pub fn screen(&self, activity: &str) -> Option<Verdict> {
        self.screens.get(activity).copied()
    }

    /// How many edges lead from a `class.method(descriptor)` to the crash point.
    pub fn method(&self, name: &str) -> Option<u32> {
        self.methods.get(name).copied()
    }

    /// The literals in the code next to the crash. Those that it compares with come first.
    pub fn constants(&self) -> &[Constant] {
        &self.constants
    }
}
