//! The first step in reducing a variant: taking back the edits that its failure does not need.

use super::Tests;
use crate::model::Error;
use crate::reduce::{Reducer, Reproducer};
use crate::report::Derivation;

impl Tests {
    /// After an error, `best` and `derivation` are the best so far.
    pub(crate) fn undo_edits(
        &self,
        reducer: &mut Reducer<'_>,
        derivation: &mut Derivation,
        best: &mut Reproducer,
    ) -> Result<(), Error> {
        let recipe = &mut derivation.recipe;
        let Ok(test) = self.admit(&mut reducer.examiner, &recipe.test, recipe.draw)? else {
            return Ok(());
        };
        let before = derivation.edits.len();
        for position in (0..recipe.edits.len()).rev() {
            let mut fewer = recipe.edits.clone();
            fewer.remove(position);
            let Ok((testcase, edits)) = self.make(&mut reducer.examiner, &test, &fewer)? else {
                continue;
            };
            let candidate = Reproducer {
                testcase,
                ..best.clone()
            };
            if let Some(failure) = reducer.failure_again(&candidate)? {
                *best = Reproducer {
                    failure,
                    ..candidate
                };
                recipe.edits = fewer;
                derivation.edits = edits;
            }
        }
        derivation.undone = Some(before.saturating_sub(derivation.edits.len()));
        Ok(())
    }
}
