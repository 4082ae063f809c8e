//! `coord app check`: which of a fuzzer's runs reproduced a crash, when, and through which callbacks.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::Result;
use drover_common::refuse;
use itertools::Itertools;
use serde::Serialize;

use crate::Trial;
use crate::runs::{self, Run, Wanted};
use crate::statistics::{Side, Spread};

#[derive(Clone, Debug, clap::Args)]
pub struct Check {
    /// Each folder in or below it that has a logcat.log is one run
    folder: PathBuf,

    /// The crash to look for [default: any that ends a process]
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// R8's or ProGuard's mapping.txt, if either the trace or the logs are obfuscated
    #[arg(long, value_name = "FILE", requires = "trace")]
    mapping: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Checked {
    runs: Vec<CheckedRun>,
    #[serde(flatten)]
    all: Side,
}

#[derive(Serialize)]
struct CheckedRun {
    folder: PathBuf,
    #[serde(flatten)]
    trial: Trial,
    /// From the start of a callback to its end, in nanoseconds.
    necessary_overhead: Option<Spread>,
    irrelevant_overhead: Option<Spread>,
}

impl Check {
    pub fn run(self) -> Result<Checked> {
        let wanted = Wanted::read(self.trace.as_deref(), self.mapping.as_deref())?;
        let runs: Vec<_> = runs::folders(&self.folder, &[runs::LOGCAT])?
            .into_iter()
            .map(|it| check(it, &wanted))
            .try_collect()?;
        Ok(Checked { all: Side::of(&runs.iter().map(|run| run.trial).collect_vec()), runs })
    }
}

fn check(folder: PathBuf, wanted: &Wanted) -> Result<CheckedRun> {
    let (run, log) = Run::read(&folder, wanted)?;
    let marks = |is_necessary| run.marks.iter().filter(move |mark| mark.is_necessary == is_necessary);
    let overhead =
        |is_necessary| Spread::of(marks(is_necessary).filter_map(|mark| Some(mark.nanoseconds? as f64)));
    let (necessary_overhead, irrelevant_overhead) = (overhead(true), overhead(false));
    if let Some(crash) = &run.crash {
        let lines = log.lines().collect_vec();
        let text =
            |marks: Vec<&runs::Mark>| marks.iter().map(|mark| format!("{}\n", lines[mark.line - 1])).join("");
        write(&folder.join("found.log"), format!("{}{}", text(run.marks.iter().collect()), crash.trace))?;
        write(&folder.join("necessary.txt"), text(marks(true).collect()))?;
        write(&folder.join("irrelevant.txt"), text(marks(false).collect()))?;
        let row = |name, spread: Option<Spread>| match spread {
            Some(Spread { least, greatest, median, .. }) => {
                format!("{name}\t{least}\t{greatest}\t{median}\n")
            }
            None => format!("{name}\t-\t-\t-\n"),
        };
        let rows = row("necessary", necessary_overhead) + &row("irrelevant", irrelevant_overhead);
        let name = fs::canonicalize(&folder)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        write(&folder.join(name + ".txt"), format!("nanoseconds\tleast\tgreatest\tmedian\n{rows}"))?;
    }
    Ok(CheckedRun { folder, trial: run.trial, necessary_overhead, irrelevant_overhead })
}

fn write(file: &Path, text: String) -> Result<()> {
    if let Err(error) = fs::write(file, text) {
        refuse!("cannot write {}: {error}", file.display());
    }
    Ok(())
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for CheckedRun { folder, trial, .. } in &self.runs {
            let outcome = if trial.crashed { "reproduced after" } else { "not reproduced in" };
            writeln!(f, "{}: {outcome} {:.1} s", folder.display(), trial.seconds)?;
        }
        let median = self.all.seconds.map(|it| format!(", at the median after {:.1} s", it.median));
        writeln!(
            f,
            "\nReproduced in {} of {} runs{}.",
            self.all.successes,
            self.all.trials,
            median.unwrap_or_default()
        )
    }
}
