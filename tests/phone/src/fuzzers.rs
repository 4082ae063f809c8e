//! Monkey, Ape and Fastbot2. Each checks its files and options as the real one does, and then logs made-up crashes.
//! It ends at once, unless the file `$PHONE_HOME/endless` was there when the phone booted.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::client::ask;

/// Of `Monkey.processOptions`, which the other two extend.
const FLAGS: [&str; 5] = [
    "-v",
    "--ignore-crashes",
    "--ignore-timeouts",
    "--ignore-security-exceptions",
    "--ignore-native-crashes",
];
const NUMBERS: [&str; 2] = ["-s", "--throttle"];

pub(crate) fn monkey(words: &[&str]) -> Result<()> {
    let (count, options) = words.split_last().context("** Error: Count not specified")?;
    count.parse::<i32>().context("** Error: Count is not a number")?;
    fuzz(package(options, &[])?)
}

pub(crate) fn descendant(words: &[&str]) -> Result<()> {
    let class_path = std::env::var("CLASSPATH")?;
    ensure!(class_path.split(':').all(|jar| Path::new(jar).is_file()), "java.lang.ClassNotFoundException");
    let minutes: u32 = value(words, "--running-minutes")?.parse()?;
    if class_path.ends_with("ape.jar") {
        let package = package(words, &[("--running-minutes", None), ("--ape", Some("sata"))])?;
        let folder = format!("/sdcard/sata-{package}-ape-sata-running-minutes-{minutes}");
        fs::create_dir(&folder)?;
        fs::write(folder + "/sataModel.obj", "model")?;
        return fuzz(package);
    }
    ensure!(class_path.split(':').count() == 3, "java.lang.NoClassDefFoundError");
    ensure!(
        Path::new("/data/local/tmp/x86_64/libfastbot_native.so").is_file(),
        "Error: Could not load library!"
    );
    fs::write("/sdcard/crash-dump.log", "crash")?;
    fuzz(package(words, &[("--running-minutes", None), ("--agent", Some("reuseq"))])?)
}

fn value<'a>(words: &[&'a str], option: &str) -> Result<&'a str> {
    words
        .iter()
        .skip_while(|word| **word != option)
        .nth(1)
        .copied()
        .with_context(|| format!("** Error: no {option}"))
}

/// `own` has the tool's further options, each with the value that it must have.
fn package<'a>(words: &[&'a str], own: &[(&str, Option<&str>)]) -> Result<&'a str> {
    let mut rest = words.iter().filter(|word| !FLAGS.contains(word));
    while let Some(option) = rest.next() {
        let given = rest.next().copied().unwrap_or_default();
        let is_own =
            own.iter().any(|(name, value)| name == option && value.is_none_or(|value| value == given));
        let is_number = NUMBERS.contains(option) && given.parse::<i64>().is_ok();
        ensure!(is_own || is_number || *option == "-p", "** Error: Unknown option: {option}");
    }
    value(words, "-p")
}

fn fuzz(package: &str) -> Result<()> {
    ensure!(!ask(&["pm", "path", package])?.is_empty(), "** No activities found to run, monkey aborted.");
    let crash = |process: &str, pid| {
        format!(
            "FATAL EXCEPTION: main\nProcess: {process}, PID: {pid}\njava.lang.IllegalStateException: made up\n\tat {process}.Cart.pay(Cart.java:7)"
        )
    };
    ask(&[
        "log",
        "700",
        "W",
        "System.err",
        &format!("java.io.IOException: caught\n\tat {package}.Db.open(Db.java:1)"),
    ])?;
    ask(&["log", "700", "E", "AndroidRuntime", &crash(package, 700)])?;
    ask(&["log", "800", "E", "AndroidRuntime", &crash("com.android.launcher3", 800)])?;
    println!(":Sending Touch (ACTION_DOWN): 0:(1.0,2.0)\n:Sending Touch (ACTION_UP): 0:(1.0,2.0)");
    while Path::new("/data/endless").exists() {
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
