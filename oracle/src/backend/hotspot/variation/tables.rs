//! What is drawn, and the matrix.

use crate::backend::hotspot::cpu::Cpu;
use crate::backend::hotspot::modes::BaseMode;

/// Every build has the first three.
pub(super) const COLLECTORS: [&str; 5] = [
    "-XX:+UseSerialGC",
    "-XX:+UseG1GC",
    "-XX:+UseParallelGC",
    "-XX:+UseZGC",
    "-XX:+UseShenandoahGC",
];

/// Choices of which one is drawn, or none. The numbers are how many places before and after them leave the default.
pub(super) type Row = (usize, &'static [&'static str], usize);

type Choices = &'static [Row];

pub(super) const FOR_BOTH_COMPILERS: Choices = &[
    (
        2,
        &[
            "-XX:UseAVX=2",
            "-XX:UseAVX=2",
            "-XX:UseAVX=3",
            "-XX:UseAVX=3",
            "-XX:UseAVX=1",
            "-XX:UseAVX=0",
        ],
        0,
    ),
    (7, &["-XX:-UseCompressedOops"], 0),
];

pub(super) const FOR_C2: Choices = &[
    (
        0,
        &[
            "-XX:-AlignVector",
            "-XX:-AlignVector",
            "-XX:-AlignVector",
            "-XX:+AlignVector",
        ],
        0,
    ),
    (
        5,
        &[
            "-XX:MaxVectorSize=16",
            "-XX:MaxVectorSize=32",
            "-XX:MaxVectorSize=8",
        ],
        0,
    ),
    (0, &["-XX:+OptimizeFill", "-XX:+OptimizeFill"], 1),
    (
        3,
        &["-XX:LoopUnrollLimit=120", "-XX:LoopUnrollLimit=250"],
        0,
    ),
    (4, &["-XX:LoopMaxUnroll=4", "-XX:LoopMaxUnroll=8"], 0),
    (4, &["-XX:-UseLoopPredicate"], 0),
    (3, &["-XX:+UseCMoveUnconditionally"], 0),
    (3, &["-XX:+UseVectorCmov"], 0),
    (4, &["-XX:-Inline"], 0),
    (4, &["-XX:+AlwaysIncrementalInline"], 0),
    // The library has no profile here, so C2 would inline only its smallest methods.
    (1, &["-XX:MaxInlineSize=200"], 0),
    (3, &["-XX:TypeProfileLevel=222"], 0),
    (4, &["-XX:+OptoScheduling"], 0),
    (
        6,
        &["-XX:PerMethodTrapLimit=0", "-XX:+UseCompactObjectHeaders"],
        0,
    ),
    (3, &["-XX:VerifyConstraintCasts=1"], 0),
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
    (1, &["-XX:+StressLinearScan"], 0),
    (1, &["-XX:+StressRangeCheckElimination"], 0),
    (1, &["-XX:+StressLoopInvariantCodeMotion"], 0),
    (3, &["-XX:+VerifyOops"], 0),
];

pub(super) const DEBUG_FOR_C2: Choices = &[
    (3, &["-XX:StressLongCountedLoop=200000"], 0),
    (3, &["-XX:+StressReflectiveCode"], 0),
    (3, &["-XX:+StressArrayCopyMacroNode"], 0),
    (3, &["-XX:+StressDuplicateBackedge"], 0),
    (3, &["-XX:+StressPrunedExceptionHandlers"], 0),
    (
        2,
        &["-XX:VerifyIterativeGVN=10", "-XX:+VerifyIterativeGVN"],
        0,
    ),
    (3, &["-XX:+VerifyLoopOptimizations"], 0),
    (7, &["-XX:+VerifyGraphEdges"], 0),
    (1, &["-XX:+VerifyAlignVector"], 0),
    (7, &["-XX:+VerifyOops"], 0),
];

/// The rows that the second step adds. A choice may be several flags.
pub(super) const ADAPTED_FOR_BOTH: Choices = &[
    (3, &["-XX:+StressCompiledExceptionHandlers"], 0),
    (
        7,
        &["-XX:+DeoptimizeALot -XX:DeoptimizeALotInterval=100"],
        0,
    ),
    (7, &["-XX:+ScavengeALot -XX:ScavengeALotInterval=1000"], 0),
];
pub(super) const ADAPTED_FOR_C2: Choices = &[
    (1, &[ALIGNED], 0),
    (7, &["-XX:+StressBailout"], 0),
    (7, &["-XX:+StressRecompilation"], 0),
];

/// Under SVE, `MaxVectorSize` sets the length of the vector registers. Without it they are the CPU's longest.
const FOR_AARCH64: Choices = &[
    (
        3,
        &[
            "-XX:UseSVE=0",
            "-XX:UseSVE=0",
            "-XX:UseSVE=0",
            "-XX:UseSVE=1",
            "-XX:MaxVectorSize=16",
            "-XX:MaxVectorSize=32",
        ],
        0,
    ),
    (3, &["-XX:-UseLSE"], 0),
    (3, &["-XX:+UseSIMDForMemoryOps"], 0),
    (
        3,
        &["-XX:-UseSIMDForArrayEquals", "-XX:+UseSimpleArrayEquals"],
        0,
    ),
    (3, &["-XX:+AvoidUnalignedAccesses"], 0),
    (3, &["-XX:-UseBlockZeroing"], 0),
];

/// Extensions are only switched off, since the JVM would use one that the CPU lacks.
const FOR_RISCV: Choices = &[
    (3, &["-XX:-UseRVV", "-XX:-UseZvbb -XX:-UseZvbc"], 0),
    (3, &["-XX:-UseZba"], 0),
    (3, &["-XX:-UseZbb"], 0),
    (3, &["-XX:-UseZbs"], 0),
    (3, &["-XX:-UseZfa"], 0),
    (3, &["-XX:-UseZfh -XX:-UseZfhmin -XX:-UseZvfh"], 0),
    (3, &["-XX:-UseZicond"], 0),
    (3, &["-XX:-UseRVC -XX:-UseZcb"], 0),
    (3, &["-XX:+AvoidUnalignedAccesses"], 0),
];

/// The rows of the second step for one CPU. Those of x86 are in the first.
pub(super) fn for_cpu(cpu: Cpu) -> Choices {
    match cpu {
        Cpu::AArch64 => FOR_AARCH64,
        Cpu::RiscV => FOR_RISCV,
        Cpu::X64 | Cpu::Other => &[],
    }
}

/// Options of Graal, without their prefix.
pub(super) const FOR_GRAAL: Choices = &[
    // The library has no profile here, so Graal would spend a second on exploring all that a call of it may call.
    (
        0,
        &[
            "MethodInlineBailoutLimit=50",
            "MethodInlineBailoutLimit=50",
            "MethodInlineBailoutLimit=200",
        ],
        0,
    ),
    (3, &["RemoveNeverExecutedCode=false"], 0),
    (3, &["UseExceptionProbability=false"], 0),
    (3, &["LoopPredicationMainPath=false"], 0),
    (3, &["MaximumEscapeAnalysisArrayLength=8"], 0),
    (3, &["FullUnroll=false"], 0),
    (5, &["Inline=false"], 0),
];

/// Its stresses, and the options that change which phases run and how often.
pub(super) const GRAAL_STRESS: Choices = &[
    (1, &["StressInvokeWithExceptionNode=true"], 0),
    (1, &["StressExplicitExceptionCode=true"], 0),
    (1, &["StressTestEarlyReads=true"], 0),
    (2, &["PeelALot=true"], 0),
    (4, &["CompilerConfiguration=economy"], 0),
    (
        2,
        &["EscapeAnalysisIterations=1", "EscapeAnalysisIterations=4"],
        0,
    ),
    (3, &["EarlyGVN=false", "EarlyLICM=false"], 0),
    (
        3,
        &["OptScheduleOutOfLoops=false", "GuardPriorities=false"],
        0,
    ),
    (3, &["EarlyCodeEmissionOrder=true"], 0),
    (3, &["LSRAOptimization=true"], 0),
];

/// The layouts and calling conventions of value classes. With preview features, each switch is on by default.
pub(super) const FOR_VALUES: Choices = &[
    (5, &["-XX:-UseFieldFlattening"], 0),
    (5, &["-XX:-UseArrayFlattening"], 0),
    (3, &["-XX:-ValueTypePassFieldsAsArgs"], 0),
    (3, &["-XX:-ValueTypeReturnedAsFields"], 0),
    (5, &["-XX:-UseNullableAtomicValueFlattening"], 0),
    (5, &["-XX:-UseNullableNonAtomicValueFlattening"], 0),
    (3, &["-XX:-UseNullFreeAtomicValueFlattening"], 0),
    (3, &["-XX:-UseNullFreeNonAtomicValueFlattening"], 0),
    (3, &["-XX:-UseACmpProfile"], 0),
    (3, &["-XX:-UseArrayLoadStoreProfile"], 0),
    (3, &["-XX:-UseAcmpFastPath"], 0),
    (
        6,
        &[
            "-XX:FlatArrayElementMaxOops=0",
            "-XX:FlatArrayElementMaxOops=1",
        ],
        0,
    ),
    (6, &["-XX:FlatteningBudget=8", "-XX:FlatteningBudget=32"], 0),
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
    "-XX:UseSVE=0",
    "-XX:-UseRVV",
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
        BaseMode::Graal | BaseMode::GraalOsr | BaseMode::GraalStress => {
            &[G1, &["-XX:+UseSerialGC", "-XX:UseAVX=0"]]
        }
        BaseMode::TieredOsr => &[G1, NARROW_VECTORS, OLD_VECTORS, &["-XX:+UseShenandoahGC"]],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::InputFlags;

    #[test]
    fn an_input_keeps_every_flag_that_can_be_drawn() {
        let of = |tables: &[Choices]| {
            let choices = tables.concat().into_iter().flat_map(|row| row.1);
            Vec::from_iter(choices.flat_map(|it| it.split(' ')))
        };
        let of_jvm = of(&[
            FOR_BOTH_COMPILERS,
            FOR_C2,
            DEBUG_FOR_C1,
            DEBUG_FOR_C2,
            ADAPTED_FOR_BOTH,
            ADAPTED_FOR_C2,
            FOR_AARCH64,
            FOR_RISCV,
            FOR_VALUES,
        ]);
        let of_jvm = [&of_jvm[..], &COLLECTORS, &STRESS, &GVN_CHECKS].concat();
        let of_graal = of(&[FOR_GRAAL, GRAAL_STRESS]);
        let of_graal = of_graal.iter().map(|it| format!("-Dgraal.{it}"));
        for flag in of_jvm.into_iter().map(String::from).chain(of_graal) {
            let flags = InputFlags {
                modes: vec![("c2".into(), vec![flag])],
                calls: None,
            };
            let input = flags.before(b"");
            assert_eq!(InputFlags::split(&input), Ok((flags, &b""[..])));
        }
    }
}
