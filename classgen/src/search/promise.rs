//! How much each source of inputs has found of late.

use std::collections::BTreeMap;

use super::statistics::Source;

/// A find counts for no more features than this, so that one lucky input does not decide.
const MOST_FEATURES: u32 = 16;
/// The promise of a source that has never been tried, and of one whose every input finds that many.
const FULL: u32 = MOST_FEATURES << 16;
/// About how many of a source's latest inputs count.
const MEMORY: u32 = 16;

/// A running mean of the new features that an input shows.
#[derive(Default)]
pub(super) struct Promise(BTreeMap<Source, u32>);

impl Promise {
    pub(super) fn of(&self, source: Source) -> u32 {
        self.0.get(&source).copied().unwrap_or(FULL)
    }

    pub(super) fn update(&mut self, source: Source, new_features: usize) {
        let found = new_features.min(MOST_FEATURES as usize) as u32 * (FULL / MOST_FEATURES);
        let mean = (self.of(source) * (MEMORY - 1) + found) / MEMORY;
        self.0.insert(source, mean);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_stops_finding_falls_behind_and_an_untried_one_leads() {
        let [spent, steady, untried] = [0, 1, 2].map(Source::mutator);
        let mut promise = Promise::default();
        promise.update(spent, 10_000);
        for _ in 0..64 {
            promise.update(spent, 0);
            promise.update(steady, 1);
        }
        assert!(promise.of(spent) < promise.of(steady));
        assert!(promise.of(steady) < promise.of(untried));
    }
}
