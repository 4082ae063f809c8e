//! The flags of a `reproduce` campaign.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use drover_analysis::{Crash, Graph, Mapping};
use drover_android::trace::Trace;
use drover_common::blob::Blobs;
use drover_common::refuse;
use drover_common::wire::Payload;
use itertools::Itertools;

use super::Goal;
use super::llm::Llm;
use crate::knowledge;
use crate::options::Options;
use crate::report::BugReport;
use crate::strategy::StrategyName;

const MAX_REPORTS: usize = 1000;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Reproduce {
    /// A bug report in Markdown or plain text, the output of `coord app steps`, or a folder of either
    #[arg(long, value_name = "FILE|DIR")]
    pub report: Option<PathBuf>,

    /// A pasted stack trace, or a log with one
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,

    /// R8's mapping.txt, if the trace or the APK is obfuscated
    #[arg(long, value_name = "FILE")]
    pub mapping: Option<PathBuf>,

    #[command(flatten)]
    llm: Llm,

    #[command(flatten)]
    pub explore: Options,
}

impl Reproduce {
    pub fn relative_to(&mut self, folder: &Path) {
        for path in [&mut self.report, &mut self.trace, &mut self.mapping].into_iter().flatten() {
            *path = folder.join(&*path);
        }
        self.explore.relative_to(folder);
    }

    /// Checks the flags, and uploads the app.
    pub fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        let reports = self.reports()?;
        let trace = self.trace.as_deref().map(Trace::read).transpose()?;
        match (reports.len(), &trace) {
            (0, None) => refuse!("name the crash to reproduce with --report or --trace"),
            (2.., Some(_)) => refuse!("--trace is for one crash, and --report names a folder of several"),
            _ => {}
        }
        let mut settings = self.explore.check(blobs)?;
        let [subject] = &settings.subjects[..] else {
            refuse!("--apk names several apps: a crash is reproduced in one")
        };
        if settings.strategy != StrategyName::Guided || settings.outsider.is_some() {
            refuse!("only the strategy `guided` can be steered to a crash");
        }
        let mapping = self.mapping.as_deref().map(Mapping::read).transpose()?;
        let has_trace = trace.is_some() || reports.iter().any(|(.., report)| report.trace.is_some());
        let graph = (has_trace || self.llm.llm.is_some())
            .then(|| knowledge::graph(&subject.app, blobs))
            .transpose()?;
        let locate =
            |graph: &Graph, trace: &Trace| Ok(Crash::find(graph, trace, mapping.as_ref())?.trace().clone());
        let trace: Option<Result<_>> = graph.as_ref().zip(trace).map(|(graph, trace)| locate(graph, &trace));
        let trace = trace.transpose()?;

        let is_folder = reports.len() > 1;
        let labels = graph.iter().filter(|_| self.llm.llm.is_some()).flat_map(Graph::labels).collect_vec();
        for (name, text, mut report) in reports {
            let proposal = self.llm.propose(&text, &labels)?;
            let has_steps = !report.instructions.is_empty();
            let pasted =
                match graph.as_ref().zip(report.trace.take()).map(|(graph, it)| (locate(graph, &it), it)) {
                    Some((Err(error), _)) if !has_steps && trace.is_none() && !is_folder => {
                        return Err(error.context(name));
                    }
                    // The steps may still be right, and the exception tells their crash from others.
                    Some((Err(_), pasted)) => Some(without_frames(pasted)),
                    found => found.and_then(|(located, _)| located.ok()),
                };
            let report = has_steps.then_some(report).or(proposal.clone());
            let goal = Goal { name, trace: trace.clone().or(pasted), report, proposal };
            if goal.is_empty() && !is_folder {
                refuse!(
                    "{} has neither steps nor a stack trace; `coord app steps` shows what was understood",
                    goal.name
                );
            }
            settings.goals.push(goal);
        }
        if settings.goals.is_empty() {
            settings.goals.push(Goal { name: "trace".to_owned(), trace, report: None, proposal: None });
        }
        settings.subjects = vec![subject.clone(); settings.goals.len()];
        Ok(Payload::of(&settings))
    }

    /// Each with its file's name and text.
    fn reports(&self) -> Result<Vec<(String, String, BugReport)>> {
        let Some(path) = &self.report else { return Ok(Vec::new()) };
        let is_text = |file: &PathBuf| {
            let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
            let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            file.is_file()
                && !is_hidden
                && ["", "txt", "md", "markdown"].iter().any(|known| extension == *known)
        };
        let files = match std::fs::read_dir(path) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(is_text).sorted().collect(),
            Err(_) => vec![path.clone()],
        };
        if !(1..=MAX_REPORTS).contains(&files.len()) {
            refuse!(
                "{} must hold from 1 to {MAX_REPORTS} reports (.txt or .md), not {}",
                path.display(),
                files.len()
            );
        }
        let read = |file: &PathBuf| {
            let text = drover_common::input::text(file, 1)?;
            let report = BugReport::read(&text).with_context(|| file.display().to_string())?;
            Ok((file.file_name().unwrap_or_default().to_string_lossy().into_owned(), text, report))
        };
        files.iter().map(read).collect()
    }
}

fn without_frames(mut trace: Trace) -> Trace {
    trace.causes.iter_mut().for_each(|cause| cause.frames.clear());
    trace
}
