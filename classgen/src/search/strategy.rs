//! The search's tuning values, which depend on what a run costs.

use crate::Focus;

pub(super) struct Strategy {
    /// How many edits make a mutant. Each number is as likely.
    pub(super) edits: &'static [usize],
    /// Whether finds are shrunk before they are stored.
    pub(super) shrinks: bool,
    /// Whether the [schedule](super::schedule) follows each source's yield and cost. Otherwise mutants take over after a
    /// warm-up of fresh inputs.
    pub(super) adapts: bool,
}

/// For a VM in this process. Runs are cheap, so the search takes many small steps.
const SMALL_STEPS: Strategy = Strategy {
    edits: &[1, 1, 2, 2, 3, 4],
    shrinks: true,
    adapts: false,
};

/// For a production compiler. Even the smallest program costs it milliseconds, so each run must try much.
const LARGE_STEPS: Strategy = Strategy {
    edits: &[1, 2, 3, 4, 6],
    shrinks: false,
    adapts: true,
};

impl Strategy {
    pub(super) fn of(focus: Focus) -> &'static Self {
        match focus {
            Focus::Even => &SMALL_STEPS,
            Focus::Loops => &LARGE_STEPS,
        }
    }
}
