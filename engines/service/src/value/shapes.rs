//! What is known of each type: how its values are made, and some that are proven to work.

use std::collections::HashMap;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Form, Maker, Primitive, Value, erased};
use crate::interface::{Member, Type, name_in};

const RECIPES: &str = include_str!("recipes.txt");
/// How many of a class's makers are tried, and with how many sets of arguments each.
const MAKERS_TRIED: usize = 12;
const TRIES: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) enum Shape {
    /// Only null can be passed.
    #[default]
    Unknown,
    Number(Primitive),
    Text,
    Array(Type),
    Any(Vec<Type>),
    Callback,
    Object(Recipe),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Recipe {
    pub makers: Vec<Member>,
    pub setters: Vec<Member>,
    /// One for each maker.
    pub samples: Vec<Form>,
}

/// Where values are built: the agent.
pub(crate) trait Workbench {
    /// In the notation of `recipes.txt`.
    fn describe(&mut self, class: &str) -> Result<String>;

    /// Why the value cannot be built and put in a parcel.
    fn objection_to(&mut self, value: &Value) -> Result<Option<String>>;
}

#[derive(Default)]
pub(crate) struct Shapes {
    known: HashMap<Type, Shape>,
    /// For the types of which only null can be passed.
    objections: HashMap<Type, String>,
}

impl Shapes {
    pub(crate) fn of(&self, of: &str) -> &Shape {
        self.known.get(of).unwrap_or(&Shape::Unknown)
    }

    /// Why no value of this type can be made, or none of its items.
    pub(crate) fn objection_to(&self, of: &str) -> Option<String> {
        let own = self.objections.get(of).map(|objection| format!("{of}: {objection}"));
        match self.of(of) {
            Shape::Array(item) => self.objection_to(item),
            _ if of.starts_with("java.util.") => {
                own.or_else(|| type_arguments(of).into_iter().find_map(|item| self.objection_to(item)))
            }
            _ => own,
        }
    }

    /// Finds out about a type, and about all that its values are made of.
    pub(crate) fn learn(&mut self, of: &Type, bench: &mut dyn Workbench) -> Result<()> {
        if self.known.contains_key(of) {
            return Ok(());
        }
        let shape = match (of.parse(), of.strip_suffix("[]"), &**of) {
            (Ok(primitive), ..) => Shape::Number(primitive),
            (_, Some(item), _) => Shape::Array(item.into()),
            (.., "java.lang.String" | "key" | "uri" | "name" | "mime" | "mac") => Shape::Text,
            _ => parse(&recipe(of).map_or_else(|| bench.describe(erased(of)), Ok)?),
        };
        // A class may be made of itself, and is null in there until it is proven.
        let is_object = matches!(shape, Shape::Object(_));
        self.known.insert(of.clone(), if is_object { Shape::Unknown } else { shape.clone() });
        match shape {
            Shape::Array(item) => self.learn(&item, bench),
            Shape::Any(choices) => choices.iter().try_for_each(|choice| self.learn(choice, bench)),
            Shape::Object(recipe) => self.prove(of, recipe, bench),
            _ => Ok(()),
        }
    }

    /// Keeps the makers that work with some arguments: most classes check theirs.
    fn prove(&mut self, of: &Type, mut recipe: Recipe, bench: &mut dyn Workbench) -> Result<()> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        recipe.makers.shuffle(&mut rng);
        // A parcel of random words makes the least sensible values.
        recipe.makers.sort_by_key(|maker| maker.key.ends_with("android.os.Parcel"));
        let mut objection = "it has no constructor".to_owned();
        let bare = recipe.makers.iter().find(|maker| maker.parameters.is_empty()).cloned();
        for member in std::mem::take(&mut recipe.makers) {
            if recipe.makers.len() == MAKERS_TRIED {
                break;
            }
            member.parameters.iter().try_for_each(|parameter| self.learn(parameter, bench))?;
            for attempt in 0..if member.parameters.is_empty() { 1 } else { TRIES } {
                let step = Maker::new(self, None, &mut rng).attempt(&member, attempt);
                let value = Value { of: of.clone(), form: Form::Object(vec![step]) };
                let Some(why) = bench.objection_to(&value)? else {
                    recipe.makers.push(member);
                    recipe.samples.push(value.form);
                    break;
                };
                objection = why;
            }
        }
        // A plain record may need its fields filled in.
        if let Some(bare) = bare.filter(|_| recipe.makers.is_empty()) {
            let fields: Vec<_> =
                recipe.setters.iter().filter(|setter| name_in(&setter.key).starts_with('.')).collect();
            fields.iter().try_for_each(|field| self.learn(&field.parameters[0], bench))?;
            let maker = Maker::new(self, None, &mut rng);
            let steps = [&bare].into_iter().chain(fields).map(|member| maker.plain_step(member));
            let value = Value { of: of.clone(), form: Form::Object(steps.collect()) };
            if bench.objection_to(&value)?.is_none() {
                (recipe.makers, recipe.samples) = (vec![bare], vec![value.form]);
            }
        }
        if recipe.makers.is_empty() {
            self.objections.insert(of.clone(), objection);
            return Ok(());
        }
        let parts: Vec<_> = recipe.setters.iter().flat_map(|setter| setter.parameters.clone()).collect();
        self.known.insert(of.clone(), Shape::Object(recipe));
        parts.iter().try_for_each(|part| self.learn(part, bench))
    }
}

/// The type's lines in [`RECIPES`], with its arguments filled in.
fn recipe(of: &str) -> Option<String> {
    let is_heading =
        |line: &&str| !line.starts_with([' ', '#']) && line.split(' ').any(|name| name == erased(of));
    let lines = RECIPES.lines().skip_while(|line| !is_heading(line)).skip(1);
    let text = lines.take_while(|line| line.starts_with(' ')).collect::<Vec<_>>().join("\n");
    let arguments = type_arguments(of);
    let first = if text.contains("$1") { "key" } else { "java.lang.Object" };
    let first =
        arguments.first().filter(|&&given| first != "key" || given != "java.lang.String").unwrap_or(&first);
    let text = text.replace("$1", arguments.get(1).unwrap_or(&"java.lang.Object")).replace("$0", first);
    (!text.is_empty()).then_some(text)
}

fn type_arguments(of: &str) -> Vec<&str> {
    let Some((_, list)) = of.strip_suffix('>').and_then(|open| open.split_once('<')) else {
        return Vec::new();
    };
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == ',' && depth == 0
    };
    list.split(is_separator).collect()
}

fn parse(description: &str) -> Shape {
    let mut recipe = Recipe::default();
    for line in description.lines().map(str::trim) {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("callback", _) => return Shape::Callback,
            ("any", choices) => return Shape::Any(choices.split(' ').map(Type::from).collect()),
            ("make", member) => recipe.makers.push(Member::parse(member)),
            ("set", member) => recipe.setters.push(Member::parse(member)),
            _ => {}
        }
    }
    Shape::Object(recipe)
}

#[cfg(test)]
impl Shapes {
    /// With the types that need no agent, which takes every value.
    pub(crate) fn for_tests(types: &[Type]) -> Self {
        struct Lenient;
        impl Workbench for Lenient {
            fn describe(&mut self, _: &str) -> Result<String> {
                Ok(String::new())
            }

            fn objection_to(&mut self, _: &Value) -> Result<Option<String>> {
                Ok(None)
            }
        }
        let mut shapes = Self::default();
        types.iter().for_each(|of| shapes.learn(of, &mut Lenient).unwrap());
        shapes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collection_takes_its_type_arguments_and_shares_their_objections() {
        let map = "java.util.Map<java.lang.String,java.util.List<a.Odd>>";
        let shapes = Shapes::for_tests(&[map.into(), "java.util.List".into()]);
        let Shape::Object(recipe) = shapes.of(map) else { panic!("no recipe") };
        assert_eq!(recipe.setters[0].parameters, ["key".into(), "java.util.List<a.Odd>".into()]);
        assert_eq!(shapes.objection_to(map).unwrap(), "a.Odd: it has no constructor");
        assert_eq!(shapes.objection_to("java.util.List"), None);
    }
}
