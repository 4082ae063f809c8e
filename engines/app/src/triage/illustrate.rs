//! A script's steps in words and pictures.

use std::fmt::Write;

use anyhow::Result;
use drover_common::blob::{Blobs, Files};
use drover_common::finding::FailureKind;

use crate::bug::Bug;
use crate::script::Step;
use crate::session::{Missing, Session};

const MAX_SCREENSHOTS: usize = 30;

/// An app's labels and a reporter's words must not turn into Markdown.
pub(crate) fn plain_text(text: &str) -> String {
    text.chars().flat_map(|c| r"\`*_[]<>&".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// `steps.md`, with each step's note and the screen that it is done on.
pub(crate) fn illustrate(
    session: &mut Session,
    steps: &[Step],
    notes: &[Option<String>],
    bug: &Bug,
    blobs: &dyn Blobs,
) -> Result<Files> {
    let mut pictures = Vec::new();
    session.play(steps, Missing::Stop, |session| {
        let is_wanted =
            session.screen().activity.is_some() && pictures.len() + MAX_SCREENSHOTS >= steps.len();
        pictures.push(if is_wanted { session.screenshot()? } else { Vec::new() });
        Ok(())
    })?;
    pictures.resize(steps.len(), Vec::new());
    let (mut files, mut text) = (Files::new(), "Start from a fresh install.\n\n".to_owned());
    for ((number, step), picture) in (1..).zip(steps).zip(pictures) {
        writeln!(text, "{number}. {}", plain_text(&step.in_words()))?;
        if let Some(Some(note)) = notes.get(number - 1) {
            writeln!(text, "\n   {}", plain_text(note))?;
        }
        if !picture.is_empty() {
            writeln!(text, "\n   ![The screen before step {number}](step-{number:02}.png)\n")?;
            files.insert(format!("step-{number:02}.png"), blobs.put(&picture)?);
        }
    }
    text +=
        if bug.kind == FailureKind::Hang { "\nThe app stops responding.\n" } else { "\nThe app crashes.\n" };
    files.insert("steps.md".to_owned(), blobs.put(text.as_bytes())?);
    Ok(files)
}
