//! A block that has never gone one of its ways, and what is known that might turn it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::phone::{Code, Comparison, Trace};
use crate::search::Individual;
use crate::value::{Call, Form};

/// A decision may rest on what was compared or looked up just before it, such as in a method that it calls.
const EARLIER_SITES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tactic {
    Guess,
    Strain,
    Relate,
    Havoc,
}

const OWN_TACTICS: [Tactic; 8] = {
    use Tactic::*;
    [Guess, Relate, Strain, Guess, Havoc, Relate, Guess, Havoc]
};
/// A library gets the service's values, and seldom its state or a null.
const LIBRARY_TACTICS: [Tactic; 2] = [Tactic::Guess, Tactic::Havoc];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Decision {
    /// The place in the corpus of the latest entry that comes to it.
    pub entry: usize,
    /// How many calls it has cost.
    pub spent: u32,
    /// How many tactics have been tried on that entry.
    pub rounds: usize,
    /// It is soon seen again.
    #[serde(skip)]
    pub lead: Option<Lead>,
}

/// What was compared on the way to a decision.
pub(super) struct Lead {
    pub calls: Individual,
    pub doubt: usize,
    /// Earlier calls of other methods.
    pub context: Vec<Call>,
    /// The nearest first.
    pub comparisons: Vec<Comparison>,
}

impl Decision {
    pub(super) fn next_tactic(&mut self, is_own: bool) -> Tactic {
        let tactics: &[Tactic] = if is_own { &OWN_TACTICS } else { &LIBRARY_TACTICS };
        self.rounds += 1;
        tactics[(self.rounds - 1) % tactics.len()]
    }
}

/// The block's own comparisons, and those of a few sites before the first time that it decided.
pub(super) fn comparisons_for(block: u32, trace: &Trace, code: &Code) -> Vec<Comparison> {
    let choices = &code.blocks[block as usize].choices;
    let entered = trace.blocks().position(|other| other == block).unwrap_or(0);
    let decided = entered + trace.blocks().skip(entered).take_while(|other| !choices.contains(other)).count();
    let is_own = |seen: &&Comparison| code.sites[seen.site as usize].block == block;
    let before = trace.comparisons.iter().rev().filter(|seen| !is_own(seen) && seen.position <= decided);
    // Where that site decides by itself, turning it leads away from here.
    let is_open = |seen: &&Comparison| {
        let site = &code.sites[seen.site as usize];
        site.kind.is_call() || code.routine_of(site.block).class != code.routine_of(block).class
    };
    let earlier = before.filter(is_open).unique_by(|seen| seen.site).take(EARLIER_SITES);
    trace.comparisons.iter().rev().filter(is_own).chain(earlier).cloned().collect()
}

/// How hard it is to tell which value an operand came from: their bytes, and more for each that is blank or has a twin.
pub(super) fn doubt(calls: &[Call]) -> usize {
    let mut bytes = Vec::new();
    calls.iter().for_each(|call| call.write(0, &mut bytes));
    let values = calls.iter().flat_map(Call::values).map(|(_, value)| &value.form);
    let plain =
        values.filter(|form| matches!(form, Form::Number(..) | Form::Text(_) | Form::Null)).collect_vec();
    let is_blank =
        |form: &Form| matches!(form, Form::Null | Form::Number(_, 0)) || *form == Form::Text(String::new());
    let telling = plain.iter().filter(|form| !is_blank(form)).unique().count();
    bytes.len() + 40 * (plain.len() - telling)
}
