//! Which of several fresh inputs is worth a run.
//!
//! A generator writes some [combinations](Sketch::combinations) of operations a thousand times as often as others, and a
//! production compiler takes far longer over a program than the generator does. So the search writes several, and runs
//! the one with the most that is untried for its cost. That cost includes the blame of a bug that it is likely to repeat.

use super::schedule::REPEAT_COST;
use crate::full::Sketch;
use crate::input::TreeInput;

/// Combinations share their counts if their hashes agree modulo this.
const SLOTS: usize = 1 << 18;
/// What any program costs a compiler, as a number of statements and expressions.
const FIXED_COST: f64 = 40.0;

/// The inputs that had one combination.
#[derive(Clone, Copy, Default)]
struct Counts {
    inputs: u32,
    /// Those that met a bug already found.
    repeats: u32,
}

impl Counts {
    /// How likely the next is a repeat. The first may have been any other part of its input.
    fn risk(self) -> f64 {
        f64::from(self.repeats.saturating_sub(1)) / (f64::from(self.inputs) + 2.0)
    }
}

#[derive(Default)]
pub(super) struct Novelty(Vec<Counts>);

impl Novelty {
    pub(super) fn count(&mut self, sketch: &Sketch, is_repeat: bool) {
        self.0.resize(SLOTS, Counts::default());
        for combination in sketch.combinations() {
            let counts = &mut self.0[combination as usize % SLOTS];
            counts.inputs = counts.inputs.saturating_add(1);
            counts.repeats += u32::from(is_repeat);
        }
    }

    pub(super) fn best(&self, candidates: impl Iterator<Item = TreeInput>) -> Option<TreeInput> {
        let scored = candidates.map(|it| (self.worth(&it.sketch), it));
        Some(scored.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    fn worth(&self, sketch: &Sketch) -> f64 {
        let (mut novelty, mut risk) = (0.0, 0.0_f64);
        for combination in sketch.combinations() {
            let counts = self.0.get(combination as usize % SLOTS);
            let counts = counts.copied().unwrap_or_default();
            novelty += (f64::from(counts.inputs) + 1.0).recip();
            risk = risk.max(counts.risk());
        }
        novelty / (FIXED_COST + sketch.size() as f64) / (1.0 + risk * REPEAT_COST)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::time::Duration;

    use super::*;
    use crate::{Cost, Filter, Focus, MAX_TREE_INPUT_LEN, Program, Search};

    #[test]
    fn a_search_runs_more_combinations_than_its_control_in_as_many_operations() {
        let [guided, blind] = [Search::new, Search::blind].map(|new| {
            let mut search = new(Filter::default()).with_focus(Focus::Loops);
            let (mut combinations, mut size) = (BTreeSet::new(), 0);
            while size < 100_000 {
                let input = search.propose(1, MAX_TREE_INPUT_LEN);
                search.learn(&input, &[]);
                let sketch = TreeInput::decode(&input).sketch;
                combinations.extend(sketch.combinations());
                size += sketch.size();
            }
            combinations.len()
        });
        assert!(guided * 5 > blind * 6, "{guided} against {blind}");
    }

    #[test]
    fn what_repeats_a_bug_is_run_seldom_but_still_run() {
        let [passing, repeating] = [None, Some(Duration::ZERO)].map(|repeat| {
            let filter = Filter {
                kinds: Some("library-lanes".parse().unwrap()),
                ..Filter::default()
            };
            let mut search = Search::new(filter).with_focus(Focus::Loops);
            let has_call = (0..1500).map(|seed| {
                let input = search.propose(seed, MAX_TREE_INPUT_LEN);
                let has_call = Program::from_bytes(&input)
                    .listing()
                    .contains("Long.rotate");
                let cost = Cost {
                    repeat: repeat.filter(|_| has_call),
                    ..Cost::default()
                };
                search.learn_at(&input, &[], cost);
                has_call
            });
            has_call.skip(300).filter(|&it| it).count()
        });
        assert!(
            repeating > 0 && repeating * 3 < passing,
            "{repeating} against {passing}"
        );
    }
}
