//! Shrinks Java source on its syntax tree. A pass only proposes edits: javac and the oracle judge them.

mod expressions;
mod layout;
mod loops;
mod methods;
mod statements;
mod syntax;
mod tokens;
mod variables;

use anyhow::Result;
use drover_common::reduce::{Stride, sweep};

use self::syntax::{Change, Source};
use super::oracle::Oracle;
use crate::case::Test;

type Pass = (Stride, fn(&Source) -> Vec<Change>);

/// From coarse to fine. A group runs only once those before it cut nothing more.
const GROUPS: [&[Pass]; 3] = [
    &[(Stride::All, variables::forget), (Stride::One, statements::unwrap)],
    &[
        (Stride::One, expressions::hoist),
        (Stride::One, expressions::constants),
        (Stride::One, methods::drop_parameters),
        (Stride::One, methods::drop_results),
        (Stride::One, variables::inline),
        (Stride::One, variables::declare_at_first_use),
        (Stride::One, variables::flatten_arrays),
        (Stride::One, variables::lift_fields),
        (Stride::One, methods::inline),
    ],
    &[(Stride::One, tokens::windows)],
];

pub(crate) fn tokens(test: &Test) -> usize {
    Source::of(&test.sources).tokens().len()
}

/// `None` if the oracle does not see the test fail to begin with.
pub(super) fn shrink(oracle: &mut Oracle, test: &Test) -> Result<Option<Test>> {
    let as_test = |source: &Source| Test { sources: source.files(), ..test.clone() };
    let entry = if test.schedule.is_some() { "run" } else { "main" };
    let shrunk =
        shrink_while(Source::of(&test.sources), entry, &mut |source| oracle.keeps(&as_test(source)))?;
    Ok(shrunk.as_ref().map(as_test))
}

fn shrink_while(
    source: Source,
    entry: &str,
    fails: &mut impl FnMut(&Source) -> Result<bool>,
) -> Result<Option<Source>> {
    // Every launcher has to find the entry, not only that of the VM under test.
    let header = source.header_of(entry);
    let stuck = loops::stuck(&source);
    let keeps = &mut |source: &Source| {
        Ok(source.header_of(entry) == header && loops::stuck(source) <= stuck && fails(source)?)
    };
    let mut best = source.tidied();
    if !keeps(&best)? {
        return Ok(None);
    }
    'again: loop {
        while delete(&mut best, keeps)? {}
        for group in GROUPS {
            let mut has_shrunk = false;
            for (stride, pass) in group {
                has_shrunk |= sweep(&mut best, *stride, pass, Source::edited, keeps)?;
            }
            if has_shrunk {
                continue 'again;
            }
        }
        return Ok(Some(best));
    }
}

fn delete(best: &mut Source, keeps: &mut impl FnMut(&Source) -> Result<bool>) -> Result<bool> {
    let (mut has_shrunk, mut depth) = (false, 0);
    while sweep(best, Stride::All, statements::unused, Source::edited, keeps)? {}
    while !statements::at_depth(best, depth).is_empty() {
        has_shrunk |=
            sweep(best, Stride::All, |source| statements::at_depth(source, depth), Source::edited, keeps)?;
        depth += 1;
    }
    Ok(has_shrunk)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_predicate_needs_is_left() {
        let text = "import java.util.*;
            /** Noise. */
            public class Test {
                static int unused(int a) { return a; }
                public static void main(String[] args) { int x = 1; if (x > 0) { for (;;) { x += f(3 * (x >>> 7), x); } } }
            }";
        let files = [
            ("Test.java".to_owned(), text.to_owned()),
            ("Other.java".to_owned(), "class Other { }".to_owned()),
        ];
        let mut fails = |source: &Source| {
            Ok(source.files().iter().any(|(_, text)| {
                text.contains("class Test {") && text.contains("x += ") && text.contains("x >>> 7")
            }))
        };
        let shrunk = shrink_while(Source::of(&files), "main", &mut fails).unwrap().unwrap();
        let expected =
            "class Test {\n    public static void main(String[] args) {\n        x += x >>> 7;\n    }\n}\n";
        assert_eq!(shrunk.files(), [("Test.java".to_owned(), expected.to_owned())]);
    }
}
