//! Plain text for a terminal.

use std::time::Duration;

use drover_common::process::shell_words;
use drover_common::store::{DEFAULT_STORE, Store};
use indicatif::HumanCount;
use itertools::Itertools;

/// A program's output must not steer the terminal that shows it.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}")
}

pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// Rows as lines, with their cells aligned.
pub fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = rows.into_iter().map(|row| row.map(|cell| one_line(&cell))).collect_vec();
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    // The last column is ragged, so that one long cell does not pad every line.
    let widths: [usize; N] = std::array::from_fn(|at| if at + 1 < N { width(at).min(200) } else { 0 });
    let line =
        |row: &[String; N]| row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).join("  ");
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    columns(std::iter::once(header.map(str::to_owned)).chain(rows))
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

/// "1 finding", "1,200 tests".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// To the second, and in at most two units.
pub fn time(seconds: f64) -> String {
    let exact = humantime::format_duration(Duration::from_secs(seconds.round() as u64)).to_string();
    exact.split(' ').take(2).join(" ")
}

/// A command that can be pasted as it is.
pub fn command(store: &Store, words: &str) -> String {
    match store.to_string() {
        address if address == DEFAULT_STORE => format!("coord {words}"),
        address => format!("coord {words} --store {}", shell_words([address])),
    }
}
