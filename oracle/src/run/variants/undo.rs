//! The first step in reducing a variant: taking back the edits that its failure does not need.

use super::Tests;
use crate::model::Error;
use crate::reduce::{Reducer, Reproducer};
use crate::report::Derivation;

impl Tests {
    /// `best` and `derivation` change only if the shorter list fails in processes of its own too.
    pub(crate) fn undo_edits(
        &self,
        reducer: &mut Reducer<'_>,
        derivation: &mut Derivation,
        best: &mut Reproducer,
    ) -> Result<(), Error> {
        let recipe = &derivation.recipe;
        let Ok(test) = self.admit(&mut reducer.examiner, &recipe.test, recipe.draw)? else {
            return Ok(());
        };
        let mut needed = recipe.edits.clone();
        let mut descriptions = derivation.edits.clone();
        let mut shorter = best.clone();
        for position in (0..needed.len()).rev() {
            let mut fewer = needed.clone();
            fewer.remove(position);
            let Ok((testcase, described)) = self.make(&mut reducer.examiner, &test, &fewer)? else {
                continue;
            };
            let candidate = Reproducer {
                testcase,
                ..best.clone()
            };
            if reducer.seems_to_fail(&candidate)? {
                (needed, descriptions, shorter) = (fewer, described, candidate);
            }
        }
        if let Some(failure) = reducer.failure_again(&shorter)? {
            *best = Reproducer { failure, ..shorter };
            derivation.undone = Some(derivation.edits.len().saturating_sub(descriptions.len()));
            derivation.recipe.edits = needed;
            derivation.edits = descriptions;
        }
        Ok(())
    }
}
