//! The flags that spend a JVM's time on the test in a generated program: low thresholds, so that few
//! calls are needed, and no compilation of what only drives it.

use super::modes::BaseMode::{self, *};

// Compiling those would take most of the time, and test nothing.
pub(super) use crate::model::SCAFFOLDING;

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

/// C2 turns a branch that was never taken into a trap only if it has been reached 40 times
/// (`Parse::dynamic_branch_prediction`). Outside a loop, that takes more calls than the usual threshold allows.
pub(super) const LONG_PROFILE: &str = "-XX:CompileThreshold=48";

/// Loops get a profile in a few calls, and interpreting is a third of an input's time. So a search's input that has not
/// drawn the long profile gets this one.
const SHORT_PROFILE: &str = "-XX:CompileThreshold=12";
/// A new JVM would spend a twentieth of a block's time on first touching a young generation of the usual size.
const SMALL_YOUNG_GENERATION: &str = "-XX:MaxNewSize=8388608";

/// With the 8 inputs of a seed, that is 80 calls.
pub(super) const SEED_ROUNDS: u32 = 9;

/// What a search's input gets on top of the flags that it has drawn.
pub(super) fn for_search(mode: BaseMode, drawn: &[String]) -> Vec<String> {
    let is_short = matches!(mode.with_c2(), C2Profile | C2Stress)
        && !drawn.iter().any(|it| it == LONG_PROFILE);
    let short = is_short.then_some(SHORT_PROFILE);
    Vec::from_iter(
        short
            .into_iter()
            .chain([SMALL_YOUNG_GENERATION])
            .map(String::from),
    )
}

/// How often `main` must call `t` under some drawn flags. Stored inputs that do not say depend on it.
pub(super) fn calls(mode: BaseMode, flags: &[String]) -> u32 {
    match mode {
        Interpreter | C1 | Default => 0,
        // Without a profile, each of the first compilations traps at a class that is not loaded yet.
        C2 => 32,
        _ if flags.iter().any(|it| it == LONG_PROFILE) => 80,
        _ if flags.iter().any(|it| it == SHORT_PROFILE) => 36,
        // Enough to be compiled, to trap, and to be compiled again.
        C2Profile | C2Stress | TieredOsr | Graal | GraalOsr | GraalStress => 64,
    }
}

/// They suit a program that calls its test some 64 times. The `scaffolding` stays interpreted.
pub(super) fn flags(mode: BaseMode, scaffolding: &[&str]) -> Vec<String> {
    let thresholds: &[&str] = match mode {
        Default => return Vec::new(),
        Interpreter | C1 => &[],
        // After a trap, only a counter gets a method compiled again for a caller that is interpreted.
        // Below 7, HotSpot checks every call of every method, however cool.
        C2 => &["-XX:CompileThreshold=7", NO_OSR],
        C2Profile | C2Stress | Graal | GraalStress => &["-XX:CompileThreshold=20", NO_OSR],
        TieredOsr | GraalOsr => &[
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
    let mut flags: Vec<_> = excluded.chain(cooled.map(|it| scaled(it, COLD))).collect();
    if mode.with_c2().uses_c2() {
        for methods in INTRINSIC_CALLERS {
            flags.push(format!("-XX:CompileCommand=compileonly,{methods}"));
            flags.push(scaled(methods, "1.0"));
        }
    }
    flags.extend(thresholds.iter().map(|&flag| flag.to_owned()));
    flags
}

/// A factor on its thresholds under which a method never gets hot.
pub(super) const COLD: &str = "100000.0";

/// Of several such commands for one method, the last holds.
pub(super) fn scaled(methods: &str, factor: &str) -> String {
    format!("-XX:CompileCommand=option,{methods},double,CompileThresholdScaling,{factor}")
}
