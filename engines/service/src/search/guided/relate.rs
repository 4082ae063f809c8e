//! Puts a call after another method's, about the same thing: for decisions that depend on the service's state.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::Entry;
use crate::search::{Arena, Individual};
use crate::value::{Call, Form, Value, earlier};

const MAX_CALLS: usize = 6;
/// Of each method. Its latest entries have come furthest into it.
const PARTNERS: usize = 3;

/// `None` if no other method has returned yet.
pub(super) fn child(parent: &[Call], corpus: &[Entry], arena: &mut Arena) -> Option<Individual> {
    let (last, before) = parent.split_last()?;
    // A partner, the argument that is linked to it and its value, and a weight.
    let mut choices = Vec::new();
    for method in arena.methods.iter().filter(|method| method.member.key != last.member) {
        let is_partner = |entry: &&Entry| {
            entry.has_returned
                && entry.is_usable(arena)
                && entry.calls.last().is_some_and(|call| call.member == method.member.key)
        };
        for (age, entry) in corpus.iter().rev().filter(is_partner).take(PARTNERS).enumerate() {
            let mut add = |link: Option<(usize, Value)>, weight: f64| {
                choices.push((entry, link, weight / (1 + age) as f64));
            };
            add(None, 1.0);
            for (index, argument) in last.arguments.iter().enumerate() {
                if method.returns == argument.of
                    && &*argument.of != "boolean"
                    && !matches!(argument.form, Form::Earlier(..))
                {
                    add(Some((index, earlier(method, argument.clone()))), 6.0);
                }
                for given in entry
                    .calls
                    .last()?
                    .arguments
                    .iter()
                    .filter(|given| given.of == argument.of && *given != argument)
                {
                    // Two numbers or texts are seldom the same thing, but two objects of one class often are.
                    let is_plain = matches!(given.form, Form::Number(..) | Form::Text(_) | Form::Null);
                    add(Some((index, given.clone())), if is_plain { 0.3 } else { 6.0 });
                }
            }
        }
    }
    let (partner, link, _) = choices.choose_weighted(&mut arena.rng, |choice| choice.2).ok()?;
    let mut last = last.clone();
    if let Some((index, value)) = link {
        last.arguments[*index] = value.clone();
    }
    let kept = before.iter().filter(|own| partner.calls.iter().all(|call| call.member != own.member));
    Some(kept.chain(&partner.calls).cloned().chain([last]).tail(MAX_CALLS).collect_vec())
}
