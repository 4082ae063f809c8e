//! The features of this machine's CPU that change what a compiler emits.

use std::collections::BTreeSet;

/// As Linux names them, on x86-64 and on AArch64.
const RELEVANT: [&str; 19] = [
    "ssse3",
    "sse4_1",
    "sse4_2",
    "popcnt",
    "bmi1",
    "bmi2",
    "fma",
    "avx",
    "avx2",
    "avx512f",
    "avx512bw",
    "avx512cd",
    "avx512dq",
    "avx512vl",
    "avx512_vnni",
    "avx512_vpopcntdq",
    "asimd",
    "sve",
    "sve2",
];

pub(crate) fn features() -> BTreeSet<String> {
    relevant(&std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default())
}

/// Those that a CPU's description names.
pub(crate) fn relevant(description: &str) -> BTreeSet<String> {
    description.split_whitespace().filter(|word| RELEVANT.contains(word)).map(str::to_owned).collect()
}
