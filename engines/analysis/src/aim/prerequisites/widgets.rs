//! What has to happen before a widget can be used.

use drover_android::dex::insn::InsnKind;
use itertools::Itertools;

use super::Prerequisites;
use crate::aim::search::{Need, Search};
use crate::aim::state::{ENABLED, State, VISIBILITY};
use crate::aim::ways::Likelihood;
use crate::graph::NodeId;
use crate::listeners::Family;
use crate::package::Key;
use crate::program::Site;

impl Prerequisites<'_> {
    /// The widget of an input has to be visible and enabled, and a row needs a list that has some.
    pub(super) fn need_widget(&mut self, search: &mut Search, id: NodeId, screen: Option<usize>, need: Need) {
        let graph = self.graph;
        let Some(input) = graph.input(id) else { return };
        input.key.iter().for_each(|key| self.need_shown(search, key, need));
        if input.key.is_none() && input.family == Family::Preference {
            self.need(search, State::Preference(None), need, 0);
        }
        let class = input.callback.map(|(method, _)| graph.flow.program.class_of(method).name.as_str());
        let is_in_row = input.family == Family::View
            && class.is_some_and(|class| class.contains("Adapter") || class.contains("Holder"));
        if (input.family == Family::Row || input.is_on_row() || is_in_row)
            && self.screens_with_rows.insert(screen)
        {
            self.need_rows(search, screen, need);
        }
    }

    /// The code that shows and enables a widget and those around it, if they start out hidden or disabled.
    pub(super) fn need_shown(&mut self, search: &mut Search, key: &Key, need: Need) {
        let graph = self.graph;
        let declared = |key: &Key| {
            graph
                .widgets
                .iter()
                .map(|it| &it.declared)
                .filter(|it| it.key.as_ref() == Some(key))
                .collect_vec()
        };
        let around = declared(key).into_iter().flat_map(|widget| &widget.within);
        for key in
            std::iter::once(key).chain(around).filter(|key| self.shown.insert((*key).clone())).collect_vec()
        {
            for attribute in [VISIBILITY, ENABLED] {
                let state = State::Attribute(Some(key.clone()), attribute);
                let sites = self.writers.get(&state);
                let turns_off = |site: &Site| {
                    self.can_turn(*site, false) && self.is_given(search, *site, Likelihood::Possible)
                };
                let is_off = declared(key).iter().any(|it| it.is_off) || sites.iter().any(turns_off);
                let sites =
                    sites.iter().copied().filter(|site| is_off && self.can_turn(*site, true)).collect_vec();
                self.need_sites(search, &state, sites, need);
            }
            if let Key::Preference(name) = key {
                self.need(search, State::Preference(Some(name.clone())), need, 0);
            }
        }
    }

    /// Whether a setter can turn its widget on, or else whether it can turn it off.
    fn can_turn(&self, setter: Site, is_on: bool) -> bool {
        let Some(call) = self.graph.flow.call(setter) else { return true };
        match call.arguments().last() {
            Some((register, "Z")) => self.can_be(setter, register, !is_on),
            // `View.VISIBLE` is 0.
            Some((register, _)) if call.name() == "setVisibility" => self.can_be(setter, register, is_on),
            _ => true,
        }
    }

    fn need_rows(&mut self, search: &mut Search, screen: Option<usize>, need: Need) {
        let (graph, flow) = (self.graph, &self.graph.flow);
        let is_here = |node: &NodeId| screen.is_none_or(|screen| graph.screens_of[*node][screen]);
        let here = flow.methods().filter(|method| graph.code[method].iter().any(is_here));
        for (site, instruction) in here.flat_map(|method| flow.instructions(method)) {
            let is_count = matches!(&*flow.program.signature(site.method).name, "getCount" | "getItemCount");
            match flow.call(site) {
                Some(call)
                    if call.class_name.ends_with("Cursor") || call.class_name.ends_with("CursorAdapter") =>
                {
                    self.need(search, State::Rows, need, 0);
                }
                Some(call) if call.class_name == "android.widget.ArrayAdapter" && call.name() == "<init>" => {
                    self.need_filled(search, site, need);
                }
                _ if is_count && matches!(instruction, InsnKind::Return { .. }) => {
                    self.need_filled(search, site, need);
                }
                _ => {}
            }
        }
        let adds = self
            .writers
            .get(&State::Items)
            .iter()
            .copied()
            .filter(|site| graph.nodes_at(*site).any(|node| is_here(&node)));
        self.need_sites(search, &State::Items, adds.collect(), need);
    }

    /// The code that fills the lists which go into an instruction, unless it runs without any input.
    fn need_filled(&mut self, search: &mut Search, site: Site, need: Need) {
        let flow = &self.graph.flow;
        for state in
            self.slicer.operands(site, true).into_iter().filter(|state| matches!(state, State::Field(_)))
        {
            let empties = |site: &Site| {
                flow.call(*site)
                    .is_some_and(|call| ["remove", "clear"].iter().any(|it| call.name().starts_with(it)))
            };
            let sites = self
                .writers
                .get(&state)
                .iter()
                .filter(|site| !empties(site) && !self.is_given(search, **site, Likelihood::Possible));
            self.need_sites(search, &state, sites.copied().collect(), need);
        }
    }
}
