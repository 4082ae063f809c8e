//! The Java engine through `coord`, on real JDKs with real bugs.

mod builds;
mod fuzzing;
mod triage;
mod verdicts;

use std::path::PathBuf;

use drover_testing::{Site, checkout, tool};
use serde_json::Value;

/// Has all of the known bugs.
const BUGGY: &str = "17.0.3";
const OLDEST: &str = "11.0.1";
const NEWEST: &str = "25.0.2";

fn jdk(version: &str) -> String {
    tool("jdks").join(version).display().to_string()
}

fn known_bug(id: &str) -> PathBuf {
    checkout("tests/data/hotspot-bugs").join(id)
}

/// Puts a known bug in the folder `programs`.
fn add_known_bug(site: &Site, id: &str) {
    site.shell(&format!("mkdir -p programs && cp -r '{}' programs", known_bug(id).display())).exits(0);
}

fn add_program(site: &Site, name: &str, main: &str) {
    let source =
        format!("public class Test {{ public static void main(String[] a) throws Exception {{ {main} }} }}");
    site.write(format!("programs/{name}/Test.java"), source);
}

fn findings(summary: &Value) -> &[Value] {
    summary["findings"].as_array().unwrap()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_else(|| panic!("no {key} in {value}"))
}

fn file(site: &Site, finding: &Value, path: &str) -> String {
    site.read(format!("{}/{path}", text(finding, "folder")))
}

fn blames(finding: &Value, flag: &str) -> bool {
    finding["culprits"].as_array().unwrap().contains(&flag.into())
}
