//! The logs are made up, in the formats of liblog's `logprint.cpp` and of Android Studio.

use drover_android::logcat::{Crash, crashes};
use drover_android::trace::{Frame, Trace};

const FATAL: &str = "FATAL EXCEPTION: worker 1
Process: org.shop:sync, PID: 412
java.lang.RuntimeException: Unable to start: first line
java.lang.Error: quoted in the message
\tat android.app.ActivityThread.launch(ActivityThread.java:10)
\tat android.os.Looper.loop(Looper.java:20)
\tSuppressed: java.io.IOException: on closing
\t\tat org.shop.Db.close(Db.java:1)
\tCaused by: java.io.EOFException
\t\t... 3 more
Caused by: a.b.c: shrunk
\tat org.shop.Cart$1.<init>(Unknown Source:4)
\tat java.lang.reflect.Method.invoke(Native Method)
\t... 1 more";

fn summary(log: &str) -> Vec<String> {
    let describe = |crash: Crash| {
        let (root, fatal) = (crash.trace.root(), if crash.is_fatal { "fatal" } else { "logged" });
        let frames: Vec<_> = root.frames.iter().map(Frame::name).collect();
        let process = crash.process.as_deref().unwrap_or("-");
        format!("{fatal} {process} {} {}", root.exception, frames.join(" ")).trim_end().to_owned()
    };
    crashes(log).into_iter().map(describe).collect()
}

fn with_header(header: &str, text: &str) -> String {
    text.lines().map(|line| header.replace('@', line) + "\n").collect()
}

#[test]
fn every_format_gives_the_same_crash() {
    let expected = Trace::parse(FATAL).unwrap();
    assert_eq!((&*expected.thread, expected.causes.len()), ("worker 1", 2));
    assert!(expected.causes[0].message.ends_with("first line\njava.lang.Error: quoted in the message"));
    let headers = [
        "@",
        "@\r",
        "@\r\r\n",
        "> @",
        "E/AndroidRuntime(  412): @",
        "E/AndroidRuntime(u0_a7:  412): @",
        "E(  412) @  (AndroidRuntime)",
        "E(  412:  430) @",
        "E/AndroidRuntime: @",
        "E AndroidRuntime: @",
        "01-05 23:53:24.123 E/AndroidRuntime(  412): @",
        "01-05 23:53:24.123   412   430 E AndroidRuntime: @",
        "01-05 23:53:24.123  root   412   430 E AndroidRuntime: @",
        "2026-01-05 23:53:24.123456 +0100 10007   412   430 E AndroidRuntime: @",
        "  1767657204.123   412   430 E AndroidRuntime: @",
        "\x1b[38;5;196m01-05 23:53:24.123   412   430 E AndroidRuntime: @\x1b[0m",
        "2026-01-05 23:53:24.123 412-430/org.shop E/AndroidRuntime: @",
        "2026-01-05 23:53:24.123   412-430   AndroidRuntime          org.shop          E  @",
    ];
    let mut logs: Vec<_> = headers.iter().map(|header| with_header(header, FATAL)).collect();
    logs.push(format!("[ 01-05 23:53:24.123   412:  430 E/AndroidRuntime ]\n{FATAL}\n\n"));
    logs.push(format!("\u{feff}It crashed!\n\n```\n{FATAL}\n```\nThanks"));
    logs.push(format!("E/AndroidRuntime: {}", FATAL.replace('\n', "\n    ")));
    let header = r#"{"logLevel":"ERROR","pid":412,"tid":430,"tag":"AndroidRuntime","timestamp":{"seconds":1,"nanos":2}}"#;
    logs.push(format!(r#"{{"logcatMessages":[{{"header":{header},"message":{FATAL:?}}}]}}"#));
    for log in logs {
        let frames = "org.shop.Cart$1.<init> java.lang.reflect.Method.invoke android.os.Looper.loop";
        assert_eq!(summary(&log), [format!("fatal org.shop:sync a.b.c {frames}")], "{log}");
        assert_eq!(Trace::parse(&log).unwrap(), expected, "{log}");
    }
}

#[test]
fn pasted_traces_are_read_however_they_were_mangled() {
    for pasted in [
        "java.lang.IllegalStateException: no cart \nat org.shop.A.pay(A.java:1) \nat org.shop.B.tap(B.java:2) ",
        "Fatal Exception: java.lang.IllegalStateException\n  at org.shop.A.pay (A.java:1)\n  at org.shop.B.tap (B.java)",
        "I get java.lang.IllegalStateException: look at it at org.shop.A.pay(A.java:1) at org.shop.B.tap(B.java:2) at x",
        "java.lang.IllegalStateException\n\tat org.shop.A.pay(A.ja\nva:1)\n\tat\norg.shop.B.tap(B.java:2)",
        "Caused by: java.lang.IllegalStateException\n\u{a0} at org.shop.A.pay(A.java:1)\n at org.shop.B.tap(B.java:2)",
        "Exception in thread \"t\" java.lang.IllegalStateException\n\tat app//org.shop.A.pay(A.java:1)\n\tat org.shop.B.tap()",
    ] {
        assert_eq!(
            summary(pasted),
            ["fatal - java.lang.IllegalStateException org.shop.A.pay org.shop.B.tap"],
            "{pasted}"
        );
    }
    assert_eq!(Trace::parse("It crashes at start (always).\nSee org.shop.Main"), None);
}

#[test]
fn a_logged_trace_is_fatal_only_if_its_process_goes_down_with_it() {
    let trace = "java.io.IOException: gone\n\tat org.shop.Db.open(Db.java:1)";
    let start = "01-05 10:00:00.000 9 9 I ActivityManager: Start proc 412:org.shop/u0a7 for activity\n";
    let logged = start.to_owned() + &with_header("01-05 10:00:01.000 412 412 W System.err: @", trace);
    let died = "9 9 I ActivityManager: Process org.shop (pid 412) has died";
    let killed = "9 9 I ActivityManager: Killing 412:org.shop/u0a7 (adj 0): stop org.shop";
    for (after, verdict) in [
        (String::new(), "logged"),
        (format!("01-05 10:00:01.300 {died}"), "fatal"),
        (format!("01-05 10:00:09.000 {died}"), "logged"),
        (format!("01-05 10:00:01.200 {killed}\n01-05 10:00:01.300 {died}"), "logged"),
    ] {
        let expected = format!("{verdict} org.shop java.io.IOException org.shop.Db.open");
        assert_eq!(summary(&(logged.clone() + &after)), [expected], "{after}");
    }
    assert!(summary(&with_header("E/CustomActivityOnCrash: @", trace))[0].starts_with("fatal"));
    assert!(summary(&with_header("E/FirebaseCrashlytics: @", trace))[0].starts_with("logged"));
}

#[test]
fn threads_that_log_at_once_are_told_apart_and_a_reporters_copy_counts_once() {
    let trace = "java.lang.Error\n\tat org.shop.A.a(A.java:1)\n\tat org.shop.A.b(A.java:2)";
    let acra = with_header("412 412 E ACRA    : @", &format!("ACRA caught a Error for org.shop\n{trace}"));
    let other = with_header("500 500 E ACRA    : @", &trace.replace("shop", "bank"));
    let mixed: String =
        acra.lines().zip(other.lines().chain([""])).map(|(a, b)| format!("{a}\n{b}\n")).collect();
    let log = mixed + &with_header("412 412 E AndroidRuntime: @", trace);
    let found = crashes(&log);
    assert_eq!(summary(&log)[0], "fatal org.shop java.lang.Error org.shop.A.a org.shop.A.b");
    let belongs: Vec<_> =
        found.iter().map(|crash| (crash.is_of("org.shop"), crash.is_of("org.bank.debug"))).collect();
    assert_eq!(belongs, [(true, false), (false, true)]);
    assert_eq!(crashes(&log.repeat(2)).len(), 4);
}

#[test]
fn a_hang_is_one_entry_with_the_main_threads_frames() {
    let log = "I/WindowManager(  9): ANR in Window{1f u0 org.shop/org.shop.Main}. Reason:it is slow
E/ActivityManager(  9): ANR in org.shop (org.shop/.Main)
E/ActivityManager(  9): PID: 412
E/ActivityManager(  9): Reason: Input dispatching timed out\n";
    let dump = |pid, name| {
        format!(
            "\n----- pid {pid} at 2026-01-05 10:00:00 -----\nCmd line: {name}\n\"Signal Catcher\" daemon prio=5 tid=2 Runnable
  at a.Other.run(Other.java:1)\n\n\"main\" prio=5 tid=1 Blocked\n  | held mutexes=\n  at {name}.Main.spin(Main.java:3)
  - waiting to lock <0x1> (a java.lang.Object)\n  at android.os.Looper.loop(Looper.java:2)\n----- end {pid} -----\n"
        )
    };
    assert_eq!(summary(log), ["fatal org.shop ANR"]);
    assert_eq!(crashes(log)[0].trace.root().message, "Input dispatching timed out");
    assert_eq!(crashes(&log.repeat(2)).len(), 2);
    let whole = format!("{log}{}{}", dump(412, "org.shop"), dump(9, "system_server"));
    assert_eq!(summary(&whole), ["fatal org.shop ANR org.shop.Main.spin android.os.Looper.loop"]);
    assert!(crashes(&format!("------ VM TRACES JUST NOW (x) ------{}", dump(9, "system_server"))).is_empty());
}

#[test]
fn a_tombstone_is_one_entry_with_the_crashing_threads_frames() {
    let tombstone = "pid: 412, tid: 430, name: GLThread 7  >>> org.shop <<<
signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------
Abort message: 'no texture'
backtrace:
      #00 pc 00051894  /apex/com.android.runtime/lib64/bionic/libc.so (abort+164) (BuildId: 1f)
      #01 pc 00000b88  /data/app/org.shop-1/base.apk!libgame.so (offset 0x1000) (game::draw(int)+24)
      #02 pc 00000c00  /data/app/org.shop-1/lib/arm64/libgame.so
      #03 pc 00000d00  /data/app/org.shop-1/oat/arm64/base.odex (org.shop.Game.draw+12)
--- --- --- --- --- --- --- --- --- --- --- --- --- --- --- ---
pid: 412, tid: 412, name: org.shop  >>> org.shop <<<
      #00 pc 00000001  /system/lib64/libc.so (read+4)";
    let notice =
        "F/libc    (  412): Fatal signal 6 (SIGABRT), code -1 in tid 430 (GLThread 7), pid 412 (org.shop)\n";
    let frames = "libc.abort libgame.game::draw(int) libgame.0xc00 org.shop.Game.draw";
    for log in [tombstone.to_owned(), notice.to_owned() + &with_header("F/DEBUG   (  600): @", tombstone)] {
        assert_eq!(summary(&log), [format!("fatal org.shop SIGABRT {frames}")]);
        assert_eq!(crashes(&log)[0].trace.root().message, "no texture");
    }
    assert_eq!(summary(notice), ["fatal - SIGABRT"]);
}

#[test]
fn a_log_that_is_cut_anywhere_is_still_read() {
    let log =
        with_header("01-05 23:53:24.123 412-430/é E/Tag(é): @", FATAL) + "[ é ]\nE(é)é\nE/é(:):é\né  é  E  é";
    for (cut, _) in log.char_indices() {
        assert!(crashes(&log[..cut]).len() + crashes(&log[cut..]).len() <= 3, "{cut}");
    }
}
