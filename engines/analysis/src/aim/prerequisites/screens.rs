//! What has to happen on a screen, beyond reaching it.

use rustc_hash::FxHashSet;

use super::Prerequisites;
use crate::aim::search::{Need, Role, Search};
use crate::aim::state::State;
use crate::graph::{Link, NodeId};
use crate::listeners::Family;

/// What runs on a screen's behalf, as opposed to a widget's own callbacks.
const FOLLOW_UPS: [&str; 4] = ["onCreateDialog", "onCreateView", "onPostExecute", "run"];

impl Prerequisites<'_> {
    /// A screen can open a dialog or another screen by itself, which then has to be closed.
    pub(super) fn clear_the_way(&mut self, search: &mut Search, activity: NodeId, screen: usize, need: Need) {
        let graph = self.graph;
        let is_on_the_way = need.role == Role::Leads;
        let closers: FxHashSet<_> =
            self.writers.get(&State::Dismissal).iter().flat_map(|site| graph.nodes_at(*site)).collect();
        let need = search.because(
            Need { role: Role::Prepares, ..need },
            format!("closes what {} shows first", graph.name(activity)),
        );
        let (mut open, mut seen) = (vec![activity], FxHashSet::default());
        while let Some(node) = open.pop() {
            for edge in graph.outgoing[node].iter().filter(|edge| seen.insert(edge.to)) {
                let name =
                    graph.method(edge.to).map_or("", |method| &graph.flow.program.signature(method).name);
                let is_here = graph.screens_of[edge.to][screen];
                match (edge.link, graph.input(edge.to)) {
                    (Link::Listens, Some(input)) if is_here => {
                        let closes =
                            graph.outgoing[edge.to].iter().any(|handles| closers.contains(&handles.to));
                        if closes || input.family == Family::Dialog && input.key.is_some() {
                            search.needs.nodes.entry(edge.to).or_insert(need);
                        }
                    }
                    (Link::Starts, _) if is_on_the_way && graph.starts_at_once(node) => {
                        let others = graph.screens_of[edge.to].ones().filter(|other| *other != screen);
                        others.for_each(|other| self.need_on(search, other, &State::Exit, need, "gets past"));
                    }
                    (Link::Posts, _) if node != activity && !FOLLOW_UPS.contains(&name) => {}
                    (Link::Calls | Link::Posts | Link::Shows, _) if is_here => open.push(edge.to),
                    _ => {}
                }
            }
        }
    }

    /// Who starts a screen matters if the crash reads the intent, or needs a fragment that was left behind.
    pub(super) fn need_every_start(&mut self, search: &mut Search, activity: NodeId, need: Need) {
        let is_crashing = search.needs.screens.values().all(|other| other.inputs >= need.inputs);
        let is_read = |state: &&State| {
            self.states
                .get(*state)
                .is_some_and(|derivations| *derivations > u8::from(**state == State::Attachment))
        };
        let states = [Some(&State::Attachment), is_crashing.then_some(&State::Intent)];
        if let Some(state) = states.into_iter().flatten().find(is_read).filter(|_| need.role == Role::Leads) {
            let need = search
                .because(Need { role: Role::Prepares, is_way: false, ..need }, state.effect(self.graph));
            let starts = self.graph.incoming[activity].iter().filter(|edge| !self.graph.is_unused(edge.from));
            starts.for_each(|edge| search.push(edge.from, need));
        }
    }

    /// The writers of some state, but only as they run on one screen.
    pub(super) fn need_on(
        &mut self,
        search: &mut Search,
        screen: usize,
        state: &State,
        need: Need,
        verb: &str,
    ) {
        let graph = self.graph;
        let name = &graph.flow.program.classes[graph.screens[screen]].name;
        let need =
            search.because(Need { role: Role::Prepares, is_way: false, ..need }, format!("{verb} {name}"));
        for site in self.writers.get(state).to_vec() {
            for node in graph.nodes_at(site).filter(|node| graph.screens_of[*node][screen]) {
                search.push_on(node, Some(screen), need);
                self.need_conditions(search, node, site, need);
            }
        }
    }
}
