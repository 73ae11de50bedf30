//! What is drawn, and the matrix.

use crate::backend::hotspot::modes::BaseMode;

/// Every build has the first three.
pub(super) const COLLECTORS: [&str; 5] = [
    "-XX:+UseSerialGC",
    "-XX:+UseG1GC",
    "-XX:+UseParallelGC",
    "-XX:+UseZGC",
    "-XX:+UseShenandoahGC",
];

/// One of each row is drawn. An empty one leaves the default.
type Choices = &'static [&'static [&'static str]];

pub(super) const FOR_BOTH_COMPILERS: Choices = &[
    &[
        "",
        "",
        "-XX:UseAVX=2",
        "-XX:UseAVX=2",
        "-XX:UseAVX=3",
        "-XX:UseAVX=3",
        "-XX:UseAVX=1",
        "-XX:UseAVX=0",
    ],
    &["", "", "", "", "", "", "", "-XX:-UseCompressedOops"],
];

pub(super) const FOR_C2: Choices = &[
    &[
        "-XX:-AlignVector",
        "-XX:-AlignVector",
        "-XX:-AlignVector",
        "-XX:+AlignVector",
    ],
    &[
        "",
        "",
        "",
        "",
        "",
        "-XX:MaxVectorSize=16",
        "-XX:MaxVectorSize=32",
        "-XX:MaxVectorSize=8",
    ],
    &["-XX:+OptimizeFill", "-XX:+OptimizeFill", ""],
    &[
        "",
        "",
        "",
        "-XX:LoopUnrollLimit=120",
        "-XX:LoopUnrollLimit=250",
    ],
    &["", "", "", "", "-XX:LoopMaxUnroll=4", "-XX:LoopMaxUnroll=8"],
    &["", "", "", "", "-XX:-UseLoopPredicate"],
    &["", "", "", "-XX:+UseCMoveUnconditionally"],
    &["", "", "", "-XX:+UseVectorCmov"],
    &["", "", "", "", "-XX:-Inline"],
    &["", "", "", "", "-XX:+AlwaysIncrementalInline"],
    // The library has no profile here, so C2 would inline only its smallest methods.
    &["", "-XX:MaxInlineSize=200"],
    &["", "", "", "-XX:TypeProfileLevel=222"],
    &["", "", "", "", "-XX:+OptoScheduling"],
    &[
        "",
        "",
        "",
        "",
        "",
        "",
        "-XX:PerMethodTrapLimit=0",
        "-XX:+UseCompactObjectHeaders",
    ],
    &["", "", "", "-XX:VerifyConstraintCasts=1"],
];

pub(super) const STRESS: [&str; 8] = [
    "-XX:+StressGCM",
    "-XX:+StressLCM",
    "-XX:+StressIGVN",
    "-XX:+StressCCP",
    "-XX:+StressMacroExpansion",
    "-XX:+StressIncrementalInlining",
    "-XX:+StressUnstableIfTraps",
    "-XX:+StressLoopPeeling",
];

/// Only a debug build has these, so on any other they draw nothing. One of each row is drawn. Where a flag
/// is a switch in one release and a number in another, a row has both forms.
pub(super) const DEBUG_FOR_C1: Choices = &[
    &["", "-XX:+StressLinearScan"],
    &["", "-XX:+StressRangeCheckElimination"],
    &["", "-XX:+StressLoopInvariantCodeMotion"],
    &["", "", "", "-XX:+VerifyOops"],
];

pub(super) const DEBUG_FOR_C2: Choices = &[
    &["", "", "", "-XX:StressLongCountedLoop=200000"],
    &["", "", "", "-XX:+StressReflectiveCode"],
    &["", "", "", "-XX:+StressArrayCopyMacroNode"],
    &["", "", "", "-XX:+StressDuplicateBackedge"],
    &["", "", "", "-XX:+StressPrunedExceptionHandlers"],
    &[
        "",
        "",
        "-XX:VerifyIterativeGVN=10",
        "-XX:+VerifyIterativeGVN",
    ],
    &["", "", "", "-XX:+VerifyLoopOptimizations"],
    &["", "", "", "", "", "", "", "-XX:+VerifyGraphEdges"],
    &["", "-XX:+VerifyAlignVector"],
    &["", "", "", "", "", "", "", "-XX:+VerifyOops"],
];

/// The rows that the second step adds. A choice may be several flags.
pub(super) const ADAPTED_FOR_BOTH: Choices = &[
    &["", "", "", "-XX:+StressCompiledExceptionHandlers"],
    &[
        "",
        "",
        "",
        "",
        "",
        "",
        "",
        "-XX:+DeoptimizeALot -XX:DeoptimizeALotInterval=100",
    ],
    &[
        "",
        "",
        "",
        "",
        "",
        "",
        "",
        "-XX:+ScavengeALot -XX:ScavengeALotInterval=1000",
    ],
];
pub(super) const ADAPTED_FOR_C2: Choices = &[
    &["", ALIGNED],
    &["", "", "", "", "", "", "", "-XX:+StressBailout"],
    &["", "", "", "", "", "", "", "-XX:+StressRecompilation"],
];

/// These stresses switch optimizations off or give a compilation up, so `c2-stress` has them only when they are drawn.
pub(super) const DRAWN_STRESSES: [&str; 3] = [
    "-XX:+StressBailout",
    "-XX:+StressRecompilation",
    "-XX:+StressReflectiveCode",
];

/// Flags that fail by themselves, each with the first release in which it works.
pub(super) const BROKEN_BEFORE: [(&str, u16); 1] = [
    // JDK-8173709
    ("-XX:+VerifyLoopOptimizations", 21),
];

/// Each digit is one check, and later releases have more. The last digit would take too long.
pub(super) const GVN_CHECKS: [&str; 4] = [
    "-XX:VerifyIterativeGVN=111110",
    "-XX:VerifyIterativeGVN=11110",
    "-XX:VerifyIterativeGVN=1110",
    "-XX:VerifyIterativeGVN=10",
];

/// With it an array's place in a vector does not depend on what was allocated before.
pub(crate) const ALIGNED: &str = "-XX:ObjectAlignmentInBytes=64";
/// In the matrix it stands for the layout that is not the default.
pub(super) const OTHER_HEADERS: &str = "-XX:+UseCompactObjectHeaders";

const NARROW_VECTORS: &[&str] = &[
    "-XX:+UseSerialGC",
    "-XX:UseAVX=2",
    "-XX:-AlignVector",
    "-XX:+OptimizeFill",
    ALIGNED,
];
const OLD_VECTORS: &[&str] = &[
    "-XX:+UseParallelGC",
    "-XX:UseAVX=0",
    "-XX:+AlignVector",
    "-XX:LoopUnrollLimit=250",
];
const G1: &[&str] = &["-XX:+UseG1GC"];

/// The sets of flags that a program with no seed runs under.
pub(super) fn matrix(base: BaseMode) -> &'static [&'static [&'static str]] {
    match base {
        BaseMode::Interpreter => &[&[]],
        BaseMode::Default => &[&[], &[OTHER_HEADERS]],
        BaseMode::C1 => &[G1, &["-XX:+UseZGC", OTHER_HEADERS]],
        BaseMode::C2 | BaseMode::C2Stress => &[G1, NARROW_VECTORS, OLD_VECTORS],
        BaseMode::C2Profile => &[
            G1,
            NARROW_VECTORS,
            OLD_VECTORS,
            &["-XX:+UseZGC"],
            &["-XX:+UseSerialGC", OTHER_HEADERS],
        ],
        BaseMode::TieredOsr => &[G1, NARROW_VECTORS, OLD_VECTORS, &["-XX:+UseShenandoahGC"]],
    }
}
