//! Random changes to an individual: to its arguments, and to the calls round them.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Entry, is_callable};
use crate::search::{Arena, Individual};
use crate::value::{Call, Form, MAX_CHARS, Maker, Value, earlier};

const MAX_CALLS: usize = 6;

pub(super) fn child(parent: &[Call], corpus: &[Entry], arena: &mut Arena) -> Individual {
    let mut calls = parent.to_vec();
    let partner =
        corpus.choose(&mut arena.rng).filter(|entry| !entry.is_harmful && is_callable(&entry.calls, arena));
    match (arena.rng.random_range(0..20), partner) {
        (0..3, Some(partner)) if partner.calls.last().map(Call::name) != parent.last().map(Call::name) => {
            let at = if arena.maker().chance(0.7) { calls.len() - 1 } else { 0 };
            calls.splice(at..at, partner.calls.iter().cloned());
            calls.drain(..calls.len().saturating_sub(MAX_CALLS));
            link(&mut calls, arena);
        }
        (3..6, _) if calls.len() > 1 => {
            calls.remove(arena.rng.random_range(0..calls.len() - 1));
            change(&mut calls, partner, &mut arena.maker());
        }
        _ => {
            for _ in 0..[1, 1, 1, 2, 2, 4][arena.rng.random_range(0..6)] {
                change(&mut calls, partner, &mut arena.maker());
            }
        }
    }
    calls
}

/// A few copies, each with one value of the last call null or extreme.
pub(super) fn strained(calls: &[Call], maker: &mut Maker) -> Vec<Individual> {
    const MOST: usize = 6;
    let values = calls.last().map(Call::values).unwrap_or_default();
    let strain = |(path, value): &(Vec<usize>, &Value)| {
        let form = match value.form {
            Form::Number(primitive, _) if primitive.is_real() => primitive.with_real(f64::NAN),
            Form::Number(primitive, _) => maker.known_number(primitive),
            _ if maker.is_nullable(&value.of) => Form::Null,
            _ => return None,
        };
        let mut calls = calls.to_vec();
        (std::mem::replace(&mut calls.last_mut()?.at(path).form, form.clone()) != form).then_some(calls)
    };
    let mut all: Vec<_> = values.iter().filter_map(strain).collect();
    all.shuffle(maker.rng);
    all.truncate(MOST);
    all
}

/// Has later calls use what earlier ones returned or were given, as calls about one thing do.
fn link(calls: &mut [Call], arena: &mut Arena) {
    for index in 1..calls.len() {
        let (before, rest) = calls.split_at_mut(index);
        for argument in &mut rest[0].arguments {
            let was_called = |key| before.iter().any(|call| call.member == key);
            let mut methods = arena.methods.iter();
            let source =
                methods.find(|method| method.returns == argument.of && was_called(method.member.key.clone()));
            let mut given = before.iter().rev().flat_map(|call| &call.arguments);
            match (source, given.find(|other| other.of == argument.of)) {
                _ if matches!(argument.form, Form::Earlier(..)) => {}
                (Some(source), _) if arena.maker().chance(0.25) => {
                    *argument = earlier(source, argument.clone());
                }
                (_, Some(given)) if arena.maker().chance(0.25) => *argument = given.clone(),
                _ => {}
            }
        }
    }
}

/// Changes one value, mostly of the last call.
fn change(calls: &mut [Call], partner: Option<&Entry>, maker: &mut Maker) {
    let index = if maker.chance(0.75) { calls.len() - 1 } else { maker.rng.random_range(0..calls.len()) };
    let call = &mut calls[index];
    // An argument's many parts must not crowd out the others.
    let argument = maker.rng.random_range(0..call.arguments.len().max(1));
    let paths: Vec<_> =
        call.values().into_iter().map(|(path, _)| path).filter(|path| path[0] == argument).collect();
    let Some(path) = paths.choose(maker.rng) else { return };
    let value = call.at(path);
    let donors = partner.into_iter().flat_map(|entry| &entry.calls).flat_map(Call::values);
    let donors: Vec<_> = donors.map(|(_, donor)| donor).filter(|donor| donor.of == value.of).collect();
    match (maker.rng.random_range(0..20), donors.choose(maker.rng)) {
        (0..3, _) => {
            *value = if path.len() == 1 {
                maker.value(&value.of)
            } else {
                maker.deeper(|maker| maker.value(&value.of))
            }
        }
        (3..5, _) => maker.make_known(value),
        (5, Some(donor)) => *value = (*donor).clone(),
        (6, _) if let Some(source) = maker.source_of(&value.of) => {
            *value = earlier(source, maker.plain(&value.of));
        }
        (7..11, _) => maker.vary(value),
        _ => blend(value, maker),
    }
}

/// Works a constant into a value, and leaves the rest of it.
fn blend(value: &mut Value, maker: &mut Maker) {
    match &mut value.form {
        Form::Number(primitive, bits) if !primitive.is_real() && primitive.bits() > 1 => {
            let bit = 1 << maker.rng.random_range(0..primitive.bits());
            value.form = match (0..4).find_map(|_| maker.seeded_number()) {
                Some(constant) if maker.chance(0.5) => primitive.with_bits(constant),
                constant => primitive.with_bits(*bits ^ constant.unwrap_or(bit)),
            };
        }
        Form::Text(text) => {
            let mut chars: Vec<_> = text.chars().collect();
            let start = if maker.chance(0.3) { chars.len() } else { maker.rng.random_range(0..=chars.len()) };
            let end = if maker.chance(0.6) { start } else { maker.rng.random_range(start..=chars.len()) };
            let sign = (0..4).find_map(|_| {
                char::from_u32(maker.seeded_number()?.try_into().ok()?).filter(char::is_ascii_graphic)
            });
            let piece = match (maker.rng.random_range(0..8), sign) {
                (0..3, Some(sign)) => vec![sign],
                (3, _) => chars[maker.rng.random_range(0..=start)..start].to_vec(),
                (4, _) => Vec::new(),
                _ => maker.word().chars().collect(),
            };
            chars.splice(start..end, piece);
            *text = chars.into_iter().take(MAX_CHARS).collect();
        }
        _ => maker.vary(value),
    }
}
