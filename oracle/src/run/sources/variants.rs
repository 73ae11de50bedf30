//! The guided search among variants.
//!
//! Each test has flags of its own, and so JVMs of its own, which cost as much to start as several variants do to run.
//! So the search *visits* one test for a while. It adds edits to the best variant so far, and stays for as long as
//! they find more new features than the recent average. Early on every variant finds some, so staying for any find
//! would leave most tests unvisited.

use std::time::Duration;

use jitfuzz_classgen::variant::Recipe;

use crate::compare::Examiner;
use crate::model::Error;
use crate::run::variants::{Tests, position};

/// A visit ends after so many inputs in a row that gain less than is usual, or after so many in all.
const PATIENCE: u32 = 5;
const LONGEST_VISIT: u32 = 32;
/// It also ends after an input that took this long, whatever that gained.
const LONGEST_INPUT: Duration = Duration::from_secs(10);
/// The usual gain is an average over about so many variants.
const MEMORY: f64 = 32.0;
/// One visit in this many goes back to a variant that gained more than was usual.
const RETURN_ODDS: usize = 6;
/// A variant loses earlier edits, so as not to have more. Each costs a finding a run to undo.
const MOST_EDITS: usize = 12;

#[derive(Default)]
pub(super) struct VariantSearch {
    /// By counter, whether any input has reached it.
    seen: Vec<bool>,
    /// The recent average of the new features that a variant with edits finds.
    usual_gain: f64,
    finds: Vec<Recipe>,
    visit: Option<Visit>,
    proposals: u64,
}

struct Visit {
    best: Recipe,
    inputs: u32,
    misses: u32,
}

impl VariantSearch {
    /// The input of the next variant to run, which has at most `max_len` bytes after its flags.
    pub(super) fn propose(
        &mut self,
        tests: &Tests,
        examiner: &mut Examiner<'_>,
        seed: u64,
        max_len: usize,
    ) -> Result<Vec<u8>, Error> {
        let recipe = self.next_recipe(tests, examiner, seed, max_len)?;
        let text = recipe.to_string();
        if text.len() > max_len {
            return Err(Error::Usage("-max_len leaves no room for a variant".into()));
        }
        Ok(tests.flags_for(recipe.draw).before(text.as_bytes()))
    }

    fn next_recipe(
        &mut self,
        tests: &Tests,
        examiner: &mut Examiner<'_>,
        seed: u64,
        max_len: usize,
    ) -> Result<Recipe, Error> {
        // A fuzzer's seeds have 32 bits, and may repeat.
        self.proposals += 1;
        let seed = seed ^ self.proposals << 32;
        let below = |topic: &str, count| position(&format!("{topic} {seed}"), count);
        let ongoing = self
            .visit
            .take_if(|it| it.misses < PATIENCE && it.inputs < LONGEST_VISIT);
        let visit = match ongoing {
            Some(visit) => visit,
            None if !self.finds.is_empty() && below("return", RETURN_ODDS) == 0 => {
                Visit::of(self.finds[below("find", self.finds.len())].clone())
            }
            None => {
                let recipe = tests.unedited(examiner, seed)?;
                self.visit = Some(Visit::of(recipe.clone()));
                return Ok(recipe);
            }
        };
        let mut recipe = visit.best.clone();
        self.visit = Some(visit);
        let count = 1 + below("edits", 3);
        while recipe.edits.len() + count > MOST_EDITS {
            recipe.edits.remove(below("undo", recipe.edits.len()));
        }
        tests.add_edits(examiner, &mut recipe, seed, count as u64)?;
        while !recipe.edits.is_empty() && recipe.to_string().len() > max_len {
            recipe.edits.remove(0);
        }
        Ok(recipe)
    }

    /// Takes note of the counters of any input's runs, and gives how many are new.
    fn count(&mut self, tables: &[&[u8]]) -> u32 {
        let total = tables.iter().map(|it| it.len()).sum();
        self.seen.resize(self.seen.len().max(total), false);
        let mut new = 0;
        for (seen, &count) in self.seen.iter_mut().zip(tables.iter().copied().flatten()) {
            new += u32::from(count > 0 && !*seen);
            *seen |= count > 0;
        }
        new
    }

    /// Takes note of an input's counters, and says whether any is new. One that is not worth editing further has none.
    pub(super) fn learn_from(&mut self, program: &[u8], tables: &[&[u8]], took: Duration) -> bool {
        let gain = self.count(tables);
        if let Ok(recipe) = Recipe::parse(program) {
            self.learn(&recipe, gain.into(), !tables.is_empty(), took);
        }
        gain > 0
    }

    fn learn(&mut self, recipe: &Recipe, gain: f64, is_worth_editing: bool, took: Duration) {
        if took > LONGEST_INPUT {
            self.visit = None;
            return;
        }
        let is_find = gain > self.usual_gain;
        if !recipe.edits.is_empty() {
            self.usual_gain += (gain - self.usual_gain) / MEMORY;
            self.finds.extend(is_find.then(|| recipe.clone()));
        }
        let Some(visit) = self.visit.as_mut().filter(|it| it.best.test == recipe.test) else {
            return;
        };
        visit.inputs += 1;
        visit.misses += 1;
        if is_find {
            visit.best = recipe.clone();
            visit.misses = 0;
        } else if !is_worth_editing && recipe.edits.is_empty() {
            // The test fails or is never compiled, and so would its variants.
            self.visit = None;
        }
    }
}

impl Visit {
    fn of(best: Recipe) -> Self {
        Self {
            best,
            inputs: 0,
            misses: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_visit_goes_on_only_while_it_gains_more_than_is_usual() {
        let text = "jitfuzz variant 1\ntest T\ndraw 0\nconstant 0 0 0 0";
        let recipe = Recipe::parse(text.as_bytes()).unwrap();
        let mut search = VariantSearch {
            visit: Some(Visit::of(recipe)),
            ..VariantSearch::default()
        };
        // What generated programs have reached is no gain.
        assert_eq!(search.count(&[&[1; 50]]), 50);
        let misses = [50, 370, 372, 400].map(|reached| {
            search.learn_from(text.as_bytes(), &[&vec![1; reached]], Duration::ZERO);
            search.visit.as_ref().unwrap().misses
        });
        assert_eq!((misses, search.finds.len()), ([1, 0, 1, 0], 2));
        search.learn_from(text.as_bytes(), &[&[1; 900]], 2 * LONGEST_INPUT);
        assert!(search.visit.is_none() && search.finds.len() == 2);
    }
}
