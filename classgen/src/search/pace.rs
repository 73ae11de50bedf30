//! How boldly the search moves, which depends on what a run costs.

use crate::Focus;

pub(super) struct Pace {
    /// The age, in inputs, at which the early run of fresh inputs is half over.
    pub(super) youth: u64,
    /// How many edits make a mutant. Each number is as likely.
    pub(super) edits: &'static [usize],
    /// Whether finds are shrunk before they are stored.
    pub(super) shrinks: bool,
    /// Of how many generators the one is taken that has found the most of late.
    pub(super) candidates: usize,
}

/// For a VM in this process. Runs are cheap, so it takes many small steps.
const CAREFUL: Pace = Pace {
    youth: 4096,
    edits: &[1, 1, 2, 2, 3, 4],
    shrinks: true,
    candidates: 1,
};

/// For a production compiler. Even the smallest program costs it milliseconds, so each run must try much.
const BOLD: Pace = Pace {
    youth: 3072,
    edits: &[1, 2, 3, 4, 6],
    shrinks: false,
    candidates: 8,
};

impl Pace {
    pub(super) fn of(focus: Focus) -> &'static Self {
        match focus {
            Focus::Even => &CAREFUL,
            Focus::Loops => &BOLD,
        }
    }
}
