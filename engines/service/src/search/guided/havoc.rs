//! Changes to an individual's arguments that need no comparison: random ones, and nulls and extremes.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Entry;
use crate::search::{Arena, Individual};
use crate::value::{Call, Form, MAX_CHARS, MAX_ITEMS, Maker, Path, Value, earlier};

/// What parts the pieces of most formats.
const SEPARATORS: [char; 8] = ['/', '.', ':', ',', '-', '=', ' ', '\''];

pub(super) fn child(parent: &[Call], corpus: &[Entry], arena: &mut Arena) -> Individual {
    let mut calls = parent.to_vec();
    let is_kin = |entry: &&Entry| entry.calls.last().map(Call::name) == parent.last().map(Call::name);
    let kin: Vec<_> = corpus.iter().filter(is_kin).collect();
    let partner = if arena.maker().chance(0.7) {
        kin.choose(&mut arena.rng).copied()
    } else {
        corpus.choose(&mut arena.rng)
    };
    if calls.len() > 1 && arena.maker().chance(0.1) {
        calls.remove(arena.rng.random_range(0..calls.len() - 1));
    }
    for _ in 0..[1, 1, 1, 2, 2, 4][arena.rng.random_range(0..6)] {
        change(&mut calls, partner, &mut arena.maker());
    }
    calls
}

/// Copies that each have one value of the last call null, extreme or turned round, to which no comparison leads.
/// Integers come last, and arguments before their parts.
pub(super) fn strained(calls: &[Call], maker: &mut Maker) -> Vec<(Path, Individual)> {
    let mut values = calls.last().map(Call::values).unwrap_or_default();
    values.shuffle(maker.rng);
    let is_integer = |value: &Value| matches!(value.form, Form::Number(primitive, _) if primitive.bits() > 1 && !primitive.is_real());
    values.sort_by_key(|(path, value)| (is_integer(value), path.len()));
    let strain = |(path, value): (Path, &Value)| {
        let form = match value.form {
            Form::Number(primitive, _) if primitive.is_real() => primitive.with_real(f64::NAN),
            Form::Number(primitive, bits) if primitive.bits() == 1 => primitive.with_bits(!bits),
            Form::Number(primitive, _) => maker.known_number(primitive),
            Form::Null => maker.deeper(|maker| maker.some(&value.of)).form,
            _ if maker.is_nullable(&value.of) => Form::Null,
            _ => return None,
        };
        let mut calls = calls.to_vec();
        calls.last_mut()?.at(&path).form = form;
        Some((path, calls))
    };
    values.into_iter().filter_map(strain).collect()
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
        (5 | 11, Some(donor)) => *value = (*donor).clone(),
        (12 | 13, Some(donor)) => splice(value, donor, maker),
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
                (5, _) => {
                    SEPARATORS.choose(maker.rng).copied().into_iter().chain(maker.word().chars()).collect()
                }
                _ => maker.word().chars().collect(),
            };
            chars.splice(start..end, piece);
            *text = chars.into_iter().take(MAX_CHARS).collect();
        }
        _ => maker.vary(value),
    }
}

/// Puts a piece of the donor into a text or an array.
fn splice(value: &mut Value, donor: &Value, maker: &mut Maker) {
    fn insert<T: Clone>(own: &mut Vec<T>, other: &[T], most: usize, maker: &mut Maker) {
        let (at, start) = (maker.rng.random_range(0..=own.len()), maker.rng.random_range(0..=other.len()));
        // Records that follow a header keep their places if both are cut at one offset.
        let start = if maker.chance(0.5) { at.min(other.len()) } else { start };
        own.splice(at..at, other[start..maker.rng.random_range(start..=other.len())].iter().cloned());
        own.truncate(most);
    }
    match (&mut value.form, &donor.form) {
        (Form::Text(own), Form::Text(other)) => {
            let mut chars: Vec<_> = own.chars().collect();
            insert(&mut chars, &other.chars().collect::<Vec<_>>(), MAX_CHARS, maker);
            *own = chars.into_iter().collect();
        }
        (Form::Array(_, own), Form::Array(_, other)) => insert(own, other, MAX_ITEMS, maker),
        _ => blend(value, maker),
    }
}
