//! What makes two crashes the same bug.

use std::sync::LazyLock;

use drover_common::finding::FailureKind;
use itertools::Itertools;
use regex::Regex;

use crate::phone::End;
use crate::trace::{Frame, Trace};

/// One frame would lump together all that goes wrong in a helper; more would split a bug by its callers.
const FRAMES: usize = 2;

/// What compilers number or hash, and so changes from build to build.
static SYNTHETIC: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    [(r"lambda\$(\w+)\$[\w$-]*", "$1"), (r"\$lambda[$-]\d+", ""), (r"\$\d+", "$$")]
        .map(|(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement))
});
/// Frames that only pass a call on.
static BRIDGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\$Lambda|\$\$ExternalSynthetic|\$r8\$lambda|\.access\$|\.-\$\$Nest|\$default$")
        .expect("a valid pattern")
});
/// The parts of a message that differ between occurrences: quotations, objects, paths and numbers.
static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""[^"]*"|\{.*\}|@[[:xdigit:]]+|\S*/\S*|0x[[:xdigit:]]+|-?\d+"#).expect("a valid pattern")
});

#[derive(Clone, Debug)]
pub struct Bug {
    pub kind: FailureKind,
    pub signature: String,
    pub title: String,
    pub trace: Trace,
}

impl Bug {
    /// `None` if the app is not to blame.
    pub fn of(end: &End, package: &str) -> Option<Self> {
        let (kind, trace) = match end {
            End::Crash(trace) => (FailureKind::Crash, trace),
            End::Hang(trace) => (FailureKind::Hang, trace),
            End::Exit | End::Discard { .. } => return None,
        };
        let root = trace.root();
        let exception = root.exception.rsplit(['.', '$']).next().unwrap_or_default();
        let mut own = places(trace.frames().filter(|frame| frame.is_apps_own()));
        // Where an overflowing stack ends is chance.
        if exception == "StackOverflowError" {
            own = own.into_iter().duplicates().min().into_iter().collect();
        }
        let (place, title) = match own.first() {
            Some(innermost) => {
                (own.iter().take(FRAMES).join(" < "), format!("{exception} in {}", short(innermost)))
            }
            None => {
                let shape = shape(&root.message);
                let top = places(root.frames.iter().filter(|frame| !frame.class.starts_with("java.")));
                let place = top.first().map(|top| format!(" in {}", short(top))).unwrap_or_default();
                (
                    format!("{shape} {}", top.iter().take(FRAMES).join(" < ")),
                    format!("{exception}{place}: {shape}"),
                )
            }
        };
        let signature = format!("{package} {} {place}", root.exception);
        Some(Self { kind, signature, title: format!("{package}: {title}"), trace: trace.clone() })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// The trace says too little to be sure.
    Possible,
    Other,
}

/// By the rule that groups findings, applied to as much as the reported trace has.
pub fn likeness(wanted: &Trace, bug: &Bug, package: &str) -> Likeness {
    let end = |trace: Trace| if trace.is_hang() { End::Hang(trace) } else { End::Crash(trace) };
    let signature = |trace: Trace| Bug::of(&end(trace), package).map(|bug| bug.signature);
    let root = wanted.root();
    let has_own = wanted.frames().any(|frame| frame.is_apps_own());
    // A trace that was cut short lacks its outer frames, or its inner causes.
    let mut found = bug.trace.clone();
    if !found.causes.iter().any(|cause| cause.exception == root.exception) {
        return Likeness::Other;
    }
    while found.causes.pop_if(|cause| cause.exception != root.exception).is_some() {}
    if has_own {
        let (wanted, found) =
            (signature(wanted.clone()).unwrap_or_default(), signature(found).unwrap_or_default());
        let is_same =
            wanted == found || found.strip_prefix(&wanted).is_some_and(|rest| rest.starts_with(" < "));
        return if is_same { Likeness::Same } else { Likeness::Other };
    }
    // Messages differ between Android's versions, and so do its frames, but seldom both.
    let top = |trace: &Trace| {
        trace.root().frames.iter().find(|it| !it.class.starts_with("java.")).map(|it| it.name())
    };
    let says_the_same = !root.message.is_empty() && shape(&root.message) == shape(&found.root().message);
    match top(wanted) {
        top_frame @ Some(_) if top_frame == top(&found) && (says_the_same || root.message.is_empty()) => {
            Likeness::Same
        }
        top_frame @ Some(_) if top_frame != top(&found) && !says_the_same => Likeness::Other,
        None if says_the_same && bug.kind == FailureKind::Crash => Likeness::Same,
        _ => Likeness::Possible,
    }
}

/// A message without what differs between occurrences.
fn shape(message: &str) -> String {
    PARTICULAR.replace_all(message.lines().next().unwrap_or_default(), "_").chars().take(100).collect()
}

fn places<'a>(frames: impl Iterator<Item = &'a Frame>) -> Vec<String> {
    let plain = |name: String| {
        SYNTHETIC.iter().fold(name, |name, (pattern, to)| pattern.replace_all(&name, *to).into_owned())
    };
    frames.map(Frame::name).filter(|name| !BRIDGE.is_match(name)).map(plain).collect()
}

/// `Class.method`, without the package.
fn short(place: &str) -> &str {
    place.rmatch_indices('.').nth(1).map_or(place, |(dot, _)| &place[dot + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Cause;

    fn signature(message: &str, frames: &[&str]) -> String {
        let frame = |(line, name): (u32, &&str)| {
            let (class, method) = name.rsplit_once('.').unwrap();
            let in_apk = !class.starts_with("android.");
            Frame { class: class.into(), method: method.into(), file: None, line: Some(line), in_apk }
        };
        let frames = (message.len() as u32..).zip(frames).map(frame).collect();
        let causes = vec![Cause {
            exception: "java.lang.IllegalStateException".into(),
            message: message.into(),
            frames,
        }];
        Bug::of(&End::Crash(Trace { thread: "main".into(), causes }), "a").unwrap().signature
    }

    #[test]
    fn lines_synthetic_names_and_the_framework_make_no_difference() {
        let old =
            ["android.view.View.old", "a.B.lambda$save$0", "a.-$$Lambda$B$x1.run", "a.B$2.onClick", "a.C.x"];
        let new = [
            "androidx.core.V.new",
            "a.B.lambda$save$3$a-B",
            "a.B$$ExternalSyntheticLambda3.run",
            "a.B$5.onClick",
        ];
        assert_eq!(signature("one", &old), signature("another", &new));
        assert_ne!(signature("one", &old), signature("one", &["a.B.lambda$load$0", "a.B$2.onClick"]));
    }

    #[test]
    fn without_app_frames_the_message_counts_but_not_its_values() {
        let frames = ["android.widget.ListView.layout"];
        let one = signature("View{4f3 V.E} at 12 of a.B@1fe", &frames);
        assert_eq!(one, signature("View{77 G} at -1 of a.B@c0ffee", &frames));
        assert_ne!(one, signature("The adapter has changed", &frames));
    }

    const TRACE: &str = "java.lang.RuntimeException: Unable to start\n\tat android.app.ActivityThread.go(A.java:1)\n\
        Caused by: java.lang.NumberFormatException: For input string: \"x\"\n\tat java.lang.Integer.parseInt(I.java:2)\n\
        \tat org.cook.Recipe.save(Recipe.java:12)\n\tat org.cook.Edit$1.onClick(Edit.java:7)\n";

    #[test]
    fn a_trace_may_be_cut_short_or_of_another_build() {
        let bug = Bug::of(&End::Crash(Trace::parse(TRACE).unwrap()), "org.cook").unwrap();
        let of = |text: &str| likeness(&Trace::parse(text).unwrap(), &bug, "org.cook");
        assert_eq!(of(&TRACE.replace(":12", ":99").replace("$1", "$4")), Likeness::Same);
        assert_eq!(of(TRACE.split("\tat org.cook.Edit").next().unwrap()), Likeness::Same);
        assert_eq!(of(&TRACE.replace("onClick", "onPause")), Likeness::Other);
        assert_eq!(of(&TRACE.replace("NumberFormat", "NullPointer")), Likeness::Other);
    }
}
