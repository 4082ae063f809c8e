//! Fits printed Java into a margin.

use crate::program::Margins;

/// Breaks lines at spaces outside string literals. The printer escapes no quote and writes no `//` comment.
pub(super) fn wrap(text: &str, margins: Margins) -> String {
    let mut wrapped = String::new();
    for line in text.lines() {
        let (mut rest, depth) = (line.trim_start(), line.len() - line.trim_start().len());
        let mut indent = depth.min(margins.max_indent);
        loop {
            let (head, tail) = rest.split_at(end_of_line(rest, margins.width.saturating_sub(indent)));
            wrapped += &format!("{:indent$}{head}\n", "");
            (rest, indent) = (tail.trim_start(), (depth + 8).min(margins.max_indent));
            if rest.is_empty() {
                break;
            }
        }
    }
    wrapped
}

/// The last place to break that fits, or else the first.
fn end_of_line(line: &str, room: usize) -> usize {
    let mut is_quoted = false;
    let spaces = line.char_indices().filter(|&(_, letter)| {
        is_quoted ^= letter == '"';
        letter == ' ' && !is_quoted
    });
    let breaks = spaces.map(|(index, _)| index).chain([line.len()]);
    breaks.reduce(|best, next| if next <= room { next } else { best }).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_stay_whole_and_indents_are_capped() {
        let wrapped = wrap("      a = \"x y z w v\" + b;\n\n", Margins { width: 10, max_indent: 2 });
        assert_eq!(wrapped, "  a =\n  \"x y z w v\"\n  + b;\n\n");
    }
}
