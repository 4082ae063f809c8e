//! `coord app analyze`: the graph of an app, and what a crash needs of it.

use std::fmt;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use drover_common::refuse;
use serde::Serialize;

use super::{Analysed, Subject};
use crate::{Aim, Report, Summary};

#[derive(Clone, Debug, clap::Args)]
pub struct Analyze {
    #[command(flatten)]
    subject: Subject,

    /// Write the graph to this .json or .dot file; may be repeated
    #[arg(long, short, value_name = "FILE", value_parser = export)]
    output: Vec<Export>,
}

#[derive(Clone, Debug)]
enum Export {
    Json(PathBuf),
    Dot(PathBuf),
}

fn export(file: &str) -> Result<Export, &'static str> {
    match file.to_lowercase().rsplit_once('.') {
        Some((_, "json")) => Ok(Export::Json(file.into())),
        Some((_, "dot" | "gv")) => Ok(Export::Dot(file.into())),
        _ => Err("its name must end in .json or .dot"),
    }
}

#[derive(Serialize)]
pub struct Analysis {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    report: Option<Report>,
}

impl Analyze {
    pub fn run(self) -> Result<Analysis> {
        let Analysed { graph, crash, level, .. } = self.subject.analyse()?;
        for export @ (Export::Json(file) | Export::Dot(file)) in &self.output {
            let written = File::create(file).map(BufWriter::new).and_then(|mut out| {
                match export {
                    Export::Json(_) => graph.write_json(&mut out),
                    Export::Dot(_) => graph.write_dot(&mut out),
                }?;
                out.flush()
            });
            if let Err(error) = written {
                refuse!("cannot write {}: {error}", file.display());
            }
        }
        Ok(Analysis {
            summary: graph.summary(),
            report: crash.map(|crash| Aim::new(&graph, &crash, level).report()),
        })
    }
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.summary)?;
        self.report.iter().try_for_each(|report| write!(f, "\n{report}"))
    }
}
