//! A find on its way into the corpus. Its statements are taken out one at a time, the largest first,
//! and each stays out if the run still shows all of the find's new features.

use super::corpus::Feature;
use crate::full::mutators::shrinking_step;
use crate::input::TreeInput;

/// The most runs that one find gets. The statements that are left by then are small.
const MAX_RUNS: usize = 8;

pub(super) struct Shrinking {
    best: TreeInput,
    features: Vec<Feature>,
    /// How many of the largest statements have proved necessary.
    needed: usize,
    runs: usize,
}

impl Shrinking {
    pub(super) fn new(find: TreeInput, features: Vec<Feature>) -> Self {
        Self {
            best: find,
            features,
            needed: 0,
            runs: 0,
        }
    }

    /// `None` once it is done.
    pub(super) fn next_candidate(&mut self) -> Option<TreeInput> {
        let size = self.best.sketch.size();
        while self.runs < MAX_RUNS {
            let candidate = shrinking_step(&self.best, self.needed)?;
            self.needed += 1;
            // Without most of its code, a program will not do the same.
            if (size / 4..size).contains(&candidate.sketch.size()) {
                self.runs += 1;
                return Some(candidate);
            }
        }
        None
    }

    /// Takes the latest candidate if its run showed all the features, and says whether it did.
    pub(super) fn judge(&mut self, candidate: TreeInput, counters: &[&[u8]]) -> bool {
        let holds = self.features.iter().all(|feature| feature.is_in(counters));
        if holds {
            self.best = candidate;
            self.needed -= 1;
        }
        holds
    }

    pub(super) fn finish(self) -> (TreeInput, Vec<Feature>) {
        (self.best, self.features)
    }
}
