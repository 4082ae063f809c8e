use drover_common::engine::Stop;
use drover_common::target::Location;

use super::*;
use crate::dice::{Dice, Stream};
use crate::generate::generate;
use crate::print;
use drover_android::java::javac::{Javac, Language};
use drover_android::java::jdk::Jdk;

fn programs(config: &str) -> String {
    let weights = parse(config).unwrap_or_else(|error| panic!("{config}: {error}"));
    (0..20)
        .map(|seed| print::standalone(&generate(seed, &weights, 8)))
        .map(|text| text[..text.find("\n}\n").unwrap()].to_owned())
        .collect()
}

const PERCENTAGES: &str = "p_big_array p_constructor p_non_static_method p_null_literal p_invoc_expr \
    p_inl_invoc_expr p_volatile p_empty_seq p_else p_triang p_meth_reuse p_class_reuse p_return p_var_reuse \
    p_big_switch p_packed_switch";
const COUNTS: &str = "max_arr_dim max_shift min_big_array max_big_array outer_control_prob max_meths max_args \
    max_classes max_threads max_callers_chain max_num max_exp_depth max_if_stmts max_el_stmts max_try_stmts \
    max_loop_stmts max_loop_depth start_frac min_small_meth_calls max_small_meth_calls max_stmts";

#[test]
fn random_configs_give_programs_that_javac_takes() {
    let mut dice = Dice::new(drover_common::testing::seed(), Stream::Program);
    let mut source = |number| {
        let mut lines = vec![
            format!("mode: {}", dice.pick(&["default", "jit", "MM", "MM_extreme"])),
            format!("max_size: {}", dice.pick(&[10, 11, 100, 1000])),
            format!("types: {{{}: 1, Object: {}}}", dice.pick(&expressions::PRIMITIVES).0, dice.below(2)),
            format!("exp_kind: {{{}: 1}}", dice.pick(&["literal", "array", "oper", "cond", "invoc"])),
        ];
        lines
            .extend(PERCENTAGES.split_whitespace().map(|key| format!("{key}: {}", dice.pick(&[0, 50, 100]))));
        let counts = COUNTS.split_whitespace().filter(|&key| key != "min_small_meth_calls");
        lines.extend(counts.map(|key| format!("{key}: {}", dice.between(1, 4))));
        let program = generate(dice.any().cast_unsigned(), &parse(&lines.join("\n")).unwrap(), 8);
        (format!("Test{number}.java"), print::for_harness(&program, &format!("Test{number}")))
    };
    let sources: Vec<_> = (0..60).map(&mut source).chain([print::shared_bits()]).collect();
    let (jdk, stop) = (Jdk::at(&Location::DefaultVm).unwrap(), Stop::default());
    Javac::start(&jdk, &stop).unwrap().compile(Language::Java8, &sources, &stop).unwrap().unwrap();
}

#[test]
fn every_number_changes_the_programs() {
    // A setting in which each key has something to act on.
    let base = "mode: MM\nstatements: {SmallMethStmt: [9, 1, 1], CondInvocStmt: [9, 1, 1], \
        ReturnStmt: [5, 5, 1], SwitchStmt: [5, 5, 1], IfStmt: [20, 20, 1]}";
    let cases = [
        (PERCENTAGES, "5", "95"),
        (COUNTS, "1", "5"),
        ("max_size width", "30", "60"),
        ("outer_control", "false", "true"),
    ];
    for (keys, low, high) in cases {
        for key in keys.split_whitespace() {
            let with = |value| programs(&format!("{base}\n{key}: {value}"));
            assert!(with(low) != with(high), "{key} has no effect");
        }
    }
}

#[test]
fn tables_decide_what_appears() {
    let cases = [
        ("types: {int: 1, double: W}", "double d"),
        ("var_types: {local: 1, static_other: W}", "\n        static int i"),
        (
            "exp_kind: {scalar: 1, libinvoc: W}\nstatements: {AssignmentStmt: [9000, 9000, 1]}",
            "Integer.bitCount",
        ),
        ("op_cats: {arith: 1, indecrem_pre: W}", "--i"),
        ("operators: {arith_assn: {'=': 1, '%=': W}}\nstatements: {AssignmentStmt: [9000, 9000, 1]}", " %= "),
        ("for_step: {1: 1, -11: W}\np_ind_var_type: {int: 1}", " -= 11) {"),
        ("p_ind_var_type: {int: 1, float: W}", "for (f"),
        ("statements: {SwitchStmt: [W, W, 1]}", "switch ("),
        ("max_threads: 2\nstatements: {NewThreadStmt: [W, 0, 1]}", "Heap.churn("),
    ];
    for (config, mark) in cases {
        let count = |weight| programs(&config.replace('W', weight)).matches(mark).count();
        // Library calls and shapes bring a few types and operators of their own.
        assert!(4 * count("0") < count("50"), "{config}");
    }
    assert!(programs("ind_kinds: {'-1': 1}") != programs("ind_kinds: {'+1': 1}"));
    assert!(programs("statements: {IfStmt: [9, 90, 1]}") != programs("statements: {IfStmt: [9, 90, 9.5]}"));
}

#[test]
fn a_mistake_is_named() {
    let cases = [
        ("max_stmt: 3", "max_stmt"),
        ("types: {integer: 3}", "`integer`"),
        ("operators: {arith: {'**': 1}}", "`**`"),
        ("operators: {maths: {'+': 1}}", "`maths`"),
        ("statements: {GotoStmt: [1, 1, 1]}", "`GotoStmt`"),
        ("statements: {IfStmt: [1, 1, 0]}", "divisor of IfStmt"),
        ("p_else: 101", "p_else is 101"),
        ("max_size: lots", "line 1"),
        ("mode: fast", "`fast`"),
    ];
    for (config, cause) in cases {
        let error = parse(config).unwrap_err().to_string();
        assert!(error.contains(cause), "{config}: {error}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{feff}# Mine\r\n\r\nmode: \"mm_EXTREME\"\r\nmax_num: 0x100\r\nstatements: {\r\n  IfStmt: [1, 2, 1.5]\r\n}\r\n").unwrap();
    assert_eq!(
        load(file.path()).unwrap(),
        parse("mode: MM_extreme\nmax_num: 256\nstatements: {IfStmt: [1, 2, 1.5]}").unwrap()
    );
}
