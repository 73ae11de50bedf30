//! The flags that spend a JVM's time on the test in a generated program: low thresholds, so that few
//! calls are needed, and no compilation of what only drives it.

use super::modes::BaseMode::{self, *};

/// The methods that only drive a test. Compiling them would take most of the time, and test nothing.
pub(super) const SCAFFOLDING: [&str; 4] = ["main", "step", "reset", "digest"];

/// The classes of the JDK and of the runner, which a generated program has compiled only where it inlines them.
const LIBRARIES: [&str; 4] = ["java*::*", "jdk*::*", "sun*::*", "jitfuzz*::*"];

/// The JDK's own callers of intrinsics that lie too deep to be inlined into a test. They are compiled after all.
const INTRINSIC_CALLERS: [&str; 7] = [
    "sun.security.provider.*::implCompress*",
    "com.sun.crypto.provider.*::*crypt*",
    "com.sun.crypto.provider.*::*Block*",
    "java.math.BigInteger::*",
    "java.util.zip.*::update*",
    "java.util.Base64*::*code0",
    "java.util.DualPivotQuicksort::sort",
];

pub(super) const NO_OSR: &str = "-XX:-UseOnStackReplacement";
/// With the thresholds here, a loop is replaced after 700 to 2,000 trips.
pub(super) const LATE_OSR: &str = "-XX:OnStackReplacePercentage=10000";

/// With the 6 to 10 inputs of a seed, that is 48 to 80 calls.
pub(super) const SEED_ROUNDS: u32 = 7;

/// They suit a program that calls its test some 64 times. The `scaffolding` stays interpreted.
pub(super) fn flags(mode: BaseMode, scaffolding: &[&str]) -> Vec<String> {
    let thresholds: &[&str] = match mode {
        Default => return Vec::new(),
        Interpreter | C1 => &[],
        // After a trap, only a counter gets a method compiled again for a caller that is interpreted.
        // Below 7, HotSpot checks every call of every method, however cool.
        C2 => &["-XX:CompileThreshold=7", NO_OSR],
        C2Profile | C2Stress => &["-XX:CompileThreshold=20", NO_OSR],
        TieredOsr => &[
            "-XX:Tier0BackedgeNotifyFreqLog=2",
            "-XX:Tier3BackEdgeThreshold=4",
            "-XX:Tier4InvocationThreshold=20",
            "-XX:Tier4BackEdgeThreshold=200",
        ],
    };
    let scaffolding = Vec::from_iter(
        scaffolding
            .iter()
            .map(|method| format!("JitFuzz_*::{method}")),
    );
    let excluded = scaffolding
        .iter()
        .map(|methods| format!("-XX:CompileCommand=exclude,{methods}"));
    // A hot method that may not be compiled asks again every few calls, and HotSpot logs each refusal. That
    // would take more time than the compilers do, so these never get hot.
    let cooled = scaffolding.iter().map(String::as_str).chain(LIBRARIES);
    let mut flags: Vec<_> = excluded
        .chain(cooled.map(|it| scaled(it, "100000.0")))
        .collect();
    if mode.uses_c2() {
        for methods in INTRINSIC_CALLERS {
            flags.push(format!("-XX:CompileCommand=compileonly,{methods}"));
            flags.push(scaled(methods, "1.0"));
        }
    }
    flags.extend(thresholds.iter().map(|&flag| flag.to_owned()));
    flags
}

/// Of several such commands for one method, the last holds.
fn scaled(methods: &str, factor: &str) -> String {
    format!("-XX:CompileCommand=option,{methods},double,CompileThresholdScaling,{factor}")
}
