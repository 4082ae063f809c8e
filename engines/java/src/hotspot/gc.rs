//! Random options for HotSpot's collectors, with their own checks of the heap.

use anyhow::Result;

use super::flags::{self, Flags};
use crate::dice::Dice;
use crate::vm::{Mode, Setup};
use drover_android::java::jdk::Jdk;

/// Each with what makes it run more often, or take its rarer paths.
const COLLECTORS: [(&str, &[&str]); 6] = [
    ("-XX:+UseSerialGC", &["-XX:MaxTenuringThreshold=1", "-XX:PretenureSizeThreshold=65536"]),
    ("-XX:+UseParallelGC", &["-XX:MaxTenuringThreshold=1", "-XX:-UseAdaptiveSizePolicy"]),
    (
        "-XX:+UseG1GC",
        &[
            "-XX:MaxTenuringThreshold=1",
            "-XX:InitiatingHeapOccupancyPercent=5",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-XX:+UseStringDeduplication",
        ],
    ),
    (
        "-XX:+UseConcMarkSweepGC",
        &["-XX:CMSInitiatingOccupancyFraction=5", "-XX:+ExplicitGCInvokesConcurrent"],
    ),
    ("-XX:+UseZGC", &["-XX:ZFragmentationLimit=1", "-XX:+ZGenerational"]),
    ("-XX:+UseShenandoahGC", &["-XX:ShenandoahGCHeuristics=compact", "-XX:+ShenandoahVerify"]),
];

const VERIFICATIONS: [&str; 3] = ["-XX:+VerifyBeforeGC", "-XX:+VerifyDuringGC", "-XX:+VerifyAfterGC"];

/// A build lists collectors that it was built without, so only starting it tells. Most draws do start.
pub(super) fn draw(jdk: &Jdk, known: &Flags, users: &[String], dice: &mut Dice) -> Result<Vec<String>> {
    for _ in 0..COLLECTORS.len() {
        let mut drawn = candidates(users, dice);
        drawn
            .retain(|flag| known.has(flag) && !users.iter().any(|own| flags::name(own) == flags::name(flag)));
        let line = flags::for_harness(&Setup { mode: Mode::Interpreter, flags: [&drawn, users].concat() });
        let words: Vec<_> = line.iter().map(String::as_str).chain(["-version"]).collect();
        if jdk.run(&words)?.succeeded() {
            return Ok(drawn);
        }
    }
    Ok(Vec::new())
}

fn candidates(users: &[String], dice: &mut Dice) -> Vec<String> {
    let chosen = COLLECTORS.into_iter().find(|(collector, _)| users.iter().any(|flag| flag == collector));
    let (collector, options) = chosen.unwrap_or(dice.pick(&COLLECTORS));
    let mut drawn = vec![collector];
    drawn.extend(options.iter().chain(&["-XX:-UseTLAB"]).filter(|_| dice.chance(35)));
    if dice.chance(50) {
        drawn.extend(VERIFICATIONS);
    }
    let threads = dice.between(1, 11);
    let threads = [
        format!("-XX:ParallelGCThreads={threads}"),
        format!("-XX:ConcGCThreads={}", dice.between(1, threads)),
    ];
    drawn.into_iter().map(str::to_owned).chain(threads).collect()
}
