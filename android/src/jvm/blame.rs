//! Tells the app's crashes from those that the stand-in caused.

use serde::Deserialize;

use crate::phone::End;
use crate::trace::{Cause, Frame, Trace};

/// A death as the device reports it.
#[derive(Deserialize)]
pub(super) struct Death {
    kind: String,
    thread: String,
    causes: Vec<Cause>,
    faked: Vec<Faked>,
}

/// An answer that the process got where a phone might have given another.
#[derive(Deserialize)]
struct Faked {
    cause: String,
    what: String,
    /// The app's class that asked.
    caller: String,
    /// Whether that was during the last input, on the thread that died.
    is_recent: bool,
}

const STAND_IN: [&str; 2] = ["org.robolectric.", "drover."];

/// Packages of which a phone has classes that we may lack.
const PLATFORM: [&str; 9] = [
    "java.",
    "javax.",
    "sun.",
    "dalvik.",
    "libcore.",
    "com.android.",
    "org.apache.",
    "android.net.http.",
    "android.test.",
];

/// What shadows throw because Android's native code does.
const FAITHFUL: [&str; 4] = [
    "android.database.",
    "android.content.res.Resources$NotFound",
    "java.io.FileNotFound",
    "android.os.BadParcelable",
];

/// What follows from an answer that was null, zero or empty.
const SYMPTOMS: [&str; 7] = [
    "NullPointer",
    "OutOfBounds",
    "NoSuchElement",
    "Arithmetic",
    "NumberFormat",
    "IllegalState",
    "IllegalArgument",
];

/// Parts of the framework that are only a shell round native code or a service, and have nothing behind them here.
const HOLLOW: [&str; 12] = [
    "android.bluetooth.",
    "android.hardware.",
    "android.media.",
    "android.net.wifi.",
    "android.nfc.",
    "android.opengl.",
    "android.renderscript.",
    "android.security.",
    "android.system.",
    "android.webkit.",
    "dalvik.",
    "libcore.",
];

/// Checking the app's arguments needs nothing behind the shell.
const MISUSE: &str = "IllegalArgumentException";

impl Death {
    pub(super) fn judge(self) -> End {
        let Self { kind, thread, causes, faked } = self;
        if kind == "exit" || causes.is_empty() {
            return End::Exit;
        }
        let mut trace = Trace { thread, causes };
        let is_hang = kind == "hang";
        if let Some((cause, why)) = if is_hang { excuse_hang(&trace, &faked) } else { excuse(&trace, &faked) }
        {
            return End::Discard { cause, detail: format!("{why}\n{trace}") };
        }
        for cause in &mut trace.causes {
            cause.frames.retain(|frame| frame.in_apk || !starts_with_any(&frame.class, &STAND_IN));
        }
        if is_hang {
            trace.causes[0].exception = crate::trace::HANG.to_owned();
            return End::Hang(trace);
        }
        End::Crash(trace)
    }
}

fn is_stand_in(frame: &Frame) -> bool {
    // These two only pass on what Android's class library would throw.
    let is_library = frame.class.starts_with("drover.kernel.") || frame.class == "drover.process.Library";
    !frame.in_apk && !is_library && starts_with_any(&frame.class, &STAND_IN)
}

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

fn excuse_hang(trace: &Trace, faked: &[Faked]) -> Option<(&'static str, String)> {
    if let Some(native) = faked.iter().find(|answer| answer.cause == "native code") {
        return Some(("native code", format!("it may be waiting for {}, which is native", native.what)));
    }
    (!trace.frames().any(|frame| frame.in_apk))
        .then(|| ("stand-in", "it hangs outside the app's code".to_owned()))
}

/// The cause to count a crash under and the reason in words, if it is not the app's.
fn excuse(trace: &Trace, faked: &[Faked]) -> Option<(&'static str, String)> {
    let Cause { exception, message, .. } = trace.root();
    let kind = exception.rsplit('.').next().unwrap_or(exception);
    let excused = |cause, why: &str| Some((cause, format!("{why}: {kind}: {message}")));
    match kind {
        "ClassNotFoundException" | "NoClassDefFoundError" => {
            let class = message.split('"').nth(1);
            return match class.filter(|class| !starts_with_any(class, &PLATFORM)) {
                Some(_) => None,
                None => excused("class library", "a class that a phone has is missing"),
            };
        }
        // A method that this version of Android lacks is missing on the phone too.
        "NoSuchMethodError" | "NoSuchFieldError" if message.split([' ', '\'']).any(is_android_member) => {
            return None;
        }
        "NoSuchMethodError" if !message.split([' ', '\'']).any(is_library_member) => {
            return excused("conversion", "a method was too large or too odd to convert");
        }
        "NoSuchMethodException" if !starts_with_any(message, &PLATFORM) => {}
        "NoSuchMethodError"
        | "NoSuchFieldError"
        | "NoSuchFieldException"
        | "NoSuchMethodException"
        | "InaccessibleObjectException" => {
            return excused("class library", "the JDK's library differs from Android's");
        }
        "LinkageError"
        | "VerifyError"
        | "ClassFormatError"
        | "IllegalAccessError"
        | "IncompatibleClassChangeError"
        | "InstantiationError" => {
            return excused("conversion", "the converted code is faulty");
        }
        "UnsatisfiedLinkError" => return excused("native code", "native code cannot run"),
        "OutOfMemoryError" if !message.contains("heap space") && !message.contains("array size") => {
            return excused("limits", "the sandbox's memory ran out");
        }
        _ => {}
    }
    match known_gap(trace, kind) {
        Some((cause, why)) => excused(cause, why),
        None => {
            let (cause, what) = made_up_answer(trace, kind, faked)?;
            excused(cause, &format!("it followed a made-up answer of {what}"))
        }
    }
}

/// The cause and the reason, if the exception itself shows a way in which the device is no phone.
fn known_gap(trace: &Trace, kind: &str) -> Option<(&'static str, &'static str)> {
    let (Cause { exception, message, .. }, thrower) = (trace.root(), thrower(trace));
    // A URL's connection is of the same kind on Android, under another name.
    let is_jdks =
        |word| starts_with_any(word, &["sun.", "jdk.", "com.sun."]) && !word.starts_with("sun.net.www.");
    let is_hollow = |class: &str| starts_with_any(class, &HOLLOW);
    let gaps = [
        (exception.starts_with("java.security."), "class library", "the JDK's ciphers differ from Android's"),
        (message.split([' ', '"']).any(is_jdks), "class library", "the app met one of the JDK's own classes"),
        (message.contains("Too many open files"), "limits", "the sandbox's file descriptors ran out"),
        (
            kind == "SocketException" && message == "Network is unreachable",
            "limits",
            "the sandbox refused a socket that a phone would have opened",
        ),
        (
            kind == "ViewRootImpl$CalledFromWrongThreadException" && trace.thread == "main",
            "stand-in",
            "the framework had kept a view of an earlier process",
        ),
        (
            trace.frames().any(|frame| frame.class == "drover.ui.Tree"),
            "stand-in",
            "it came of reading the screen",
        ),
        (
            thrower.is_some_and(is_stand_in) && !starts_with_any(exception, &FAITHFUL)
                || message.contains("org.robolectric"),
            "stand-in",
            "the stand-in threw it",
        ),
        (
            message.split("the return value of \"").nth(1).is_some_and(is_hollow)
                || thrower.is_some_and(|frame| !frame.in_apk && is_hollow(&frame.class)) && kind != MISUSE,
            "faked answer",
            "that part of Android has nothing behind it here",
        ),
    ];
    gaps.into_iter().find_map(|(applies, cause, why)| applies.then_some((cause, why)))
}

/// The innermost frame outside the class library.
fn thrower(trace: &Trace) -> Option<&Frame> {
    let library = ["java.", "jdk.", "sun.", "com.google.common."];
    trace.root().frames.iter().find(|frame| frame.in_apk || !starts_with_any(&frame.class, &library))
}

/// The cause and the source of an answer from which the exception could follow.
fn made_up_answer<'a>(trace: &Trace, kind: &str, faked: &'a [Faked]) -> Option<(&'static str, &'a str)> {
    let is_symptom = SYMPTOMS.iter().any(|symptom| kind.contains(symptom));
    let is_on_stack = |class: &str| trace.frames().any(|frame| frame.class == class);
    let is_innermost =
        |class: &str| trace.frames().find(|frame| frame.in_apk).map_or("", |frame| &frame.class) == class;
    faked.iter().find_map(|Faked { cause, what, caller, is_recent }| {
        let cause = match cause.as_str() {
            "native code" if *is_recent || is_on_stack(caller) => "native code",
            "system service"
                if *is_recent
                    && kind == "NullPointerException"
                    && is_innermost(caller)
                    && is_null_from_android(&trace.root().message, thrower(trace)) =>
            {
                "faked answer"
            }
            "system provider" if *is_recent && is_symptom && is_innermost(caller) => "faked answer",
            _ => return None,
        };
        Some((cause, what.as_str()))
    })
}

fn is_library_member(word: &str) -> bool {
    starts_with_any(word, &PLATFORM) && (word.contains('(') || word.ends_with(':'))
}

fn is_android_member(word: &str) -> bool {
    word.starts_with("android.") && word.contains('(')
}

/// The JVM's message says where a null came from, unless it was in a local variable.
fn is_null_from_android(message: &str, thrower: Option<&Frame>) -> bool {
    thrower.is_some_and(|frame| !frame.in_apk)
        || message.contains("value of \"android.")
        || message.contains("\"<local")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The cause of the discard, or `app`. Frames in the package `app` are the APK's.
    fn verdict(thrown: &str, frames: &[&str], faked: &[(&str, &str, bool)]) -> &'static str {
        let (exception, message) = thrown.split_once(": ").unwrap_or((thrown, ""));
        let frames = frames
            .iter()
            .map(|class| json!({ "class": class, "method": "m", "in_apk": class.starts_with("app.") }));
        let faked = faked.iter().map(|(cause, caller, is_recent)| {
            json!({ "cause": cause, "what": "it", "caller": caller, "is_recent": is_recent })
        });
        let cause =
            json!({ "exception": exception, "message": message, "frames": frames.collect::<Vec<_>>() });
        let death = json!({ "kind": "crash", "thread": "main", "causes": [cause], "faked": faked.collect::<Vec<_>>() });
        match serde_json::from_value::<Death>(death).unwrap().judge() {
            End::Discard { cause, .. } => cause,
            _ => "app",
        }
    }

    #[test]
    fn what_a_phone_also_lacks_is_the_apps_crash() {
        for (thrown, expected) in [
            (r#"ClassNotFoundException: Didn't find class "app.Gone""#, "app"),
            (r#"ClassNotFoundException: Didn't find class "dalvik.system.Thing""#, "class library"),
            ("NoSuchMethodException: app.Dialog.<init>()", "app"),
            ("NoSuchMethodError: 'void android.view.View.newer()'", "app"),
            ("NoSuchMethodError: 'int java.lang.String.onlyOnAndroid()'", "class library"),
            ("NoSuchMethodError: 'java.util.List app.Huge.all()'", "conversion"),
            ("ClassCastException: class sun.net.www.Http cannot be cast to class Https", "app"),
            ("IllegalStateException: factory is class sun.security.ssl.Factory", "class library"),
        ] {
            assert_eq!(verdict(thrown, &["app.Main"], &[]), expected, "{thrown}");
        }
    }

    #[test]
    fn a_shadow_is_believed_only_where_it_copies_android() {
        let frames = ["org.robolectric.shadows.Any", "app.Main"];
        assert_eq!(verdict("java.lang.IllegalStateException", &frames, &[]), "stand-in");
        assert_eq!(verdict("android.database.SQLException", &frames, &[]), "app");
    }

    #[test]
    fn a_made_up_answer_excuses_only_what_could_follow_from_it() {
        let crash = |faked| verdict("java.lang.NumberFormatException", &["app.Form"], &[faked]);
        assert_eq!(crash(("native code", "app.Form", false)), "native code");
        assert_eq!(crash(("native code", "app.Player", true)), "native code");
        assert_eq!(crash(("native code", "app.Player", false)), "app");
        assert_eq!(crash(("system service", "app.Form", true)), "app");
    }
}
