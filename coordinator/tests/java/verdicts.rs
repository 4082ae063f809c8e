use drover_testing::site;
use serde_json::json;

use crate::{BUGGY, add_known_bug, add_program, findings, jdk, text};

#[test]
fn real_bugs_get_their_verdicts() {
    let site = site!();
    for id in ["JDK-8301489", "JDK-8319793", "JDK-8336729", "JDK-8386591"] {
        add_known_bug(&site, id);
    }
    add_program(&site, "sound", "System.out.println(6 * 7);");
    let summary = site
        .run(&format!("run java --vm {} --programs programs --no-triage --json", jdk(BUGGY)))
        .exits(1)
        .json();
    let mut verdicts: Vec<_> = findings(&summary)
        .iter()
        .map(|finding| [text(finding, "test"), text(finding, "kind")].join(" "))
        .collect();
    verdicts.sort();
    assert_eq!(
        verdicts,
        ["JDK-8301489 crash", "JDK-8319793 crash", "JDK-8336729 crash", "JDK-8386591 mismatch"]
    );
    assert_eq!(summary["tests"], 5);
}

#[test]
fn what_says_nothing_about_the_vm_is_discarded_by_cause() {
    let site = site!();
    add_program(&site, "deep", "main(a);");
    add_program(&site, "greedy", "System.out.println(new long[Integer.MAX_VALUE].length);");
    add_program(&site, "clock", "System.out.println(System.nanoTime());");
    add_program(&site, "throws", "throw new IllegalStateException();");
    let summary = site.json("run java --programs programs");
    let causes = json!({"stack overflow": 1, "out of memory": 1, "not deterministic": 1});
    assert_eq!((&summary["discarded_by_cause"], &summary["tests"]), (&causes, &1.into()));
}

#[test]
fn a_program_that_ends_only_in_the_interpreter_hangs() {
    let site = site!();
    add_program(
        &site,
        "stuck",
        r#"if (System.getProperty("java.vm.info").contains("mixed")) Thread.sleep(999999);"#,
    );
    let summary = site.run("run java --programs programs --no-triage --json").exits(1).json();
    assert_eq!(findings(&summary)[0]["kind"], "hang");
}

#[test]
fn a_reference_that_dies_is_a_crash() {
    let site = site!();
    let main = r#"java.lang.reflect.Field f = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        f.setAccessible(true);
        if (System.getProperty("java.vm.info").contains("interpreted")) ((sun.misc.Unsafe) f.get(null)).putInt(8, 1);"#;
    add_program(&site, "wild", main);
    let summary = site
        .run(&format!("run java --vm {} --programs programs --no-triage --json", jdk(BUGGY)))
        .exits(1)
        .json();
    assert_eq!(findings(&summary)[0]["title"], "SIGSEGV in the VM at Unsafe_PutInt");
}

#[test]
fn bad_input_gets_one_clear_message() {
    let site = site!();
    add_program(&site, "typo", "int x = ;");
    site.run("run java --programs programs").exits(2).says("typo").says("illegal start of expression");
    site.run("run java --tests 8 --vm-flag -XX:+NoSuchThing")
        .exits(2)
        .says("Unrecognized VM option 'NoSuchThing'");
    site.run("run java --vm programs").exits(2).says("not a JDK");
    site.shell("PATH=/nowhere $COORD run java").exits(2).says("no `java` on PATH");
    site.shell(&format!("{}/bin/jlink --add-modules java.base --output jre", jdk(BUGGY))).exits(0);
    site.run("run java --vm jre").exits(2).says("no javac");
}
