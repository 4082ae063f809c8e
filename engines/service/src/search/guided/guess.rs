//! Finds one side of a comparison among the arguments, and puts the other side in its place.

use drover_android::dex::Constant;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};

use super::decision::Lead;
use super::ways::Ways;
use crate::interface::Member;
use crate::phone::{Code, Operands, Site, SiteKind};
use crate::search::{Arena, Individual};
use crate::value::{Call, Form, Maker, Path, Shape, Step, Value, real};

/// Of the values that may be one operand.
const MAX_PLACES: usize = 3;
/// Of the edits that have not found the operand, and only hope.
const MAX_HOPEFUL: usize = 1;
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

/// Where among a lead's calls a value is, and what it becomes.
type Edit = (usize, Path, Form);

/// The likeliest first.
pub(super) fn all(lead: &Lead, ways: &Ways, arena: &mut Arena) -> Vec<Individual> {
    let code = arena.code;
    let wishes = lead
        .comparisons
        .iter()
        .flat_map(|seen| wishes(&seen.operands, &code.sites[seen.site as usize], ways, code));
    let wishes = wishes.unique().collect_vec();
    let maker = &mut arena.maker();
    let mut guesses = Vec::new();
    for wish in &wishes {
        let mut edits = edits(&lead.calls, maker, |value, maker| found(value, wish, maker));
        // Equal numbers and lengths may have to stay equal, and changing all at once cannot miss the right one.
        let is_twin = |(_, path, form): &&Edit| {
            matches!(form, Form::Number(..)) || matches!(form, Form::Array(..)) && path.len() == 1
        };
        // An array's items come after it, and are changed before it shrinks.
        let twins = edits.iter().rev().filter(is_twin).collect_vec();
        guesses.extend((twins.len() > 1).then(|| edited(&lead.calls, twins)));
        edits.shuffle(maker.rng);
        guesses.extend(edits.iter().take(MAX_PLACES).map(|edit| edited(&lead.calls, [edit])));
    }
    for (wish, earlier) in wishes.iter().cartesian_product(lead.context.chunks(1)) {
        let edits = edits(earlier, maker, |value, maker| found(value, wish, maker));
        guesses.extend(
            edits.iter().take(MAX_PLACES).map(|edit| [edited(earlier, [edit]), lead.calls.clone()].concat()),
        );
    }
    let hopes = |value: &Value, maker: &mut Maker| {
        wishes.iter().filter_map(|wish| hoped(value, wish, maker)).collect()
    };
    let hopeful = edits(&lead.calls, maker, hopes);
    guesses.extend(hopeful.sample(maker.rng, MAX_HOPEFUL).map(|edit| edited(&lead.calls, [edit])));
    guesses
}

fn edits(calls: &[Call], maker: &mut Maker, forms: impl Fn(&Value, &mut Maker) -> Vec<Form>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        for (path, value) in call.values() {
            edits.extend(forms(value, maker).into_iter().map(|form| (index, path.clone(), form)));
        }
    }
    edits
}

fn edited<'a>(calls: &[Call], edits: impl IntoIterator<Item = &'a Edit>) -> Individual {
    let mut calls = calls.to_vec();
    for (index, path, form) in edits {
        calls[*index].at(path).form = form.clone();
    }
    calls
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
        (SiteKind::Mask, &Operands::Numbers(left, right)) => {
            let flip = |(have, mask): (i64, i64)| {
                Wish::Integer(have, if have & mask == 0 { have | mask } else { have & !mask })
            };
            [(left, right), (right, left)].map(flip).into()
        }
        (kind, &Operands::Numbers(left, right)) => {
            // A step past the other side turns `<` and `<=` alike.
            let steps: &[i64] = if *kind == SiteKind::Equal && left != right { &[0] } else { &[1, -1, 0] };
            let sides = [(left, right), (right, left)].into_iter().cartesian_product(steps);
            let wish = |((have, other), &step): ((i64, i64), &i64)| match kind {
                SiteKind::Real => Some(real(other) + step as f64 / 8.0)
                    .filter(|want| want.partial_cmp(&real(other)) != real(have).partial_cmp(&real(other)))
                    .map(|want| Wish::Real(have, want.to_bits() as i64)),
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
                SiteKind::Text(name)
                    if ["contains", "indexOf", "lastIndexOf", "split"].contains(&&**name) =>
                {
                    let without = whole.replace(part, "");
                    within(vec![format!("{without}{part}{without}"), format!("{part}{without}"), without])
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
            if primitive.with_integer(have) == Form::Number(primitive, bits) =>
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
                let mut step = Step { member: setter.key.clone(), arguments: arguments.collect() };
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
                    let more = std::iter::from_fn(|| Some(with(recipe.setters.first()?, None, maker)));
                    return vec![Form::Object(
                        steps.iter().cloned().chain(more).take(want as usize + 1).collect(),
                    )];
                }
                // A field that was never set.
                Wish::Integer(0, want) => {
                    let set = |setter: &Member| {
                        let [of] = &setter.parameters[..] else { return None };
                        let Shape::Number(primitive) = maker.shapes.of(of) else { return None };
                        let arguments = vec![Value { of: of.clone(), form: primitive.with_integer(want) }];
                        Some(Form::Object(
                            [&steps[..], &[Step { member: setter.key.clone(), arguments }]].concat(),
                        ))
                    };
                    return recipe.setters.iter().filter_map(set).collect();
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
