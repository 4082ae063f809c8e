//! Makes new values.

use std::collections::VecDeque;

use drover_android::dex::Constant;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::{Form, MAX_CHARS, MAX_ITEMS, Primitive, Shape, Shapes, Step, Value};
use crate::interface::{Member, Method, Type};

/// Below this, objects have no setters and arrays no items.
const MAX_DEPTH: usize = 3;
const CALLBACKS: u8 = 3;
const REMEMBERED_RESULTS: usize = 256;

const SCHEMES: [&str; 6] = ["content", "file", "http", "https", "package", "tel"];
const NAMES: [&str; 4] =
    ["android", "com.android.shell", "com.android.systemui", "android.intent.action.MAIN"];
const MIME_TYPES: [&str; 4] = ["*/*", "text/html", "image/png", "application/json"];
const KNOWN_REALS: [f64; 8] = [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE];

/// Values that are likely to mean something to the service.
#[derive(Default)]
pub(crate) struct Seeds {
    /// Of its code.
    pub constants: Vec<Constant>,
    /// Of the code that the search is trying to get through.
    pub nearby: Vec<Constant>,
    /// Its methods, whose results can be passed on as they are.
    pub methods: Vec<Method>,
    returned: VecDeque<Constant>,
}

impl Seeds {
    pub(crate) fn new(constants: Vec<Constant>, methods: Vec<Method>) -> Self {
        Self { constants, methods, ..Self::default() }
    }

    pub(crate) fn remember(&mut self, results: &[Constant]) {
        for result in results {
            if !self.returned.contains(result) {
                self.returned.push_front(result.clone());
            }
        }
        self.returned.truncate(REMEMBERED_RESULTS);
    }
}

pub(crate) struct Maker<'a> {
    pub shapes: &'a Shapes,
    seeds: Option<&'a Seeds>,
    pub rng: &'a mut ChaCha8Rng,
    depth: usize,
}

impl<'a> Maker<'a> {
    pub(crate) fn new(shapes: &'a Shapes, seeds: Option<&'a Seeds>, rng: &'a mut ChaCha8Rng) -> Self {
        Self { shapes, seeds, rng, depth: 0 }
    }

    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    /// With zeroes, empty texts and the simplest objects.
    pub(crate) fn plain_step(&self, member: &Member) -> Step {
        Step {
            member: member.key.clone(),
            arguments: member.parameters.iter().map(|of| self.plain(of)).collect(),
        }
    }

    pub(crate) fn plain(&self, of: &Type) -> Value {
        let form = match self.shapes.of(of) {
            Shape::Unknown => Form::Null,
            Shape::Number(primitive) => primitive.with_integer(0),
            Shape::Text if &**of == "mac" => Form::Text("00:11:22:33:44:00".to_owned()),
            Shape::Text => Form::Text(String::new()),
            Shape::Array(item) => Form::Array(item.clone(), Vec::new()),
            Shape::Any(choices) => self.plain(&choices[0]).form,
            Shape::Callback => Form::Callback(of.clone(), 0),
            Shape::Object(recipe) => recipe.samples[0].clone(),
        };
        Value { of: of.clone(), form }
    }

    /// One of a row of tries at arguments that a constructor accepts: zeroes, ones, and then others.
    pub(crate) fn attempt(&mut self, member: &Member, attempt: usize) -> Step {
        let mut step = self.plain_step(member);
        for argument in step.arguments.iter_mut().filter(|_| attempt > 0) {
            let small = if attempt == 1 { 1 } else { self.rng.random_range(0..4) };
            match &mut argument.form {
                _ if attempt > 2 && self.chance(0.3) => *argument = self.some(&argument.of),
                Form::Number(primitive, _) => argument.form = primitive.with_integer(small),
                Form::Text(text) => *text = small.to_string(),
                Form::Array(of, items) => items.push(self.plain(of)),
                Form::Object(steps) if steps.len() == 1 => {
                    // A list must not be empty, and a builder needs most of its setters.
                    let Shape::Object(recipe) = self.shapes.of(&argument.of) else { continue };
                    let is_needed = argument.of.starts_with("java.") || member.key.ends_with(" this");
                    let is_needed = is_needed && self.depth == 0;
                    for setter in recipe.setters.iter().filter(|_| is_needed) {
                        steps.push(self.deeper(|maker| maker.attempt(setter, attempt)));
                    }
                }
                _ => {}
            }
        }
        step
    }

    pub(crate) fn step(&mut self, member: &Member) -> Step {
        Step {
            member: member.key.clone(),
            arguments: member.parameters.iter().map(|of| self.value(of)).collect(),
        }
    }

    pub(crate) fn value(&mut self, of: &Type) -> Value {
        if self.is_nullable(of) && self.chance(0.05) {
            return Value { of: of.clone(), form: Form::Null };
        }
        let value = self.some(of);
        match self.source_of(of) {
            Some(method) if self.depth == 0 && self.chance(0.15) => earlier(method, value),
            _ => value,
        }
    }

    /// A method that returns this type.
    pub(crate) fn source_of(&mut self, of: &Type) -> Option<&'a Method> {
        let methods = self.seeds.filter(|_| &**of != "boolean")?.methods.iter();
        methods.filter(|method| method.returns == *of).collect::<Vec<_>>().choose(self.rng).copied()
    }

    pub(crate) fn is_nullable(&self, of: &str) -> bool {
        !matches!(self.shapes.of(of), Shape::Number(_))
    }

    /// Not null, if that can be helped.
    pub(crate) fn some(&mut self, of: &Type) -> Value {
        let form = match self.shapes.of(of) {
            Shape::Unknown => Form::Null,
            Shape::Number(primitive) => self.number(*primitive),
            Shape::Text => Form::Text(self.text(of)),
            Shape::Any(choices) => {
                let choice = choices.choose(self.rng).expect("a choice");
                self.some(choice).form
            }
            Shape::Callback => Form::Callback(of.clone(), self.rng.random_range(0..CALLBACKS)),
            _ if self.depth >= MAX_DEPTH => self.plain(of).form,
            Shape::Array(item) => {
                let most = if self.is_nullable(item) && self.depth > 0 { 4 } else { MAX_ITEMS };
                let count = self.length(most);
                Form::Array(
                    item.clone(),
                    (0..count).map(|_| self.deeper(|maker| maker.value(item))).collect(),
                )
            }
            Shape::Object(recipe) => {
                let index = self.rng.random_range(0..recipe.makers.len());
                let mut steps = match &recipe.samples[index] {
                    // Setters vary what is known to work.
                    Form::Object(steps)
                        if steps.len() > 1 || recipe.setters.len() > 1 && self.chance(0.2) =>
                    {
                        steps.clone()
                    }
                    _ => vec![self.deeper(|maker| maker.step(&recipe.makers[index]))],
                };
                for _ in 0..self.rng.random_range(0..=4 - self.depth) {
                    let setter = recipe.setters.choose(self.rng);
                    steps.extend(setter.map(|setter| self.deeper(|maker| maker.step(setter))));
                }
                Form::Object(steps)
            }
        };
        Value { of: of.clone(), form }
    }

    pub(crate) fn deeper<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let made = make(self);
        self.depth -= 1;
        made
    }

    /// Mostly short.
    fn length(&mut self, most: usize) -> usize {
        let most = if self.chance(0.8) { most.isqrt().min(10) } else { most };
        self.rng.random_range(0..=most)
    }

    fn number(&mut self, primitive: Primitive) -> Form {
        if primitive == Primitive::Boolean {
            return primitive.with_bits(self.rng.random());
        }
        match (self.seeded_number(), self.rng.random_range(0..10)) {
            // A float in DEX code is its bits.
            (Some(bits), _) if primitive == Primitive::Float => {
                primitive.with_real(f32::from_bits(bits as u32).into())
            }
            (Some(bits), _) => primitive.with_bits(bits),
            (None, 0) => self.known_number(primitive),
            (None, 1..=4) if primitive.is_real() => primitive.with_real(self.rng.random_range(-2.0..8.0)),
            (None, 1..=4) => primitive.with_integer(self.rng.random_range(-1..8)),
            (None, _) => {
                let shift = self.rng.random_range(64 - primitive.bits()..64);
                primitive.with_integer(self.rng.random::<i64>() >> shift)
            }
        }
    }

    pub(crate) fn known_number(&mut self, primitive: Primitive) -> Form {
        if primitive.is_real() {
            return primitive.with_real(*KNOWN_REALS.choose(self.rng).expect("some"));
        }
        let least = i64::MIN >> (64 - primitive.bits());
        primitive.with_bits(*[0, 1, -1, least, !least].choose(self.rng).expect("some"))
    }

    fn text(&mut self, of: &str) -> String {
        let usual = |maker: &mut Self, texts: &[&str]| (*texts.choose(maker.rng).expect("some")).to_owned();
        match (of, self.seeded_text()) {
            ("uri", _) if self.chance(0.9) => {
                let scheme = if self.chance(0.8) { usual(self, &SCHEMES) } else { self.word() };
                let path: String =
                    (0..self.rng.random_range(0..3)).map(|_| format!("/{}", self.word())).collect();
                let query = if self.chance(0.3) {
                    format!("?{}={}", self.word(), self.word())
                } else {
                    String::new()
                };
                format!("{scheme}://{}{path}{query}", self.word())
            }
            ("mac", _) => format!("00:11:22:33:44:{:02X}", self.rng.random_range(0..4)),
            (_, Some(text)) => text,
            ("name", _) if self.chance(0.5) => usual(self, &NAMES),
            ("mime", _) if self.chance(0.5) => usual(self, &MIME_TYPES),
            ("java.lang.String", _) if self.chance(0.7) => {
                (0..self.length(MAX_CHARS)).map(|_| self.char()).collect()
            }
            _ => self.word(),
        }
    }

    pub(crate) fn word(&mut self) -> String {
        let letters = |maker: &mut Self| {
            (0..maker.rng.random_range(2..7)).map(|_| maker.rng.random_range('a'..='z')).collect()
        };
        self.seeded_text().filter(|text| !text.is_empty()).unwrap_or_else(|| letters(self))
    }

    pub(crate) fn char(&mut self) -> char {
        match self.rng.random_range(0..40) {
            0 => self.rng.random_range('\0'..' '),
            1 => self.rng.random_range('\u{80}'..'\u{1f700}'),
            _ => self.rng.random_range(' '..='~'),
        }
    }

    /// A third of the time, if there are seeds.
    fn seeded<T>(&mut self, fits: impl Fn(&Constant) -> Option<T>) -> Option<T> {
        let seeds = self.seeds.filter(|_| self.rng.random_ratio(1, 3))?;
        (0..8).find_map(|_| {
            fits(match self.rng.random_range(0..6) {
                0 => seeds.returned.get(self.rng.random_range(0..seeds.returned.len().max(1)))?,
                1 | 2 => seeds.constants.choose(self.rng)?,
                _ => seeds.nearby.choose(self.rng)?,
            })
        })
    }

    pub(crate) fn seeded_number(&mut self) -> Option<i64> {
        self.seeded(|seed| if let Constant::Number(number) = seed { Some(*number) } else { None })
    }

    fn seeded_text(&mut self) -> Option<String> {
        self.seeded(|seed| if let Constant::Text(text) = seed { Some(text.clone()) } else { None })
    }
}

pub(crate) fn earlier(method: &Method, otherwise: Value) -> Value {
    Value { of: otherwise.of.clone(), form: Form::Earlier(method.name().into(), Box::new(otherwise)) }
}
