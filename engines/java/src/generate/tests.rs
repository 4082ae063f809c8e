use drover_common::blob::Digest;
use drover_common::testing;
use regex::Regex;

use super::*;
use crate::print;
use crate::vm::Schedule;

fn text(seed: u64) -> String {
    print::for_harness(&generate(seed, &Weights::default(), 25), "Test")
}

/// Workers of one version must agree on every program. If this fails after a release, raise `VERSION`.
#[test]
fn a_seed_gives_the_same_program_everywhere() {
    let test = |seed| {
        let program = generate(seed, &Weights::default(), 25);
        format!("{}{}", print::standalone(&program), Schedule::draw(seed, &program.inputs))
    };
    let all: String = (0..50).chain([u64::MAX]).map(test).collect();
    assert_eq!((VERSION, Digest::of(all).short().as_str()), (2, "8432470747ee"));
}

#[test]
fn programs_use_the_whole_language() {
    let seed = testing::seed();
    let all: String = (seed..seed + 300).map(text).collect();
    let types = "boolean byte short char int long float double String".split(' ').map(|ty| format!(" {ty} "));
    let operators = "+ - * / % & | ^ << >> >>> == != < <= > >= && || ? += -= *= /= %= &= |= ^= <<= >>= >>>=";
    let operators = operators.split(' ').map(|operator| format!(" {operator} "));
    let others = "++,--,~,[][][] ,for (,while (,do {,switch (,default:,break ,continue,try {,finally,throw new,\
                  synchronized (,volatile ,final ,extends ,super(,new C,Math.,Long.,System.arraycopy,\
                  -2147483648,9223372036854775807L,Double.NaN,interface ,record ,VarHandle,) -> ,\
                  checkIndex,StringBuilder,ClassCastException";
    let wanted = types.chain(operators).chain(others.split(',').map(str::to_owned));
    let missing: Vec<_> = wanted.filter(|word| !all.contains(word)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn programs_use_nothing_that_a_vm_may_vary() {
    let varying =
        r"ToRaw\w+Bits|getMessage|identityHashCode|\bMath\.(sin|cos|tan|exp|log|pow|cbrt|random)|Time";
    let (varying, seed) = (Regex::new(varying).unwrap(), testing::seed());
    for seed in seed..seed + 300 {
        assert_eq!(varying.find(&text(seed)).map(|found| found.as_str().to_owned()), None, "seed {seed}");
    }
}
