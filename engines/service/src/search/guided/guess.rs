//! Finds one side of a comparison among the arguments, and puts the other side in its place.

use drover_android::dex::Constant;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Lead;
use super::ways::Ways;
use crate::interface::Member;
use crate::phone::{Code, Operands, Site, SiteKind};
use crate::search::{Arena, Individual};
use crate::value::{Form, Maker, Shape, Value, real};

/// For one lead: those that found the operand, and those that only hope.
const MAX_LIKELY: usize = 6;
const MAX_HOPEFUL: usize = 2;
/// A length that is compared with more is not tried.
const MAX_LENGTH: i64 = 4096;

/// The service has the first, and goes another way with the second.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Wish<'a> {
    Integer(i64, i64),
    Real(i64, i64),
    /// `None` if it has no text at all.
    Text(Option<&'a str>, String),
    /// The hash of a text that it switches on, and a text for another case.
    Hashed(i32, &'a str),
    /// A key, and the descriptor of its value.
    Key(&'a str, &'a str),
}

/// The likeliest first.
pub(super) fn all(lead: &Lead, site: &Site, ways: &Ways, arena: &mut Arena) -> Vec<Individual> {
    let wishes = lead
        .operands
        .iter()
        .flat_map(|operands| wishes(operands, site, ways, arena.code))
        .unique()
        .collect_vec();
    let mut maker = arena.maker();
    let (mut likely, mut hopeful) = (Vec::new(), Vec::new());
    for (index, call) in lead.calls.iter().chain(&lead.context).enumerate() {
        // What other calls were given is looked at only if the operand is not among these.
        if index == lead.calls.len() && !likely.is_empty() {
            break;
        }
        for ((path, value), wish) in call.values().into_iter().cartesian_product(&wishes) {
            let place = |form| (index, path.clone(), form);
            likely.extend(found(value, wish, &mut maker).into_iter().map(place));
            if index + 1 == lead.calls.len() {
                hopeful.extend(hoped(value, wish, &mut maker).map(place));
            }
        }
    }
    likely.shuffle(maker.rng);
    hopeful.shuffle(maker.rng);
    let most = if matches!(site.kind, SiteKind::Switch(_)) { 2 * MAX_LIKELY } else { MAX_LIKELY };
    let edits = likely.into_iter().unique().take(most).chain(hopeful.into_iter().take(MAX_HOPEFUL));
    let apply = |(index, path, form): (usize, Vec<usize>, Form)| {
        let other = index.checked_sub(lead.calls.len()).map(|other| &lead.context[other]);
        let mut calls = other.into_iter().chain(&lead.calls).cloned().collect_vec();
        calls[if other.is_some() { 0 } else { index }].at(&path).form = form;
        calls
    };
    edits.map(apply).filter(|calls| *calls != lead.calls).collect()
}

fn wishes<'a>(operands: &'a Operands, site: &'a Site, ways: &Ways, code: &'a Code) -> Vec<Wish<'a>> {
    match (&site.kind, operands) {
        (SiteKind::Switch(cases), &Operands::Numbers(have, _)) => {
            let texts = code.routine_of(site.block).constants.iter();
            let texts = texts
                .filter_map(|constant| if let Constant::Text(text) = constant { Some(text) } else { None });
            let by_hash = texts.into_group_map_by(|text| java_hash(text));
            let missed = cases.iter().filter(|(_, block)| !ways.has_gone(site.block, *block));
            let wish = |&(key, _): &(i32, u32)| match by_hash.get(&key) {
                Some(texts) if u16::try_from(key).is_err() => Wish::Hashed(have as i32, texts[0]),
                _ => Wish::Integer(have, key.into()),
            };
            missed.map(wish).collect()
        }
        (kind, &Operands::Numbers(left, right)) => {
            let steps: &[i64] = if *kind == SiteKind::Equal { &[0] } else { &[0, 1, -1] };
            let sides = [(left, right), (right, left)].into_iter().cartesian_product(steps);
            let wish = |((have, other), &step): ((i64, i64), &i64)| match kind {
                SiteKind::Real => Some(Wish::Real(have, (real(other) + step as f64 / 8.0).to_bits() as i64)),
                _ => other
                    .checked_add(step)
                    .filter(|want| want.cmp(&other) != have.cmp(&other))
                    .map(|want| Wish::Integer(have, want)),
            };
            sides.filter_map(wish).collect()
        }
        (SiteKind::Key(descriptor), Operands::Texts(key, _)) => {
            key.iter().map(|key| Wish::Key(key, descriptor)).collect()
        }
        (kind, Operands::Texts(left, right)) => {
            let (whole, part) = (left.as_deref().unwrap_or_default(), right.as_deref().unwrap_or_default());
            let within = |wanted: Vec<String>| {
                wanted.into_iter().map(|want| Wish::Text(left.as_deref(), want)).collect()
            };
            match kind {
                SiteKind::Text(name) if name == "startsWith" || name == "regionMatches" => {
                    within(vec![format!("{part}{whole}")])
                }
                SiteKind::Text(name) if name == "endsWith" => within(vec![format!("{whole}{part}")]),
                SiteKind::Text(name) if name == "contains" || name == "indexOf" => {
                    within(vec![format!("{whole}{part}"), format!("{whole}{part}{whole}")])
                }
                _ => [(left, right), (right, left)]
                    .into_iter()
                    .filter_map(|(have, want)| Some(Wish::Text(have.as_deref(), want.clone()?)))
                    .collect(),
            }
        }
    }
}

fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

fn as_char(number: i64) -> Option<char> {
    char::from_u32(u16::try_from(number).ok()?.into())
}

/// What the value becomes, if the operand came from it.
fn found(value: &Value, wish: &Wish, maker: &mut Maker) -> Vec<Form> {
    let is_length =
        |length: usize, have: i64, want: i64| length as i64 == have && (0..=MAX_LENGTH).contains(&want);
    let texts = |texts: Vec<String>| texts.into_iter().map(Form::Text).collect();
    match (&value.form, wish) {
        (&Form::Number(primitive, bits), &Wish::Integer(have, want))
            if primitive.with_integer(have) == Form::Number(primitive, bits) && primitive.bits() > 1 =>
        {
            vec![primitive.with_integer(want)]
        }
        (&Form::Number(primitive, bits), &Wish::Real(have, want))
            if primitive.with_real(real(have)) == Form::Number(primitive, bits) =>
        {
            vec![primitive.with_real(real(want))]
        }
        (Form::Text(text), &Wish::Integer(have, want)) => {
            let mut changed = Vec::new();
            if let Some((old, new)) = as_char(have).zip(as_char(want)) {
                let places = text.match_indices(old).map(|(at, _)| at).collect_vec();
                for &at in places.sample(maker.rng, 2) {
                    changed.push(format!("{}{new}{}", &text[..at], &text[at + old.len_utf8()..]));
                }
            }
            if is_length(text.chars().count(), have, want) {
                changed.push(
                    text.chars().chain(std::iter::repeat_with(|| maker.char())).take(want as usize).collect(),
                );
            }
            texts(changed)
        }
        (Form::Text(text), Wish::Text(Some(have), want)) if text == have => texts(vec![want.clone()]),
        (Form::Text(text), Wish::Text(Some(have), want)) if !have.is_empty() => {
            // The service may have put it in lower case.
            let lower = text.to_ascii_lowercase();
            let places =
                lower.match_indices(&have.to_ascii_lowercase()).take(3).map(|(at, _)| at).collect_vec();
            texts(
                places
                    .into_iter()
                    .map(|at| format!("{}{want}{}", &text[..at], &text[at + have.len()..]))
                    .collect(),
            )
        }
        (Form::Text(text), &Wish::Hashed(hash, want)) => {
            let parts = text.split(['/', ':', '?', '&', '=', ',', ';', ' ', '#']).chain(text.split('.'));
            let parts = parts
                .chain([text.as_str()])
                .filter(|part| java_hash(part) == hash || java_hash(&part.to_lowercase()) == hash);
            texts(parts.map(|part| text.replacen(part, want, 1)).collect())
        }
        (Form::Text(uri), Wish::Key(key, _)) if &*value.of == "uri" => {
            texts(vec![format!("{uri}{}{key}={}", if uri.contains('?') { '&' } else { '?' }, maker.word())])
        }
        (Form::Null, Wish::Text(None, want)) if matches!(maker.shapes.of(&value.of), Shape::Text) => {
            texts(vec![want.clone()])
        }
        (Form::Array(of, items), &Wish::Integer(have, want)) if is_length(items.len(), have, want) => {
            let more = std::iter::repeat_with(|| maker.deeper(|maker| maker.value(of)));
            vec![Form::Array(of.clone(), items.iter().cloned().chain(more).take(want as usize).collect())]
        }
        (Form::Object(steps), _) if let Shape::Object(recipe) = maker.shapes.of(&value.of) => {
            let with = |setter: &Member, first: Option<&str>, maker: &mut Maker| {
                let arguments = setter.parameters.iter().map(|of| maker.deeper(|maker| maker.some(of)));
                let mut step =
                    crate::value::Step { member: setter.key.clone(), arguments: arguments.collect() };
                step.arguments
                    .iter_mut()
                    .zip(first)
                    .for_each(|(argument, text)| argument.form = Form::Text(text.to_owned()));
                step
            };
            let is_text = |of: &str| matches!(maker.shapes.of(of), Shape::Text);
            let (setters, first) = match *wish {
                Wish::Key(key, descriptor) => {
                    let keyed = recipe
                        .setters
                        .iter()
                        .filter(|setter| setter.parameters.len() == 2 && &*setter.parameters[0] == "key");
                    let fitting =
                        keyed.clone().filter(|setter| fits(&setter.parameters[1], descriptor)).collect_vec();
                    (if fitting.is_empty() { keyed.take(2).collect() } else { fitting }, key)
                }
                Wish::Text(None, ref want) => (
                    recipe
                        .setters
                        .iter()
                        .filter(|setter| matches!(&setter.parameters[..], [of] if is_text(of)))
                        .collect(),
                    want.as_str(),
                ),
                Wish::Integer(have, want @ ..64)
                    if is_length(steps.len() - 1, have, want) && value.of.starts_with("java.util.") =>
                {
                    let more = std::iter::repeat_with(|| Some(with(recipe.setters.first()?, None, maker)))
                        .while_some();
                    return vec![Form::Object(
                        steps.iter().cloned().chain(more).take(want as usize + 1).collect(),
                    )];
                }
                _ => return Vec::new(),
            };
            setters
                .into_iter()
                .map(|setter| Form::Object([&steps[..], &[with(setter, Some(first), maker)]].concat()))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn fits(of: &str, descriptor: &str) -> bool {
    let name = match descriptor.trim_start_matches('[') {
        "Z" => "boolean".to_owned(),
        "B" => "byte".to_owned(),
        "I" => "int".to_owned(),
        "J" => "long".to_owned(),
        "F" => "float".to_owned(),
        "D" => "double".to_owned(),
        class => drover_android::dex::class_name(class),
    };
    of == name + if descriptor.starts_with('[') { "[]" } else { "" }
}

/// What the value becomes, if the operand was computed from it.
fn hoped(value: &Value, wish: &Wish, maker: &mut Maker) -> Option<Form> {
    Some(match (&value.form, wish) {
        (&Form::Number(primitive, bits), &Wish::Integer(have, want))
            if !primitive.is_real() && primitive.bits() > 1 =>
        {
            primitive.with_bits(if maker.chance(0.5) {
                bits ^ have ^ want
            } else {
                bits.wrapping_sub(have).wrapping_add(want)
            })
        }
        (Form::Text(text), &Wish::Integer(_, want)) => {
            Form::Text(format!("{text}{}", as_char(want).filter(char::is_ascii_graphic)?))
        }
        (Form::Text(text), Wish::Text(_, want)) => {
            Form::Text(if maker.chance(0.5) { format!("{text}{want}") } else { format!("{want}{text}") })
        }
        (Form::Text(_), &(Wish::Hashed(_, want) | Wish::Key(want, _))) => Form::Text(want.to_owned()),
        _ => return None,
    })
}
