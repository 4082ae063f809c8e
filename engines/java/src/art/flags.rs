//! The flags that are drawn at random for ART, and those that a reference shares.

use super::recipe::{AT_FIRST_CALL, REPLACE_ON_STACK, SHAKE};
use crate::dice::Dice;
use crate::vm::Mode;

/// How methods reach the JIT. With neither flag they are profiled first.
const JIT_STYLES: [(Option<&str>, u32); 3] =
    [(None, 45), (Some(REPLACE_ON_STACK), 30), (Some(AT_FIRST_CALL), 25)];

/// Each with its chance in percent.
const COMPILER: [(&str, u32); 3] =
    [("--inline-max-code-units=300", 25), ("--baseline", 4), ("--debuggable", 3)];

/// What an x86 without AVX gets, as most emulators are.
const SSE_ONLY: &str = "--instruction-set-features=ssse3,sse4.1,sse4.2,popcnt";

const COLLECTORS: [&str; 6] = ["CC", "CMC", "CMS", "GSS", "MS", "SS"];
const BACKGROUND_COLLECTORS: [&str; 4] = ["CMS", "GSS", "SS", "HSpaceCompact"];
const VERIFICATIONS: [&str; 6] = [
    "preverify",
    "postverify",
    "presweepingverify",
    "preverify_rosalloc",
    "postverify_rosalloc",
    "verifycardtable",
];

pub(super) fn draw(mode: Mode, cpu_option: &str, dice: &mut Dice) -> Vec<String> {
    let style = dice.weighted(&JIT_STYLES, |_| true).flatten().filter(|_| mode == Mode::Jit);
    let mut drawn: Vec<_> =
        COMPILER.iter().filter(|(_, percent)| dice.chance(*percent)).map(|(flag, _)| *flag).collect();
    drawn.extend((dice.chance(25) && cpu_option.contains("avx")).then_some(SSE_ONLY));
    drawn.into_iter().chain(style).map(str::to_owned).collect()
}

pub(super) fn draw_for_gc(dice: &mut Dice) -> Vec<String> {
    let mut collection = vec![dice.pick(&COLLECTORS), dice.pick(&["generational_cc", "nogenerational_cc"])];
    if dice.chance(50) {
        collection.extend(VERIFICATIONS);
    }
    let mut drawn: Vec<_> = collection.into_iter().map(|word| format!("-Xgc:{word}")).collect();
    drawn.extend([
        format!("-XX:BackgroundGC={}", dice.pick(&BACKGROUND_COLLECTORS)),
        format!("-XX:{}HSpaceCompactForOOM", dice.pick(&["Enable", "Disable"])),
        format!("-XX:ParallelGCThreads={}", dice.between(1, 11)),
        format!("-XX:ConcGCThreads={}", dice.between(1, 11)),
        format!("-XX:LargeObjectSpace={}", dice.pick(&["freelist", "map", "disabled"])),
        // Little headroom makes collections frequent.
        format!("-XX:HeapMaxFree={}", dice.pick(&["512k", "2m", "8m"])),
    ]);
    drawn
}

/// ART keeps only its last `-Xgc`, so they are joined.
pub(super) fn with_one_gc_flag(mut flags: Vec<String>) -> Vec<String> {
    let words: Vec<_> = flags
        .extract_if(.., |flag| flag.starts_with("-Xgc:"))
        .map(|flag| flag["-Xgc:".len()..].to_owned())
        .collect();
    flags.extend((!words.is_empty()).then(|| format!("-Xgc:{}", words.join(","))));
    flags
}

/// Whether two flags set the same thing.
pub(super) fn clash(one: &str, other: &str) -> bool {
    let subject = |flag: &'_ str| -> String {
        let end = if flag.starts_with("-XX:") || flag.starts_with("--") { '=' } else { ':' };
        match flag.split(end).next().unwrap_or(flag) {
            _ if flag == REPLACE_ON_STACK || flag.starts_with("-Xjit") && flag.contains("threshold") => {
                "thresholds".to_owned()
            }
            name => name.replace("Disable", "Enable").replace("-variant", "-features"),
        }
    };
    subject(one) == subject(other)
}

pub(super) fn for_reference(tested: &[String], shaken: bool) -> Vec<String> {
    // The edits change no result, and the reference can then share the dex file.
    let kept = ["-D", "-Xss", "-Xmx", "-XXlib:", REPLACE_ON_STACK];
    let kept = tested.iter().filter(|flag| kept.iter().any(|start| flag.starts_with(start))).cloned();
    kept.chain(shaken.then(|| SHAKE.to_owned())).collect()
}
