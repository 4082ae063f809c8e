//! Mole's analysis: which inputs a crash needs, and which it can do without.

mod config;
mod crash;
mod guide;
mod mapping;
mod prerequisites;
mod search;
mod slice;
mod state;
mod ways;

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

pub use config::Config;
pub use crash::Crash;
pub use guide::{Guide, Verdict};
pub use mapping::Mapping;

use crate::graph::{Graph, NodeId};
use crate::listeners::{Family, Listener};
use crate::program::MethodId;
use search::{Needs, Role};

const BASELINE: &str = "the level baseline rules nothing out";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    /// Every callback is necessary
    Baseline,
    /// Those that can lead to the crash
    Reach,
    /// Those for only the widgets that can, and those that set the state which it depends on
    #[default]
    Event,
}

/// The inputs that a crash needs, at one level.
pub struct Aim<'a> {
    pub(crate) graph: &'a Graph,
    /// The methods of the innermost frame.
    crash_point: Vec<MethodId>,
    pub(crate) level: Level,
    needs: Needs,
    /// Why nothing can be ruled out, if that is so.
    doubt: Option<&'static str>,
}

/// A UI callback with all its inputs.
pub(crate) struct Callback {
    pub method: MethodId,
    pub listener: &'static Listener,
    pub necessary: Vec<NodeId>,
    pub irrelevant: Vec<NodeId>,
}

#[derive(Serialize)]
pub struct Report {
    pub level: Level,
    /// The innermost of the app's own methods on the stack; several if the trace leaves a choice.
    pub crash_point: Vec<String>,
    pub necessary: Vec<Necessary>,
    /// As `class.method(descriptor)`.
    pub irrelevant: Vec<String>,
    /// The widgets without a callback that have to be filled in or set.
    pub widgets: Vec<String>,
}

#[derive(Serialize)]
pub struct Necessary {
    pub callback: String,
    pub reason: String,
    /// The widgets for which it is needed, as far as they are known.
    pub widgets: Vec<String>,
    /// Those for which it is not.
    pub irrelevant_widgets: Vec<String>,
}

impl<'a> Aim<'a> {
    pub fn new(graph: &'a Graph, crash: &Crash, level: Level) -> Self {
        let needs = Needs::of(graph, crash, level == Level::Event);
        let doubt = match level {
            Level::Baseline => Some(BASELINE),
            _ if needs.nodes.is_empty() => Some("the trace points to none of the app's own code"),
            _ if !graph.objects.values().any(|object| needs.nodes.contains_key(object)) => {
                Some("no way to the crash is known")
            }
            _ if graph.flow.is_out_of_time() => Some("the time limit passed before anything was ruled out"),
            _ => None,
        };
        let crash_point = crash.stack.first().map(|place| place.methods.clone()).unwrap_or_default();
        Self { graph, crash_point, level, needs, doubt }
    }

    /// For no crash in particular.
    pub(crate) fn baseline(graph: &'a Graph) -> Self {
        Self {
            graph,
            crash_point: Vec::new(),
            level: Level::Baseline,
            needs: Needs::default(),
            doubt: Some(BASELINE),
        }
    }

    /// Raw touches and keys are left out unless they lead to the crash, since they are never switched off.
    pub(crate) fn callbacks(&self) -> Vec<Callback> {
        let inputs = self.graph.inputs().filter_map(|(id, input)| Some((input.callback?, id)));
        let by_method = inputs.into_group_map_by(|((method, _), _)| *method);
        let callbacks = by_method.into_iter().map(|(method, inputs)| {
            let is_needed = |id: &NodeId| self.doubt.is_some() || self.needs.nodes.contains_key(id);
            let (mut necessary, mut irrelevant): (Vec<_>, Vec<_>) =
                inputs.iter().map(|(_, id)| *id).partition(is_needed);
            // The app's own code can call it too, on the way to the crash.
            let is_called = necessary.is_empty() && self.graph.code[&method].iter().any(is_needed);
            if is_called || self.level == Level::Reach && !necessary.is_empty() {
                necessary.append(&mut irrelevant);
            }
            Callback { method, listener: inputs[0].0.1, necessary, irrelevant }
        });
        let is_raw = |it: &Callback| {
            it.listener.family == Family::Raw
                && !it
                    .necessary
                    .iter()
                    .any(|id| self.needs.nodes.get(id).is_some_and(|need| need.role == Role::Leads))
        };
        callbacks
            .filter(|callback| !is_raw(callback))
            .sorted_by_cached_key(|it| self.graph.flow.program.full_name(it.method))
            .collect()
    }

    pub fn report(&self) -> Report {
        let (graph, program) = (self.graph, &self.graph.flow.program);
        let names = |inputs: &[NodeId]| {
            let keys = inputs.iter().filter_map(|id| graph.input(*id)?.key.as_ref());
            keys.map(|key| graph.key_name(key)).sorted().dedup().collect_vec()
        };
        let need = |callback: &Callback| {
            let of = |nodes: &[NodeId]| nodes.iter().filter_map(|id| self.needs.nodes.get(id)).min().copied();
            of(&callback.necessary).or_else(|| of(&graph.code[&callback.method]))
        };
        let (irrelevant, necessary): (Vec<_>, Vec<_>) =
            self.callbacks().into_iter().partition(|it| it.necessary.is_empty());
        let necessary = necessary
            .iter()
            .sorted_by_key(|callback| need(callback).map(|it| (it.role, it.inputs)))
            .map(|callback| Necessary {
                callback: program.full_name(callback.method),
                reason: self
                    .doubt
                    .map(str::to_owned)
                    .or_else(|| Some(self.needs.reasons[need(callback)?.reason].clone()))
                    .unwrap_or_default(),
                widgets: names(&callback.necessary),
                irrelevant_widgets: names(&callback.irrelevant),
            });
        let plain = graph
            .inputs()
            .filter(|(id, input)| input.callback.is_none() && self.needs.nodes.contains_key(id));
        let widgets = plain.filter_map(|(_, input)| input.key.as_ref()).chain(self.needs.widgets.keys());

        Report {
            level: self.level,
            crash_point: self.crash_point.iter().map(|method| program.full_name(*method)).collect(),
            necessary: necessary.collect(),
            irrelevant: irrelevant.iter().map(|callback| program.full_name(callback.method)).collect(),
            widgets: widgets.map(|key| graph.key_name(key)).sorted().dedup().collect(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let short =
            |method: &String| method.split('(').next().unwrap_or_default().replace(char::is_control, " ");
        let list = |names: &[String]| names.join(", ").replace(char::is_control, " ");
        match self.crash_point.as_slice() {
            [] => writeln!(f, "None of the app's own code is on the stack.")?,
            methods => writeln!(f, "Crash point: {}", methods.iter().map(short).dedup().join(" or "))?,
        }
        writeln!(f, "\nNecessary at the level {}: {}", self.level, self.necessary.len())?;
        for Necessary { callback, reason, widgets, irrelevant_widgets } in &self.necessary {
            writeln!(f, "  {}\n      {}", short(callback), reason.replace(char::is_control, " "))?;
            if !widgets.is_empty() {
                let others = if irrelevant_widgets.is_empty() {
                    String::new()
                } else {
                    format!("; not for {}", list(irrelevant_widgets))
                };
                writeln!(f, "      for {}{others}", list(widgets))?;
            }
        }
        if !self.widgets.is_empty() {
            writeln!(f, "\nWidgets to fill in or set: {}", list(&self.widgets))?;
        }
        writeln!(f, "\nIrrelevant: {}", self.irrelevant.len())?;
        self.irrelevant.iter().try_for_each(|callback| writeln!(f, "  {}", short(callback)))
    }
}
