//! What has to happen for the branches before an instruction to go its way.

use drover_android::dex::insn::{CmpOp, InsnKind};
use itertools::Itertools;

use super::Prerequisites;
use crate::aim::search::{Need, Role, Search};
use crate::aim::state::State;
use crate::aim::ways::Likelihood;
use crate::graph::{Link, NodeId};
use crate::program::{Definition, FieldId, Site};

impl Prerequisites<'_> {
    /// Next to the crash all that a branch reads counts. Further away only what opens and shuts a way does.
    pub(super) fn need_conditions(&mut self, search: &mut Search, node: NodeId, site: Site, need: Need) {
        let (graph, flow) = (self.graph, &self.graph.flow);
        let (block, is_last) = (flow.body(site.method).block_of(site.at), need.is_last() && !need.is_way);
        // What an input prepares deep down in other code, it mostly prepares whatever the state is.
        let is_handler = |node: NodeId| graph.incoming[node].iter().any(|edge| edge.link == Link::Handles);
        let is_near = need.role == Role::Leads
            || is_handler(node)
            || graph.incoming[node].iter().any(|edge| is_handler(edge.from));
        if !is_near || !self.guards.insert((Site { at: block, ..site }, node.0, is_last)) {
            return;
        }
        for guard in graph.guards(node, site) {
            if is_last {
                self.need_operands(search, guard, false, need, 1);
            } else if let Some((field, is_zero)) = self.tested_field(guard, site) {
                if need.role == Role::Leads || !flow.program.holds_object(field) {
                    self.need_field_to_be(search, field, is_zero, need);
                }
            } else {
                let states = self
                    .slicer
                    .operands(guard, false)
                    .into_iter()
                    .filter(|state| state.is_switch(&flow.program));
                states.for_each(|state| self.need(search, state, need, 0));
            }
        }
    }

    /// For `if (field)` or `if (field == null)`: the field, and whether it has to be zero to get to `site`.
    fn tested_field(&self, guard: Site, site: Site) -> Option<(FieldId, bool)> {
        let (flow, body) = (&self.graph.flow, self.graph.flow.body(guard.method));
        let InsnKind::If { op: op @ (CmpOp::Eq | CmpOp::Ne), a, z: true, target, .. } =
            *flow.instruction(guard)
        else {
            return None;
        };
        let [Definition::At(at)] = body.definitions(guard.at, a)[..] else { return None };
        let is_jump_needed = body.leads_to(body.block_of(site.at), Some(body.block_of(guard.at)))
            [body.block_of(body.position(target)) as usize];
        Some((flow.field_got(Site { at, ..guard })?, is_jump_needed == (op == CmpOp::Eq)))
    }

    fn need_field_to_be(&mut self, search: &mut Search, field: FieldId, is_zero: bool, need: Need) {
        let flow = &self.graph.flow;
        let makes_it = |site: &Site, is_zero| {
            flow.program
                .written(site.method, flow.instruction(*site))
                .is_some_and(|(_, value)| self.can_be(*site, value, is_zero))
        };
        let sites = self.writers.get(&State::Field(field));
        let is_object = flow.program.holds_object(field);
        let is_so_at_first = match is_zero {
            true => !sites
                .iter()
                .any(|site| makes_it(site, false) && self.is_given(search, *site, Likelihood::Possible)),
            false => sites.iter().any(|site| {
                makes_it(site, false)
                    && (is_object || !makes_it(site, true))
                    && self.is_given(
                        search,
                        *site,
                        if is_object { Likelihood::Possible } else { Likelihood::Certain },
                    )
            }),
        };
        let sites =
            sites.iter().copied().filter(|site| !is_so_at_first && makes_it(site, is_zero)).collect_vec();
        if !is_object && need.role == Role::Leads {
            sites.iter().for_each(|site| {
                let states = self
                    .slicer
                    .operands(*site, true)
                    .into_iter()
                    .filter(|state| state.is_switch(&flow.program));
                states.for_each(|state| self.need(search, state, need, 0));
            });
        }
        self.need_sites(search, &State::Field(field), sites, need);
    }
}
