//! Chizpurfle's mutations: a known value, a neighbour, or an inverse.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Form, MAX_CHARS, MAX_ITEMS, Maker, Shape, Value, real};

impl Maker<'_> {
    pub(crate) fn vary(&mut self, value: &mut Value) {
        match self.rng.random_range(0..100) {
            0..5 => self.make_known(value),
            5..85 => self.make_neighbour(value),
            _ => self.invert(value),
        }
    }

    pub(crate) fn make_known(&mut self, value: &mut Value) {
        value.form = match value.form {
            Form::Number(primitive, _) => self.known_number(primitive),
            Form::Text(_) if self.chance(0.3) => Form::Text("A".repeat(MAX_CHARS)),
            _ if self.is_nullable(&value.of) && self.chance(0.5) => Form::Null,
            _ => self.plain(&value.of).form,
        }
    }

    fn make_neighbour(&mut self, value: &mut Value) {
        match &mut value.form {
            Form::Number(primitive, bits) => {
                let step = self.rng.random_range(1..=4) * if self.chance(0.5) { 1 } else { -1 };
                value.form = match primitive.bits() {
                    1 => primitive.with_bits(!*bits),
                    _ if primitive.is_real() => primitive.with_real(real(*bits) + step as f64 / 4.0),
                    _ => primitive.with_bits(bits.wrapping_add(step)),
                };
            }
            Form::Text(text) => {
                let mut chars: Vec<_> = text.chars().collect();
                self.edit(&mut chars, 0, MAX_CHARS, |maker| Some(maker.char()), |maker, c| *c = maker.char());
                *text = chars.into_iter().collect();
            }
            Form::Array(of, items) => {
                let new = |maker: &mut Self| Some(maker.deeper(|maker| maker.value(of)));
                self.edit(items, 0, MAX_ITEMS, new, Self::vary);
            }
            Form::Object(steps) if let Shape::Object(recipe) = self.shapes.of(&value.of) => {
                let new = |maker: &mut Self| {
                    recipe.setters.choose(maker.rng).map(|setter| maker.deeper(|maker| maker.step(setter)))
                };
                self.edit(steps, 1, MAX_ITEMS, new, |maker, step| maker.vary_one(&mut step.arguments));
            }
            _ => *value = self.some(&value.of),
        }
    }

    pub(crate) fn vary_one(&mut self, values: &mut [Value]) {
        if !values.is_empty() {
            let index = self.rng.random_range(0..values.len());
            self.vary(&mut values[index]);
        }
    }

    /// Adds, removes or changes one part. The first `fixed` parts can only be changed.
    fn edit<T>(
        &mut self,
        parts: &mut Vec<T>,
        fixed: usize,
        most: usize,
        new: impl FnOnce(&mut Self) -> Option<T>,
        change: impl FnOnce(&mut Self, &mut T),
    ) {
        let choice = if parts.is_empty() { 0 } else { self.rng.random_range(0..3) };
        if choice == 0
            && parts.len() < most
            && let Some(part) = new(self)
        {
            parts.insert(self.rng.random_range(fixed..=parts.len()), part);
        } else if choice == 1 && parts.len() > fixed {
            parts.remove(self.rng.random_range(fixed..parts.len()));
        } else if !parts.is_empty() {
            let index = self.rng.random_range(0..parts.len());
            change(self, &mut parts[index]);
        }
    }

    fn invert(&mut self, value: &mut Value) {
        match &mut value.form {
            Form::Number(primitive, bits) if primitive.is_real() => {
                value.form = primitive.with_real(-real(*bits));
            }
            Form::Number(primitive, bits) => value.form = primitive.with_bits(!*bits),
            Form::Text(text) => *text = text.chars().rev().collect(),
            Form::Array(_, items) => items.reverse(),
            _ => *value = self.some(&value.of),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::interface::Member;
    use crate::value::Shapes;

    #[test]
    fn varied_and_crossed_values_keep_their_types_and_limits() {
        let member = Member::parse("a.I m byte char float java.lang.String int[] android.content.Intent");
        let shapes = Shapes::for_tests(&member.parameters);
        let mut rng = ChaCha8Rng::seed_from_u64(drover_common::testing::seed());
        let mut maker = Maker::new(&shapes, None, &mut rng);
        let (mut one, mut other) = (maker.step(&member), maker.step(&member));
        for _ in 0..2000 {
            maker.vary_one(&mut one.arguments);
            maker.cross(&mut one.arguments, &mut other.arguments);
            for (_, value) in one.values() {
                match (&value.form, shapes.of(&value.of)) {
                    (Form::Number(primitive, bits), Shape::Number(asked)) => {
                        assert_eq!(asked.with_bits(*bits), Form::Number(*primitive, *bits));
                    }
                    (Form::Text(text), Shape::Text) => assert!(text.chars().count() <= MAX_CHARS),
                    (Form::Array(_, items), Shape::Array(_)) => assert!(items.len() <= MAX_ITEMS),
                    (Form::Object(steps), Shape::Object(recipe)) => {
                        assert!(recipe.makers.iter().any(|maker| maker.key == steps[0].member));
                    }
                    (_, Shape::Any(_)) | (Form::Callback(..), Shape::Callback) => {}
                    (form, _) => assert!(*form == Form::Null && maker.is_nullable(&value.of), "{value:?}"),
                }
            }
        }
    }
}
