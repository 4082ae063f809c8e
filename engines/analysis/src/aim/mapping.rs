//! Translates a trace through an R8 or ProGuard mapping, either way.

use std::path::Path;

use anyhow::{Context, Result};
use drover_android::trace::{Frame, Trace};
use drover_common::refuse;
use itertools::Itertools;
use proguard::{LineMapping, ProguardMapper, ProguardMapping, ProguardRecord, StackFrame};
use rustc_hash::FxHashMap;

const MAX_MIB: u64 = 512;

pub struct Mapping(String);

/// A range of lines in an obfuscated method, with the source methods that it is inlined from, innermost first.
struct Range<'a> {
    class: &'a str,
    method: &'a str,
    start: Option<usize>,
    sources: Vec<Source<'a>>,
}

struct Source<'a> {
    class: &'a str,
    method: &'a str,
    lines: Option<(usize, usize)>,
}

impl Source<'_> {
    fn is(&self, frame: &Frame) -> bool {
        self.class == frame.class && self.method == frame.method
    }

    fn offset_of(&self, frame: &Frame) -> Option<usize> {
        let ((first, last), line) = self.lines.zip(frame.line)?;
        (first..=last).contains(&(line as usize)).then(|| line as usize - first)
    }
}

impl Mapping {
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(&drover_common::input::text(file, MAX_MIB)?).with_context(|| file.display().to_string())
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mapping = Self(text.trim_start_matches('\u{feff}').to_owned());
        if !mapping.records().iter().any(|record| matches!(record, Ok(ProguardRecord::Class { .. }))) {
            refuse!("this is not a mapping of R8's or ProGuard's: it has no line like `a.Class -> a.b:`");
        }
        Ok(mapping)
    }

    fn records(&self) -> ProguardMapping<'_> {
        ProguardMapping::new(self.0.as_bytes())
    }

    /// With the names of the source.
    pub fn retrace(&self, trace: &Trace) -> Trace {
        let mapper = ProguardMapper::new(self.records());
        let retrace = |frame: &Frame| {
            let obfuscated = StackFrame::new(&frame.class, &frame.method, frame.line.unwrap_or(0) as usize);
            let sources = mapper.remap_frame(&obfuscated).map(|source| Frame {
                class: source.class().to_owned(),
                method: source.method().to_owned(),
                line: source.line().filter(|line| *line != 0).map(|line| line as u32),
                ..frame.clone()
            });
            let class = mapper.remap_class(&frame.class).unwrap_or(&frame.class).to_owned();
            Some(sources.collect_vec())
                .filter(|all| !all.is_empty())
                .unwrap_or(vec![Frame { class, ..frame.clone() }])
        };
        let mut trace = trace.clone();
        for cause in &mut trace.causes {
            cause.exception = mapper.remap_class(&cause.exception).unwrap_or(&cause.exception).to_owned();
            cause.frames = cause.frames.iter().flat_map(retrace).collect();
        }
        trace
    }

    /// As the obfuscated build would have printed it.
    pub(super) fn obfuscate(&self, trace: &Trace) -> Trace {
        let (classes, ranges) = self.ranges_in(trace);
        let mut trace = trace.clone();
        for cause in &mut trace.causes {
            cause.exception =
                classes.get(cause.exception.as_str()).map_or(cause.exception.clone(), |it| (*it).to_owned());
            let frames = std::mem::take(&mut cause.frames);
            let mut rest = frames.as_slice();
            while let Some(frame) = rest.first() {
                let fits =
                    |range: &&Range| range.sources.iter().zip(rest).all(|(source, frame)| source.is(frame));
                let lines = |range: &&Range| {
                    range
                        .sources
                        .iter()
                        .zip(rest)
                        .filter_map(|(source, frame)| source.offset_of(frame))
                        .count()
                };
                let range =
                    ranges.iter().filter(fits).max_by_key(|range| (lines(range), range.sources.len()));
                cause.frames.push(match range {
                    Some(range) => {
                        let line = range
                            .start
                            .zip(range.sources[0].offset_of(frame))
                            .map(|(start, offset)| (start + offset) as u32);
                        let line = if range.start.is_some() { line } else { frame.line };
                        Frame {
                            class: range.class.to_owned(),
                            method: range.method.to_owned(),
                            line,
                            ..frame.clone()
                        }
                    }
                    None => Frame {
                        class: classes.get(frame.class.as_str()).copied().unwrap_or(&frame.class).to_owned(),
                        ..frame.clone()
                    },
                });
                rest = rest.get(range.map_or(1, |range| range.sources.len())..).unwrap_or_default();
            }
        }
        trace
    }

    /// The obfuscated name of each class, and the ranges that start with a method of the trace.
    fn ranges_in(&self, trace: &Trace) -> (FxHashMap<&str, &str>, Vec<Range<'_>>) {
        let (mut classes, mut ranges, mut class) = (FxHashMap::default(), Vec::<Range>::new(), ("", ""));
        for record in self.records().iter().flatten() {
            match record {
                ProguardRecord::Class { original, obfuscated } => {
                    classes.insert(original, obfuscated);
                    class = (original, obfuscated);
                }
                ProguardRecord::Method { original, obfuscated, original_class, line_mapping, .. } => {
                    let start = line_mapping.and_then(|lines| lines.startline).filter(|start| *start != 0);
                    let lines = line_mapping.and_then(source_lines);
                    let source = Source { class: original_class.unwrap_or(class.0), method: original, lines };
                    match ranges.last_mut() {
                        Some(last)
                            if start.is_some()
                                && (last.class, last.method, last.start) == (class.1, obfuscated, start) =>
                        {
                            last.sources.push(source);
                        }
                        _ => ranges.push(Range {
                            class: class.1,
                            method: obfuscated,
                            start,
                            sources: vec![source],
                        }),
                    }
                }
                _ => {}
            }
        }
        ranges.retain(|range| trace.frames().any(|frame| range.sources[0].is(frame)));
        (classes, ranges)
    }
}

fn source_lines(lines: LineMapping) -> Option<(usize, usize)> {
    match lines.original_startline {
        Some(first) => Some((first, lines.original_endline.unwrap_or(first))),
        None => lines.startline.zip(lines.endline),
    }
}
