//! `coord app instrument`: a pruned and signed APK for outside fuzzers.

use std::path::PathBuf;
use std::{fmt, fs};

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::refuse;
use serde::Serialize;

use super::{Analysed, Subject};
use crate::instrument::Plan;
use crate::listeners::Family;
use crate::{Aim, Level};

#[derive(Clone, Debug, clap::Args)]
pub struct Instrument {
    #[command(flatten)]
    subject: Subject,

    /// Also log each of the app's methods when it first runs, under the tag <COVERAGE>
    #[arg(long)]
    coverage: bool,

    /// The new APK; a folder if the app has splits [default: in the configuration's output_path]
    #[arg(long, short, value_name = "FILE|DIR", required_unless_present = "config")]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Instrumented {
    apks: Vec<PathBuf>,
    level: Level,
    necessary: usize,
    irrelevant: usize,
    /// Those that log when they first run.
    probed_methods: usize,
}

impl Instrument {
    pub fn run(self) -> Result<Instrumented> {
        let Analysed { graph, crash, level, apk, apks, output } = self.subject.analyse()?;
        let beside = |folder: PathBuf| folder.join("instrument").join(apk.file_name().unwrap_or_default());
        let Some(output) = self.output.or(output.map(beside)) else {
            refuse!("the configuration has no output_path: give --output");
        };
        if fs::canonicalize(&output).ok() == Some(fs::canonicalize(&apk)?) {
            refuse!("{} is the original: give another --output", output.display());
        }
        let aim =
            crash.as_ref().map_or_else(|| Aim::baseline(&graph), |crash| Aim::new(&graph, crash, level));
        let mut callbacks = aim.callbacks();
        callbacks.retain(|callback| callback.listener.family != Family::Raw);
        let signed = Plan::new(&graph, &callbacks, self.coverage)?.apply(&apks, &Stop::default())?;

        let name = |index| match index {
            0 if signed.len() == 1 => output.clone(),
            0 => output.join("base.apk"),
            _ => output.join(format!("split{index}.apk")),
        };
        let files: Vec<_> = (0..signed.len()).map(name).collect();
        for (file, bytes) in files.iter().zip(&signed) {
            if let Err(error) =
                file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, bytes))
            {
                refuse!("cannot write {}: {error}", file.display());
            }
        }
        let irrelevant = callbacks.iter().filter(|callback| callback.necessary.is_empty()).count();
        let probed_methods = graph.flow.program.own_methods().filter(|_| self.coverage).count();
        Ok(Instrumented {
            apks: files,
            level: aim.level,
            necessary: callbacks.len() - irrelevant,
            irrelevant,
            probed_methods,
        })
    }
}

impl fmt::Display for Instrumented {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { level, necessary, irrelevant, probed_methods, .. } = self;
        writeln!(f, "Level {level}: {necessary} callbacks are necessary, and {irrelevant} do nothing.")?;
        if *probed_methods > 0 {
            writeln!(f, "{probed_methods} methods log when they first run.")?;
        }
        self.apks.iter().try_for_each(|apk| writeln!(f, "Wrote {}", apk.display()))
    }
}
