//! The files with which someone who has only an ART, a JDK and a dexer sees a bug again.

use drover_android::java::dexer;
use drover_common::process::shell_words;
use itertools::Itertools;

use super::machine::{FIND_ART, Tool};
use super::recipe::{PASSES, Recipe, Site};
use super::support::{HARNESS, HARNESS_CLASS};
use super::{alias, report};
use crate::case::Test;
use crate::print::BITS_CLASS;
use crate::trial::MAIN_CLASS;
use crate::vm::{Check, Mode, Setup, Step, TextFile};

/// Words that stand in a command for what only the script can know, and what replaces them once it is quoted.
const PLACEHOLDERS: [(&str, &str); 3] =
    [("__HERE__", "$PWD"), ("__ISA__", "$isa"), ("__CPU__", "$cpu_option")];

/// `passes_without` gives the text of a `--run-passes` file.
pub(super) fn script(checks: &[Check], passes_without: impl Fn(&[String]) -> String) -> Vec<TextFile> {
    let mut build = Vec::new();
    let mut steps = Vec::new();
    for check in checks {
        for (index, earlier) in history(check).iter().enumerate() {
            let names = [MAIN_CLASS, BITS_CLASS].map(|class| alias::name(class, index));
            build.push(format!("add_earlier {} {earlier} {}", check.folder, names.join(" ")));
        }
        // The pack has no APK, so an app's two compilers are tried without one.
        let modes = |mode| if mode == Mode::Apk { vec![Mode::Jit, Mode::SpeedProfile] } else { vec![mode] };
        let tested = check
            .setups
            .iter()
            .flat_map(|setup| modes(setup.mode).into_iter().map(|mode| Setup { mode, ..setup.clone() }));
        let recipes = [check.reference.clone()]
            .into_iter()
            .chain(tested)
            .filter_map(|setup| Recipe::of(&setup, !check.scheduled.is_empty()).ok());
        for (index, recipe) in recipes.enumerate() {
            if index == 1 {
                build
                    .push(format!("build {}", shell_words([&check.folder].into_iter().chain(&recipe.edits))));
            }
            if !recipe.skipped_passes.is_empty() {
                let passes = passes_without(&recipe.skipped_passes);
                steps.push(format!(
                    "printf '%s\\n' {} > {}/{PASSES}",
                    shell_words(passes.lines()),
                    check.folder
                ));
            }
            steps.extend(commands(check, &recipe));
            steps.push(if index == 0 { "mv actual.txt expected.txt" } else { "compare" }.to_owned());
        }
    }
    let whole =
        |head: &str, lines: Vec<String>, last: &str| format!("{head}\n{}\n{last}\n", lines.join("\n"));
    let on_target =
        include_str!("../../../../agents/art/check.sh").replace("{refusals}", &report::REFUSALS.join("|"));
    let mut files = vec![
        ("run.sh".to_owned(), whole(include_str!("../../../../agents/art/run.sh"), build, "check_on_target")),
        ("harness/check.sh".to_owned(), whole(&on_target, steps, "echo PASSED")),
        ("harness/find-art.sh".to_owned(), FIND_ART.to_owned()),
    ];
    files.extend(HARNESS.map(|(path, text)| (format!("harness/{path}"), text.to_owned())));
    files.extend(dexer::AGENT.map(|(path, text)| (format!("harness/dexer/{path}"), text.to_owned())));
    files
}

fn history(check: &Check) -> &[String] {
    check.scheduled.split_last().map_or(&[], |(_, earlier)| earlier)
}

fn commands(check: &Check, recipe: &Recipe) -> Vec<String> {
    let [(here, _), (isa, _), (cpu_option, _)] = PLACEHOLDERS;
    let (folder, support) =
        (format!("{here}/{}", check.folder), format!("{here}/harness/drover/classes.dex"));
    let line = |(tool, arguments): (Tool, Vec<String>)| {
        let words = arguments.iter().map(|word| {
            let is_ours = PLACEHOLDERS.iter().any(|(mark, _)| word.contains(mark));
            let filled =
                PLACEHOLDERS.iter().fold(word.clone(), |word, (mark, variable)| word.replace(mark, variable));
            if is_ours { format!("\"{filled}\"") } else { shell_words([word]) }
        });
        let program = match tool {
            Tool::Dex2oat => String::new(),
            Tool::Vm if check.scheduled.is_empty() => format!(" {MAIN_CLASS}"),
            Tool::Vm => {
                let earlier = (0..history(check).len()).map(|index| alias::name(MAIN_CLASS, index));
                let programs = earlier.chain([MAIN_CLASS.to_owned()]);
                let programs =
                    programs.map(|class| format!("\"{class} $(cat {}/{class}.schedule)\"", check.folder));
                format!(" {HARNESS_CLASS} {}", programs.format(" "))
            }
        };
        // The script can only count time on the clock, so it allows for a busy machine.
        format!("launch {} {tool} {}{program}", 4 * check.limit.as_secs().max(1), words.format(" "))
    };
    let commands = recipe.commands(&Site { folder: &folder, support: &support, isa, cpu_option }, &[]);
    [format!("start {}", check.folder)].into_iter().chain(commands.into_iter().map(line)).collect()
}

/// A folder for ART's `test/run-test`, which calls a class `Main`.
pub(super) fn run_test(title: &str, test: &Test, tested: &Setup, expected: &str) -> Vec<TextFile> {
    let call = |step: &Step| match step {
        Step::Call(input) => {
            Some(format!("System.out.println(\"run({input}) = \" + {MAIN_CLASS}.run({input}));"))
        }
        _ => None,
    };
    let body = match &test.schedule {
        Some(schedule) => schedule.0.iter().filter_map(call).join("\n        "),
        None => format!("{MAIN_CLASS}.main(args);"),
    };
    let main = format!(
        "public class Main {{\n    public static void main(String[] args) throws Throwable {{\n        {body}\n    }}\n}}\n"
    );
    let info = format!(
        "Regression test for: {title}\nIt failed in the mode {} with the flags [{}].\n",
        tested.mode,
        tested.flags.join(" ")
    );
    let sources = test
        .sources
        .iter()
        .cloned()
        .chain([("Main.java".to_owned(), main)])
        .map(|(path, text)| (format!("src/{path}"), text));
    let notes = [
        ("info.txt", info),
        ("expected-stdout.txt", expected.to_owned()),
        ("expected-stderr.txt", String::new()),
    ];
    let files = sources.chain(notes.map(|(name, text)| (name.to_owned(), text)));
    files.map(|(path, text)| (format!("run-test/{path}"), text)).collect()
}
