//! HotSpot's flags: those that a run needs, those drawn at random, and those that turn something off.

use std::collections::HashMap;

use anyhow::Result;

use crate::dice::Dice;
use crate::vm::{Mode, Part, Setup, Switch};
use drover_android::java::jdk::Jdk;

const UNLOCK: [&str; 2] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions"];
const SEED: &str = "-XX:StressSeed=";
const ONLY_TEST: &str = "-XX:CompileCommand=compileonly,Test*::*";

/// Each with its chance in percent. A build that lacks one goes without.
const RANDOM: &[(&str, u32)] = &[
    ("-XX:+StressGCM", 30),
    ("-XX:+StressLCM", 25),
    ("-XX:+StressIGVN", 35),
    ("-XX:+StressCCP", 25),
    ("-XX:+StressMacroExpansion", 20),
    ("-XX:+StressIncrementalInlining", 15),
    ("-XX:+StressUnstableIfTraps", 15),
    ("-XX:+StressLoopPeeling", 15),
    ("-XX:+AlwaysIncrementalInline", 10),
    ("-XX:-UseCompressedOops", 10),
    ("-XX:-UseLoopPredicate", 8),
    ("-XX:-PartialPeelLoop", 5),
    ("-XX:LoopMaxUnroll=4", 10),
    ("-XX:LoopUnrollLimit=150", 5),
    ("-XX:PerMethodTrapLimit=0", 8),
    ("-XX:TypeProfileLevel=222", 10),
    ("-XX:+UseCountedLoopSafepoints", 10),
    ("-XX:-RangeCheckElimination", 3),
    ("-XX:-SplitIfBlocks", 3),
    ("-XX:LoopUnrollLimit=0", 4),
    ("-XX:MaxVectorSize=16", 10),
    ("-XX:+AlignVector", 8),
    ("-XX:+OptimizeFill", 20),
    ("-XX:+UseCMoveUnconditionally", 25),
    ("-XX:+UseVectorCmov", 50),
    ("-XX:-ReduceInitialCardMarks", 5),
    ("-XX:-CompactStrings", 5),
    ("-XX:+UseCompactObjectHeaders", 15),
    // Only debug builds have the rest.
    ("-XX:+DeoptimizeALot", 10),
    ("-XX:+StressReflectiveCode", 10),
    ("-XX:StressLongCountedLoop=1000", 10),
    ("-XX:+StressLinearScan", 10),
    ("-XX:+StressRangeCheckElimination", 10),
    ("-XX:+VerifyAliases", 10),
    ("-XX:+VerifyAlignVector", 50),
    ("-XX:+VerifyGraphEdges", 10),
    ("-XX:+VerifyIterativeGVN", 15),
    ("-XX:VerifyIterativeGVN=11", 15),
    ("-XX:+VerifyOops", 10),
    ("-XX:+VerifyStack", 15),
];

/// Each brings its own barriers into compiled code.
const COLLECTORS: [(&str, u32); 3] =
    [("-XX:+UseG1GC", 4), ("-XX:+UseSerialGC", 5), ("-XX:+UseParallelGC", 1)];

const OPTIMISATIONS: [&str; 21] = [
    "-XX:-UseLoopPredicate",
    "-XX:-UseProfiledLoopPredicate",
    "-XX:-RangeCheckElimination",
    "-XX:-PartialPeelLoop",
    "-XX:-LoopUnswitching",
    "-XX:-SplitIfBlocks",
    "-XX:-ReassociateInvariants",
    "-XX:-UseSuperWord",
    "-XX:LoopUnrollLimit=0",
    "-XX:-UseCountedLoopSafepoints",
    "-XX:-UseLoopInvariantCodeMotion",
    "-XX:-DoEscapeAnalysis",
    "-XX:-EliminateAllocations",
    "-XX:-EliminateLocks",
    "-XX:-EliminateAutoBox",
    "-XX:-OptimizeStringConcat",
    "-XX:ConditionalMoveLimit=0",
    "-XX:-UseTypeProfile",
    "-XX:-Inline",
    "-XX:-InlineNatives",
    "-XX:-UseOnStackReplacement",
];
const INSTRUCTION_SETS: [&str; 3] = ["-XX:UseAVX=2", "-XX:UseAVX=0", "-XX:UseSVE=0"];

/// The flags that a build has. Only a debug build lists those for developers.
pub(super) struct Flags(HashMap<String, Flag>);

struct Flag {
    default: String,
    unlock: Option<&'static str>,
}

impl Flags {
    pub(super) fn of(jdk: &Jdk) -> Result<Self> {
        Ok(Self::parse(&jdk.run(&[UNLOCK[0], UNLOCK[1], "-XX:+PrintFlagsFinal", "-version"])?.stdout))
    }

    fn parse(table: &str) -> Self {
        let row = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, name, "=", value, ..] => {
                let kind = ["diagnostic}", "experimental}"].iter().position(|kind| line.contains(kind));
                Some((
                    name.to_owned(),
                    Flag { default: value.to_owned(), unlock: kind.map(|kind| UNLOCK[kind]) },
                ))
            }
            _ => None,
        };
        Self(table.lines().filter_map(row).collect())
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        // A switch may have become a number since an earlier release.
        let is_switch = |default: &str| default.parse::<bool>().is_ok();
        self.0.get(name(flag)).is_some_and(|known| is_switch(&known.default) != flag.contains('='))
    }

    fn level(&self, flag: &str) -> Option<i64> {
        self.0.get(name(flag))?.default.parse().ok()
    }

    /// The setup's flags, unlocked only as far as this build needs.
    pub(super) fn typed(&self, setup: &Setup) -> Vec<String> {
        let needed: Vec<_> = setup.flags.iter().filter_map(|flag| self.0.get(name(flag))?.unlock).collect();
        let mut flags = essential(setup);
        flags.retain(|flag| !UNLOCK.contains(&&**flag) || needed.contains(&&**flag));
        flags
    }

    pub(super) fn draw(&self, users: &[String], dice: &mut Dice) -> Vec<String> {
        // Every die is thrown for every build, so a seed gets the same flags wherever they exist.
        let mut drawn: Vec<_> = RANDOM
            .iter()
            .filter(|(_, percent)| dice.chance(*percent))
            .map(|(flag, _)| flag.to_string())
            .collect();
        let seed = dice.between(1, 1 << 30);
        if drawn.iter().chain(users).any(|flag| flag.starts_with("-XX:+Stress")) {
            drawn.push(format!("{SEED}{seed}"));
        }
        let (lowers_avx, avx) = (dice.chance(30), dice.between(0, 2));
        if lowers_avx && self.level("-XX:UseAVX") > Some(avx) {
            drawn.push(format!("-XX:UseAVX={avx}"));
        }
        let collector = dice.weighted(&COLLECTORS, |_| true);
        if !users.iter().any(|flag| flag.starts_with("-XX:+Use") && flag.ends_with("GC")) {
            drawn.extend(collector.map(str::to_owned));
        }
        drawn.retain(|flag| self.has(flag) && !users.iter().any(|own| name(own) == name(flag)));
        [&drawn, users].concat()
    }

    pub(super) fn switches(&self, tested: &[String]) -> Vec<Switch> {
        let switch = |flag: &str, part| Switch { flag: flag.to_owned(), part };
        let is_on = |flag: &&&str| self.has(flag) && !tested.iter().any(|set| set == *flag);
        let has_c2 =
            !tested.iter().any(|flag| flag.starts_with("-XX:TieredStopAtLevel=") && !flag.ends_with('4'));
        let is_lower =
            |flag: &&&str| self.level(flag) > flag.rsplit('=').next().and_then(|level| level.parse().ok());
        let tiers = [("-XX:TieredStopAtLevel=1", "C2"), ("-Xint", "C1")];
        // Without tiers there is no C1 to stop at.
        let tiers = if tested.iter().any(|flag| flag == "-XX:-TieredCompilation") {
            &[("-Xint", "C2")]
        } else {
            &tiers[usize::from(!has_c2)..]
        };
        let mut switches: Vec<_> =
            tiers.iter().map(|(flag, tier)| switch(flag, Part::Tier((*tier).to_owned()))).collect();
        switches.extend(OPTIMISATIONS.iter().filter(is_on).map(|flag| switch(flag, Part::Optimisation)));
        switches.extend(
            INSTRUCTION_SETS
                .iter()
                .filter(is_on)
                .filter(is_lower)
                .map(|flag| switch(flag, Part::InstructionSet)),
        );
        let stress = tested.iter().filter_map(|flag| flag.strip_prefix("-XX:+Stress"));
        switches.extend(stress.map(|rest| switch(&format!("-XX:-Stress{rest}"), Part::Optimisation)));
        switches
    }
}

/// `UseAVX` of `-XX:UseAVX=2`.
pub(super) fn name(flag: &str) -> &str {
    let flag = flag.strip_prefix("-XX:").unwrap_or(flag).trim_start_matches(['+', '-']);
    flag.split('=').next().unwrap_or(flag)
}

/// The setup's flags, unlocked if any may need it on any build.
pub(super) fn essential(setup: &Setup) -> Vec<String> {
    let unlock = UNLOCK.iter().filter(|_| setup.flags.iter().any(|flag| flag.starts_with("-XX:")));
    let unlock = unlock.filter(|unlock| !setup.flags.iter().any(|flag| flag == *unlock));
    let mode = (setup.mode == Mode::Interpreter).then_some("-Xint");
    unlock.copied().chain(setup.flags.iter().map(String::as_str)).chain(mode).map(str::to_owned).collect()
}

/// Keeps the VM's own words off stdout, which is compared, and its litter off the disk.
pub(super) const QUIET: [&str; 5] = [
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:all=off:stdout",
    "-Xlog:all=warning:stderr",
    "-XX:-UsePerfData",
    "-XX:-CreateCoredumpOnCrash",
];

pub(super) fn for_launcher(setup: &Setup) -> Vec<String> {
    essential(setup).into_iter().chain(QUIET.map(str::to_owned)).collect()
}

pub(super) fn for_harness(setup: &Setup) -> Vec<String> {
    let always = [
        UNLOCK[0],
        "-Xmx256m",
        "-Xmn16m",
        "-XX:-StackTraceInThrowable",
        // Reflection would otherwise generate classes for every program.
        "-Dsun.reflect.inflationThreshold=1000000",
        "-Djdk.reflect.useNativeAccessorOnly=true",
    ];
    let by_mode: &[&str] = match setup.mode {
        Mode::Interpreter if setup.flags.iter().any(|flag| flag.ends_with("GC")) => &[],
        Mode::Interpreter => &["-XX:+UseSerialGC"],
        _ => &[
            "-XX:+WhiteBoxAPI",
            "-Ddrover.compile=true",
            "-Xbatch",
            // The interpreter asks for on-stack replacement only when it reports a back edge: every eighth.
            "-XX:Tier0BackedgeNotifyFreqLog=3",
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=exclude,Test*::run",
            "-XX:CompileCommand=dontinline,Bits::hash",
            "-XX:CompileCommand=dontinline,Bits::fill",
        ],
    };
    always.iter().chain(by_mode).map(|flag| (*flag).to_owned()).chain(for_launcher(setup)).collect()
}

pub(super) fn for_reference(tested: &[String], shaken: bool) -> Vec<String> {
    let noticeable = ["-D", "-ea", "-da", "-enableassertions", "-disableassertions", "-Xss", "-Xmx"];
    // Not every flag with two dashes: those of ART's compiler have them too.
    let modules = ["--add-", "--enable-", "--illegal-", "--limit-", "--module", "--patch-", "--upgrade-"];
    let noticeable = [noticeable, modules].concat();
    let kept = tested.iter().filter(|flag| noticeable.iter().any(|start| flag.starts_with(start))).cloned();
    // Identity hashes then come from a counter.
    kept.chain(shaken.then(|| "-XX:hashCode=3".to_owned())).collect()
}

/// A schedule compiles after a few calls. These come closest without WhiteBox.
pub(super) fn plain_variants(tested: &[String]) -> impl Iterator<Item = Vec<String>> {
    let variants: [&[&str]; 7] = [
        &["-Xbatch"],
        &["-Xcomp", ONLY_TEST],
        &["-Xbatch", "-XX:-UseOnStackReplacement", "-XX:CompileCommand=exclude,Test::run"],
        &["-Xcomp", "-XX:-TieredCompilation", ONLY_TEST],
        &["-Xbatch", "-XX:CompileThresholdScaling=0.01", ONLY_TEST],
        &["-Xbatch", "-XX:Tier4BackEdgeThreshold=100", "-XX:Tier3BackedgeNotifyFreqLog=4", ONLY_TEST],
        &["-Xbatch", "-XX:TieredStopAtLevel=1"],
    ];
    variants.into_iter().map(move |extra| {
        let added = extra.iter().map(|flag| (*flag).to_owned()).filter(|flag| !tested.contains(flag));
        added.chain(tested.to_vec()).collect()
    })
}

pub(super) fn pins(tested: &[String], flag: &str) -> bool {
    let is_stressed = tested.iter().any(|flag| flag.starts_with("-XX:+Stress"));
    let waits_anyway = tested.iter().any(|flag| flag == "-Xcomp");
    flag == "-Xbatch" && !waits_anyway
        || flag.starts_with(SEED) && is_stressed
        || limits_compiling(flag) && waits_anyway
}

fn limits_compiling(flag: &str) -> bool {
    flag.to_lowercase().contains("compileonly")
}

/// A bare `-Xcomp` compiles all of the library that a VM starts with, which takes seconds.
pub(super) fn hastened(tested: &Setup) -> Option<Setup> {
    let flags = &tested.flags;
    let is_bare =
        flags.iter().any(|flag| flag == "-Xcomp") && !flags.iter().any(|flag| limits_compiling(flag));
    is_bare.then(|| tested.with(ONLY_TEST))
}

/// For a VM that runs one `main` after another, whose young generation would grow with the machine's memory.
pub(super) fn for_warm_launcher(setup: &Setup) -> Vec<String> {
    ["-Xmn32m".to_owned()].into_iter().chain(for_launcher(setup)).collect()
}

pub(super) fn reseeded(tested: &[String]) -> impl Iterator<Item = Vec<String>> {
    let position = tested.iter().position(|flag| flag.starts_with(SEED));
    itertools::iproduct!(position, 1..=9).map(|(position, seed)| {
        let mut flags = tested.to_vec();
        flags[position] = format!("{SEED}{seed}");
        flags
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::dice::Stream;

    #[test]
    fn a_debug_build_gets_the_verification_that_it_has_in_the_form_that_it_takes() {
        let flags = Flags::parse(
            "bool VerifyStack = false {develop} {default}\nuint VerifyIterativeGVN = 0 {C2 develop} {default}",
        );
        let drawn: BTreeSet<_> =
            (0..100).flat_map(|seed| flags.draw(&[], &mut Dice::new(seed, Stream::Flags))).collect();
        assert_eq!(Vec::from_iter(drawn), ["-XX:+VerifyStack", "-XX:VerifyIterativeGVN=11"]);
    }
}
