//! Graal's options, which are system properties and not `-XX` flags. The tables here leave their prefix out, since it
//! depends on the release.

/// The flag under which Graal takes the place of C2.
pub(super) const FLAG: &str = "UseJVMCICompiler";
/// What the name of each option starts with in a [`FlagTable`](super::flags::FlagTable).
pub(super) const PREFIX: &str = "graal.";
/// It prints each optimization into the JVM's log.
pub(super) const OPTIMIZATION_LOG: &str = "OptimizationLog=Stdout";

/// Only a Graal that compiles the Vector API to vector instructions has it.
pub(super) const VECTOR_API: &str = "OptimizeVectorAPI=true";

/// The options that switch one optimization off. Those that others depend on come later.
pub(super) const PASSES: [&str; 28] = [
    "LIROptLSRAEliminateSpillMoves=false",
    "LIROptimization=false",
    "MatchExpressions=false",
    "OptImplicitNullChecks=false",
    "OptDeoptimizationGrouping=false",
    "PreferUnsignedComparison=false",
    "FloatingDivNodes=false",
    "VectorizeLoops=false",
    "ReassociateExpressions=false",
    "PartialUnroll=false",
    "LoopPredication=false",
    "SpeculativeGuardMovement=false",
    "LoopUnswitch=false",
    "LoopPeeling=false",
    "FullUnroll=false",
    "RemoveLoopSafepoints=false",
    "OptEarlyReadElimination=false",
    "OptReadElimination=false",
    "PartialEscapeAnalysis=false",
    "EarlyLICM=false",
    "EarlyGVN=false",
    "MoveGuardsUpwards=false",
    "ConditionalElimination=false",
    "OptEliminateGuards=false",
    "OptConvertDeoptsToGuards=false",
    "OptScheduleOutOfLoops=false",
    "OptFloatingReads=false",
    "Intrinsify=false",
];

/// These change so much of a compilation that a cure says little.
pub(super) const CIRCUMSTANCES: [&str; 3] = [
    "Inline=false",
    "RemoveNeverExecutedCode=false",
    "CompilerConfiguration=economy",
];

/// The name of the option in `-Dgraal.Name=value` or `-Djdk.graal.Name=value`, with [`PREFIX`].
pub(super) fn name_of(flag: &str) -> Option<&str> {
    let property = flag.strip_prefix("-D")?.split('=').next()?;
    Some(property.trim_start_matches("jdk.")).filter(|it| it.starts_with(PREFIX))
}

/// Each optimization in a line of [`OPTIMIZATION_LOG`], as the phase and what it did.
pub(super) fn optimizations(line: &str) -> impl Iterator<Item = (&str, &str)> {
    const QUOTE: &str = "&quot;";
    line.split("optimizationName").skip(1).filter_map(|rest| {
        // `": "Canonicalizer", "eventName": "CanonicalReplacement"`
        let mut parts = rest.split(QUOTE);
        Some((parts.nth(2)?, parts.nth(3)?))
    })
}
