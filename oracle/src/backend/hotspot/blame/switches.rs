//! The flags that switch one optimization off, and how those that cure a failure are found.

use crate::model::Error;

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

/// Whether the program still fails with these remedies applied.
pub(super) type Trial<'t, T> = &'t mut dyn FnMut(&[T]) -> Result<bool, Error>;

/// The last remedy of the shortest start of the list that cures the failure.
pub(super) fn first_cure<'r, T>(
    remedies: &'r [T],
    fails_with: Trial<'_, T>,
) -> Result<Option<&'r T>, Error> {
    if remedies.is_empty() || fails_with(remedies)? {
        return Ok(None);
    }
    let mut failing = 0;
    let mut curing = remedies.len();
    while curing - failing > 1 {
        let middle = (failing + curing) / 2;
        if fails_with(&remedies[..middle])? {
            failing = middle;
        } else {
            curing = middle;
        }
    }
    Ok(Some(&remedies[failing]))
}

/// The same in fewer runs, if it is the remedy at a position that is suspected.
pub(super) fn first_cure_suspecting<'r, T>(
    remedies: &'r [T],
    suspect: Option<usize>,
    fails_with: Trial<'_, T>,
) -> Result<Option<&'r T>, Error> {
    let Some(suspect) = suspect else {
        return first_cure(remedies, fails_with);
    };
    if fails_with(&remedies[..=suspect])? {
        return first_cure(remedies, fails_with);
    }
    let earlier = first_cure(&remedies[..suspect], fails_with)?;
    Ok(earlier.or(Some(&remedies[suspect])))
}

/// Each remedy that is a cure by itself. A group under which the failure stays holds none.
pub(super) fn all_cures<T: Clone>(
    remedies: &[T],
    fails_with: Trial<'_, T>,
) -> Result<Vec<T>, Error> {
    if remedies.is_empty() || fails_with(remedies)? {
        return Ok(Vec::new());
    } else if remedies.len() == 1 {
        return Ok(remedies.into());
    }
    let (first, second) = remedies.split_at(remedies.len().div_ceil(2));
    Ok([
        all_cures(first, fails_with)?,
        all_cures(second, fails_with)?,
    ]
    .concat())
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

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
