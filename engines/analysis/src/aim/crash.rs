//! Finds the place in an APK that a stack trace speaks of.

use anyhow::Result;
use drover_android::trace::{Frame, Trace, is_library};
use drover_common::refuse;
use itertools::Itertools;

use super::mapping::Mapping;
use crate::flow::Flow;
use crate::graph::Graph;
use crate::package::may_be_class;
use crate::program::{ClassId, MethodId, Origin, Program, Site};

/// With which a thread's stack ends.
const BOTTOMS: [&str; 4] = ["ZygoteInit.main", "NativeStart.main", "ActivityThread.main", "Thread.run"];

/// Where one frame of the app's own code stands.
pub(crate) struct Place {
    pub methods: Vec<MethodId>,
    pub sites: Vec<Site>,
    /// Whether the instruction is not known, so that `sites` has all.
    pub is_anywhere: bool,
}

pub struct Crash {
    trace: Trace,
    /// Innermost first. Empty if none of the app's own code is on the stack.
    pub(crate) stack: Vec<Place>,
    /// Whether Android called the outermost place. Otherwise the trace was cut short, and any caller will do.
    pub(crate) is_whole: bool,
    /// The app's classes that the messages name.
    pub(crate) named: Vec<ClassId>,
}

impl Crash {
    /// With a mapping, either the trace or the APK may be the obfuscated one.
    pub fn find(graph: &Graph, trace: &Trace, mapping: Option<&Mapping>) -> Result<Self> {
        let program = &graph.flow.program;
        let translated =
            mapping.into_iter().flat_map(|mapping| [mapping.obfuscate(trace), mapping.retrace(trace)]);
        let fit = |trace: &Trace| trace.frames().filter(|frame| !exact(program, frame).is_empty()).count();
        let mut trace = translated.chain([trace.clone()]).max_by_key(fit).expect("there is the trace itself");
        let foreign = trace.frames().find(|frame| frame.is_apps_own()).cloned();
        for frame in trace.causes.iter_mut().flat_map(|cause| &mut cause.frames) {
            frame.in_apk = program.class_named(&frame.class).is_some() || !similar(program, frame).is_empty();
        }
        let messages = trace.causes.iter().flat_map(|cause| {
            cause.message.split(|letter: char| !letter.is_alphanumeric() && !"._$".contains(letter))
        });
        let named = messages.filter(|word| may_be_class(word)).filter_map(|word| {
            program.class_named(word).or_else(|| program.class_named(&format!("{}{word}", graph.package())))
        });
        let named =
            named.filter(|class| program.classes[*class].origin == Origin::Own).unique().collect_vec();
        let stacks = trace.causes.iter().rev().map(|cause| stack(&graph.flow, &cause.frames, &cause.message));
        let (stack, is_whole) = stacks.into_iter().find(|(stack, _)| !stack.is_empty()).unwrap_or_default();

        let is_in_apk = |frame: &Frame| !is_library(&frame.class) && !similar(program, frame).is_empty();
        if stack.is_empty() && !trace.frames().any(is_in_apk) {
            if let Some(frame) = foreign {
                refuse!("the trace fits nothing in the APK: {}", misfit(graph, &frame, mapping.is_some()));
            }
            // The log of an ANR often has no stack.
            if named.is_empty()
                && !trace.is_hang()
                && !trace.frames().any(|frame| BOTTOMS.iter().any(|bottom| frame.name().ends_with(bottom)))
            {
                refuse!(
                    "the trace fits nothing in the APK: it seems to be cut short before the app's own frames"
                );
            }
        }
        Ok(Self { trace, stack, is_whole, named })
    }

    /// The trace with the names that the APK uses, as a device would report it.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }
}

fn misfit(graph: &Graph, frame: &Frame, has_mapping: bool) -> String {
    let (program, name, package) = (&graph.flow.program, frame.name(), graph.package());
    let is_short = |class: &str| {
        class.rsplit('.').next().and_then(|it| it.split('$').next()).is_some_and(|it| it.len() <= 3)
    };
    let own = program.classes.iter().filter(|class| class.origin == Origin::Own).collect_vec();
    let is_apk_obfuscated = 3 * own.iter().filter(|class| is_short(&class.name)).count() > own.len();
    let is_trace_obfuscated = is_short(&frame.class) || frame.method.len() <= 2;
    let vendor = |name: &str| name.split('.').take(2).join(".");
    let is_same_vendor =
        graph.activities().chain([package]).any(|known| vendor(known) == vendor(&frame.class));
    if !is_trace_obfuscated && !is_same_vendor {
        format!("{name} seems to be of another app than {package}")
    } else if has_mapping {
        format!("it has no {name}, even through the mapping, which is probably of another build")
    } else if is_trace_obfuscated {
        format!("{name} is obfuscated, so name the mapping of the build that crashed with --mapping")
    } else if is_apk_obfuscated {
        format!("it has no {name} and is obfuscated, so name its mapping with --mapping")
    } else {
        format!("it has no {name}, so the trace is probably of another version of {package}")
    }
}

fn exact(program: &Program, frame: &Frame) -> Vec<MethodId> {
    program
        .class_named(&frame.class)
        .map(|class| program.methods_named(class, &frame.method))
        .unwrap_or_default()
}

/// The methods that the frame could be, given that another build numbers its lambdas and inner classes otherwise.
fn similar(program: &Program, frame: &Frame) -> Vec<MethodId> {
    let unnumbered = |name: &str| match name.strip_prefix("lambda$") {
        Some(rest) => format!("lambda${}", rest.split('$').next().unwrap_or_default()),
        None => name
            .split('$')
            .map(|part| part.trim_end_matches(|letter: char| name.contains('$') && letter.is_ascii_digit()))
            .join("$"),
    };
    let (class, method) = (unnumbered(&frame.class), unnumbered(&frame.method));
    let outer = frame.class.split('$').next().unwrap_or_default();
    let classes =
        program.classes.iter().filter(|it| it.name.starts_with(outer) && unnumbered(&it.name) == class);
    classes
        .flat_map(|class| &class.methods)
        .copied()
        .filter(|it| unnumbered(&program.signature(*it).name) == method)
        .collect()
}

/// The places of the frames that fit, and whether Android called the last.
fn stack(flow: &Flow, frames: &[Frame], message: &str) -> (Vec<Place>, bool) {
    // "Attempt to invoke virtual method 'void a.B.start()' on a null object reference"
    let on_null =
        message.split_once(" method '").and_then(|(_, rest)| rest.split('(').next()?.rsplit('.').next());
    let callees = std::iter::once(on_null).chain(frames.iter().map(|frame| Some(frame.method.as_str())));
    // Recursion repeats frames by the thousand.
    let frames_once = frames.iter().zip(callees).enumerate().filter(|(_, (frame, _))| frame.in_apk);
    let frames_once = frames_once.unique_by(|(_, (frame, callee))| (frame.name(), frame.line, *callee));
    let places = frames_once
        .filter_map(|(index, (frame, callee))| Some((index, place(flow, frame, callee)?)))
        .collect_vec();
    let after = places.last().map_or(&[][..], |(index, _)| &frames[index + 1..]);
    let is_whole = after.first().is_some_and(|frame| {
        !frame.is_apps_own()
            && (frame.in_apk
                || frame.class.starts_with("android.")
                || frame.class.starts_with("java.")
                || frame.class.starts_with("com.android."))
    });
    (places.into_iter().map(|(_, place)| place).collect(), is_whole)
}

fn place(flow: &Flow, frame: &Frame, callee: Option<&str>) -> Option<Place> {
    let with_body =
        |methods: Vec<MethodId>| methods.into_iter().filter(|method| flow.has_body(*method)).collect_vec();
    let (exact, similar) = (with_body(exact(&flow.program, frame)), with_body(similar(&flow.program, frame)));
    let sites = |methods: &[MethodId]| {
        methods.iter().flat_map(|method| flow.instructions(*method)).map(|(site, _)| site).collect_vec()
    };
    let calls = |sites: Vec<Site>| {
        sites
            .into_iter()
            .filter(|site| flow.call(*site).is_some_and(|call| Some(call.name()) == callee))
            .collect_vec()
    };
    let on_line = |methods: &[MethodId]| {
        methods.iter().flat_map(|method| on_line(flow, *method, frame.line)).collect_vec()
    };
    // From the surest sign to the weakest. A call outweighs a line, which another build moves.
    let found = [calls(on_line(&exact)), calls(sites(&exact)), on_line(&exact), calls(sites(&similar))];
    let found = found.into_iter().find(|sites| !sites.is_empty());
    let is_anywhere = found.is_none();
    let has_lines = frame.line.is_some() && exact.iter().any(|method| !lines(flow, *method).is_empty());
    let sites = found.unwrap_or_else(|| sites(if exact.is_empty() || has_lines { &similar } else { &exact }));
    let methods = sites.iter().map(|site| site.method).dedup().collect_vec();
    (!sites.is_empty()).then_some(Place { methods, sites, is_anywhere })
}

pub(crate) fn lines(flow: &Flow, method: MethodId) -> Vec<(u32, u32)> {
    flow.program.dex(method).lines(flow.program.methods[method].code_offset)
}

fn on_line(flow: &Flow, method: MethodId, line: Option<u32>) -> Vec<Site> {
    let (body, lines) = (flow.body(method), lines(flow, method));
    let ends = lines.iter().skip(1).map(|(address, _)| *address).chain([u32::MAX]);
    let ranges = lines.iter().zip(ends).filter(|((_, known), _)| Some(*known) == line);
    ranges
        .flat_map(|((start, _), end)| body.position(*start)..body.position(end))
        .map(|at| Site { method, at })
        .collect()
}
