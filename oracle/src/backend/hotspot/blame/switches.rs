//! The flags that switch one optimization off.

pub(super) const VECTORIZER: &str = "-XX:-UseSuperWord";

/// Those that others depend on come later, so the first cure is the most telling.
pub(super) const PASSES: [&str; 30] = [
    "-XX:-UseAcmpFastPath",
    "-XX:-UseArrayFlattening",
    "-XX:-UseFieldFlattening",
    "-XX:-ValueTypeReturnedAsFields",
    "-XX:-ValueTypePassFieldsAsArgs",
    "-XX:-OptimizeStringConcat",
    "-XX:-OptimizeFill",
    "-XX:-MergeStores",
    "-XX:-SuperWordReductions",
    VECTORIZER,
    "-XX:-EliminateAutoBox",
    "-XX:-EliminateLocks",
    "-XX:-ReduceAllocationMerges",
    "-XX:-EliminateAllocations",
    "-XX:-DoEscapeAnalysis",
    "-XX:-ReduceBulkZeroing",
    "-XX:-ReduceFieldZeroing",
    "-XX:-UseDivMod",
    "-XX:-UseJumpTables",
    "-XX:-ReassociateInvariants",
    "-XX:-RangeCheckElimination",
    "-XX:-LoopUnswitching",
    "-XX:-PartialPeelLoop",
    "-XX:ConditionalMoveLimit=0",
    "-XX:-UseLoopPredicate",
    "-XX:-SplitIfBlocks",
    "-XX:LoopUnrollLimit=0",
    "-XX:-UseLoopInvariantCodeMotion",
    // Only debug builds have these two.
    "-XX:-UseLocalValueNumbering",
    "-XX:-UseGlobalValueNumbering",
];

/// These change so much of a compilation that a cure says little, so no signature has them.
pub(super) const CIRCUMSTANCES: [&str; 5] = [
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:-UseTypeProfile",
    "-XX:-InlineNatives",
    "-XX:-UseOnStackReplacement",
    "-XX:-Inline",
];

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::backend::cures::{all_cures, first_cure, first_cure_suspecting};

    #[test]
    fn cures_are_found_in_fewer_runs_than_there_are_switches() {
        let wanted = [VECTORIZER, "-XX:LoopUnrollLimit=0"];
        let runs = Cell::new(0);
        let fails_with = &mut |flags: &[&str]| {
            runs.set(runs.get() + 1);
            Ok(!wanted.iter().any(|cure| flags.contains(cure)))
        };
        assert_eq!(first_cure(&PASSES, fails_with).unwrap(), Some(&VECTORIZER));
        assert!(runs.take() <= 6);
        assert_eq!(all_cures(&PASSES, fails_with).unwrap(), wanted);
        assert!(runs.take() < PASSES.len());
        assert_eq!(first_cure(&CIRCUMSTANCES, fails_with).unwrap(), None);

        // A suspect changes only the number of runs.
        for (suspect, pass) in PASSES.iter().enumerate() {
            runs.take();
            let cure = first_cure_suspecting(&PASSES, Some(suspect), fails_with);
            assert_eq!(cure.unwrap(), Some(&VECTORIZER));
            assert!(*pass != VECTORIZER || runs.take() == 2);
        }
    }
}
