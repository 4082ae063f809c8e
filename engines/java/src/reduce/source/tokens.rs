//! Deletes short runs of tokens, for whatever the other passes do not know how to cut.

use super::syntax::{Change, Source};

const LONGEST: usize = 12;
/// The tries grow with the square of the size, and a program this large gains nothing from a polish.
const MAX_TOKENS: usize = 200;

pub(super) fn windows(source: &Source) -> Vec<Change> {
    let tokens = source.tokens();
    let lengths = (1..=LONGEST).filter(|_| tokens.len() <= MAX_TOKENS);
    let is_balanced = |window: &&[tree_sitter::Node]| {
        let count = |kind| window.iter().filter(|token| token.kind() == kind).count();
        count("(") == count(")") && count("{") == count("}") && count("[") == count("]")
    };
    let windows = lengths.flat_map(|length| tokens.windows(length)).filter(is_balanced);
    windows
        .map(|window| vec![(window[0].start_byte()..window[window.len() - 1].end_byte(), String::new())])
        .collect()
}
